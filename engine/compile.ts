import type { FlowSpec } from '../api/flow.ts';
import { formatProblem, type Problem } from '../api/problem.ts';
import { shortDigest } from './bytes/digest.ts';
import type { Plan, SourcePlan } from './plan.ts';
import { compileAndCheck } from './plan/check.ts';
import type { CompiledFlow, CompiledSource } from './plan/compiled.ts';
import { stateShape } from './plan/shape.ts';
import { planStages, type StagePlan } from './plan/stages.ts';
import { isOnlyLookedUp } from './plan/waits.ts';
import { inherit } from './runtime/moves/inherit.ts';
import { Runner } from './runtime/runner.ts';
import { summarizeEntry } from './runtime/summary.ts';
import { packetRecords } from './shuffle/packet-reader.ts';

export class PlanError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.problems = problems;
  }
}

/** Throws a `PlanError`. Whether the flow suits an endless source is for `checkPlan` to say. */
export function compileOrThrow(spec: FlowSpec): CompiledFlow {
  const { flow, problems } = compileAndCheck(spec, { finite: true });
  const errors = problems.filter(({ warning }) => warning !== true);
  if (flow === undefined || errors.length > 0) throw new PlanError(errors);
  return flow;
}

/** Throws a `PlanError`. */
export function compileFlow(spec: FlowSpec): Plan {
  const flow = compileOrThrow(spec);
  const columns = new Map(flow.steps.map((step) => [step.name, step.columns]));
  const stages = planStages(spec);
  return {
    sources: sourcePlans(flow).map((source, index) =>
      expiresByClock(flow.sources[index]!, stages)
        ? { ...source, time: { ...source.time, whenIdle: 'Advance' } }
        : source,
    ),
    stages,
    stateShape: stateShape(spec),
    digest: shortDigest(JSON.stringify([spec.steps, flow.graph.sources.map((source) => source.spec.table)])),
    createStage: (stage, options) => new Runner(flow, { ...options, stage }),
    inherit: (stage, task, from) => inherit(flow, stage, task, from),
    summarize: (entry) => summarizeEntry(entry, (step) => columns.get(step)),
    packetRecords,
  };
}

/** A silent table's rows must still expire. If it has no time and is only looked up, moving its watermark makes nothing late. */
function expiresByClock({ node, table, from }: CompiledSource, stages: readonly StagePlan[]): boolean {
  return from === undefined && (table?.expireAfter ?? Infinity) < Infinity && isOnlyLookedUp(stages, node.index);
}

export function sourcePlans({ sources, fields }: CompiledFlow): SourcePlan[] {
  return sources.map(({ node, time }) => ({ name: node.name, fields: fields[node.index]!, time }));
}
