import { isUtf8 } from 'node:buffer';
import { checkDecimal, decimalFromBytes } from '../../values/decimal.ts';
import { printText } from '../../values/json.ts';
import { toDecimal } from '../../values/order.ts';
import { parseShortDecimal, shortDecimalOf } from '../../values/short-decimal.ts';
import { Decimal, Duration, fromBigInt, kindOf, Timestamp, TypeValue, type Value } from '../../values/value.ts';
import { describeOperand, isNumeric } from '../arithmetic.ts';
import { WHOLE_NUMBER_TYPE } from '../comparison.ts';
import { refuse } from '../errors.ts';
import { parseCelDuration, timestampText } from '../times.ts';
import { fits, func, wrongArgument, type Builtin, type Builtins } from './builtin.ts';

const NUMERAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,4})?$/i;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const TIMESTAMP_TYPE = 'google.protobuf.Timestamp';
const DURATION_TYPE = 'google.protobuf.Duration';

export const TYPE_NAMES: readonly string[] = [
  ...'int uint double decimal bool string bytes list map null_type type'.split(' '),
  TIMESTAMP_TYPE,
  DURATION_TYPE,
];

export function typeOf(value: Value): TypeValue {
  const kind = kindOf(value);
  if (kind === 'number') return new TypeValue(fits(value, 'int') ? WHOLE_NUMBER_TYPE : 'double');
  if (kind === 'timestamp' || kind === 'duration') {
    return new TypeValue(kind === 'timestamp' ? TIMESTAMP_TYPE : DURATION_TYPE);
  }
  return new TypeValue(kind === 'null' ? 'null_type' : kind);
}

function conversion(name: string, convert: (value: Value) => Value | undefined): Builtin {
  return func(
    ['any'],
    (_, value: Value) => convert(value) ?? refuse(`${name}() cannot convert ${describeOperand(value)}`),
  );
}

function toInteger(value: Value, lowest: bigint, limit: bigint): Value | undefined {
  if (typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER) return Math.trunc(value);
  let integer: bigint;
  if (typeof value === 'bigint') integer = value;
  else if (typeof value === 'string' && /^[+-]?\d{1,40}$/.test(value)) integer = BigInt(value);
  else if (typeof value === 'number' && Number.isFinite(value)) integer = BigInt(Math.trunc(value));
  else if (value instanceof Decimal) integer = BigInt(value.truncated().toFixed());
  else if (value instanceof Timestamp) integer = BigInt(Math.floor(value.millis / 1000));
  else return undefined;
  // A double at the very edge may have been rounded into range.
  const inRange = integer >= lowest && integer < limit && value !== -(2 ** 63);
  return inRange ? fromBigInt(integer) : refuse(`${printText(value)} is out of range for the integer type`);
}

function toDouble(value: Value): Value | undefined {
  if (isNumeric(value)) return Number(value);
  if (typeof value !== 'string') return undefined;
  if (/^[+-]?inf(?:inity)?$/i.test(value)) return value.startsWith('-') ? -Infinity : Infinity;
  return NUMERAL.test(value) || value.toLowerCase() === 'nan' ? Number(value) : undefined;
}

export function toText(value: Value): string | undefined {
  if (value instanceof Timestamp) return timestampText(value);
  if (value instanceof Uint8Array) return isUtf8(value) ? Buffer.from(value).toString() : undefined;
  return ['list', 'map'].includes(kindOf(value)) ? undefined : printText(value);
}

function toBool(value: Value): Value | undefined {
  if (typeof value !== 'string') return typeof value === 'boolean' ? value : undefined;
  if (['1', 't', 'T', 'true', 'True', 'TRUE'].includes(value)) return true;
  return ['0', 'f', 'F', 'false', 'False', 'FALSE'].includes(value) ? false : undefined;
}

function toDuration(value: Value): Value | undefined {
  if (typeof value === 'string') return parseCelDuration(value);
  return value instanceof Duration ? value : undefined;
}

function decimal(value: Value, scale?: number): Value {
  if (scale !== undefined) {
    if (value instanceof Uint8Array) return decimalFromBytes(value, Number(scale));
    const isBase64 = typeof value === 'string' && value.length > 1 && BASE64.test(value);
    if (!isBase64) wrongArgument('decimal', 'base64 string or bytes before a scale', value);
    return decimalFromBytes(Buffer.from(value, 'base64'), Number(scale));
  }
  const short =
    typeof value === 'string' ? parseShortDecimal(value) : typeof value === 'number' && shortDecimalOf(value);
  if (short) return short;
  if (isNumeric(value)) return checkDecimal(new Decimal(toDecimal(value)));
  if (typeof value === 'string' && NUMERAL.test(value)) return checkDecimal(new Decimal(value));
  return refuse(`decimal() cannot convert ${describeOperand(value)}`);
}

export const CONVERSIONS: Builtins = {
  int: conversion('int', (value) => toInteger(value, -(2n ** 63n), 2n ** 63n)),
  uint: conversion('uint', (value) => toInteger(value, 0n, 2n ** 64n)),
  double: conversion('double', toDouble),
  string: conversion('string', (value) => (typeof value === 'string' ? value : toText(value))),
  bool: conversion('bool', toBool),
  bytes: conversion('bytes', (value) => {
    if (typeof value === 'string') return Buffer.from(value);
    return value instanceof Uint8Array ? value : undefined;
  }),
  duration: { ...conversion('duration', toDuration), review: ([text = null]) => toDuration(text) },
  dyn: func(['any'], (_, value: Value) => value),
  decimal: {
    ...func(['any', 'int'], (_, value: Value, scale?: number) => decimal(value, scale), 1),
    takesWrittenDigits: true,
  },
};
