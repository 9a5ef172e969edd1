import type { FlowSpec } from '../../api/flow.ts';
import { formatProblem, type Problem } from '../../api/problem.ts';
import { packetRecords } from '../shuffle/packet-reader.ts';
import { summarizeEntry } from '../state/summary.ts';
import { Runner } from '../steps/runner.ts';
import { compileAndCheck } from './check.ts';
import type { CompiledFlow } from './compiled.ts';
import type { Plan } from './plan.ts';
import { stateShape } from './shape.ts';
import { planStages, stageBounds } from './stages.ts';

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
  if (errors.length > 0) throw new PlanError(errors);
  return flow;
}

/** Throws a `PlanError`. */
export function compileFlow(spec: FlowSpec): Plan {
  const flow = compileOrThrow(spec);
  const { steps, recordFields } = flow;
  const bounds = stageBounds(spec);
  const columns = new Map(steps.map((step) => [step.name, step.columns]));
  return {
    stages: planStages(spec),
    fields: flow.fields,
    readsKey: recordFields === true || recordFields.has('key') || steps.some((step) => step.takesRecordKey),
    time: flow.source.time,
    stateShape: stateShape(spec),
    createStage(index, { decoder, output }) {
      const [from, to] = [bounds[index], bounds[index + 1]];
      if (from === undefined || to === undefined) throw new RangeError(`The flow has no stage ${index}.`);
      return new Runner(flow, { decoder, output, from, to, readsSource: index === 0, storesState: true });
    },
    summarize: (entry) => summarizeEntry(entry, (step) => columns.get(step)),
    packetRecords,
  };
}
