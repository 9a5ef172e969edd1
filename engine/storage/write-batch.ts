import { giveBack, SPARE_BUFFERS } from '../bytes/spare-buffers.ts';
import { ByteWriter } from '../bytes/writer.ts';
import { ENTRY_HEAD_BYTES, keyEndOf, writeEntryHead } from './block.ts';
import { NO_GROUP } from './bloom-filter.ts';
import type { RunWriter } from './run-writer.ts';
import { compareKeys, type KeyBuffer } from './stored-key.ts';

/** Changes that are written together. The last one for a key counts. No key may be empty. */
export class WriteBatch {
  /** How many more keys there are with it than without. */
  growth = 0;
  /** How many of its changes have a group. */
  groups = 0;
  private readonly entries = new ByteWriter(0, SPARE_BUFFERS);
  private readonly starts: number[] = [];

  get size(): number {
    return this.starts.length;
  }

  get bytes(): number {
    return this.entries.length;
  }

  /** For a key that is not there yet. Its value is what the caller then writes to the writer that this gives. */
  insert(key: KeyBuffer, group = NO_GROUP): ByteWriter {
    this.growth++;
    return this.begin(key, group, false);
  }

  /** The same, for a key that is there. */
  replace(key: KeyBuffer, group: number): ByteWriter {
    return this.begin(key, group, false);
  }

  remove(key: KeyBuffer, group = NO_GROUP): void {
    this.growth--;
    this.begin(key, group, true);
  }

  /** Hot code: hands the changes over in order of key, and is then empty. */
  drainInto(writer: RunWriter): void {
    const { entries, starts } = this;
    const { view } = entries;
    const other = { view, start: 0, end: 0 };
    const compare = (a: number, b: number): number => {
      other.start = starts[b]! + ENTRY_HEAD_BYTES;
      other.end = keyEndOf(view, starts[b]!);
      return compareKeys(view, starts[a]! + ENTRY_HEAD_BYTES, keyEndOf(view, starts[a]!), other);
    };
    const order = this.byPrefix().sort(compare);
    for (let at = 0; at < order.length; at++) {
      const index = order[at]!;
      const isOvertaken = at + 1 < order.length && compare(index, order[at + 1]!) === 0;
      if (!isOvertaken) writer.add(entries, starts[index]!, starts[index + 1] ?? entries.length);
    }
    entries.reset();
    starts.length = this.growth = this.groups = 0;
  }

  /** Gives its memory to others. It must not be used again. */
  release(): void {
    giveBack(this.entries.buffer);
  }

  /** An index's keys start alike, and mostly come in order. Side by side they take a sort next to no time. */
  private byPrefix(): number[] {
    const { buffer, view } = this.entries;
    const lists = new Map<number, number[]>();
    this.starts.forEach((start, index) => {
      const key = start + ENTRY_HEAD_BYTES;
      const prefix = (buffer[key]! << 8) | (key + 1 < keyEndOf(view, start) ? buffer[key + 1]! : 0);
      const list = lists.get(prefix);
      if (list === undefined) lists.set(prefix, [index]);
      else list.push(index);
    });
    return ([] as number[]).concat(...[...lists].sort(([a], [b]) => a - b).map(([, list]) => list));
  }

  private begin(key: KeyBuffer, group: number, isRemoval: boolean): ByteWriter {
    if (group !== NO_GROUP) this.groups++;
    this.starts.push(this.entries.length);
    return writeEntryHead(this.entries, key.length, group, isRemoval).append(key);
  }
}
