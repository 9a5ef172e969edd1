import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { ClusterFlags, Inspector } from '../../operator/inspect/inspector.ts';
import { Failure, requireNode } from '../failure.ts';
import { wholeNumber } from '../flags.ts';

const WATCH_INTERVAL_MS = 2000;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

interface Flags extends ClusterFlags {
  readonly output: 'text' | 'json';
}

export function register(program: Command): void {
  onCluster(program.command('status'))
    .description("Show a flow's conditions, tasks, lag, watermarks, store sync and dead letters.")
    .option('-w, --watch', 'show it again every two seconds')
    .action(showStatus);
  onCluster(program.command('windows'))
    .description("Show a flow's open windows and their values so far.")
    .option('--key <key>', 'only this key, as text or JSON')
    .option('--step <name>', 'only this step')
    .option('--limit <count>', 'the most windows to show', wholeNumber(1, 100_000), 1000)
    .action(showWindows);
}

function onCluster(command: Command): Command {
  return command
    .argument('<flow>', "an AggregationFlow's name")
    .option('-n, --namespace <name>', "its namespace (default: the context's)")
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, or ~/.kube/config')
    .option('--context <name>', 'a context of the kubeconfig')
    .addOption(new Option('-o, --output <format>', 'json gives JSON Lines').choices(['text', 'json']).default('text'));
}

async function inspecting(
  name: string,
  flags: Flags,
  command: string,
  work: (inspector: Inspector) => Promise<void>,
): Promise<void> {
  requireNode(24, command);
  const inspector = new (await import('../../operator/inspect/inspector.ts')).Inspector(name, flags);
  // A reader such as `head` has seen enough.
  process.stdout.on('error', () => process.exit(0));
  await work(inspector).finally(() => inspector.close());
}

function showStatus(name: string, flags: Flags & { watch?: boolean }): Promise<void> {
  return inspecting(name, flags, 'status', async (inspector) => {
    const { statusText } = await import('../inspect/status.ts');
    const between = process.stdout.isTTY ? CLEAR_SCREEN : '\n';
    for (;;) {
      const { metadata, status } = await inspector.flow();
      const view = {
        namespace: metadata.namespace,
        name,
        conditions: status?.conditions ?? [],
        workers: await inspector.reports(),
      };
      process.stdout.write(
        flags.output === 'json'
          ? `${JSON.stringify(view)}\n`
          : (flags.watch ? between : '') + statusText(view, Date.now()),
      );
      if (!flags.watch) return;
      await sleep(WATCH_INTERVAL_MS);
    }
  });
}

function showWindows(name: string, flags: Flags & { key?: string; step?: string; limit: number }): Promise<void> {
  return inspecting(name, flags, 'windows', async (inspector) => {
    const { inOrder, keyTexts, windowsJson, windowsText } = await import('../inspect/windows.ts');
    const { key, step, limit } = flags;
    const steps = (await inspector.flow()).spec.steps.map((each) => each.name);
    if (step !== undefined && !steps.includes(step))
      throw new Failure(`The flow has no step "${step}". It has ${steps.join(', ')}.`);
    const query = new URLSearchParams({ limit: String(limit), ...(step !== undefined && { step }) });
    for (const text of key === undefined ? [] : keyTexts(key)) query.append('key', text);

    const answers = await inspector.windows(query);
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
