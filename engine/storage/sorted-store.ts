import { ByteWriter } from '../bytes/writer.ts';
import type { BlockStore } from './block-store.ts';
import { readSealed, sealBlock } from './block.ts';
import { NO_GROUP } from './bloom-filter.ts';
import { Cursor, type Search } from './cursor.ts';
import { runsToMerge } from './merge-policy.ts';
import { RunWriter } from './run-writer.ts';
import { Run, type RunInfo } from './run.ts';
import type { WriteBatch } from './write-batch.ts';

/** The one block of this run lists the others. */
const MANIFEST = 0;
/** Each merge moves this many entries for each one that is written, and so ends before the next of its size is due. */
const MERGE_PACE = 3;
const LEAST_MERGE_STEP = 4096;

interface Manifest<Note> {
  readonly runs: readonly RunInfo[];
  readonly liveKeys: number;
  readonly note: Note;
}

interface Merge {
  readonly inputs: readonly Run[];
  readonly cursor: Cursor;
  readonly writer: RunWriter;
  /** Nothing older is left for a removal to hide. */
  readonly dropsRemovals: boolean;
}

/**
 * An ordered map of texts to bytes, on a local disk. Each batch becomes a sorted run of packed blocks, so a write never
 * reads. Runs of like size are merged a little at each commit, so no call takes long.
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
  private liveKeys = 0;
  private added = 0;

  /** Throws `DamagedDisk`. Contents whose note is not accepted are dropped. */
  constructor(blocks: BlockStore, accepts: (note: Note) => boolean) {
    this.blocks = blocks;
    const stored = blocks.runs();
    if (stored.includes(MANIFEST)) {
      const { runs, liveKeys, note } = JSON.parse(readSealed(blocks, MANIFEST, 0).toString()) as Manifest<Note>;
      if (accepts(note)) {
        this.note = note;
        this.liveKeys = liveKeys;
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

  mayHave(group: number): boolean {
    for (const { filter } of this.runs) if (filter.mayHave(group)) return true;
    return false;
  }

  /** With a group, only that group's keys are sure to be right. It is undefined if there is none of them. */
  cursor(search: Search, group = NO_GROUP): Cursor | undefined {
    const runs = group === NO_GROUP ? this.runs : this.runs.filter(({ filter }) => filter.mayHave(group));
    return runs.length === 0 ? undefined : new Cursor(runs, search);
  }

  /** Empties the batch. What it adds is seen at once, but outlasts the process only from the next `commit`. */
  add(batch: WriteBatch): void {
    if (batch.size === 0) return;
    const writer = new RunWriter(this.blocks, ++this.lastId, batch.groups);
    this.added += batch.size;
    this.liveKeys += batch.growth;
    batch.drainInto(writer);
    this.runs.unshift(writer.finish());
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
    const manifest: Manifest<Note> = { runs: this.runs.map(({ info }) => info), liveKeys: this.liveKeys, note };
    const writer = new ByteWriter().text(JSON.stringify(manifest));
    sealBlock(MANIFEST, 0, writer, 0);
    this.blocks.put([{ run: MANIFEST, number: 0, bytes: writer.contents() }]);
    this.note = note;
    for (const { inputs } of finished) for (const { info } of inputs) this.blocks.drop(info.id);
  }

  private startMerge(): void {
    const inputs = runsToMerge(this.runs, new Set(this.merges.flatMap((merge) => merge.inputs)), this.liveKeys);
    if (inputs.length === 0) return;
    const groups = inputs.reduce((sum, { info }) => sum + info.groups, 0);
    this.merges.push({
      inputs,
      cursor: new Cursor(inputs, { from: '', direction: 1, lasts: true }),
      writer: new RunWriter(this.blocks, ++this.lastId, groups),
      dropsRemovals: inputs.at(-1) === this.runs.at(-1),
    });
  }
}

/** Gives whether the merge has read all of its inputs. */
function advance({ cursor, writer, dropsRemovals }: Merge, entries: number): boolean {
  for (let left = entries; left > 0 && !cursor.hasRunOut; left--, cursor.step()) {
    if (!dropsRemovals || !cursor.isRemoval) cursor.copyTo(writer);
  }
  return cursor.hasRunOut;
}
