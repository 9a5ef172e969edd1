import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { type InspectFlags, inspecting, onCluster } from '../inspect/command.ts';

const WATCH_INTERVAL_MS = 2000;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

export function register(program: Command): void {
  onCluster(program.command('status'))
    .description("Show a flow's conditions, tasks, lag, watermarks, store sync and dead letters.")
    .option('-w, --watch', 'show it again every two seconds')
    .action(showStatus);
}

function showStatus(name: string, flags: InspectFlags & { watch?: boolean }): Promise<void> {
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
