import type { FlowSpec } from '../../api/flow.ts';
import type { WindowSpec } from '../../api/step.ts';
import { ExpressionError } from '../expressions/errors.ts';
import { syntaxText } from '../expressions/syntax-text.ts';
import { parseExpression } from '../expressions/syntax.ts';
import { shortDigest } from '../state/digest.ts';
import type { StateShape } from './plan.ts';
import { hasState } from './stages.ts';
import { millis } from './window.ts';

/** The first field of the old shape whose edit needs a new `stateVersion`. */
export function incompatibleEdit(before: StateShape, after: StateShape): string | undefined {
  // A field in one shape only is an aggregate that came or went, or belongs to a step that `spec.steps` has told of.
  return Object.keys(before)
    .sort()
    .find((field) => Object.hasOwn(after, field) && before[field] !== after[field]);
}

/** Digests go by meaning, so `60s` for `1m`, a default written out or an expression laid out anew is no edit. */
export function stateShape(spec: FlowSpec): StateShape {
  const shape: Record<string, unknown> = {
    'spec.source.topics': [...spec.source.topics].sort(),
    'spec.source.time.domain': spec.source.time.domain,
    'spec.shufflePartitions': spec.shufflePartitions,
    'spec.steps': spec.steps.filter(hasState).map(({ name }) => name),
  };
  let key: string | undefined;
  for (const step of spec.steps) {
    // A step with state may be handed its key by one that has none.
    key = step.key ?? key;
    if (!hasState(step)) continue;
    const path = `spec.steps[${step.name}]`;
    shape[`${path}.key`] = meaningOf(key);
    shape[`${path}.prePartitioned`] = step.prePartitioned ?? false;
    shape[`${path}.deduplicate.by`] = meaningOf(step.deduplicate?.by);
    shape[`${path}.window`] = step.window === undefined ? null : windowMeaning(step.window);
    shape[`${path}.accumulation`] = step.accumulation ?? 'Accumulating';
    for (const [name, source] of Object.entries(step.aggregates ?? {})) {
      shape[`${path}.aggregates.${name}`] = meaningOf(source);
    }
    key = undefined;
  }
  return Object.fromEntries(Object.entries(shape).map(([field, value]) => [field, shortDigest(JSON.stringify(value))]));
}

function meaningOf(expression: string | undefined): string | null {
  if (expression === undefined) return null;
  try {
    return syntaxText(parseExpression(expression));
  } catch (error) {
    if (error instanceof ExpressionError) return expression;
    throw error;
  }
}

function windowMeaning({ tumbling, calendar, sliding, session, global, count, until }: WindowSpec): unknown[] {
  if (tumbling) {
    const { size, offset, timeZone = 'UTC', align } = tumbling;
    return ['tumbling', millis(size, 0), millis(offset, 0), timeZone, align];
  }
  if (calendar) return ['calendar', calendar.unit, calendar.timeZone ?? 'UTC'];
  if (sliding) return ['sliding', millis(sliding.size, 0), millis(sliding.every, 0), millis(sliding.offset, 0)];
  if (session)
    return ['session', millis(session.gap, null), meaningOf(session.gapFrom), session.mergeTouching ?? false];
  if (count)
    return ['count', count.size, count.every ?? count.size, count.fullOnly ?? false, millis(count.timeout, null)];
  if (until) {
    const { condition, timeout, timeoutFrom, timeoutDomain } = until;
    return ['until', meaningOf(condition), until.count ?? null, millis(timeout, null), timeoutFrom, timeoutDomain];
  }
  return ['global', millis(global?.expireAfter, null)];
}
