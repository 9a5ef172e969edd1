import { Command, CommanderError } from 'commander';
import { packageVersion } from '../api/package-root.ts';
import { EXIT_FAILED, EXIT_USAGE, Failure } from './failure.ts';

/** Each file declares its flags, and imports what does the work only when it is called. */
interface CommandModule {
  register(program: Command): void;
}

const COMMANDS = new Map<string, () => Promise<CommandModule>>([
  ['run', () => import('./commands/run.ts')],
  ['validate', () => import('./commands/validate.ts')],
  ['diff', () => import('./commands/diff.ts')],
  ['test', () => import('./commands/test.ts')],
  ['worker', () => import('./commands/worker.ts')],
  ['describe', () => import('./commands/describe.ts')],
  ['status', () => import('./commands/status.ts')],
  ['windows', () => import('./commands/windows.ts')],
  ['dead-letters', () => import('./commands/dead-letters.ts')],
  ['snapshot', () => import('./commands/snapshot.ts')],
  ['gc', () => import('./commands/gc.ts')],
  ['operator', () => import('./commands/operator.ts')],
  ['adapter', () => import('./commands/adapter.ts')],
]);

/** Only the command that is called. Help, and the hint for a misspelt name, need them all. */
function loadCommands(called = ''): Promise<CommandModule[]> {
  const only = COMMANDS.get(called);
  return Promise.all((only ? [only] : [...COMMANDS.values()]).map((load) => load()));
}

export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command('mullion')
    .description('Exactly-once windowed aggregation of Kafka streams, from one manifest.')
    .version(packageVersion())
    .showHelpAfterError('Add --help to see how to call it.')
    .exitOverride();
  for (const command of await loadCommands(argv[2])) command.register(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  console.error(error instanceof Error && !process.env.MULLION_DEBUG ? error.message : error);
  return error instanceof Failure ? error.exitCode : EXIT_FAILED;
}
