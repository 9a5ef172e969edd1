/** Smaller buffers are cheap to make, and larger ones are rare. */
const SMALLEST_BYTES = 32 * 1024;
const LARGEST_BYTES = 16 * 1024 * 1024;
/** A full fetch is a little more than a power of two. */
const HEADROOM_BYTES = 4096;
/** A spare that nobody has needed for this long is let go, so that a burst's memory is not held for good. */
const KEPT_MS = 5000;

const spares = new Map<number, ArrayBufferLike[]>();
/** Those that have lain among the spares since the last sweep. */
let unused = new WeakSet<ArrayBufferLike>();
const lent = new WeakSet<ArrayBufferLike>();
let mostSpareBytes = Infinity;

/** What is given back beyond this is left to the garbage collector. */
export function limitSpares(bytes: number): void {
  mostSpareBytes = bytes;
}

/**
 * A buffer with anything in it. V8 marks its whole heap after each few tens of MiB of new buffers, which a busy worker makes
 * several times a second unless it gives them back.
 */
export function borrowBuffer(bytes: number): Buffer {
  if (!isLent(bytes)) return Buffer.allocUnsafe(bytes);
  const capacity = 2 ** Math.ceil(Math.log2(bytes - HEADROOM_BYTES)) + HEADROOM_BYTES;
  const memory = spares.get(capacity)?.pop() ?? Buffer.allocUnsafeSlow(capacity).buffer;
  unused.delete(memory);
  lent.add(memory);
  return Buffer.from(memory, 0, bytes);
}

/** A longer array that starts with this one's contents, and has anything after them. This one is given back. */
export function lengthened<Numbers extends Float64Array | Int32Array>(array: Numbers, length: number): Numbers {
  const Type = array.constructor as new (memory: ArrayBufferLike | number, offset?: number, length?: number) => Numbers;
  const bytes = length * array.BYTES_PER_ELEMENT;
  const longer = isLent(bytes) ? new Type(borrowBuffer(bytes).buffer, 0, length) : new Type(length);
  longer.set(array);
  giveBack(array);
  return longer;
}

/** Takes any view of a borrowed buffer, none of which may be read again. Other buffers are left alone. */
export function giveBack({ buffer: memory }: ArrayBufferView): void {
  if (!lent.delete(memory) || spareBytes() + memory.byteLength > mostSpareBytes) return;
  if (spares.size === 0) setTimeout(sweep, KEPT_MS).unref();
  if (!spares.has(memory.byteLength)) spares.set(memory.byteLength, []);
  spares.get(memory.byteLength)!.push(memory);
}

/** For a `ByteWriter`. */
export const SPARE_BUFFERS = { borrow: borrowBuffer, giveBack };

function isLent(bytes: number): boolean {
  return bytes >= SMALLEST_BYTES && bytes <= LARGEST_BYTES;
}

export function spareBytes(): number {
  let bytes = 0;
  for (const [capacity, own] of spares) bytes += capacity * own.length;
  return bytes;
}

function sweep(): void {
  for (const [capacity, own] of spares) {
    const kept = own.filter((memory) => !unused.has(memory));
    if (kept.length > 0) spares.set(capacity, kept);
    else spares.delete(capacity);
  }
  unused = new WeakSet([...spares.values()].flat());
  if (spares.size > 0) setTimeout(sweep, KEPT_MS).unref();
}
