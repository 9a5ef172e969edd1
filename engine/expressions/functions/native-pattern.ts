/**
 * Hot code: V8 runs a regular expression many times as fast as re2js does, but it backtracks, and its syntax differs. So
 * it gets only a plain pattern, which means the same to both, and only a text so short that backtracking costs little.
 */

/** The most ways in which V8 may have to try the pattern on one text. */
const MOST_TRIES = 1_000_000;
/** V8 compiles a pattern at its first use, and runs out of stack for a very long one. */
const LONGEST_PATTERN = 256;

const LETTER = String.raw`[\w !"#%&',/:;<=>@~\x60]`;
const ESCAPE = String.raw`\\[dwDW$()*+./?[\\\]^{|}]`;
const MEMBER = String.raw`(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|${LETTER}|[$()*+.?{|}]|${ESCAPE})`;
const CHARACTER = String.raw`${LETTER}|[-.]|${ESCAPE}|\[\^?${MEMBER}+-?\]`;
const REPEAT = String.raw`(?:[*+?]|\{[1-9]?\d(?:,(?:[1-9]?\d)?)?\})\??`;
/** Only a single character may repeat. The engines differ on a group that repeats, and may match nothing. */
const PART = String.raw`(?<character>${CHARACTER})(?<repeat>${REPEAT})?|\((?:\?:)?|[)|^$]`;

export interface NativePattern {
  readonly regExp: RegExp;
  readonly longestText: number;
}

/** For a pattern that RE2 accepts. Undefined unless it is plain. */
export function nativePatternOf(pattern: string): NativePattern | undefined {
  if (pattern.length > LONGEST_PATTERN) return undefined;
  let [source, read, choices, loops, steps] = ['', 0, 1, 0, 1];
  for (const { 0: part, groups } of pattern.matchAll(new RegExp(PART, 'gy'))) {
    const { character, repeat = '' } = groups!;
    // JavaScript's dot stops at more kinds of line end.
    source += character === '.' ? `[^\\n]${repeat}` : part;
    read += part.length;
    steps += 1 + Number(/\d+/.exec(repeat) ?? 0);
    if (part === '|' || repeat.startsWith('?')) choices *= 2;
    else if (/[*+,]/.test(repeat)) loops++;
  }
  if (read < pattern.length) return undefined;
  // Each loop may stop at any place, and the search may start at any.
  const longestText = (MOST_TRIES / choices / steps) ** (1 / (loops + 1)) - 1;
  return { regExp: new RegExp(source, 'u'), longestText };
}
