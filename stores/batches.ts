import type { Row } from './store.ts';

export interface ChunkLimits<T> {
  readonly items?: number;
  /** An item that is larger than this has a chunk to itself. */
  readonly bytes?: number;
  readonly bytesOf?: (item: T) => number;
}

export function* chunksOf<T>(all: Iterable<T>, { items, bytes = Infinity, bytesOf }: ChunkLimits<T>): Generator<T[]> {
  let chunk: T[] = [];
  let filled = 0;
  for (const item of all) {
    const size = bytesOf?.(item) ?? 0;
    if (chunk.length === items || (chunk.length > 0 && filled + size > bytes)) {
      yield chunk;
      chunk = [];
      filled = 0;
    }
    chunk.push(item);
    filled += size;
  }
  if (chunk.length > 0) yield chunk;
}

const bytesOfRow = ({ entry, key, result }: Row): number => entry.length + key.length + (result?.length ?? 0);

/** Cuts rows, in order of id, into batches of at most `maxRows` and about `maxBytes`. */
export function batchesOf(rows: readonly Row[], maxRows: number, maxBytes: number): Generator<Row[]> {
  // Two owners that write the same rows lock them in the same order, so they cannot deadlock.
  const inOrder = rows.toSorted((a, b) => a.id - b.id);
  return chunksOf(inOrder, { items: maxRows, bytes: maxBytes, bytesOf: bytesOfRow });
}

/** Gives the results in order, with up to `width` calls under way. After a failure it starts no more. */
export async function* pipelined<T, R>(
  items: Iterable<T>,
  width: number,
  work: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const running: Promise<R>[] = [];
  for (const item of items) {
    const call = work(item);
    // A call may fail while an earlier one is awaited, or after the reader has left.
    call.catch(() => undefined);
    running.push(call);
    if (running.length === width) yield await (running.shift() as Promise<R>);
  }
  for (const call of running) yield await call;
}

export async function forEachPipelined<T>(
  items: Iterable<T>,
  width: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const results = pipelined(items, width, work);
  while (!(await results.next()).done);
}
