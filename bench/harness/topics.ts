import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { kcatCommand } from '../../test/sandbox/index.ts';

const RECORDS_PER_WRITE = 2048;
/** kcat's search for a separator relies on its first character not coming again. */
const SEPARATOR = 'R5f3a9c1e7b';
const SEPARATOR_BYTES = Buffer.from(SEPARATOR);

export interface Filling {
  readonly records: number;
  /** Called once for each index, in order. */
  record(this: void, index: number): string | Buffer;
  /** Records go round this many partitions. */
  readonly partitions?: number;
  /** More arguments for kcat. */
  readonly flags?: readonly string[];
}

/** Writes any number of records through kcat. */
export async function fillTopic(
  bootstrap: string,
  topic: string,
  { records, record, partitions = 1, flags = [] }: Filling,
): Promise<void> {
  const { program, env } = await kcatCommand();
  const settings = ['enable.idempotence=true', 'linger.ms=1000', 'batch.size=262144'].flatMap((each) => ['-X', each]);
  const writers = Array.from({ length: partitions }, (_, partition) => {
    const args = ['-b', bootstrap, '-P', '-t', topic, '-p', String(partition), '-D', SEPARATOR, ...settings, ...flags];
    return spawn(program, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'ignore', 'inherit'] });
  });
  const exits = Promise.all(writers.map((writer) => once(writer, 'exit')));
  for (let first = 0; first < records; first += RECORDS_PER_WRITE) {
    const chunks = writers.map((): (string | Buffer)[] => []);
    for (let index = first; index < Math.min(records, first + RECORDS_PER_WRITE); index++)
      chunks[index % partitions]!.push(record(index));
    await Promise.all(
      writers.map(({ stdin }, at) => new Promise((written) => stdin.write(separated(chunks[at]!), written))),
    );
  }
  for (const { stdin } of writers) stdin.end();
  if ((await exits).some(([code]) => code !== 0)) throw new Error(`kcat could not fill the topic ${topic}.`);
}

function separated(records: readonly (string | Buffer)[]): string | Buffer {
  if (typeof records[0] === 'string') return records.join(SEPARATOR) + SEPARATOR;
  return Buffer.concat(records.flatMap((record) => [record as Buffer, SEPARATOR_BYTES]));
}

/** Reads a topic of any size through kcat, committed records only. They must be lines of text. A tombstone is empty. */
export async function readTopic(
  bootstrap: string,
  topic: string,
  onRecord: (value: string, key: string) => void,
): Promise<void> {
  const { program, env } = await kcatCommand();
  const args = ['-b', bootstrap, '-C', '-t', topic, '-e', '-q', '-X', 'isolation.level=read_committed'];
  const reader = spawn(program, [...args, '-f', '%k\t%s\n'], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: reader.stdout }).on('line', (line) => {
    const tab = line.indexOf('\t');
    onRecord(line.slice(tab + 1), line.slice(0, tab));
  });
  const [[code]] = await Promise.all([once(reader, 'exit'), once(lines, 'close')]);
  if (code !== 0) throw new Error(`kcat could not read the topic ${topic}.`);
}
