import { onTestFinished } from 'vitest';
import { printJson } from '../../../../engine/values/json.ts';
import { openSink } from '../../../../worker/formats/sink.ts';
import { openSources } from '../../../../worker/formats/source.ts';
import { flowSpec } from '../../../support/flows.ts';
import { TestRegistry } from '../../../support/registry.ts';

const noSecrets = () => Promise.reject(new Error('no such Secret'));

/** A record with other bytes on both sides of it, as in a batch. */
export function recordOf(value, key = null) {
  const bytes = Buffer.from(value);
  const buffer = Buffer.concat([Buffer.from([2, 2]), bytes, Buffer.from([2, 2, 2, 2])]);
  const place = { topic: 'in', partition: 0, offset: 0, timestamp: 0 };
  return { ...place, buffer, valueStart: 2, valueEnd: 2 + bytes.length, key: () => key, headers: () => [] };
}

export const sourceOf = (source, fields = true, secrets = noSecrets) =>
  openSources(flowSpec({ source }), [{ fields }], secrets).then(([only]) => only!);
export const sinkOf = (sink, secrets = noSecrets) => openSink(flowSpec({ sink }).sink!, 'sink', secrets);

export async function startRegistry(tls?: object) {
  const registry = await new TestRegistry().start(tls);
  onTestFinished(() => registry.stop());
  return registry;
}

export function refusalOf(work) {
  try {
    return `not refused: ${printJson(work())}`;
  } catch (error) {
    return `${error.reason}: ${error.message}`;
  }
}

/** Reads records as a worker does: first their schemas. */
export async function prepare(decoder, records) {
  const batch = decoder.schemas.batch();
  for (const record of records) batch.note(record);
  await batch.fetch();
}

export function frame(id, payload) {
  const head = Buffer.alloc(5);
  head.writeInt32BE(id, 1);
  return Buffer.concat([head, Buffer.from(payload)]);
}
