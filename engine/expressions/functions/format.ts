import { compareStrings, toDecimal, type Numeric } from '../../values/order.ts';
import { Decimal, isAnyMap, isList, mapEntries, Timestamp, type Value, type ValueList } from '../../values/value.ts';
import { withoutWrittenDigits } from '../../values/written-number.ts';
import { describeOperand, isNumeric } from '../arithmetic.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { fits, wrongArgument, type Builtins, type Constants, type Implementation } from './builtin.ts';
import { toText } from './conversions.ts';
import { bindTimeFormat } from './timestamps.ts';

const RADIX: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16 };
const CLAUSE = /%(?<flags>[-+0]{0,3})(?<width>\d{0,3})(?:\.(?<precision>\d{1,2}))?(?<verb>[^]?)/g;

interface Clause {
  readonly text: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number;
  readonly verb: string;
}

/** Replaces each clause, such as `%08.2f`, by what `write` gives for it. */
function fillClauses(template: string, write: (clause: Clause, position: number) => string): string {
  let used = 0;
  return template.replace(CLAUSE, (text, flags: string, width: string, precision: string | undefined, verb: string) => {
    if (text === '%%') return '%';
    if (!/^[sdfebxXo]$/.test(verb)) {
      refuse(`format() does not know the clause "${text}"; use %s %d %f %e %b %o %x %X, or %% for a percent sign`);
    }
    return write({ text, flags, width: Number(width), precision: Number(precision ?? 6), verb }, used++);
  });
}

/** The string extension's `"%s costs %.2f".format([name, price])`, with the widths and flags of `printf`. */
function formatText(meter: Meter, template: string, args: ValueList): string {
  meter.weigh(args);
  return fillClauses(template, (clause, position) => {
    meter.charge(100 + clause.width);
    checkCount(position, args.length);
    return writeClause(clause, withoutWrittenDigits(args[position] ?? null));
  });
}

/** Refuses a template that can never be filled. `args` is undefined unless the list is written out. */
function checkTemplate(template: string, args: Constants | undefined): void {
  fillClauses(template, (clause, position) => {
    if (args !== undefined) checkCount(position, args.length);
    const value = args?.[position];
    return value === undefined ? '' : writeClause(clause, value);
  });
}

function checkCount(position: number, count: number): void {
  if (position >= count) refuse(`format() has more clauses than its ${count} arguments`);
}

function writeClause({ text: clause, flags, width, precision, verb }: Clause, value: Value): string {
  const written = formatOne(verb.toLowerCase(), precision, value);
  if (written === undefined) refuse(`format() cannot write ${describeOperand(value)} as "${clause}"`);
  const isNumber = verb !== 's' && isNumeric(value);
  const plus = isNumber && flags.includes('+') && !written.startsWith('-') ? '+' : '';
  const text = plus + (verb === 'X' ? written.toUpperCase() : written);
  const missing = text.length >= 2 * width ? 0 : Math.max(0, width - Array.from(text).length);
  if (flags.includes('-')) return text + ' '.repeat(missing);
  if (!flags.includes('0') || (typeof value === 'number' && !Number.isFinite(value))) return ' '.repeat(missing) + text;
  const sign = isNumber && /^[+-]/.test(text) ? text.charAt(0) : '';
  return sign + '0'.repeat(missing) + text.slice(sign.length);
}

function formatOne(verb: string, precision: number, value: Value): string | undefined {
  if (verb === 's') return show(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return 'dfe'.includes(verb) ? `${value}` : undefined;
  if (verb === 'f' || verb === 'e') {
    if (!isNumeric(value)) return undefined;
    if (verb === 'f') return exactly(value).toFixed(precision);
    return exactly(value)
      .toExponential(precision)
      .replace(/(?<=e[+-])\d$/, '0$&');
  }
  if (fits(value, 'int')) return BigInt(value as number).toString(RADIX[verb]);
  if (verb === 'b' && typeof value === 'boolean') return value ? '1' : '0';
  if (verb === 'x' && (typeof value === 'string' || value instanceof Uint8Array))
    return Buffer.from(value).toString('hex');
  return verb === 'd' && isNumeric(value) ? value.toString() : undefined;
}

/** A double is rounded by its binary value, half to even, as `printf` does it. */
function exactly(value: Numeric): Decimal {
  return typeof value === 'number' ? new Decimal(value.toPrecision(100)) : toDecimal(value);
}

function show(value: Value): string {
  if (isList(value)) return `[${value.map(show).join(', ')}]`;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (!isAnyMap(value)) return toText(withoutWrittenDigits(value)) ?? '';
  const entries = mapEntries(value).sort(([a], [b]) => compareStrings(String(a), String(b)));
  return `{${entries.map(([key, item]) => `${key}: ${show(item)}`).join(', ')}}`;
}

const USAGE = 'write "%d of %d".format([a, b]) for text, or time.format("%F", zone) for a time';

/** The template is known, so one with a single clause can do without the list. */
function bindTemplate(template: string): Implementation {
  const clauses = Array.from(template.matchAll(CLAUSE)).filter(([text]) => text !== '%%').length;
  const listOf = (value: Value): ValueList => {
    if (isList(value)) return value;
    return clauses === 1 ? [value] : refuse(`format() needs a list, not ${describeOperand(value)}: ${USAGE}`);
  };
  return (meter, _: string, value: Value) => formatText(meter, template, listOf(value));
}

export const FORMAT: Builtins = {
  format: {
    style: 'method',
    parameters: ['any', 'any', 'string'],
    optional: 1,
    review: ([template], [, list]) => {
      const items = list!.items?.map((item) => item.constant);
      if (typeof template === 'string') checkTemplate(template, items);
    },
    bind: (constants) => {
      const [template, argument = null] = constants;
      if (typeof template === 'string') {
        return constants.length === 2 ? bindTemplate(template) : refuse(`format() needs one list: ${USAGE}`);
      }
      if (argument !== null && typeof argument !== 'string' && !isList(argument)) {
        wrongArgument('format', 'list or a pattern', argument);
      }
      const formatTime = bindTimeFormat(constants);
      return (meter, target: Value, how: Value, zone?: string) => {
        if (target instanceof Timestamp && typeof how === 'string') return formatTime(meter, target, how, zone);
        if (typeof target === 'string' && isList(how) && zone === undefined) return formatText(meter, target, how);
        return refuse(`format() does not apply to ${describeOperand(target)} and ${describeOperand(how)}: ${USAGE}`);
      };
    },
  },
};
