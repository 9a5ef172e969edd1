import type { Command } from 'commander';
import type { StepSpec } from '../../api/step.ts';
import { Failure } from '../failure.ts';
import { wholeNumber } from '../flags.ts';
import { type InspectFlags, inspecting, onCluster } from '../inspect/command.ts';
import { StandaloneWorkers } from '../inspect/standalone.ts';

export function register(program: Command): void {
  onCluster(program.command('windows'))
    .description("Show a flow's open windows and their values so far.")
    .option('--key <key>', 'only this key, as text or JSON')
    .option('--step <name>', 'only this step')
    .option('--limit <count>', 'the most windows to show', wholeNumber(1, 100_000), 1000)
    .action(showWindows);
}

function showWindows(
  targets: string[],
  flags: InspectFlags & { key?: string; step?: string; limit: number },
): Promise<void> {
  return inspecting(targets, flags, 'windows', async (subject) => {
    const { inOrder, keyTexts, windowsJson, windowsText } = await import('../inspect/windows.ts');
    const { key, step, limit } = flags;
    if (!(subject instanceof StandaloneWorkers)) checkStep((await subject.flow()).spec.steps, step);
    const query = new URLSearchParams({ limit: String(limit), ...(step !== undefined && { step }) });
    for (const text of key === undefined ? [] : keyTexts(key)) query.append('key', text);

    const answers = await subject.windows(query);
    if (answers.length === 0) throw new Failure('The flow has no workers, and only a worker can show its windows.');
    const reports = answers.flatMap((answer) => ('report' in answer ? answer.report : []));
    const windows = inOrder(reports.flatMap((report) => report.windows));
    if (reports.length > 0)
      process.stdout.write((flags.output === 'json' ? windowsJson : windowsText)(windows.slice(0, limit)));
    if (windows.length > limit || reports.some(({ truncated }) => truncated))
      console.error('There are more. Use --key, or raise --limit.');
    if (reports.some(({ partial }) => partial))
      console.error('Some tasks are not running, so their windows are missing. See mullion status.');
    const errors = answers.flatMap((answer) => ('error' in answer ? answer.error : []));
    if (errors.length > 0) throw new Failure(errors.join('\n'));
  });
}

function checkStep(steps: readonly StepSpec[], step: string | undefined): void {
  const shown = steps.filter((each) => (step ?? each.name) === each.name);
  if (step !== undefined && shown.length === 0)
    throw new Failure(`The flow has no step "${step}". It has ${steps.map((each) => each.name).join(', ') || 'none'}.`);
  if (shown.every(({ window }) => window === undefined))
    console.error('Only a step with a window has any to show. Tables, lookups, joins and scans are not listed.');
}
