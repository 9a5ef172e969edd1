import type { BlockStore } from '../storage/block-store.ts';
import { SortedStore } from '../storage/sorted-store.ts';
import { CachedTable, type TableContext } from './cached-table.ts';
import { ChangelogReader, type TableDirectory } from './changelog-reader.ts';
import { ChangelogWriter, LiveEntries, type LogTotals, type LogWriter } from './changelog-writer.ts';
import { DiskTier } from './disk-tier.ts';
import { Kind } from './entry-codec.ts';
import { Journal } from './journal.ts';
import { RowFormat } from './row-format.ts';
import { NO_ID, type Row, type RowCodec, type RowOwner } from './row.ts';
import type { StateTable } from './table.ts';
import { TimerIndex } from './timers.ts';

/** Raise it whenever what lies on the local disk changes its meaning. Such a disk is then wiped, not migrated. */
const DISK_VERSION = 4;
/** A save holds no more than this in memory at a time. */
const BATCH_CHANGES = 60_000;
const BATCH_BYTES = 4 * 1024 * 1024;

/** What a step needs in order to have state. */
export interface StepState {
  table<R extends Row>(codec: RowCodec<R>): StateTable<R>;
  /** For what is gathered outside the tables, and must be put in them before each commit. */
  defer(deferred: Deferred): void;
  /** A number that no row of this task has been given before. Each call must lead to a new row in the same commit. */
  newSerial(): number;
}

export interface Deferred {
  /** About how many changes it holds, and how many bytes they will take in the log. */
  readonly changes: number;
  bytes(recordBytes: number): number;
  flush(): void;
}

interface DiskNote {
  /** Indexes depend on the plan, so a disk serves only the plan that wrote it. */
  readonly layout: string;
  readonly sizes: readonly number[];
  readonly live: { readonly ids: number; readonly checksum: number };
  readonly label: string;
}

/**
 * All the state of one task: its tables, their changelog and their local disk. Rows that changed stay in memory until
 * they are committed, so the disk only ever holds what the log holds too.
 */
export class TaskState implements TableDirectory {
  private readonly context: TableContext;
  private readonly tables = new Map<string, CachedTable<Row>>();
  private readonly owners = new Map<RowOwner, CachedTable<Row>>();
  private readonly prefixes = new Map<string, CachedTable<Row>>();
  private readonly deferred: Deferred[] = [];
  private readonly live = new LiveEntries();
  private readonly writer: ChangelogWriter;
  private reader: ChangelogReader | undefined;
  private layout = '';
  private serials = 0;

  /** With a table store, closed entries are written out, and old ones are renumbered. */
  constructor(tableBacked: boolean) {
    const disk = new DiskTier();
    const byId = { deadline: ({ id }: Row) => (id === NO_ID ? Infinity : id) };
    const ids = new TimerIndex(byId, 0, disk, (address) => this.rowAt(address));
    this.context = { journal: new Journal(), disk, ids, tracksOldest: tableBacked };
    this.writer = new ChangelogWriter(this.context, this.live);
  }

  forStep(step: string): StepState {
    return {
      table: (codec) => this.addTable(step, codec),
      defer: (deferred) => void this.deferred.push(deferred),
      newSerial: () => this.writer.totals.nextId + ++this.serials,
    };
  }

  // Committing.

  /** How many records `commit` would write, apart from the parts that it cuts. */
  get pendingChanges(): number {
    let changes = this.context.journal.changedRows;
    for (const deferred of this.deferred) changes += deferred.changes;
    return changes;
  }

  /** An estimate of their bytes. */
  get pendingBytes(): number {
    const { changedRows, recordBytes } = this.context.journal;
    let bytes = changedRows * recordBytes;
    for (const deferred of this.deferred) bytes += deferred.bytes(recordBytes);
    return bytes;
  }

  get totals(): LogTotals {
    return this.writer.totals;
  }

  /** How many records of the log are live. */
  get entries(): number {
    return this.live.ids;
  }

  get renumbering(): boolean {
    return this.writer.renumbering;
  }

  renumberAll(): number {
    return this.writer.renumberAll();
  }

  /**
   * Writes every change since the last call. A row that came and went in between is left out.
   * Where old entries are due to be renumbered, it moves about `renumberBytes` of them at most.
   */
  commit(write: LogWriter, renumberBytes = Infinity): void {
    for (const deferred of this.deferred) deferred.flush();
    this.writer.write(this.context.journal.takeChanged(), write, renumberBytes);
    this.serials = 0;
  }

  // Restoring.

  /** Applies one record of the log, or one row of a table store. A null value is a tombstone. */
  apply(id: number, value: Buffer | null): void {
    (this.reader ??= new ChangelogReader(this.context, this, this.live)).apply(id, value);
  }

  /** Whether the tables hold just what a checkpoint summed. Throws if a live entry could not be opened. */
  matches({ checksum }: LogTotals): boolean {
    if (this.reader?.error !== undefined) throw this.reader.error;
    return this.reader?.isWhole !== false && checksum === this.live.checksum;
  }

  /** Ends a restore that matches these totals. */
  resume(totals: LogTotals): void {
    this.reader = undefined;
    this.writer.resume(totals);
  }

  // The local disk.

  /** The memory that the disk's filters and indexes take. Eviction does not free it. */
  get indexBytes(): number {
    return this.context.disk.store?.residentBytes ?? 0;
  }

  /** Whether some rows are on the disk alone. */
  get hasSpilled(): boolean {
    return this.context.disk.spilled;
  }

  /** About the memory that a commit, a save and an eviction could free: rows, and the notes of those to be removed from the disk. */
  get cachedBytes(): number {
    let bytes = this.context.disk.removedBytes + this.context.journal.closingBytes;
    for (const table of this.tables.values()) bytes += table.cachedBytes;
    return bytes;
  }

  /** How many changes `save` would write. */
  get unsavedChanges(): number {
    return this.context.journal.unsavedRows + this.context.disk.removals;
  }

  /** Lets `openDisk` come later, for an empty disk. */
  expectDisk(): void {
    this.context.journal.keepsUnsaved = true;
  }

  /**
   * Call it once, before there is any row. If the disk was last saved under this plan, with a label that `trusts`
   * accepts, its rows become the state and the label is given back. Otherwise it is emptied. Throws `DamagedDisk`.
   */
  openDisk(blocks: BlockStore, planDigest: string, trusts: (label: string) => boolean): string | undefined {
    const { disk } = this.context;
    this.layout = JSON.stringify([DISK_VERSION, planDigest, [...this.tables.keys()], disk.newPrefix()]);
    const store = new SortedStore<DiskNote>(blocks, ({ layout, label }) => layout === this.layout && trusts(label));
    const { note } = store;
    disk.store = store;
    this.expectDisk();
    if (note === undefined) return undefined;
    disk.spilled = true;
    Object.assign(this.live, note.live);
    [...this.tables.values()].forEach((table, index) => table.reopen(note.sizes[index]!));
    return note.label;
  }

  /** Writes the committed rows to the disk, in one step with the label. Nothing may have changed since the commit. */
  save(label: string): void {
    const { disk, journal } = this.context;
    if (journal.changedRows > 0) throw new Error('Rows that are not committed cannot be saved.');
    const store = disk.store!;
    const batch = disk.takeRemovals();
    for (const row of journal.takeUnsaved()) {
      this.tableOwning(row).save(row, batch);
      if (batch.size >= BATCH_CHANGES || batch.bytes >= BATCH_BYTES) store.add(batch);
    }
    store.add(batch);
    batch.release();
    const sizes = Array.from(this.tables.values(), ({ size }) => size);
    // Pieces that wait for the rest of their entry are not saved, so such a disk can serve only this process.
    const layout = this.reader?.isWhole === false ? '' : this.layout;
    store.commit({ layout, sizes, live: { ...this.live }, label } satisfies DiskNote);
  }

  /** Drops the coldest rows from memory, if they take more than this. Call it right after `save`. */
  shrinkTo(bytes: number): void {
    const { cachedBytes } = this;
    if (cachedBytes > bytes) this.evict(bytes / cachedBytes);
  }

  /** Keeps this share of each table in memory. Call it right after `save`. */
  evict(keptShare: number): void {
    if (this.unsavedChanges > 0) throw new Error('Rows that are not saved cannot be evicted.');
    this.context.disk.spilled = true;
    for (const table of this.tables.values()) {
      table.evict(table.cachedBytes * keptShare, (row) => this.reader?.evicted(row));
    }
  }

  tableOf({ step, kind, table }: { step: string; kind: number; table: string }): CachedTable<Row> | undefined {
    return this.tables.get(`${step}/${kind === Kind.row ? table : kind}`);
  }

  tablesOf(step: string): CachedTable<Row>[] {
    return [...this.tables.values()].filter(({ format }) => format.step === step);
  }

  tableOwning(row: Row): CachedTable<Row> {
    return this.owners.get(row.owner!)!;
  }

  rowAt(address: string): Row | undefined {
    return this.prefixes.get(address.slice(0, 2))!.at(address);
  }

  private addTable<R extends Row>(step: string, codec: RowCodec<R>): StateTable<R> {
    const name = `${step}/${codec.kind}`;
    if (this.tables.has(name)) throw new Error(`The table ${name} is declared twice.`);
    const table = new CachedTable(new RowFormat(step, codec), this.context);
    const any = table as unknown as CachedTable<Row>;
    this.tables.set(name, any);
    this.owners.set(table.format, any);
    this.prefixes.set(table.prefix, any);
    return table;
  }
}
