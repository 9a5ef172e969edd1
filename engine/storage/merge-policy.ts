import type { Run } from './run.ts';

/** A wider merge moves an entry less often, and leaves more runs for a search to ask. */
const FAN_IN = 8;
/** A run is of a like size if it is no larger than this many times the largest so far. */
const LIKE_SIZE = 2.5;
/** With more entries than this for each live key, all runs are merged, which drops what is overwritten or removed. */
const MOST_ENTRIES_PER_KEY = 3;

/** The neighbouring runs that are worth merging now, if any. Like `runs`, they are newest first. */
export function runsToMerge(runs: readonly Run[], busy: ReadonlySet<Run>, liveKeys: number): Run[] {
  if (busy.size === 0 && entriesIn(runs) > MOST_ENTRIES_PER_KEY * liveKeys) return [...runs];
  for (let first = 0; first + FAN_IN <= runs.length; first++) {
    let [end, largest] = [first, runs[first]!.info.entries];
    for (; end < runs.length && !busy.has(runs[end]!) && runs[end]!.info.entries <= LIKE_SIZE * largest; end++) {
      largest = Math.max(largest, runs[end]!.info.entries);
    }
    if (end - first >= FAN_IN) return runs.slice(first, end);
  }
  return [];
}

function entriesIn(runs: readonly Run[]): number {
  return runs.reduce((sum, { info }) => sum + info.entries, 0);
}
