import { ByteWriter } from '../bytes/writer.ts';
import type { BlockStore } from './block-store.ts';
import { readSealed, sealBlock } from './block.ts';
import { NO_GROUP } from './bloom-filter.ts';
import { Cursor, type Direction } from './cursor.ts';
import { Run, type RunInfo, RunWriter } from './run.ts';

/** The one block of this run lists the others. */
const MANIFEST = 0;
const FEWEST_TO_MERGE = 4;
/** Each merge moves this many entries for each one that is written, and so ends before the next of its size is due. */
const MERGE_PACE = 3;
const LEAST_MERGE_STEP = 4096;

interface Manifest<Note> {
  readonly runs: readonly RunInfo[];
  readonly note: Note;
}

interface Merge {
  readonly inputs: readonly Run[];
  readonly cursor: Cursor;
  readonly writer: RunWriter;
  /** Nothing older is left for a removal to hide. */
  readonly dropsRemovals: boolean;
}

/** Changes that are written together. The last one for a key counts. */
export class WriteBatch {
  /** Write a value here, and then call `put`. */
  readonly values = new ByteWriter();
  readonly changes = new Map<string, { readonly group: number; readonly start: number; readonly end: number }>();
  private valueStart = 0;

  put(key: string, group = NO_GROUP): void {
    this.changes.set(key, { group, start: this.valueStart, end: this.values.length });
    this.valueStart = this.values.length;
  }

  remove(key: string, group = NO_GROUP): void {
    this.changes.set(key, { group, start: -1, end: -1 });
  }
}

/**
 * An ordered map of texts to bytes, on a local disk. Each batch becomes a sorted run of packed blocks, so a write never
 * reads. Runs of like size are merged a little at each commit, so no call takes long. Keys must be well-formed text.
 */
export class SortedStore<Note> {
  /** What the last commit said of the contents. It is stored as JSON, in one step with them. */
  note: Note | undefined;
  /** Rises with each write, which ends every cursor. */
  version = 0;
  private readonly blocks: BlockStore;
  /** Newest first. */
  private runs: Run[] = [];
  private merges: Merge[] = [];
  private lastId = MANIFEST;
  private added = 0;

  /** Throws `DamagedDisk`. Contents whose note is not accepted are dropped. */
  constructor(blocks: BlockStore, accepts: (note: Note) => boolean) {
    this.blocks = blocks;
    const stored = blocks.runs();
    if (stored.includes(MANIFEST)) {
      const { runs, note } = JSON.parse(readSealed(blocks, MANIFEST, 0).toString()) as Manifest<Note>;
      if (accepts(note)) {
        this.note = note;
        this.runs = runs.map((info) => new Run(blocks, info));
      } else blocks.drop(MANIFEST);
    }
    // What the manifest does not list was being written or dropped when the last process ended.
    const listed = new Set([MANIFEST, ...this.runs.map(({ info }) => info.id)]);
    for (const id of stored) if (!listed.has(id)) blocks.drop(id);
    this.lastId = Math.max(MANIFEST, ...stored);
  }

  /** The memory that the filters and indexes take, which grows with what is stored. */
  get residentBytes(): number {
    return this.runs.reduce((sum, run) => sum + run.residentBytes, 0);
  }

  /** With a group, only that group's keys are sure to be right. It is undefined if there is none of them. */
  cursor(from: string, direction: Direction, group = NO_GROUP): Cursor | undefined {
    const runs = group === NO_GROUP ? this.runs : this.runs.filter(({ filter }) => filter.mayHave(group));
    return runs.length === 0 ? undefined : new Cursor(runs, from, direction);
  }

  /** What it adds is seen at once, but outlasts the process only from the next `commit`. */
  add({ changes, values }: WriteBatch): void {
    if (changes.size === 0) return;
    let groups = 0;
    for (const { group } of changes.values()) if (group !== NO_GROUP) groups++;
    const writer = new RunWriter(this.blocks, ++this.lastId, groups);
    for (const key of [...changes.keys()].sort()) {
      const { group, start, end } = changes.get(key)!;
      writer.add(key, group, start < 0 ? null : values, start, end);
    }
    this.runs.unshift(writer.finish());
    this.added += changes.size;
    this.version++;
  }

  commit(note: Note): void {
    const step = MERGE_PACE * this.added + LEAST_MERGE_STEP;
    this.added = 0;
    this.version++;
    this.startMerge();
    const finished = this.merges.filter((merge) => advance(merge, step));
    this.merges = this.merges.filter((merge) => !finished.includes(merge));
    for (const { inputs, writer } of finished) {
      this.runs.splice(this.runs.indexOf(inputs[0]!), inputs.length, writer.finish());
    }
    const manifest: Manifest<Note> = { runs: this.runs.map(({ info }) => info), note };
    this.blocks.put([sealBlock(MANIFEST, 0, [Buffer.from(JSON.stringify(manifest))])]);
    this.note = note;
    for (const { inputs } of finished) for (const { info } of inputs) this.blocks.drop(info.id);
  }

  /** Takes neighbouring runs for as long as the next older one is not much larger than those before it together. */
  private startMerge(): void {
    const busy = new Set(this.merges.flatMap(({ inputs }) => inputs));
    let inputs: Run[] = [];
    let entries = 0;
    for (const run of this.runs) {
      if (busy.has(run) || run.info.entries > 1.5 * entries) {
        if (inputs.length >= FEWEST_TO_MERGE) break;
        inputs = [];
        entries = 0;
      }
      if (busy.has(run)) continue;
      inputs.push(run);
      entries += run.info.entries;
    }
    if (inputs.length < FEWEST_TO_MERGE) return;
    const groups = inputs.reduce((sum, { info }) => sum + info.groups, 0);
    this.merges.push({
      inputs,
      cursor: new Cursor(inputs, '', 1),
      writer: new RunWriter(this.blocks, ++this.lastId, groups),
      dropsRemovals: inputs.at(-1) === this.runs.at(-1),
    });
  }
}

/** Gives whether the merge has read all of its inputs. */
function advance({ cursor, writer, dropsRemovals }: Merge, entries: number): boolean {
  for (let left = entries; left > 0 && cursor.key !== undefined; left--, cursor.step()) {
    if (!dropsRemovals || !cursor.isRemoval) cursor.copyTo(writer);
  }
  return cursor.key === undefined;
}
