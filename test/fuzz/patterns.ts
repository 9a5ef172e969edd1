/** Holds the patterns that V8 runs to re2js: over random patterns and texts, the two must find the same. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { RE2JS } from 're2js';
import { nativePatternOf } from '../../engine/expressions/functions/native-pattern.ts';
import type { Runs } from './packing.ts';

const character = fc.constantFrom(
  ...String.raw`a a b b - & 1 _ . . \. \d \w \D \W \\ \/ \] [ab] [^a] [a-c1] [^&] [\w-] [^\d.] [+-/] [$|] \s \b é`.split(
    ' ',
  ),
);
const repeat = fc.constantFrom(
  ...['', '', '', '', ''],
  ...'* + ? *? +? ?? {2} {0} {1,} {1,2} {0,2}? {,2} {01}'.split(' '),
);
const { pattern } = fc.letrec<{ pattern: string; part: string }>((tie) => ({
  pattern: fc.array(tie('part'), { maxLength: 4 }).map((parts) => parts.join('')),
  part: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.tuple(character, repeat).map((parts) => parts.join('')) },
    fc.constantFrom('^', '$', '|', '|'),
    fc
      .tuple(fc.constantFrom('(', '(', '(?:', '(?i:'), tie('pattern'), fc.constantFrom(')', ')', ')', ')*'))
      .map((parts) => parts.join('')),
  ),
}));
const text = fc.string({
  unit: fc.constantFrom(...'aaabbA1-&._\\/] \n\r\u2028é😀', '\ud83d', '\ude00'),
  maxLength: 8,
});

function compiledOf(source: string): RE2JS | undefined {
  try {
    return RE2JS.compile(source);
  } catch {
    return undefined;
  }
}

/** Gives how many of the patterns V8 ran. */
export async function fuzzPatterns(runs: Runs): Promise<number> {
  let plain = 0;
  await fc.assert(
    fc.property(pattern, fc.array(text, { minLength: 10 }), (source, texts) => {
      const compiled = compiledOf(source);
      const native = compiled && nativePatternOf(source);
      if (native === undefined) return;
      plain++;
      for (const each of texts) {
        const matcher = compiled!.matcher(each);
        const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => group);
        const expected = matcher.find() ? groups.map((group) => matcher.group(group)) : undefined;
        assert.deepEqual(
          native.regExp.exec(each)?.map((group) => group ?? null),
          expected,
        );
      }
    }),
    runs,
  );
  return plain;
}
