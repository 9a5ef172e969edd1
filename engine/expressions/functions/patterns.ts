import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import { excerpt, refuse } from '../errors.ts';
import { remember, type Builtins } from './builtin.ts';

const MAX_PATTERN_LENGTH = 8 * 1024;

function compilePattern(pattern: string): Re2.RE2JS {
  if (pattern.length > MAX_PATTERN_LENGTH) refuse(`a pattern may have ${MAX_PATTERN_LENGTH} characters`);
  // Most flows have no pattern, and need not load the library.
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof Re2;
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    return refuse(`${excerpt(pattern)} is not an RE2 pattern: ${(error as Error).message.slice(0, 200)}`);
  }
}

export const PATTERNS: Builtins = {
  matches: {
    style: 'either',
    parameters: ['string', 'string'],
    bind: ([, constant]) => {
      const compile = remember(compilePattern);
      if (typeof constant === 'string') compile(constant);
      return (meter, text: string, pattern: string) => {
        const compiled = compile(pattern);
        // A pattern from data pays for compiling every time: the cost must not depend on earlier events.
        if (constant === undefined) meter.charge(1000 + 100 * (compiled.programSize() + pattern.length));
        meter.chargeText(text.length * compiled.programSize());
        return compiled.test(text);
      };
    },
  },
};
