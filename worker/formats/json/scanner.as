// Hot code, in AssemblyScript. `make scanner` compiles it into scanner-wasm.ts.
//
// It checks all of one JSON object, and notes each wanted field in its slot. It allocates nothing.
// The text is followed by a zero byte, which no rule accepts, so no loop tests for the end.
// Each function takes the address of a value's first byte, and gives the address after its last, or FAILED.
// Address 0 holds a zero byte too, so a caller that reads on from FAILED fails in turn.

const FAILED: usize = 0;
const MAX_NESTING = 128;

const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const LOWER_E = 0x65;
const OPEN_MAP = 0x7b;
const CLOSE_MAP = 0x7d;

// The last four letters of each, as little-endian words.
const TRUE_WORD = 0x65757274;
const FALSE_WORD = 0x65736c61;
const NULL_WORD = 0x6c6c756e;

// scanner.ts and engine/field-slots.ts have the same layouts and numbers.
@unmanaged
class Field {
  slot: Slot;
  name: usize;
  nameLength: usize;
  /** The first field wanted inside this one, or null. */
  child: Field | null;
  /** Where the slots of all the fields inside it end. They follow its own. It is 0 if the field is wanted whole. */
  innerEnd: usize;
  next: Field | null;
}

@unmanaged
class Slot {
  kind: Kind;
  start: usize;
  end: usize;
  /** For a number: 1 if it is written just as it would be printed, and 0 if it may not be. */
  isCanonical: i32;
  number: f64;
}

const enum Kind {
  NUMBER,
  SMALL_INTEGER,
  PLAIN_STRING,
  STRING,
  MAP,
  /** Well formed, and left for the caller to read. */
  OTHER,
  ABSENT,
  UNREACHABLE,
}

/** A member of the last text. Records are much alike, so the next is likely to have the same name at the same turn. */
@unmanaged
class Guess {
  /** From the name's first quote to the colon. */
  text: v128;
  /** A bit for each of those bytes. */
  mask: i32;
  length: usize;
  /** Among these fields, the name is that one's. */
  among: Field | null;
  field: Field | null;
}

const GUESS_BYTES = 32;
const GUESSES = 128;

let guesses: usize = 0;
let members: usize = 0;
/** Set by every escape that is passed. */
let sawEscape = false;
/** Set by every number that has an exponent or more than 15 characters. */
let sawLongNumber = false;

/** Whether a double holds each number of the last text just as it is written. */
export function hadShortNumbers(): bool {
  return !sawLongNumber;
}

/** `room` has 4 KiB for the guesses, and is zero at first. */
export function scan(root: Field, start: usize, end: usize, room: usize): bool {
  // The byte after the text may be part of the next one.
  const after = load<u8>(end);
  store<u8>(end, 0);
  sawLongNumber = false;
  guesses = room;
  members = 0;
  markInner(root, Kind.ABSENT);
  const at = skipSpace(start);
  const isWhole = byteAt(at) == OPEN_MAP && skipSpace(scanMap(root.child, at, 1)) == end;
  store<u8>(end, after);
  return isWhole;
}

@inline
function markInner(field: Field, kind: Kind): void {
  const end = field.innerEnd;
  for (let at = changetype<usize>(field.slot) + offsetof<Slot>(); at < end; at += offsetof<Slot>()) {
    changetype<Slot>(at).kind = kind;
  }
}

/** With no fields it only checks. `depth` counts this map too. */
function scanMap(fields: Field | null, at: usize, depth: i32): usize {
  if (depth > MAX_NESTING) return FAILED;
  at = skipSpace(at + 1);
  if (byteAt(at) == CLOSE_MAP) return at + 1;
  while (byteAt(at) == QUOTE) {
    const guess = changetype<Guess>(guesses + (members++ & (GUESSES - 1)) * GUESS_BYTES);
    const isRight = (i8x16.bitmask(i8x16.ne(v128.load(at), guess.text)) & guess.mask) == 0;
    if (isRight && guess.mask != 0 && guess.among == fields) at += guess.length;
    else if ((at = scanName(fields, at, guess)) == FAILED) return FAILED;
    const field = guess.field;
    at = skipSpace(at);
    at = skipSpace(field ? noteValue(field, at, depth) : skipValue(at, depth));
    if (byteAt(at) != COMMA) return byteAt(at) == CLOSE_MAP ? at + 1 : FAILED;
    at = skipSpace(at + 1);
  }
  return FAILED;
}

/** Goes past the colon, and leaves the name's field in the guess. */
function scanName(fields: Field | null, start: usize, guess: Guess): usize {
  const name = start + 1;
  sawEscape = false;
  const nameEnd = skipString(name);
  // An escaped name may be a wanted one in disguise. That is rare enough to leave to the plain path.
  if (nameEnd == FAILED || (fields && sawEscape)) return FAILED;
  const colon = skipSpace(nameEnd);
  if (byteAt(colon) != COLON) return FAILED;
  const length = colon + 1 - start;
  guess.text = v128.load(start);
  guess.mask = length <= 16 ? (1 << (<i32>length)) - 1 : 0;
  guess.length = length;
  guess.among = fields;
  guess.field = findField(fields, name, nameEnd - 1 - name);
  return colon + 1;
}

@inline
function findField(field: Field | null, name: usize, length: usize): Field | null {
  while (field && (field.nameLength != length || !sameBytes(field.name, name, length))) field = field.next;
  return field;
}

@inline
function sameBytes(a: usize, b: usize, length: usize): bool {
  for (let at: usize = 0; at < length; at += 16) {
    const differences = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differences != 0) return at + ctz(differences) >= length;
  }
  return true;
}

@inline
function noteValue(field: Field, start: usize, depth: i32): usize {
  const slot = field.slot;
  slot.kind = Kind.OTHER;
  slot.start = start;
  const first = byteAt(start);
  if (field.innerEnd != 0) {
    // A name that comes twice counts the second time.
    markInner(field, first == OPEN_MAP ? Kind.ABSENT : Kind.UNREACHABLE);
    if (first == OPEN_MAP) {
      slot.kind = Kind.MAP;
      return scanMap(field.child, start, depth + 1);
    }
  }
  if (first == QUOTE) {
    const plainEnd = skipPlain(start + 1);
    const isPlain = byteAt(plainEnd) == QUOTE;
    slot.kind = isPlain ? Kind.PLAIN_STRING : Kind.STRING;
    return (slot.end = isPlain ? plainEnd + 1 : skipUnusualString(plainEnd));
  }
  return (slot.end = first == MINUS || isDigit(first) ? noteNumber(slot, start) : skipValue(start, depth));
}

/** Up to 15 digits, they and their power of ten are exact, so the quotient is rightly rounded. Others stay OTHER. */
@inline
function noteNumber(slot: Slot, start: usize): usize {
  const first = byteAt(start) == MINUS ? start + 1 : start;
  const point = byteAt(first) == ZERO ? first + 1 : skipDigits(first);
  const end = byteAt(point) == POINT ? skipDigits(point + 1) : point;
  if (end == FAILED || end - start > 15 || (byteAt(end) | 0x20) == LOWER_E) return skipNumber(start);
  let digits = valueOfDigits(first, point - first);
  slot.isCanonical = <i32>(end == point && first == start);
  if (end == point && first == start && digits < 1 << 30) {
    slot.kind = Kind.SMALL_INTEGER;
    slot.number = <f64>digits;
    return end;
  }
  let scale: i64 = 1;
  for (let at = point + 1; at < end; at++) {
    digits = digits * 10 + (byteAt(at) - ZERO);
    scale *= 10;
  }
  const size = scale == 1 ? <f64>digits : <f64>digits / <f64>scale;
  slot.kind = Kind.NUMBER;
  slot.number = first == start ? size : -size;
  return end;
}

/** From 1 to 16 of them. */
@inline
function valueOfDigits(start: usize, count: usize): i64 {
  if (count <= 8) return valueOfWord(load<u64>(start) << (64 - 8 * <u64>count));
  const high = valueOfWord(load<u64>(start) << (128 - 8 * <u64>count));
  return high * 100_000_000 + valueOfWord(load<u64>(start + count - 8));
}

/** Eight digits, or zero bytes and then digits. Each step joins neighbours: into pairs, into fours, and into one. */
@inline
function valueOfWord(word: u64): i64 {
  const pairs = ((word & 0x0f0f0f0f0f0f0f0f) * (1 + (10 << 8))) >> 8;
  const fours = ((pairs & 0x00ff00ff00ff00ff) * (1 + (100 << 16))) >> 16;
  return <i64>(((fours & 0x0000ffff0000ffff) * (1 + ((<u64>10_000) << 32))) >> 32);
}

/** `depth` counts the lists and maps around the value. */
@inline
function skipValue(at: usize, depth: i32): usize {
  const first = byteAt(at);
  if (first == QUOTE) return skipString(at + 1);
  if (first == MINUS || isDigit(first)) return skipNumber(at);
  if (first == OPEN_MAP) return scanMap(null, at, depth + 1);
  if (first == OPEN_LIST) return skipList(at, depth + 1);
  if (first == 0x66) return load<i32>(at + 1) == FALSE_WORD ? at + 5 : FAILED;
  return load<i32>(at) == TRUE_WORD || load<i32>(at) == NULL_WORD ? at + 4 : FAILED;
}

function skipList(at: usize, depth: i32): usize {
  if (depth > MAX_NESTING) return FAILED;
  at = skipSpace(at + 1);
  if (byteAt(at) == CLOSE_LIST) return at + 1;
  while (true) {
    at = skipSpace(skipValue(at, depth));
    if (byteAt(at) != COMMA) return byteAt(at) == CLOSE_LIST ? at + 1 : FAILED;
    at = skipSpace(at + 1);
  }
}

/** `at` may be anywhere inside the string. */
@inline
function skipString(at: usize): usize {
  at = skipPlain(at);
  return byteAt(at) == QUOTE ? at + 1 : skipUnusualString(at);
}

function skipUnusualString(at: usize): usize {
  while (byteAt(at) != QUOTE) {
    at = byteAt(at) == BACKSLASH ? skipEscape(at) : skipUtf8(at);
    if (at == FAILED) return FAILED;
    if (byteAt(at) < 0x80) at = skipPlain(at);
  }
  return at + 1;
}

/** Stops at the first quote, backslash, control character or byte past ASCII. The last are negative when signed. */
@inline
function skipPlain(at: usize): usize {
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>QUOTE)), i8x16.eq(bytes, i8x16.splat(<i8>BACKSLASH)));
    const stops = i8x16.bitmask(v128.or(marks, i8x16.lt_s(bytes, i8x16.splat(0x20))));
    if (stops != 0) return at + ctz(stops);
    at += 16;
  }
}

function skipEscape(at: usize): usize {
  sawEscape = true;
  switch (byteAt(at + 1)) {
    case QUOTE:
    case BACKSLASH:
    case 0x2f: // /
    case 0x62: // b
    case 0x66: // f
    case 0x6e: // n
    case 0x72: // r
    case 0x74: // t
      return at + 2;
    case 0x75: // u
      return isHex(at + 2) && isHex(at + 3) && isHex(at + 4) && isHex(at + 5) ? at + 6 : FAILED;
    default:
      return FAILED;
  }
}

/** One character past ASCII: in its shortest form, no surrogate, and within Unicode. */
function skipUtf8(at: usize): usize {
  const lead = byteAt(at);
  const second = byteAt(at + 1);
  if (lead < 0xc2 || lead > 0xf4 || (second & 0xc0) != 0x80) return FAILED;
  if (lead < 0xe0) return at + 2;
  if ((byteAt(at + 2) & 0xc0) != 0x80) return FAILED;
  if (lead < 0xf0) return (lead == 0xe0 && second < 0xa0) || (lead == 0xed && second > 0x9f) ? FAILED : at + 3;
  if ((byteAt(at + 3) & 0xc0) != 0x80) return FAILED;
  return (lead == 0xf0 && second < 0x90) || (lead == 0xf4 && second > 0x8f) ? FAILED : at + 4;
}

@inline
function skipNumber(start: usize): usize {
  let at = byteAt(start) == MINUS ? start + 1 : start;
  at = byteAt(at) == ZERO ? at + 1 : skipDigits(at);
  if (byteAt(at) == POINT) at = skipDigits(at + 1);
  if (at - start > 15) sawLongNumber = true;
  if ((byteAt(at) | 0x20) != LOWER_E) return at;
  sawLongNumber = true;
  return skipDigits(byteAt(at + 1) == MINUS || byteAt(at + 1) == PLUS ? at + 2 : at + 1);
}

/** One digit at least. */
@inline
function skipDigits(start: usize): usize {
  for (let at = start; ; at += 16) {
    const values = i8x16.sub(v128.load(at), i8x16.splat(<i8>ZERO));
    const others = i8x16.bitmask(i8x16.gt_u(values, i8x16.splat(9)));
    if (others != 0) return at + ctz(others) == start ? FAILED : at + ctz(others);
  }
  return FAILED;
}

@inline
function skipSpace(at: usize): usize {
  let byte = byteAt(at);
  while (byte <= 0x20 && (byte == 0x20 || byte == 0x0a || byte == 0x0d || byte == 0x09)) byte = byteAt(++at);
  return at;
}

@inline
function byteAt(at: usize): i32 {
  return <i32>load<u8>(at);
}

@inline
function isDigit(byte: i32): bool {
  return <u32>(byte - ZERO) <= 9;
}

function isHex(at: usize): bool {
  return isDigit(byteAt(at)) || <u32>((byteAt(at) | 0x20) - 0x61) <= 5;
}
