import type { EntrySummary } from '../stage.ts';
import type { Columns } from './columns.ts';
import { decodeEntry, Kind } from './entry-codec.ts';

export function summarizeEntry(bytes: Buffer, columnsOf: (step: string) => Columns | undefined): EntrySummary {
  const { kind, step, key, start, end, summary, columns, states } = decodeEntry(bytes);
  if (kind !== Kind.window) {
    return { kind: kind === Kind.mark ? 'duplicate' : 'part', step, key, start, end, result: null };
  }
  const known = columnsOf(step);
  return {
    kind: 'window',
    step,
    key,
    start,
    end,
    result: summary ?? known?.summary(known.decode(columns, states)) ?? null,
  };
}
