import { type Command, InvalidArgumentError } from 'commander';
import { requireNode } from '../failure.ts';
import type { ActionName, SnapshotFlags } from '../snapshot/actions.ts';

const NAME = /^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/;

export function register(program: Command): void {
  const command = program
    .command('snapshot')
    .summary("take a snapshot of a flow's state, or move one to a file and back")
    .description('A snapshot is a topic. The manifest of any flow in its namespace says how to reach it.');
  const add = (action: ActionName, description: string): Command =>
    command
      .command(action)
      .description(description)
      .argument('<name>', "the snapshot's name", parseName)
      .argument('<file...>', 'manifests: a flow and its Secrets')
      .option('--flow <name>', 'which flow, if the files hold several')
      .option('--secrets-dir <dir>', "read a Secret's key from the file <dir>/<name>/<key>")
      .action(async (name: string, files: string[], flags: SnapshotFlags) => {
        requireNode(24, 'snapshot');
        await (await import('../snapshot/actions.ts')).runAction(action, name, files, flags);
      });
  add('create', "Has the flow's workers cut a snapshot, and waits for it. On a cluster, apply a FlowSnapshot instead.");
  add('export', 'Writes a snapshot to a file.').requiredOption('--file <path>', 'where to write; - is standard output');
  add('import', 'Makes a snapshot from a file.').requiredOption('--file <path>', 'what to read; - is standard input');
  add('delete', "Deletes a snapshot's topic.");
}

function parseName(text: string): string {
  if (NAME.test(text)) return text;
  throw new InvalidArgumentError('It must have at most 63 lower-case letters, digits, dots and hyphens.');
}
