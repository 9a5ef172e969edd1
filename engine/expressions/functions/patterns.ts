import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import type { Value } from '../../values/value.ts';
import { excerpt, refuse } from '../errors.ts';
import { SLOW_PATH_STEPS, type Meter } from '../meter.ts';
import { prepared, type Builtin, type Builtins, type Prepared } from './builtin.ts';
import { nativePatternOf } from './native-pattern.ts';

const MAX_PATTERN_LENGTH = 8 * 1024;
const LONG_PROGRAM = 64;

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

function patternArgument(constant: Value | undefined, compile = compilePattern): Prepared<Re2.RE2JS> {
  return prepared(constant, compile, (compiled, pattern) => 1000 + 100 * (compiled.programSize() + pattern.length));
}

/**
 * At worst every instruction of the pattern runs for every character, and that is a step. Short patterns keep few
 * instructions alive at once, so they pay less.
 */
function chargeSearch(meter: Meter, pattern: Re2.RE2JS, characters: number): void {
  const size = pattern.programSize();
  meter.charge(1 + Math.floor(characters * size * Math.min(1, Math.max(1 / 8, size / LONG_PROGRAM))));
}

function chargeMatch(meter: Meter, pattern: Re2.RE2JS, characters: number): void {
  chargeSearch(meter, pattern, characters);
  meter.charge(SLOW_PATH_STEPS);
}

/** Gives the same matcher at each match. As in Go, an empty match right after another does not count. */
function* matchesOf(meter: Meter, pattern: Re2.RE2JS, text: string): Generator<Re2.Matcher, undefined> {
  const matcher = pattern.matcher(text);
  for (let end = -1; ; end = matcher.end()) {
    // One search is linear, but each may have to look at all that is left of the text.
    chargeMatch(meter, pattern, text.length - end);
    if (!matcher.find()) return;
    if (matcher.end() > end) yield matcher;
  }
}

function compileExtractor(pattern: string): Re2.RE2JS {
  const compiled = compilePattern(pattern);
  if (compiled.groupCount() <= 1) return compiled;
  return refuse(`${excerpt(pattern)} has more than one group to extract; write the others as (?:...)`);
}

/** The text of the pattern's group, or of the whole match if it has none. An empty group is null. */
function extracted(match: Re2.Matcher): string | null {
  return match.groupCount() === 0 ? match.group() : match.group(1) || null;
}

const extract: Builtin = {
  style: 'function',
  parameters: ['string', 'string'],
  bind: ([, constant]) => {
    const compile = patternArgument(constant, compileExtractor);
    const native = typeof constant === 'string' ? nativePatternOf(constant) : undefined;
    return (meter, text: string, pattern: string) => {
      const compiled = compile(meter, pattern);
      if (native === undefined || text.length > native.longestText) {
        const { value: match } = matchesOf(meter, compiled, text).next();
        return match === undefined ? null : extracted(match);
      }
      chargeMatch(meter, compiled, text.length + 1);
      const match = native.regExp.exec(text);
      return match && (match.length === 1 ? match[0] : match[1] || null);
    };
  },
};

const extractAll: Builtin = {
  style: 'function',
  parameters: ['string', 'string'],
  bind: ([, constant]) => {
    const compile = patternArgument(constant, compileExtractor);
    return (meter, text: string, pattern: string) =>
      Array.from(matchesOf(meter, compile(meter, pattern), text), extracted).filter((found) => found !== null);
  },
};

/** Plain text, and the numbers of the groups that go between it. */
function parseReplacement(replacement: string, groups: number): (string | number)[] {
  return (replacement.match(/\\.?|[^\\]+/gs) ?? []).map((part) => {
    if (!part.startsWith('\\')) return part;
    if (part === '\\\\') return '\\';
    if (!/\d/.test(part)) refuse('in a replacement, a backslash comes before a digit or another backslash');
    const group = Number(part.charAt(1));
    return group <= groups ? group : refuse(`the replacement names group ${group}, but the pattern has ${groups}`);
  });
}

function checkReplacement(replacement: string, pattern: Value | undefined): void {
  const groups = typeof pattern === 'string' ? compilePattern(pattern).groupCount() : undefined;
  const namesGroup = parseReplacement(replacement, groups ?? 9).some((part) => typeof part === 'number');
  const [, group] = /\$\{?([1-9])/.exec(replacement) ?? [];
  if (!namesGroup && Number(group) <= (groups ?? 0)) {
    refuse(`"$${group}" is plain text here; write r"\\${group}" for the group, or (?:...) if the text is meant`);
  }
}

const replace: Builtin = {
  style: 'function',
  parameters: ['string', 'string', 'string', 'int'],
  optional: 1,
  bind: ([, constantPattern, constantReplacement]) => {
    const compile = patternArgument(constantPattern);
    if (typeof constantReplacement === 'string') checkReplacement(constantReplacement, constantPattern);
    return (meter, text: string, pattern: string, replacement: string, limit: number | bigint = -1) => {
      const compiled = compile(meter, pattern);
      meter.charge(replacement.length);
      const parts = parseReplacement(replacement, compiled.groupCount());
      if (limit === 0) return text;
      let [replaced, end, count] = ['', 0, 0];
      for (const match of matchesOf(meter, compiled, text)) {
        replaced += text.slice(end, match.start());
        for (const part of parts) {
          const piece = typeof part === 'string' ? part : (match.group(part) ?? '');
          meter.chargeText(32 + piece.length);
          replaced += piece;
        }
        end = match.end();
        if (++count === limit) break;
      }
      return replaced + text.slice(end);
    };
  },
};

export const PATTERNS: Builtins = {
  matches: {
    style: 'either',
    parameters: ['string', 'string'],
    bind: ([, constant]) => {
      const compile = patternArgument(constant);
      const native = typeof constant === 'string' ? nativePatternOf(constant) : undefined;
      return (meter, text: string, pattern: string) => {
        const compiled = compile(meter, pattern);
        chargeSearch(meter, compiled, text.length);
        return (native !== undefined && text.length <= native.longestText ? native.regExp : compiled).test(text);
      };
    },
  },
  'regex.replace': replace,
  'regex.extract': extract,
  'regex.extractAll': extractAll,
};
