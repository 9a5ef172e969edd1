import type { Columns } from '../../aggregates/columns.ts';
import { ByteWriter } from '../../bytes/writer.ts';
import type { CompiledStep } from '../../plan/compiled.ts';
import { taskOf } from '../../shuffle/hash.ts';
import type { ChunkWriter } from '../../state/chunk.ts';
import { blankEntry, Kind, type StoredEntry, writeEntry } from '../../state/entry-codec.ts';
import { type KeyId, NULL_KEY } from '../../values/key-id.ts';
import { KeyTotals } from './key-totals.ts';
import { HASHES, type Segment, SegmentReader, SEGMENTS, writeRow } from './segment.ts';
import type { Slices } from './slices.ts';

/** One slot's rows of the current slice. */
interface Hand {
  readonly writer: ByteWriter;
  rows: number;
  /** Of any slice, since the slot's chunk was last full. */
  rowsInChunk: number;
}

/** Deals the rows of segments out to chunks, by key. They stay packed, but are in no order. */
export class SliceDealer {
  private readonly step: CompiledStep;
  private readonly chunks: readonly ChunkWriter[];
  private readonly most: { readonly bytes: number; readonly rows: number };
  private readonly onlySlot: number | undefined;
  private readonly hands: readonly Hand[];
  private readonly totals: KeyTotals;
  private slice = NaN;

  constructor(
    step: CompiledStep,
    chunks: readonly ChunkWriter[],
    most: SliceDealer['most'],
    onlySlot: number | undefined,
  ) {
    this.step = step;
    this.chunks = chunks;
    this.most = most;
    this.onlySlot = onlySlot;
    this.hands = chunks.map(() => ({ writer: new ByteWriter(), rows: 0, rowsInChunk: 0 }));
    this.totals = new KeyTotals(step.columns);
  }

  /** This and `endSlice` give the slot of each chunk that is full. */
  *deal(segment: Segment): Iterable<number> {
    const { totals, hands } = this;
    if (segment.order !== this.slice) yield* this.endSlice();
    this.slice = segment.order;
    totals.clear();
    new SegmentReader(segment, this.step.columns).read(0, HASHES, totals);
    for (let number = 0; number < totals.size; number++) {
      const row = totals.rowAt(number);
      const slot = this.onlySlot ?? taskOf(row.keyId, hands.length);
      const hand = hands[slot]!;
      writeRow(hand.writer, 0, row, totals.width, this.step.columns);
      hand.rows++;
      if (++hand.rowsInChunk >= this.most.rows || hand.writer.length >= this.most.bytes) yield* this.lay(slot);
    }
  }

  *endSlice(): Iterable<number> {
    for (const [slot, { rows }] of this.hands.entries()) if (rows > 0) yield* this.lay(slot);
  }

  private *lay(slot: number): Iterable<number> {
    const { name, columns } = this.step;
    const hand = this.hands[slot]!;
    const chunk = this.chunks[slot]!;
    const entry: StoredEntry = {
      ...blankEntry(Kind.row, name, 'null'),
      table: 'slice',
      order: this.slice,
      columns: [...columns.ids],
      times: columns.cells.map((cells) => cells?.empty.length ?? 0),
      seen: hand.rows,
      states: [hand.writer.contents()],
    };
    chunk.add((writer) => writeEntry(writer, entry));
    hand.writer.reset();
    hand.rows = 0;
    if (hand.rowsInChunk < this.most.rows && chunk.length < this.most.bytes) return;
    hand.rowsInChunk = 0;
    yield slot;
  }
}

/** Adds what a `SliceDealer` wrote to the slices, as if it had just been shuffled. */
export function takeDealtRows(
  entry: StoredEntry,
  columns: Columns,
  into: Slices,
  isOwn: (keyId: KeyId) => boolean,
): void {
  const totals = new KeyTotals(columns);
  new SegmentReader(SEGMENTS.read(entry, NULL_KEY), columns).read(0, HASHES, totals);
  for (let number = 0; number < totals.size; number++) {
    const row = totals.rowAt(number);
    if (isOwn(row.keyId)) into.addPartial(entry.order, row);
  }
}
