import { parseDuration } from '../../api/duration.ts';
import type { JoinSpec, LookupSpec } from '../../api/join.ts';
import type { ScanSpec, StepSpec } from '../../api/step.ts';
import type { Aggregate } from '../aggregates/aggregate.ts';
import { Columns } from '../aggregates/columns.ts';
import type { CompileOptions, Expression } from '../expressions/compile.ts';
import { mergeReads, type Reads } from '../expressions/reads.ts';
import type { CompiledStep, JoinPlan, LookupPlan, ScanPlan, TablePlan } from './compiled.ts';
import { givesPanes, hasState, lookupSideOf, OTHER_PORT, producersOf, reachable, type StepNode } from './graph.ts';
import { inheritsParent, resultScope, stepScopes } from './scopes.ts';
import type { Site } from './site.ts';
import { aggregatesUpdates, replacesPanes } from './updates.ts';
import { compileTrigger, compileWindow, millis } from './window.ts';

const TRAILING_OUTPUT = '{"key": key, "event": event, "result": result}';
const SCAN_OUTPUT = '{"key": key, "event": event, "state": state}';

export function compileStep(node: StepNode, site: Site, table: TablePlan | undefined): CompiledStep {
  const { name, spec } = node;
  const { window, lookup, join, scan } = spec;
  const scopes = stepScopes(node);
  const flatMap = site.at('flatMap').apart().expression(spec.flatMap, scopes.flatMap);
  const filter = site.at('filter').condition(spec.filter, scopes.beforeKey);
  const key = site.at('key').expression(spec.key, scopes.beforeKey);
  const by = site.at('deduplicate', 'by').expression(spec.deduplicate?.by, scopes.event);
  const output = spec.output ?? (window?.trailing ? TRAILING_OUTPUT : scan && SCAN_OUTPUT);
  return {
    node,
    name,
    flatMap,
    filter,
    key,
    deduplicate: by && spec.deduplicate && { by, within: parseDuration(spec.deduplicate.within) },
    inEventOrder: spec.order === 'EventTime' || (window?.trailing ?? scan) !== undefined,
    window: window && compileWindow(spec, window, site.at('window'), scopes),
    lookup: lookup && compileLookup(node, lookup, site.at('lookup')),
    join: join && compileJoin(node, join, site.at('join'), scopes.event),
    scan: scan && compileScan(scan, site.at('scan'), scopes.event),
    table,
    overUpdates: aggregatesUpdates(node),
    replacesPanes: replacesPanes(node),
    trigger: compileTrigger(spec, site.at('trigger'), scopes.running),
    emitEmptyFor: millis(spec.emitEmptyFor, 0),
    columns: new Columns(name, compileAggregates(spec, site.at('aggregates'), scopes.event)),
    having: site.at('having').condition(spec.having, scopes.output),
    output: site.at('output').expression(output, scopes.output),
    hasState: hasState(node),
    seesParent: spec.flatMap !== undefined || inheritsParent(node),
    feedsState: [...reachable(node, 'downstream')].some((later) => later.kind === 'step' && hasState(later)),
    reads: mergeReads(site.reads),
  };
}

/** The step, reading what its sinks read too. They see its scope. */
export function withSinkReads(step: CompiledStep, reads: readonly Reads[]): CompiledStep {
  return { ...step, reads: mergeReads([step.reads, ...reads]) };
}

function compileAggregates(step: StepSpec, site: Site, scope: CompileOptions): Map<string, Aggregate> {
  const aggregates = new Map<string, Aggregate>();
  for (const [name, source] of Object.entries(step.aggregates ?? {})) {
    const aggregate = site.at(name).aggregate(source, scope);
    if (aggregate !== undefined) aggregates.set(name, aggregate);
  }
  return aggregates;
}

function otherKey(node: StepNode, key: string | undefined, site: Site): Expression | undefined {
  const [other] = producersOf(node, OTHER_PORT);
  return other && site.at('key').apart().expression(key, resultScope(other));
}

function compileLookup(node: StepNode, spec: LookupSpec, site: Site): LookupPlan {
  return {
    as: spec.as,
    key: otherKey(node, spec.key, site),
    keepsUnmatched: spec.type === 'Left',
    side: lookupSideOf(node),
    within: millis(spec.within, Infinity),
    lateness: millis(node.spec.allowedLateness, 0),
  };
}

function compileJoin(node: StepNode, spec: JoinSpec, site: Site, scope: CompileOptions): JoinPlan {
  return {
    as: spec.as,
    key: otherKey(node, spec.key, site),
    keepsUnmatched: spec.type === 'Left',
    before: parseDuration(spec.before),
    after: parseDuration(spec.after),
    where: site.at('where').condition(spec.where, scope),
    match: spec.match,
    ordersPairs: reachesEventOrder(node),
  };
}

/** Whether a node's results can come to a step that keeps single events. A window's panes have an order of their own. */
function reachesEventOrder({ outputs }: StepNode): boolean {
  return outputs.some(({ to }) => {
    if (to.kind === 'sink') return false;
    if (!hasState(to)) return reachesEventOrder(to);
    return !givesPanes(to) || to.spec.order === 'EventTime' || aggregatesUpdates(to);
  });
}

function compileScan(spec: ScanSpec, site: Site, { variables }: CompileOptions): ScanPlan | undefined {
  const initial = site.at('initial').expression(spec.initial, { variables: ['key'] });
  const next = site.at('next').expression(spec.next, { variables: [...variables, 'state'] });
  return next && { initial, next, expireAfter: millis(spec.expireAfter, Infinity) };
}
