import { tests } from '@bufbuild/cel-spec/testdata/conformance.js';
import { buildMap } from '../../../../engine/expressions/access.ts';
import { compileExpression } from '../../../../engine/expressions/compile.ts';
import { equal } from '../../../../engine/expressions/comparison.ts';
import { ExpressionError } from '../../../../engine/expressions/errors.ts';
import { Meter } from '../../../../engine/expressions/meter.ts';
import { createScope } from '../../../../engine/expressions/scope.ts';
import { parseExpression } from '../../../../engine/expressions/syntax.ts';
import { parseCelDuration, parseTimestamp } from '../../../../engine/expressions/times.ts';
import { Refusal } from '../../../../engine/refusal.ts';
import { printJson } from '../../../../engine/values/json.ts';
import { compareValues } from '../../../../engine/values/order.ts';
import { fromBigInt, TypeValue } from '../../../../engine/values/value.ts';

export function* allCases(suite = tests, prefix = '') {
  for (const { original } of suite.tests ?? []) yield { path: prefix + original.name, test: original };
  for (const inner of suite.suites ?? []) yield* allCases(inner, `${prefix}${inner.name}/`);
}

class Unsupported extends Error {}

function toValue(json) {
  const [[kind, value]] = Object.entries(json);
  if (kind === 'nullValue') return null;
  if (kind === 'int64Value' || kind === 'uint64Value') return fromBigInt(BigInt(value));
  if (kind === 'doubleValue') return Number(value);
  if (kind === 'bytesValue') return Buffer.from(value, 'base64');
  if (kind === 'typeValue') return new TypeValue(value);
  if (kind === 'listValue') return (value.values ?? []).map(toValue);
  if (kind === 'mapValue')
    return buildMap((value.entries ?? []).map((entry) => [toValue(entry.key), toValue(entry.value)]));
  if (kind === 'stringValue' || kind === 'boolValue') return value;
  if (value['@type']?.endsWith('.Duration')) return parseCelDuration(value.value);
  if (value['@type']?.endsWith('.Timestamp')) return parseTimestamp(value.value);
  throw new Unsupported('a Protobuf message');
}

/** A flow has no variables of its own, so the case's become fields of `event`. */
function bind(node, names) {
  if (node?.kind === 'name' && names.includes(node.name)) {
    return { kind: 'select', target: { ...node, name: 'event' }, field: node.name, column: node.column };
  }
  if (Array.isArray(node)) return node.map((item) => bind(item, names));
  if (!node?.kind || node.kind === 'literal') return node;
  return Object.fromEntries(Object.entries(node).map(([name, part]) => [name, bind(part, names)]));
}

/** Undefined if the case passes, else what went wrong. */
export function runCase(test) {
  try {
    const bindings = Object.entries(test.bindings ?? {}).map(([name, { value }]) => [name, toValue(value)]);
    const syntax = bind(parseExpression(test.expr), Object.keys(test.bindings ?? {}));
    const scope = { ...createScope(), event: Object.fromEntries(bindings) };
    const actual = compileExpression(syntax, { variables: ['event'] }).evaluate(scope);
    if (test.evalError || test.anyEvalErrors) return `gave ${printJson(actual)} instead of an error`;
    const expected = toValue(test.value ?? test.typedResult?.result ?? { boolValue: true });
    const same = compareValues(actual, expected) === 0 || equal(actual, expected, new Meter());
    return same ? undefined : `gave ${printJson(actual)} instead of ${printJson(expected)}`;
  } catch (error) {
    if (error instanceof Unsupported) return error.message;
    if (!(error instanceof Refusal || error instanceof ExpressionError)) throw error;
    return test.evalError || test.anyEvalErrors ? undefined : error.message;
  }
}
