import type { CompiledStep } from '../../plan/compiled.ts';
import { taskOf } from '../../shuffle/hash.ts';
import type { CachedTable } from '../../state/cached-table.ts';
import { ChunkWriter } from '../../state/chunk.ts';
import { Kind } from '../../state/entry-codec.ts';
import type { Row } from '../../state/row.ts';
import { keyIdOfText } from '../../values/key-id.ts';
import { SliceDealer } from '../../windows/slices/dealing.ts';
import type { Segment } from '../../windows/slices/segment.ts';

const CHUNK_BYTES = 256 * 1024;
/** Chunks are smaller where there are so many slots that theirs would take more than this together. */
const BUFFERED_BYTES = 8 * 1024 * 1024;
/** A target that does not pack slices makes a row of every window, so a chunk must not stand for too many. */
const WINDOWS_PER_CHUNK = 100_000;

/** Rows that are about one task. A cursor has no more to say than the watermark once a move of time is done. */
const LEFT_BEHIND: readonly unknown[] = ['matches', 'slice-cursor'];
/** A window is given to new readers as it comes, so its parts are there first. Slices add to windows, so they are last. */
const SENT_LAST: readonly unknown[] = [Kind.window, 'slice'];

export interface SlottedChunk {
  readonly slot: number;
  readonly chunk: Buffer;
}

export interface ExportedStep {
  readonly plan: CompiledStep;
  readonly tables: readonly CachedTable<Row>[];
  /** Set if its rows go to the task of the same number, whatever their keys. */
  readonly slot: number | undefined;
}

export function* exportSteps(steps: readonly ExportedStep[], width: number): Iterable<SlottedChunk> {
  const chunkBytes = Math.min(CHUNK_BYTES, BUFFERED_BYTES / width);
  const chunks = Array.from({ length: width }, () => new ChunkWriter());
  for (const step of steps) {
    const sent = step.tables.filter(({ format }) => !LEFT_BEHIND.includes(format.kind));
    for (const table of sent.sort((a, b) => SENT_LAST.indexOf(a.format.kind) - SENT_LAST.indexOf(b.format.kind))) {
      const fill = table.format.kind === 'slice' ? fillWithSlices : fillWithRows;
      for (const slot of fill(table, step, chunks, chunkBytes)) yield { slot, chunk: chunks[slot]!.take() };
    }
  }
  for (const [slot, chunk] of chunks.entries()) if (chunk.length > 0) yield { slot, chunk: chunk.take() };
}

/** Each gives the slot of a chunk that is full. */
function* fillWithRows(
  table: CachedTable<Row>,
  step: ExportedStep,
  chunks: readonly ChunkWriter[],
  chunkBytes: number,
): Iterable<number> {
  const { format } = table;
  for (const row of table.snapshot()) {
    // A mark lies under its key and its `by` value together, and belongs to the task of the key.
    const keyId = format.kind === Kind.mark ? keyIdOfText(format.keyOf(row)) : row.keyId;
    const slot = step.slot ?? taskOf(keyId, chunks.length);
    chunks[slot]!.add((writer) => format.encode(row, writer));
    if (chunks[slot]!.length >= chunkBytes) yield slot;
  }
}

function* fillWithSlices(
  table: CachedTable<Row>,
  { plan, slot: onlySlot }: ExportedStep,
  chunks: readonly ChunkWriter[],
  chunkBytes: number,
): Iterable<number> {
  const mostRows = WINDOWS_PER_CHUNK / (plan.window?.kind === 'fixed' ? plan.window.grid.overlap : 1);
  const dealer = new SliceDealer(plan, chunks, { bytes: chunkBytes, rows: mostRows }, onlySlot);
  for (const segment of table.snapshot()) yield* dealer.deal(segment as Segment);
  yield* dealer.endSlice();
}
