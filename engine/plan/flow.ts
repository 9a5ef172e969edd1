import { parseDuration } from '../../api/duration.ts';
import type { FlowSpec, SinkSpec, SourceSpec, TimeSpec } from '../../api/flow.ts';
import type { Problem } from '../../api/problem.ts';
import type { StepSpec } from '../../api/step.ts';
import type { Aggregate } from '../aggregates/aggregate.ts';
import type { CompileOptions } from '../expressions/compile.ts';
import { mergeFields, mergeReads, NO_FIELDS } from '../expressions/reads.ts';
import type { Variable } from '../expressions/scope.ts';
import type { FieldTree } from '../record.ts';
import { Columns } from '../state/columns.ts';
import { patternProblem } from '../time/pattern.ts';
import { compileTimeReader } from '../time/reader.ts';
import type { CompiledFlow, CompiledSink, CompiledSource, CompiledStep } from './compiled.ts';
import type { TimeSettings } from './plan.ts';
import { Site } from './site.ts';
import { hasState } from './stages.ts';
import { compileTrigger, compileWindow, type WindowScopes } from './window.ts';

interface StepScopes extends WindowScopes {
  readonly flatMap: CompileOptions;
  readonly beforeKey: CompileOptions;
  readonly output: CompileOptions;
}

/** Compiles all that it can. What it gives may be run only if it added no error to `problems`. */
export function compileSpec(spec: FlowSpec, problems: Problem[]): CompiledFlow {
  const root = new Site(['spec'], problems);
  const source = compileSource(spec.source, root.at('source').apart());
  const steps = spec.steps.map((step, index) =>
    compileStep(step, root.at('steps', index).apart(), spec.steps.slice(index + 1)),
  );
  const sinkSite = root.at('sink').apart();
  const sink = compileSink(spec.sink, sinkSite, scopesOf(spec.steps.at(-1)!).output);
  const last = steps.pop()!;
  steps.push({ ...last, reads: mergeReads([last.reads, ...sinkSite.reads]) });

  const needsKey = (step: CompiledStep): boolean =>
    step.hasState || step.reads.variables.has('key') || (step === steps.at(-1) && sink.key === undefined);
  const firstKeyed = steps.findIndex((step) => step.key !== undefined || needsKey(step));
  const keyed = steps[firstKeyed];
  if (keyed !== undefined && keyed.key === undefined) steps[firstKeyed] = { ...keyed, takesRecordKey: true };

  const allReads = [source.reads, ...steps.flatMap(({ reads, flatMap }) => (flatMap ? [reads, flatMap.reads] : reads))];
  return {
    source,
    steps,
    sink,
    shufflePartitions: spec.shufflePartitions,
    fields: mergeFields(source.reads.event, steps.reduceRight<FieldTree>(fieldsRead, true)),
    recordFields: mergeReads(allReads).record,
  };
}

/** What a step and those after it read of its input, given what those read of its output. */
function fieldsRead(readLater: FieldTree, { flatMap, window, output, reads }: CompiledStep): FieldTree {
  if (flatMap !== undefined) return mergeFields(flatMap.reads.event, reads.parent);
  return mergeFields(reads.event, window === undefined && output === undefined ? readLater : NO_FIELDS);
}

function compileSource({ filter, time }: SourceSpec, site: Site): CompiledSource {
  const scope: CompileOptions = { variables: ['event', 'record'] };
  const fault = time.pattern === undefined ? null : patternProblem(time.pattern);
  if (fault !== null) site.at('time', 'pattern').refuse(fault);
  const timeZone = site.at('time', 'timeZone').timeZone(time.timeZone);
  return {
    filter: site.at('filter').condition(filter, scope),
    from: site.at('time', 'from').expression(time.from, scope),
    readTime: compileTimeReader({ format: time.format, pattern: fault === null ? time.pattern : undefined, timeZone }),
    time: timeSettings(time),
    reads: mergeReads(site.reads),
  };
}

function timeSettings(time: TimeSpec): TimeSettings {
  return {
    domain: time.domain,
    maxOutOfOrder: parseDuration(time.maxOutOfOrder),
    idleAfter: parseDuration(time.idleAfter),
    whenIdle: time.whenIdle,
    maxFuture: parseDuration(time.maxFuture),
    maxDrift: parseDuration(time.maxDrift),
  };
}

function scopesOf(step: StepSpec): StepScopes {
  const resultNames = Object.keys(step.aggregates ?? {});
  const input: Variable[] = ['event', 'eventTime', 'record'];
  const beforeKey: Variable[] = step.flatMap === undefined ? input : [...input, 'parent'];
  const event: CompileOptions = { variables: [...beforeKey, 'key'] };
  return {
    flatMap: { variables: input },
    beforeKey: { variables: beforeKey },
    event,
    running: { variables: [...event.variables, 'result'], resultNames },
    output: step.window ? { variables: ['key', 'window', 'pane', 'retraction', 'result'], resultNames } : event,
  };
}

function compileStep(spec: StepSpec, site: Site, later: readonly StepSpec[]): CompiledStep {
  const { name } = spec;
  const scopes = scopesOf(spec);
  const flatMap = site.at('flatMap').apart().expression(spec.flatMap, scopes.flatMap);
  const filter = site.at('filter').condition(spec.filter, scopes.beforeKey);
  const key = site.at('key').expression(spec.key, scopes.beforeKey);
  const by = site.at('deduplicate', 'by').expression(spec.deduplicate?.by, scopes.event);
  return {
    name,
    flatMap,
    filter,
    key,
    takesRecordKey: false,
    deduplicate: by && spec.deduplicate && { by, within: parseDuration(spec.deduplicate.within) },
    window: spec.window && compileWindow(name, spec.window, site.at('window'), scopes),
    trigger: compileTrigger(spec, site.at('trigger'), scopes.running),
    columns: new Columns(name, compileAggregates(spec, site.at('aggregates'), scopes.event)),
    having: site.at('having').condition(spec.having, scopes.output),
    output: site.at('output').expression(spec.output, scopes.output),
    hasState: hasState(spec),
    feedsWindow: later.some(({ window }) => window !== undefined),
    reads: mergeReads(site.reads),
  };
}

function compileAggregates(step: StepSpec, site: Site, scope: CompileOptions): Map<string, Aggregate> {
  const aggregates = new Map<string, Aggregate>();
  for (const [name, source] of Object.entries(step.aggregates ?? {})) {
    const aggregate = site.at(name).aggregate(source, scope);
    if (aggregate !== undefined) aggregates.set(name, aggregate);
  }
  return aggregates;
}

function compileSink(spec: SinkSpec, site: Site, scope: CompileOptions): CompiledSink {
  return {
    key: site.at('key').expression(spec.key, scope),
    headers: Object.entries(spec.headers ?? {}).flatMap(([name, source]) => {
      const value = site.at('headers', name).expression(source, scope);
      return value === undefined ? [] : [[name, value] as const];
    }),
    tombstoneWhen: site.at('tombstoneWhen').condition(spec.tombstoneWhen, scope),
  };
}
