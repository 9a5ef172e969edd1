// What `mullion status` and `mullion windows` share.
import { type Command, Option } from 'commander';
import type { ClusterFlags, Inspector } from '../../operator/inspect/inspector.ts';
import { requireNode } from '../failure.ts';

export interface InspectFlags extends ClusterFlags {
  readonly output: 'text' | 'json';
}

export function onCluster(command: Command): Command {
  return command
    .argument('<flow>', "an AggregationFlow's name")
    .option('-n, --namespace <name>', "its namespace (default: the context's)")
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, or ~/.kube/config')
    .option('--context <name>', 'a context of the kubeconfig')
    .addOption(new Option('-o, --output <format>', 'json gives JSON Lines').choices(['text', 'json']).default('text'));
}

export async function inspecting(
  name: string,
  flags: InspectFlags,
  command: string,
  work: (inspector: Inspector) => Promise<void>,
): Promise<void> {
  requireNode(24, command);
  const inspector = new (await import('../../operator/inspect/inspector.ts')).Inspector(name, flags);
  // A reader such as `head` has seen enough.
  process.stdout.on('error', () => process.exit(0));
  await work(inspector).finally(() => inspector.close());
}
