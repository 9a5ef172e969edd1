import type { FlowSpec, NamedSource } from '../../api/flow.ts';
import type { Problem } from '../../api/problem.ts';
import type { WindowSpec } from '../../api/step.ts';
import { ExpressionError } from '../expressions/errors.ts';
import { syntaxText } from '../expressions/syntax-text.ts';
import { parseExpression } from '../expressions/syntax.ts';
import { shortDigest } from '../bytes/digest.ts';
import { buildGraph, hasState, lookupSideOf, MAIN_PORT, OTHER_PORT } from './graph.ts';
import { type Port, type Producer, producersOf, type StepNode } from './graph.ts';
import { aggregatesUpdates, carriesRemovals } from './updates.ts';
import { feedersOf } from './lookup-side.ts';
import { millis } from './window.ts';

const STATELESS_FIELDS = ['flatMap', 'filter', 'key', 'having', 'output'] as const;

/** The first field of the old shape that has changed. State of that shape cannot be opened as it lies. */
export function incompatibleEdit(before: StateShape, after: StateShape): string | undefined {
  // A field in one shape only is an aggregate that came or went, or belongs to a step that `spec.steps` has told of.
  return Object.keys(before)
    .sort()
    .find((field) => Object.hasOwn(after, field) && before[field] !== after[field]);
}

/** A digest of each part of a spec that stored state depends on, by field path. */
export type StateShape = Readonly<Record<string, string>>;

/** Digests go by meaning, so `60s` for `1m`, a default written out or an expression laid out anew is no edit. */
export function stateShape(spec: FlowSpec): StateShape {
  const graph = buildGraph(spec);
  const keyed = graph.steps.filter(hasState);
  const eachSource = (of: (source: NamedSource) => unknown): unknown =>
    oneOrAll(graph.sources.map(({ spec }) => of(spec)));
  const shape: Record<string, unknown> = {
    'spec.source.topics': eachSource(({ topics, kafka, table }) =>
      kafka || table ? [topics.toSorted(), kafka !== undefined, table && meaningOf(table.key)] : topics.toSorted(),
    ),
    'spec.source.time.domain': eachSource(({ time }) => time.domain),
    'spec.shufflePartitions': spec.shufflePartitions,
    'spec.steps': keyed.map((step, index) => placeOf(step, keyed[index - 1] ?? graph.sources[0])),
  };
  for (const step of keyed) {
    for (const [field, meaning] of Object.entries(stepMeanings(step)))
      shape[`spec.steps[${step.name}].${field}`] = meaning;
    Object.assign(shape, updateMeanings(step));
  }
  for (const { name, spec: source } of graph.sources) {
    // New versions would be compared with stored ones that mean something else.
    const field = spec.sources ? `spec.sources[${name}].table.version` : 'spec.source.table.version';
    if (source.table?.version !== undefined) shape[field] = meaningOf(source.table.version);
  }
  return Object.fromEntries(Object.entries(shape).map(([field, value]) => [field, shortDigest(JSON.stringify(value))]));
}

/** The aggregates that an edit adds to global windows. Those stay open, so the new ones stay null in them. */
export function addedToGlobalWindows(before: StateShape, spec: FlowSpec): Problem[] {
  return spec.steps.flatMap(({ name, window, aggregates = {} }, index) => {
    if (window?.global === undefined || !Object.hasOwn(before, `spec.steps[${name}].window`)) return [];
    const until = window.global.expireAfter === undefined ? 'for ever' : 'until that key expires';
    const message = `It was added to a global window, so it is null for each key that has one already, ${until}. Set a new stateVersion to work it out for all.`;
    return Object.keys(aggregates)
      .filter((aggregate) => !Object.hasOwn(before, `spec.steps[${name}].aggregates.${aggregate}`))
      .map((aggregate) => ({ path: ['spec', 'steps', index, 'aggregates', aggregate], message, warning: true }));
  });
}

function oneOrAll(items: readonly unknown[]): unknown {
  return items.length === 1 ? items[0] : items;
}

/** A step's name, and what feeds it unless that is just the one before. */
function placeOf(step: StepNode, before: Producer | undefined): unknown {
  const feeders = step.inputs.flatMap(({ from, port }) => feedersOf(from).map((node) => ({ node, port })));
  if (feeders.every(({ node, port }) => node === before && port === MAIN_PORT)) return step.name;
  const names = feeders.map(({ node, port }) => `${port} ${node.kind === 'source' ? `#${node.index}` : node.name}`);
  return [step.name, ...[...new Set(names)].sort()];
}

/** A step with state may be handed its key by one that has none. */
function keysOf(step: StepNode, port: Port): (string | null)[] {
  const { key, lookup, join } = step.spec;
  const own = port === MAIN_PORT ? key : (lookup ?? join)?.key;
  if (own !== undefined) return [meaningOf(own)];
  const handed = (node: Producer): (string | null)[] =>
    node.kind === 'source' || hasState(node) ? [null] : keysOf(node, MAIN_PORT);
  return [...new Set(producersOf(step, port).flatMap(handed))];
}

export function stepMeanings(step: StepNode): Record<string, unknown> {
  const { prePartitioned, deduplicate, window, accumulation, aggregates = {}, order, lookup, join, scan } = step.spec;
  const kind = window ? windowMeaning(window) : lookup ? ['lookup'] : join ? ['join'] : scan ? ['scan'] : null;
  return {
    key: oneOrAll(keysOf(step, MAIN_PORT)),
    prePartitioned: prePartitioned ?? false,
    'deduplicate.by': meaningOf(deduplicate?.by),
    window: order === 'EventTime' ? [kind, order] : aggregatesUpdates(step) ? [kind, 'updates'] : kind,
    accumulation: accumulation ?? 'Accumulating',
    ...(lookup && { lookup: [keysOf(step, OTHER_PORT), lookupSideOf(step)] }),
    ...(join && { join: [keysOf(step, OTHER_PORT), millis(join.before, 0), millis(join.after, 0), join.match] }),
    ...Object.fromEntries(
      Object.entries(aggregates).map(([name, source]) => [`aggregates.${name}`, meaningOf(source)]),
    ),
  };
}

/**
 * A row that goes passes through the same expressions as it did when it came, and must get to the same place. So all of
 * those between updates and a step that keeps their rows are part of the shape.
 */
export function updateMeanings(step: StepNode): Record<string, unknown> {
  const meanings: Record<string, unknown> = {};
  const note = ({ name, spec }: StepNode, fields: readonly (typeof STATELESS_FIELDS)[number][]): void => {
    for (const field of fields) meanings[`spec.steps[${name}].${field}`] = meaningOf(spec[field]);
  };
  const edges = new Set(step.inputs.filter(carriesRemovals));
  if (edges.size === 0) return meanings;
  if (aggregatesUpdates(step)) note(step, ['flatMap', 'filter']);
  for (const { from } of edges) {
    if (from.kind === 'source' || from.table !== undefined) continue;
    note(from, hasState(from) ? ['having', 'output'] : STATELESS_FIELDS);
    if (!hasState(from)) for (const edge of from.inputs.filter(carriesRemovals)) edges.add(edge);
  }
  const links = [...edges].map(
    ({ from, to }) => (from.kind === 'step' && !from.table ? from.name : '') + `>${(to as StepNode).name}`,
  );
  return { ...meanings, [`spec.steps[${step.name}].from`]: links.sort() };
}

export function meaningOf(expression: string | undefined): string | null {
  if (expression === undefined) return null;
  try {
    return syntaxText(parseExpression(expression));
  } catch (error) {
    if (error instanceof ExpressionError) return expression;
    throw error;
  }
}

function windowMeaning({
  tumbling,
  calendar,
  sliding,
  session,
  global,
  count,
  until,
  trailing,
}: WindowSpec): unknown[] {
  if (trailing) return ['trailing', millis(trailing.size, null), trailing.count ?? null];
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
