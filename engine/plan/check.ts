import type { FlowSpec } from '../../api/flow.ts';
import type { Problem } from '../../api/problem.ts';
import type { StepSpec } from '../../api/step.ts';
import type { CompiledFlow, CompiledStep } from './compiled.ts';
import { compileSpec } from './flow.ts';
import { Site } from './site.ts';
import { canBeLate, millis } from './window.ts';

export interface PlanCheckOptions {
  /** The input is a file or a script, whatever `source.stopAt` says. */
  readonly finite: boolean;
}

/** Every error and warning that the schema cannot find, for a spec that has passed it. It evaluates nothing. */
export function checkPlan(spec: FlowSpec, options: PlanCheckOptions): Problem[] {
  return compileAndCheck(spec, options).problems;
}

export function compileAndCheck(
  spec: FlowSpec,
  { finite }: PlanCheckOptions,
): { flow: CompiledFlow; problems: Problem[] } {
  const problems: Problem[] = [];
  const flow = compileSpec(spec, problems);
  const endless = !finite && spec.source.stopAt === undefined;
  let afterWindow = false;
  for (const [index, step] of spec.steps.entries()) {
    const site = new Site(['spec', 'steps', index], problems);
    const compiled = flow.steps[index]!;
    if (compiled.feedsWindow) checkFiresOnce(step, site);
    if (endless) checkEverFires(step, site);
    if (afterWindow) checkRecordReads(compiled, site);
    checkNeedlessFields(step, compiled, site);
    afterWindow ||= step.window !== undefined;
  }
  return { flow, problems };
}

function checkFiresOnce(step: StepSpec, site: Site): void {
  if (step.accumulation === 'Discarding') return;
  const advice = (field: string): string =>
    `This step feeds another window, which would count its repeated panes twice. ` +
    `Remove ${field}, or set accumulation: Discarding.`;
  if (step.trigger?.early !== undefined) site.at('trigger', 'early').refuse(advice('early'));
  if (canBeLate(step) && millis(step.allowedLateness, 0) > 0)
    site.at('allowedLateness').refuse(advice('allowedLateness'));
}

function checkEverFires({ window, trigger }: StepSpec, site: Site): void {
  if (window?.global === undefined || trigger?.early !== undefined) return;
  site
    .at('window', 'global')
    .refuse('A global window on an endless source needs an early trigger. Add trigger.early, or set source.stopAt.');
}

function checkRecordReads({ reads, flatMap }: CompiledStep, site: Site): void {
  if (!reads.variables.has('record') && flatMap?.reads.variables.has('record') !== true) return;
  site.warn('`record` is null after a window, since a result comes from many records. Aggregate what you need of it.');
}

/** Fields that are allowed, and do nothing where they stand. */
function checkNeedlessFields(step: StepSpec, { hasState, trigger }: CompiledStep, site: Site): void {
  if (step.prePartitioned === true && !hasState) {
    site.at('prePartitioned').warn('This step has no state, so it never shuffles. Set it on the step that has.');
  }
  if (!canBeLate(step) && millis(step.allowedLateness, 0) > 0) {
    site.at('allowedLateness').warn('Global, count and until windows have no end to be late for. Remove it.');
  }
  if ((step.window?.count ?? step.window?.until) !== undefined && trigger.accumulation !== 'Accumulating') {
    site.at('accumulation').warn('Each report of a count or until window is a window with one pane. Remove it.');
  }
  if (step.trigger?.late !== undefined && trigger.lateness === 0) {
    const fix = canBeLate(step) ? 'Set allowedLateness, or remove it.' : 'Remove it.';
    site.at('trigger', 'late').warn(`It never fires, since the window expires at its end. ${fix}`);
  }
}
