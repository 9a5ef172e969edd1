export const EXIT_FAILED = 1;
export const EXIT_USAGE = 2;

/** Ends the command with its message on standard error, and no stack trace. */
export class Failure extends Error {
  readonly exitCode: typeof EXIT_FAILED | typeof EXIT_USAGE;

  constructor(message: string, exitCode: Failure['exitCode'] = EXIT_FAILED) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** For the commands whose libraries need more than the oldest Node that `mullion` runs on. */
export function requireNode(major: number, command: string): void {
  if (Number.parseInt(process.versions.node, 10) >= major) return;
  throw new Failure(`mullion ${command} needs Node.js ${major} or later, and this is ${process.version}.`);
}
