import { sortableNumber } from '../../bytes/sortable.ts';
import { printJson } from '../../values/json.ts';
import { liftSurrogate, type Numeric, toDecimal } from '../../values/order.ts';
import { type Decimal, kindOf, mapEntries } from '../../values/value.ts';
import type { Timestamp, TypeValue, Value, ValueList, ValueMap } from '../../values/value.ts';

/** Sorts before anything that could stand in its place, so a shorter string or list comes first. */
const END = '\x01';
/** The characters run from 1 to 128, as those of `sortableNumber` do. */
const MIRROR = 129;

/**
 * Text that sorts as `compareValues` sorts the value, so that a state table can keep values in order. No such text is
 * the start of another. It is a stored format.
 */
export function sortableValue(value: Value): string {
  switch (kindOf(value)) {
    case 'null':
      return 'a';
    case 'bool':
      return value === true ? 'c' : 'b';
    case 'number':
    case 'decimal':
      return Number.isNaN(value) ? 'e' : `d${sortableNumeric(value as Numeric)}`;
    case 'string':
      return `f${sortableString(value as string)}`;
    case 'bytes':
      return `g${Buffer.from(value as Uint8Array).toString('hex')}${END}`;
    case 'timestamp':
      return `h${sortableTime(value as Timestamp)}`;
    case 'duration':
      return `i${sortableTime(value as Timestamp)}`;
    case 'list':
      return `j${(value as ValueList).map(sortableValue).join('')}${END}`;
    case 'map':
      return `k${mapEntries(value as ValueMap)
        .map(sortableValue)
        .sort()
        .join('')}${END}`;
    case 'type':
      return `l${sortableString((value as TypeValue).name)}`;
  }
}

/** The same for `compareStrictly`. */
export function strictlySortableValue(value: Value): string {
  const isWrittenOneWay = ['string', 'bool', 'timestamp'].includes(kindOf(value));
  return sortableValue(value) + (isWrittenOneWay ? '' : sortableString(printJson(value)));
}

/** Turns such text into text that sorts the other way. */
export function descending(text: string): string {
  return Buffer.from(Buffer.from(text, 'latin1').map((code) => MIRROR - code)).toString('latin1');
}

/** The nearest double, and then the digits of a number that lies to one side of it. */
function sortableNumeric(value: Numeric): string {
  const nearest = Number(value);
  const side = typeof value === 'number' ? 0 : toDecimal(value).comparedTo(toDecimal(nearest));
  return sortableNumber(nearest) + (side === 0 ? '=' : (side < 0 ? '<' : '>') + sortableDigits(toDecimal(value)));
}

function sortableDigits(decimal: Decimal): string {
  const size =
    sortableNumber(decimal.e) +
    decimal
      .abs()
      .toExponential()
      .replace(/\.|e.*/g, '') +
    END;
  return decimal.isNegative() ? descending(size) : size;
}

/** By code point: a surrogate goes after every other unit. */
function sortableString(text: string): string {
  const escape = (unit: string): string => {
    const code = unit.charCodeAt(0);
    const lifted = liftSurrogate(code);
    return code <= 0x20 ? ` ${code.toString(16).padStart(2, '0')}` : `~${lifted.toString(16).padStart(5, '0')}`;
  };
  return text.replace(/[^!-}]/g, escape) + END;
}

function sortableTime({ millis, nanos }: Timestamp): string {
  return sortableNumber(millis) + sortableNumber(nanos);
}
