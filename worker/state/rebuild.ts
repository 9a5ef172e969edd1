import type { Stage } from '../../engine/stage.ts';
import { addDigest, entryDigest } from './checksum.ts';
import { Ledger } from './ledger.ts';
import type { LogCache } from './log-cache.ts';
import { type Checkpoint, decodeLogEntry } from './records.ts';

const ENTRIES_PER_TURN = 10_000;

/** Called between stretches of work, to let heartbeats and other tasks run. It throws to cancel. */
export type Breathe = (entriesDone: number) => Promise<void>;

/** Entries that are exactly those of a checkpoint. */
export interface VerifiedEntries {
  readonly ids: Float64Array;
  readonly digests: Uint32Array;
}

/** Turns cached strings back into bytes, in one reused buffer. */
class Scratch {
  private buffer = Buffer.allocUnsafe(64 * 1024);

  bytesOf(text: string): Buffer {
    if (text.length > this.buffer.length) this.buffer = Buffer.allocUnsafe(text.length);
    return this.buffer.subarray(0, this.buffer.write(text, 'latin1'));
  }
}

/** Gives undefined if the cache does not hold just the entries that the checkpoint summed. */
export async function verifyEntries(
  cache: LogCache,
  checkpoint: Checkpoint,
  breathe: Breathe,
): Promise<VerifiedEntries | undefined> {
  const ids = Float64Array.from(cache.entries.keys())
    .filter((id) => id >= checkpoint.floor)
    .sort();
  const digests = new Uint32Array(ids.length);
  const scratch = new Scratch();
  let checksum = 0;
  for (let index = 0; index < ids.length; index++) {
    const id = ids[index]!;
    digests[index] = entryDigest(id, scratch.bytesOf(cache.entries.get(id)!));
    checksum = addDigest(checksum, digests[index]!);
    if (index % ENTRIES_PER_TURN === ENTRIES_PER_TURN - 1) await breathe(0);
  }
  return checksum === checkpoint.checksum ? { ids, digests } : undefined;
}

/** Moves verified entries from the cache into a new stage, and gives the ledger that goes on from them. */
export async function rebuildStage(
  stage: Stage,
  cache: LogCache,
  checkpoint: Checkpoint,
  { ids, digests }: VerifiedEntries,
  breathe: Breathe,
): Promise<Ledger> {
  const ledger = new Ledger(checkpoint.nextId, cache.tableBacked);
  const scratch = new Scratch();
  const take = (id: number): string => {
    const text = cache.entries.get(id)!;
    // Emptied as it goes, so that the state is never in memory twice.
    cache.entries.set(id, '');
    return text;
  };
  for (let index = 0, turn = ENTRIES_PER_TURN; index < ids.length;) {
    const id = ids[index]!;
    const first = decodeLogEntry(scratch.bytesOf(take(id)));
    let { body } = first;
    let digest = digests[index]!;
    if (first.pieces > 1) {
      const rest = Array.from(ids.subarray(index + 1, index + first.pieces), (next) =>
        Buffer.from(take(next), 'latin1'),
      );
      body = Buffer.concat([body, ...rest.map((bytes) => decodeLogEntry(bytes).body)]);
      digest = digests.subarray(index, index + first.pieces).reduce((sum, piece) => sum + piece);
    }
    const pieces = Math.max(1, first.pieces);
    ledger.adopt(stage.restoreEntry(body), id, pieces, digest);
    index += pieces;
    if (index >= turn) {
      turn = index + ENTRIES_PER_TURN;
      await breathe(index);
    }
  }
  const { watermark, clock, settled, stageProgress } = checkpoint;
  stage.finishRestore({ watermark, clock, settled }, stageProgress);
  return ledger;
}
