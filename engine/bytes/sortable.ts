const DIGITS = 10;
const view = new DataView(new ArrayBuffer(8));
const digits = Buffer.alloc(4 * DIGITS);

/** How many characters `sortableNumber` gives. */
export const SORTABLE_LENGTH = DIGITS;

/** Text of a fixed length, with no NUL in it, that sorts as the number does. It takes any number but NaN. */
export function sortableNumber(value: number): string {
  const d = digits;
  putSortable(d, 0, value);
  return String.fromCharCode(d[0]!, d[1]!, d[2]!, d[3]!, d[4]!, d[5]!, d[6]!, d[7]!, d[8]!, d[9]!);
}

/** Four of them, joined. */
export function sortableNumbers(first: number, second: number, third: number, fourth: number): string {
  putSortable(digits, 0, first);
  putSortable(digits, DIGITS, second);
  putSortable(digits, 2 * DIGITS, third);
  putSortable(digits, 3 * DIGITS, fourth);
  return digits.toString('latin1');
}

/** The codes of its characters. */
export function putSortable(bytes: Uint8Array, at: number, value: number): void {
  view.setFloat64(0, value + 0);
  const flip = view.getInt32(0) >> 31;
  const high = view.getInt32(0) ^ (flip | 0x80000000);
  const low = view.getInt32(4) ^ flip;
  for (let digit = 0, shift = 28; shift >= 0; digit++, shift -= 7) {
    bytes[at + digit] = 1 + ((high >>> shift) & 127);
    bytes[at + DIGITS / 2 + digit] = 1 + ((low >>> shift) & 127);
  }
}

export function readSortableNumber(text: string, at: number): number {
  let high = 0;
  let low = 0;
  for (let digit = 0; digit < DIGITS / 2; digit++) {
    high = (high << 7) | (text.charCodeAt(at + digit) - 1);
    low = (low << 7) | (text.charCodeAt(at + DIGITS / 2 + digit) - 1);
  }
  const flip = ~high >> 31;
  view.setInt32(0, high ^ (flip | 0x80000000));
  view.setInt32(4, low ^ flip);
  return view.getFloat64(0);
}
