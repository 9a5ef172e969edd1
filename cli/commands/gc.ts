import type { Command } from 'commander';
import { requireNode } from '../failure.ts';
import { addClusterOptions } from '../flags.ts';
import type { GcFlags } from '../inspect/gc.ts';

export function register(program: Command): void {
  const command = program
    .command('gc')
    .summary('list the state that no flow claims, and remove it with --delete')
    .description(
      'Lists the state versions on Kafka that no AggregationFlow claims, such as those of a flow that was deleted under ' +
        "deletionPolicy: Retain. With --delete it removes their groups, rows and internal topics. It never removes another installation's.",
    )
    .argument('[file...]', "manifests that say how to reach Kafka and the stores (default: the cluster's own flows)")
    .option('--delete', 'remove what is listed as Removable', false)
    .option('-n, --namespace <name>', 'only the state of this namespace, which need not exist any more')
    .option('--flow-id <id>', 'only the state of this flowId')
    .option('--leave-rows', "remove a version's topics, and leave its rows in their table", false)
    .option('--installation <id>', "this installation's id (default: its flows' status.installation)");
  addClusterOptions(command).action(async (files: string[], flags: GcFlags) => {
    requireNode(24, 'gc');
    await (await import('../inspect/gc.ts')).collectGarbage(files, flags);
  });
}
