// What `mullion status` and `mullion windows` share.
import type { Command } from 'commander';
import type { ClusterFlags, Inspector } from '../../operator/inspect/inspector.ts';
import { EXIT_USAGE, Failure, requireNode } from '../failure.ts';
import { addClusterOptions } from '../flags.ts';
import { StandaloneWorkers } from './standalone.ts';

export interface InspectFlags extends ClusterFlags {
  readonly output: 'text' | 'json';
}

export function onCluster(command: Command): Command {
  command
    .argument('<flow...>', "an AggregationFlow's name, or the host:port of each of its standalone workers")
    .option('-n, --namespace <name>', "its namespace (default: the context's)");
  return addClusterOptions(command);
}

export async function inspecting(
  targets: readonly string[],
  flags: InspectFlags,
  command: string,
  work: (subject: Inspector | StandaloneWorkers) => Promise<void>,
): Promise<void> {
  requireNode(24, command);
  // A reader such as `head` has seen enough.
  process.stdout.on('error', () => process.exit(0));
  // No Kubernetes name has a colon.
  if (targets.every((target) => target.includes(':'))) return work(new StandaloneWorkers(targets));
  if (targets.length > 1) throw new Failure("Give one flow's name, or only workers' addresses.", EXIT_USAGE);
  const inspector = new (await import('../../operator/inspect/inspector.ts')).Inspector(targets[0]!, flags);
  await work(inspector).finally(() => inspector.close());
}
