import { clockMillis, dateMillis, DAY, fractionMillis, hourOfDay, offsetMillis } from './civil.ts';
import { fromWallTime } from './iso.ts';
import type { TimeZone } from './zone.ts';

const EXAMPLE = '"%d/%m/%Y %H:%M:%S"';
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const SHORTHANDS: Readonly<Record<string, string>> = { '%F': '%Y-%m-%d', '%T': '%H:%M:%S', '%R': '%H:%M' };
const ONE_OR_TWO = String.raw`\d\d?`;
const ZONE = String.raw`Z|(?:UTC?|GMT)?[+\-−]\d\d?(?::?\d\d)?|UTC?|GMT`;

/** What each strftime directive reads, and the text that it matches. */
const DIRECTIVES = new Map<string, readonly [field: string, matches: string]>([
  ['%Y', ['year', String.raw`\d{4}`]],
  ['%y', ['year', String.raw`\d\d`]],
  ['%m', ['month', ONE_OR_TWO]],
  ['%b', ['month', '[a-z]{3,9}']],
  ['%B', ['month', '[a-z]{3,9}']],
  ['%d', ['day', ONE_OR_TWO]],
  ['%e', ['day', ONE_OR_TWO]],
  ['%j', ['dayOfYear', String.raw`\d{1,3}`]],
  ['%a', ['weekday', '[a-z]{3,9}']],
  ['%A', ['weekday', '[a-z]{3,9}']],
  ['%H', ['hour', ONE_OR_TWO]],
  ['%I', ['hour', ONE_OR_TWO]],
  ['%p', ['meridiem', String.raw`[ap]\.?m\.?`]],
  ['%M', ['minute', String.raw`\d\d`]],
  ['%S', ['second', String.raw`\d\d`]],
  ['%f', ['fraction', String.raw`\d{1,12}`]],
  ['%z', ['zone', ZONE]],
  ['%Z', ['zone', ZONE]],
]);

/** Why `pattern` cannot be used, or null. */
export function patternProblem(pattern: string): string | null {
  const directives = tokensOf(pattern).filter(isDirective);
  if (directives.length === 0) return `a pattern is written with strftime's directives, as in ${EXAMPLE}`;
  const fields = new Set<string>();
  for (const directive of directives) {
    const [field] = DIRECTIVES.get(directive) ?? [];
    const known = [...DIRECTIVES.keys(), ...Object.keys(SHORTHANDS), '%%'].join(' ');
    if (field === undefined) return `${directive} is not a directive; use ${known}`;
    if (fields.has(field)) return `the pattern reads the ${field} twice (%m is the month, and %M the minute)`;
    fields.add(field);
  }
  if (!fields.has('year')) return 'the pattern needs a year: %Y or %y';
  if (fields.has('day') && !fields.has('month')) return 'the pattern has a day but no month: %m or %b';
  if (fields.has('dayOfYear') && fields.has('month')) return '%j already gives the month and the day';
  if (directives.includes('%I') !== fields.has('meridiem')) return '%I and %p go together; %H is the 24-hour clock';
  return null;
}

/** The reader gives NaN for text that does not match. Throws if `patternProblem` finds one. */
export function compilePattern(pattern: string, zone: TimeZone | undefined): (text: string) => number {
  const problem = patternProblem(pattern);
  if (problem !== null) throw new RangeError(problem);
  const form = new RegExp(`^${tokensOf(pattern).map(matcherOf).join('')}$`, 'i');
  return (text) => {
    const fields = form.exec(text.trim())?.groups;
    if (fields === undefined) return NaN;
    const hour = hourOfDay(Number(fields.hour ?? 0), fields.meridiem);
    const clock = clockMillis(
      hour,
      Number(fields.minute ?? 0),
      Number(fields.second ?? 0),
      fractionMillis(fields.fraction),
    );
    const wall = dateOf(fields) + clock;
    return fields.zone === undefined ? fromWallTime(wall, zone) : wall - offsetMillis(fields.zone);
  };
}

function tokensOf(pattern: string): string[] {
  const tokens = pattern.trim().match(/%-?.?|\s+|./gsu) ?? [];
  return tokens.flatMap((token) => {
    const long = SHORTHANDS[token];
    return long === undefined ? token.replace('%-', '%') : tokensOf(long);
  });
}

function isDirective(token: string): boolean {
  return token.startsWith('%') && token !== '%%';
}

function matcherOf(token: string): string {
  const directive = DIRECTIVES.get(token);
  if (directive !== undefined) return `(?<${directive[0]}>${directive[1]})`;
  if (token.trim() === '') return String.raw`\s+`;
  return token === '%%' ? '%' : token.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}

function dateOf({ year = '', month = '1', day = '1', dayOfYear }: Record<string, string | undefined>): number {
  // POSIX puts 69 to 99 in the last century.
  const fullYear = Number(year) + (year.length === 4 ? 0 : Number(year) >= 69 ? 1900 : 2000);
  if (dayOfYear !== undefined) {
    const date = dateMillis(fullYear, 1, 1) + (Number(dayOfYear) - 1) * DAY;
    return new Date(date).getUTCFullYear() === fullYear ? date : NaN;
  }
  const monthNumber = Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  return dateMillis(fullYear, monthNumber, Number(day));
}
