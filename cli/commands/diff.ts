import type { Command } from 'commander';
import type { DiffFlags } from '../diff/diff.ts';
import { addClusterOptions } from '../flags.ts';

const MORE_HELP = `
Each side is a file, a folder or - for standard input, with the stores and connections that its flows name.
The exit code is 1 if an edit would be refused, and 2 if the new manifests are not valid.

Examples:
  mullion diff main/flows/ flows/
  kustomize build overlays/production | mullion diff --cluster -`;

export function register(program: Command): void {
  const command = program
    .command('diff')
    .summary('say what an edit will do to running flows')
    .description('Says of each flow whether the edit does nothing, restarts it, moves its state or will be refused.')
    .usage('[options] <old> <new>, or --cluster <new>')
    .argument('<side...>', 'the old manifests and then the new, or with --cluster only the new')
    .option('--cluster', 'compare with what the operator has accepted')
    .option('-n, --namespace <name>', "with --cluster, that of manifests with none (default: the context's)");
  addClusterOptions(command)
    .addHelpText('after', MORE_HELP)
    .action(async (sides: string[], flags: DiffFlags) => (await import('../diff/diff.ts')).showDiff(sides, flags));
}
