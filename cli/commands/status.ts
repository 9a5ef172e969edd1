import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Inspector } from '../../operator/inspect/inspector.ts';
import { Failure } from '../failure.ts';
import { type InspectFlags, inspecting, onCluster } from '../inspect/command.ts';
import { StandaloneWorkers } from '../inspect/standalone.ts';
import type { StatusView } from '../inspect/status.ts';

const WATCH_INTERVAL_MS = 2000;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

export function register(program: Command): void {
  onCluster(program.command('status'))
    .description("Show a flow's conditions, tasks, lag, watermarks, store sync and dead letters.")
    .option('-w, --watch', 'show it again every two seconds')
    .action(showStatus);
}

function showStatus(targets: string[], flags: InspectFlags & { watch?: boolean }): Promise<void> {
  return inspecting(targets, flags, 'status', async (subject) => {
    const { statusText } = await import('../inspect/status.ts');
    const between = process.stdout.isTTY ? CLEAR_SCREEN : '\n';
    for (;;) {
      const view = await (subject instanceof StandaloneWorkers ? standaloneView(subject) : clusterView(subject));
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

async function clusterView(inspector: Inspector): Promise<StatusView> {
  const { metadata, status } = await inspector.flow();
  const { namespace, name } = metadata;
  return { namespace, name, conditions: status?.conditions ?? [], ...(await inspector.reports()) };
}

async function standaloneView(standalone: StandaloneWorkers): Promise<StatusView> {
  const workers = await standalone.reports();
  const [name, other] = new Set(workers.flatMap((answer) => ('report' in answer ? answer.report.flowId : [])));
  if (name === undefined)
    throw new Failure(workers.flatMap((answer) => ('error' in answer ? answer.error : [])).join('\n'));
  if (other !== undefined) throw new Failure("These workers run different flows. Give the addresses of one flow's.");
  return { name, conditions: [], workers };
}
