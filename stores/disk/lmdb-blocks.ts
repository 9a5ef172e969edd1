import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { uptime } from 'node:os';
import { join } from 'node:path';
import type * as Lmdb from 'lmdb';
import { type BlockStore, DamagedDisk, type StoredBlock } from '../../engine/storage/block-store.ts';

const DATA = 'data.mdb';
const STAMP = 'stamp.json';
/** The clock may be corrected by this much without the machine having started again. */
const BOOT_SLACK_MS = 30_000;
const DROPS_PER_TRANSACTION = 1024;
/** Address space only. Growing the map later would hold the old one, too. */
const MAP_BYTES = 2 ** 38;

/** The disk cannot take more. Its message is safe in a status. */
export class DiskFull extends Error {}

/** What is known of the file apart from it, since LMDB crashes the process on a file that it cannot trust. */
interface Stamp {
  /** Writes are never synced, so they may be torn once the machine has started again. */
  readonly bootedAt: number;
  readonly bytes: number;
}

/** One task's blocks, in an LMDB file in a folder of its own. Nothing is made or loaded until it is needed. */
export class LmdbBlocks implements BlockStore {
  /** The size of the file, which never shrinks. */
  bytes = 0;
  private readonly folder: string;
  private readonly checkRoom: () => void;
  private database: Lmdb.RootDatabase<Buffer, Buffer> | undefined;

  /** `checkRoom` throws `DiskFull`. */
  constructor(folder: string, checkRoom: () => void) {
    this.folder = folder;
    this.checkRoom = checkRoom;
    if (this.isSound()) this.bytes = this.fileBytes();
    else this.wipe();
  }

  get(run: number, number: number): Buffer | undefined {
    const bytes = this.reading((database) => database.getBinaryFast(keyOf(run, number)));
    // The library's buffer is longer than its `length` says.
    return bytes?.subarray(0, bytes.length);
  }

  put(blocks: readonly StoredBlock[]): void {
    this.checkRoom();
    this.writing((database) => {
      for (const { run, number, bytes } of blocks) database.putSync(keyOf(run, number), bytes);
    });
  }

  drop(run: number): void {
    const range = { start: keyOf(run, 0), end: keyOf(run + 1, 0), limit: DROPS_PER_TRANSACTION };
    for (let keys; (keys = this.keysIn(range)).length > 0;) {
      const dropped = keys;
      this.writing((database) => dropped.forEach((key) => database.removeSync(key)));
    }
  }

  runs(): number[] {
    const runs: number[] = [];
    for (let from = 0; this.bytes > 0; from = runs.at(-1)! + 1) {
      const [key] = this.keysIn({ start: keyOf(from, 0), limit: 1 });
      if (key === undefined) break;
      runs.push(key.readUInt32BE(1));
    }
    return runs;
  }

  close(): void {
    void this.database?.close();
    this.database = undefined;
  }

  wipe(): void {
    this.close();
    rmSync(this.folder, { recursive: true, force: true });
    this.bytes = 0;
  }

  private keysIn(range: Lmdb.RangeOptions): Buffer[] {
    return this.reading((database) => Array.from(database.getKeys(range), (key) => Buffer.from(key)));
  }

  private reading<T>(read: (database: Lmdb.RootDatabase<Buffer, Buffer>) => T): T {
    try {
      return read(this.open());
    } catch (error) {
      throw new DamagedDisk(`The local disk cannot be read (${codeOf(error)}).`);
    }
  }

  private writing(write: (database: Lmdb.RootDatabase<Buffer, Buffer>) => void): void {
    try {
      const database = this.open();
      database.transactionSync(() => write(database));
      const bytes = this.fileBytes();
      if (bytes !== this.bytes)
        writeFileSync(join(this.folder, STAMP), JSON.stringify({ bootedAt: bootedAt(), bytes } satisfies Stamp));
      this.bytes = bytes;
    } catch (error) {
      throw new DiskFull(`The local disk takes no more state (${codeOf(error)}).`);
    }
  }

  private open(): Lmdb.RootDatabase<Buffer, Buffer> {
    if (this.database !== undefined) return this.database;
    const { open } = createRequire(import.meta.url)('lmdb') as typeof Lmdb;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const options = { noSubdir: false, noSync: true, overlappingSync: false, mapSize: MAP_BYTES };
    return (this.database = open<Buffer, Buffer>({
      path: this.folder,
      encoding: 'binary',
      keyEncoding: 'binary',
      ...options,
    }));
  }

  private fileBytes(): number {
    return statSync(join(this.folder, DATA)).size;
  }

  private isSound(): boolean {
    if (!existsSync(this.folder)) return false;
    try {
      const stamp = JSON.parse(readFileSync(join(this.folder, STAMP), 'utf8')) as Stamp;
      return Math.abs(stamp.bootedAt - bootedAt()) < BOOT_SLACK_MS && this.fileBytes() >= stamp.bytes;
    } catch {
      return false;
    }
  }
}

/** The library passes over keys that start with a low byte. */
function keyOf(run: number, number: number): Buffer {
  const key = Buffer.allocUnsafe(9).fill('b', 0, 1);
  key.writeUInt32BE(number, key.writeUInt32BE(run, 1));
  return key;
}

function bootedAt(): number {
  return Date.now() - 1000 * uptime();
}

function codeOf(error: unknown): string {
  return `error ${(error as { code?: string | number }).code ?? 'of no known kind'}`;
}
