import { compareStrings, toDecimal, type Numeric } from '../../values/order.ts';
import { Decimal, isList, isMap, mapEntries, MixedMap, type Value, type ValueList } from '../../values/value.ts';
import { describeOperand, isNumeric } from '../arithmetic.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { fits } from './builtin.ts';
import { toText } from './conversions.ts';

const RADIX: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16 };

/** The string extension's `"%s costs %.2f".format([name, price])`. */
export function format(meter: Meter, template: string, args: ValueList): string {
  meter.weigh(args);
  let used = 0;
  return template.replace(/%(?:\.(\d{1,2}))?([^]?)/g, (clause, precision: string | undefined, verb: string) => {
    meter.charge(100);
    if (clause === '%%') return '%';
    if (!/^[sdfebxXo]$/.test(verb)) refuse(`format() does not know the clause "${clause}"`);
    const value = args[used++];
    if (value === undefined) refuse(`format() has more clauses than its ${args.length} arguments`);
    const text = formatOne(verb.toLowerCase(), Number(precision ?? 6), value);
    if (text === undefined) refuse(`format() cannot write ${describeOperand(value)} as "${clause}"`);
    return verb === 'X' ? text.toUpperCase() : text;
  });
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
  if (!isMap(value) && !(value instanceof MixedMap)) return toText(value) ?? '';
  const entries = mapEntries(value).sort(([a], [b]) => compareStrings(String(a), String(b)));
  return `{${entries.map(([key, item]) => `${key}: ${show(item)}`).join(', ')}}`;
}
