import { APART_FROM_RECORD, PARTIAL_RESULT, UNREADABLE_BATCH } from '../../engine/events/dead-letters.ts';
import { sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec, NamedSource } from '../../api/flow.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { Failure } from '../failure.ts';
import type { FlowConnection } from '../kafka/connection.ts';
import { committedRange, readRange, valueOf } from '../kafka/read.ts';
import type { Contents, Letter, Place } from './letter.ts';

const MOST_HELD_MIB = 512;
/** About what holding a letter takes, apart from its value. */
const LETTER_BYTES = 2048;

/** A source record to send back, with all of its chosen letters. */
export interface ReplayRecord extends Contents {
  readonly place: Place;
  readonly cluster: Cluster;
  /** Those that read its topic. */
  readonly sources: readonly NamedSource[];
  readonly letters: Letter[];
}

export interface Gathered {
  /** In their partitions' order. */
  readonly records: readonly ReplayRecord[];
  readonly unfit: readonly { readonly place: Place | undefined; readonly why: string }[];
}

export function placeKey({ topic, partition, offset }: Place): string {
  return `${topic} ${partition} ${offset}`;
}

/** Finds the one source record of each letter that has one. */
export async function gatherRecords(connection: FlowConnection, letters: AsyncIterable<Letter>): Promise<Gathered> {
  const records = new Map<string, ReplayRecord>();
  const unfit: Gathered['unfit'][number][] = [];
  let held = 0;
  for await (const letter of letters) {
    held += LETTER_BYTES + (letter.value?.length ?? 0);
    if (held > MOST_HELD_MIB * 2 ** 20) {
      throw new Failure(`The letters take over ${MOST_HELD_MIB} MiB. Choose fewer, with --partition and --offsets.`);
    }
    const record = await recordOf(letter, connection);
    if (typeof record === 'string') unfit.push({ place: letter.place, why: record });
    else if (records.has(placeKey(record.place))) records.get(placeKey(record.place))!.letters.push(letter);
    else records.set(placeKey(record.place), record);
  }
  return { records: [...records.values()].sort((a, b) => a.place.offset - b.place.offset), unfit };
}

/** Gives the record, or why there is none. */
async function recordOf(letter: Letter, connection: FlowConnection): Promise<ReplayRecord | string> {
  const { spec } = connection.flow;
  const { place, message, damage, key, value, headers } = letter;
  if (damage !== undefined) return damage;
  if (letter.reason === 'DataLoss') return 'it tells of records that are gone, and holds none';
  if (message.startsWith(PARTIAL_RESULT)) return 'it holds a partial result, not one source record';
  if (message.startsWith(UNREADABLE_BATCH)) return 'it holds an unreadable batch, not one source record';
  if (place === undefined) return 'it holds a result, not one source record';
  const sources = sourcesOf(spec).filter(({ topics }) => topics.includes(place.topic));
  const [cluster, other] = new Set(sources.map((source) => connection.clusterOf(source)));
  if (cluster === undefined) return 'the flow does not read its topic';
  if (other !== undefined) return 'the flow reads topics of that name on several clusters';
  const contents = mayDifferFromRecord(letter, spec) ? await original(cluster, place) : { key, value, headers };
  if (contents === undefined) return 'it may not hold its whole record, and the source topic no longer does';
  return { ...contents, place, cluster, sources, letters: [letter] };
}

/** A letter may have only what a step made of its record. Older ones do not say so. */
function mayDifferFromRecord({ step, message, mayBeTombstone }: Letter, spec: FlowSpec): boolean {
  return mayBeTombstone === true || message.startsWith(APART_FROM_RECORD) || (step !== undefined && hasFlatMap(spec));
}

export function hasFlatMap(spec: FlowSpec): boolean {
  return [...sourcesOf(spec), ...spec.steps].some(({ flatMap }) => flatMap !== undefined);
}

async function original(
  cluster: Cluster,
  { topic, partition, offset, timestamp }: Place,
): Promise<Contents | undefined> {
  const { start, end } = await committedRange(cluster, topic, partition);
  if (offset < start || offset >= end) return undefined;
  for await (const [record] of readRange(cluster, { topic, partition, start: offset, end: offset + 1 })) {
    // With another timestamp, it is of a topic that was made again.
    if (record?.timestamp !== timestamp || record.refusal) break;
    const headers = record.headers().map(({ name, value }) => ({ name, value: copy(value) }));
    return { key: copy(record.key()), value: copy(valueOf(record)), headers };
  }
  return undefined;
}

/** So that one record does not keep its whole fetch in memory. */
function copy(bytes: Buffer | null): Buffer | null {
  return bytes && Buffer.from(bytes);
}
