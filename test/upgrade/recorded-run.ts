import type { flowManifest } from '../support/flows.ts';
import { secretManifest, storeManifest } from '../support/flows.ts';
import { STORE_SECRET } from '../sandbox/stores/index.ts';
import { SIZED_HEAP, type Workers } from '../support/workers.ts';
import type { Output, Recording } from './recording.ts';
import { Renaming } from './renaming.ts';
import { backendOf, loadTable, type TablePlace } from './tables.ts';
import { loadGroup, loadInternalTopics, loadSource, readOutput } from './topics.ts';

export type FlowManifest = ReturnType<typeof flowManifest>;

/** Where a recording is made or loaded. The Kafka store has no server. */
export type Place = Omit<TablePlace, 'server'> & Partial<TablePlace>;

/** Puts a recording into the servers, under `place.name`, and gives its flows' manifests. */
export async function loadRecording(recording: Recording, place: Place): Promise<Record<string, FlowManifest>> {
  const { bootstrap, server } = place;
  const renaming = new Renaming(recording.name, place.name);
  const flows = Object.entries(recording.flows);
  await loadSource(bootstrap, recording.source, renaming);
  await loadInternalTopics(
    bootstrap,
    flows.flatMap(([, { topics }]) => topics),
    renaming,
  );
  await Promise.all(flows.map(([, { group }]) => loadGroup(bootstrap, renaming.json(group))));
  if (server) await loadTable({ ...place, server }, recording.table!, renaming);
  return Object.fromEntries(flows.map(([name, { manifest }]) => [name, renaming.json(manifest)]));
}

export function startWorker(workers: Workers, flow: FlowManifest, place: Place, syncInterval = '300ms') {
  const { bootstrap, server, name: namespace } = place;
  const kafka = { bootstrapServers: bootstrap.split(',') };
  const store = server && [
    storeManifest({ ...backendOf({ ...place, server }), syncInterval }, { namespace }),
    { ...secretManifest(STORE_SECRET, server.secrets), metadata: { name: STORE_SECRET, namespace } },
  ];
  return workers.start([{ ...flow, spec: { ...flow.spec, kafka } }, ...(store ?? [])], { env: SIZED_HEAP });
}

export function outputOf({ metadata, spec }: FlowManifest, { bootstrap, name }: Place): Promise<Output> {
  return readOutput(bootstrap, (spec.sink as { topic: string }).topic, `mullion.${name}.${metadata.name}.dead-letter`);
}

/** Runs a flow to the end of its source, and gives all that it has written. */
export async function finish(workers: Workers, flow: FlowManifest, place: Place): Promise<Output> {
  const source = { ...flow.spec.source, stopAt: 'Latest' };
  await startWorker(workers, { ...flow, spec: { ...flow.spec, source } }, place).completion();
  return outputOf(flow, place);
}
