import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { findProgram, runForBytes } from './run.ts';
import { debianTree } from './tools.ts';

type Bytes = string | Uint8Array;

export interface KcatOptions {
  /** librdkafka settings, such as `security.protocol`. */
  config?: Record<string, string>;
}

export interface ProduceOptions extends KcatOptions {
  /** Left out, librdkafka chooses by key. */
  partition?: number;
  /** Put on every record. */
  headers?: Record<string, string>;
  compression?: 'gzip' | 'snappy' | 'lz4' | 'zstd';
}

export interface ConsumeOptions extends KcatOptions {
  partition?: number;
  isolation?: 'read_committed' | 'read_uncommitted';
}

export interface ConsumedRecord {
  partition: number;
  offset: number;
  timestamp: number;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, string | null>;
}

/** The machine's kcat, or else Debian's. */
export async function kcatCommand(): Promise<{ program: string; env?: NodeJS.ProcessEnv }> {
  const own = findProgram('kcat');
  if (own) return { program: own };
  const { root, env } = await debianTree('kcat', ['kcat']);
  return { program: join(root, 'usr/bin/kcat'), env };
}

/** Runs kcat, a Kafka client that shares no code with ours. */
export async function kcat(
  bootstrap: string,
  args: string[],
  options: KcatOptions = {},
  input?: Bytes,
): Promise<Buffer> {
  const { program, env } = await kcatCommand();
  const settings = Object.entries(options.config ?? {}).flatMap(([name, value]) => ['-X', `${name}=${value}`]);
  return runForBytes(program, ['-b', bootstrap, '-m', '60', ...settings, ...args], {
    env,
    input,
    timeoutMs: 170_000,
  });
}

/** Produces values, or keys with values, in order. Beside a key, an empty or null value is a tombstone. */
export async function produce(
  bootstrap: string,
  topic: string,
  records: readonly (Bytes | { key: Bytes; value: Bytes | null })[],
  options: ProduceOptions = {},
): Promise<void> {
  const { partition = -1, headers = {}, compression } = options;
  // Random separators let any bytes through. No letter of theirs repeats the first, which kcat's search relies on.
  const [afterKey, afterRecord] = ['K', 'R'].map((mark) => mark + randomBytes(6).toString('hex')) as [string, string];
  const parts = records.flatMap((record) =>
    typeof record === 'string' || record instanceof Uint8Array
      ? [record, afterRecord]
      : [record.key, afterKey, record.value ?? '', afterRecord],
  );
  const args = [
    ...['-P', '-t', topic, '-p', String(partition), '-Z', '-K', afterKey, '-D', afterRecord],
    ...['-X', 'enable.idempotence=true', ...(compression ? ['-z', compression] : [])],
    ...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}=${value}`]),
  ];
  await kcat(bootstrap, args, options, Buffer.concat(parts.map((part) => Buffer.from(part))));
}

interface Envelope {
  partition: number;
  offset: number;
  ts: number;
  key: string | null;
  payload: string | null;
  headers?: (string | null)[];
}

function openEnvelope(line: string): ConsumedRecord {
  const { partition, offset, ts, key, payload, headers: flat = [] } = JSON.parse(line) as Envelope;
  const bytes = (text?: string | null): Buffer | null =>
    typeof text === 'string' ? Buffer.from(text, 'latin1') : null;
  const headers: ConsumedRecord['headers'] = {};
  for (let at = 0; at < flat.length; at += 2)
    headers[String(bytes(flat[at]))] = bytes(flat[at + 1])?.toString() ?? null;
  return { partition, offset, timestamp: ts, key: bytes(key), value: bytes(payload), headers };
}

/** All that a topic holds now, committed records only unless told otherwise, by partition and offset. */
export async function consume(
  bootstrap: string,
  topic: string,
  options: ConsumeOptions = {},
): Promise<ConsumedRecord[]> {
  const { partition, isolation = 'read_committed' } = options;
  const args = [
    ...['-C', '-t', topic, '-o', 'beginning', '-e', '-q', '-J'],
    ...['-X', `isolation.level=${isolation}`, '-X', 'fetch.wait.max.ms=20', '-X', 'check.crcs=true'],
    ...(partition === undefined ? [] : ['-p', String(partition)]),
  ];
  // kcat copies bytes above 127 into its JSON as they are, so Latin-1 gives back exactly what was stored.
  const lines = (await kcat(bootstrap, args, options)).toString('latin1').split('\n').filter(Boolean);
  return lines.map(openEnvelope).sort((a, b) => a.partition - b.partition || a.offset - b.offset);
}

/** The committed values of a topic, parsed. */
export async function consumeJson<T = unknown>(
  bootstrap: string,
  topic: string,
  options?: ConsumeOptions,
): Promise<T[]> {
  return (await consume(bootstrap, topic, options)).map(({ value }) => JSON.parse(String(value)) as T);
}
