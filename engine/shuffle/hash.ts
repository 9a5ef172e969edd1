import { KAFKA_SEED, partitionOfHash } from '../bytes/murmur.ts';
import type { KeyId } from '../values/key-id.ts';
import { PackedKey } from './packed-key.ts';

/** What stands before the text of a binary key. The first release had no such mark, so it is not hashed. */
const BYTES_MARK = 0x20;

/** The task that owns a key: Kafka's partition for its canonical text. Stored state lies there, so it never changes. */
export function taskOfKey(key: PackedKey, tasks: number): number {
  const skip = key.isText && key.buffer[key.start] === BYTES_MARK ? 1 : 0;
  return partitionOfHash(key.murmur(KAFKA_SEED, skip), tasks);
}

const scratch = new PackedKey();

export function taskOf(keyId: KeyId, tasks: number): number {
  return taskOfKey(scratch.setId(keyId), tasks);
}
