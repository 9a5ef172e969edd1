import { Command, CommanderError } from 'commander';
import { packageVersion } from '../api/package-root.ts';
import { EXIT_FAILED, EXIT_USAGE, Failure } from './failure.ts';

/** Each file declares its flags, and imports what does the work only when it is called. */
interface CommandModule {
  register(program: Command): void;
}

function loadCommands(): Promise<CommandModule[]> {
  return Promise.all<CommandModule>([
    import('./commands/run.ts'),
    import('./commands/validate.ts'),
    import('./commands/test.ts'),
    import('./commands/worker.ts'),
    import('./commands/describe.ts'),
    import('./commands/inspect.ts'),
    import('./commands/operator.ts'),
    import('./commands/adapter.ts'),
  ]);
}

export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command('mullion')
    .description('Exactly-once windowed aggregation of Kafka streams, from one manifest.')
    .version(packageVersion())
    .showHelpAfterError('Add --help to see how to call it.')
    .exitOverride();
  for (const command of await loadCommands()) command.register(program);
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
