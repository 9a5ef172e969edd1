import type { ByteWriter } from '../bytes/writer.ts';
import type { KeyId } from '../values/key-id.ts';
import type { StoredEntry } from './entry-codec.ts';

/** The bits of `Row.status`. */
export const CHANGED = 1;
export const UNSAVED = 2;
export const DELETED = 4;
export const MOVED = 8;
/** It has come from another task's log, and has not changed since. */
export const AS_STORED = 16;

export const NO_ID = -1;

/** Stored bytes take about this many times as much memory once they are decoded. It errs on the high side. */
export const GROWTH = 4;
/** The weight that counts as one more result in a turn's budget. */
export const BYTES_PER_RESULT = 1024;

/**
 * The base of everything that a step stores. A row lives under a key, and a key's rows are sorted by `order` and then
 * by `name`. It may leave memory at any commit, so no row holds another, and none is kept from one call to the next.
 */
export class Row {
  readonly keyId: KeyId;
  /** Change it only through `StateTable.move`. */
  order: number;
  /** Well-formed text. */
  readonly name: string;

  // The rest belongs to `engine/state/`.
  owner: RowOwner | undefined = undefined;
  status = 0;
  /** Rises with each row that a table takes in. It orders equal timers, and balances the tree. */
  serial = 0;
  left: Row | undefined = undefined;
  right: Row | undefined = undefined;
  /** About the memory that it takes. */
  weight = 0;
  /** Where it stands in the log: its first id, how many ids it takes, and its share of the checksum. */
  id = NO_ID;
  pieces = 0;
  digest = 0;
  /** The start in its log record's key. Compaction needs the same key for as long as the id lives. */
  loggedStart: number | null = null;
  /** Its deadline in each index on the local disk, once it is there. */
  saved: number[] | undefined = undefined;
  /** Its handle in each heap of timers. */
  slot0 = -1;
  slot1 = -1;
  slot2 = -1;
  slot3 = -1;
  slot4 = -1;

  constructor(keyId: KeyId, order = 0, name = '') {
    this.keyId = keyId;
    this.order = order;
    this.name = name;
  }

  get deleted(): boolean {
    return (this.status & DELETED) !== 0;
  }

  /** What closing it takes of a turn's budget, since it then stays in memory until the commit. */
  get cost(): number {
    return 1 + Math.floor(this.weight / BYTES_PER_RESULT);
  }
}

/** How a table's rows are stored. */
export interface RowCodec<R extends Row> {
  /** One of the released kinds of entry, or else a word that tells a person what the rows are, such as `event`. */
  readonly kind: number | string;
  /** Sets the entry's fields. A table of the second sort has its rows' `order` and `name` stored for it. */
  describe(row: R, entry: StoredEntry): void;
  /** Must copy what it keeps of the entry's bytes. */
  read(entry: StoredEntry, keyId: KeyId): R;
  /** Writes further fields in place. */
  writeRest?(row: R, writer: ByteWriter): void;
  /** The key and the start that a person sees in the log and in a table store. By default the row's key, and none. */
  keyOf?(row: R): string;
  startOf?(row: R): number | null;
  /** Runs as a changed row is about to be committed. It may put and delete rows of other tables. */
  beforeCommit?(row: R): void;
  /** Set if a row keeps its bytes as they are stored, and so takes little more memory than that. */
  readonly raw?: boolean;
  /** The stored bytes of other rows that it has taken into memory. */
  borrowedBytes?(row: R): number;
}

/** What the changelog needs of a row's table. */
export interface RowOwner {
  readonly step: string;
  keyOf(row: Row): string;
  startOf(row: Row): number | null;
  beforeCommit(row: Row): void;
  /** Writes the row's entry, and weighs the row by it. */
  encode(row: Row, writer: ByteWriter): void;
}
