import type { InputRecord } from '../../engine/record.ts';
import { Collector, InputError, type BrokenRecord, type Splitter } from './batch.ts';
import { peek, readUtf8, type ReadProgress } from './bytes.ts';
import { CsvSplitter, type CsvOptions } from './csv.ts';
import { canDetect, detectFormat, type InputFormat } from './detect.ts';
import { JsonSplitter } from './json.ts';
import { lineEndingOf, recordPerLine } from './lines.ts';

export { InputError, type BrokenRecord };

/** The flags of `mullion run` that say how to read its input. */
export interface InputFlags extends Pick<CsvOptions, 'delimiter' | 'decimalMark'> {
  readonly inputFormat?: InputFormat | undefined;
  readonly encoding?: string | undefined;
}

export interface InputOptions extends InputFlags, CsvOptions {
  /** A file, or `-` for standard input. */
  readonly path: string;
  /** The flow's source is text, so each line is a record as it stands. */
  readonly text: boolean;
  /** What `record.topic` is. By default, the path. */
  readonly topic?: string | undefined;
}

/** Unless the source is text, each record's value is JSON. Its offset is the line on which it starts. */
export interface InputBatch extends Readonly<ReadProgress> {
  readonly records: readonly InputRecord[];
  readonly broken: readonly BrokenRecord[];
}

/** Streams a file's records, in bounded memory. Throws an `InputError`, whose message names the file. */
export async function* readInput(options: InputOptions): AsyncGenerator<InputBatch, void> {
  const progress: ReadProgress = { bytesRead: 0, totalBytes: null };
  const collector = new Collector(options.topic ?? options.path);
  const utf8 = readUtf8(options.path, options.encoding, progress);
  try {
    const [head, chunks] = await peek(utf8, (start) => (options.text && start.includes('\n')) || canDetect(start));
    const splitter = splitterFor(head, collector, options);
    for await (const chunk of chunks) {
      splitter.push(chunk);
      yield { ...collector.take(), ...progress };
    }
    splitter.end();
    yield { ...collector.take(), ...progress };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`Cannot read ${options.path === '-' ? 'standard input' : options.path}: ${error.message}`);
  } finally {
    await utf8.return();
  }
}

function splitterFor(head: Buffer, collector: Collector, options: InputOptions): Splitter {
  const ending = lineEndingOf(head);
  if (options.text) return recordPerLine(ending, collector);
  const format = options.inputFormat ?? (options.delimiter === undefined ? detectFormat(head) : 'csv');
  if (format === 'jsonl') return recordPerLine(ending, collector);
  if (format === 'json') return new JsonSplitter(ending, collector);
  return new CsvSplitter(ending, collector, {
    ...options,
    delimiter: options.delimiter ?? (format === 'tsv' ? '\t' : undefined),
  });
}
