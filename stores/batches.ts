import type { Row } from './store.ts';

/** Cuts rows, in order of id, into batches of at most `maxRows` and about `maxBytes`. */
export function* batchesOf(rows: readonly Row[], maxRows: number, maxBytes: number): Generator<Row[]> {
  let batch: Row[] = [];
  let bytes = 0;
  // Two owners that write the same rows lock them in the same order, so they cannot deadlock.
  for (const row of rows.toSorted((a, b) => a.id - b.id)) {
    const size = row.entry.length + row.key.length + (row.result?.length ?? 0);
    if (batch.length === maxRows || (batch.length > 0 && bytes + size > maxBytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(row);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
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
