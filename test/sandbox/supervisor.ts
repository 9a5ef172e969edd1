import { spawn, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from './wait.ts';

// Clean-up rests on a pipe, which the kernel closes however this process ends, rather than on signal handlers.
// The program keeps the shell's process id; a watcher in its process group kills the group when the pipe closes.
const RUN_UNTIL_PIPE_CLOSES = 'exec 3<&0; ( (read _ <&3; kill -KILL 0) & ); exec "$@" </dev/null 3<&-';
const REMOVE_WHEN_PIPE_CLOSES = 'read _; for _ in 1 2 3 4 5; do [ -e "$1" ] || exit 0; sleep 1; rm -rf "$1"; done';

export interface StartOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
}

/** A running program, with its output in a file. */
export class Supervised {
  readonly name: string;
  readonly pid: number;
  readonly logFile: string;
  /** The exit code, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  private readonly child: ChildProcess;

  constructor(name: string, argv: string[], logFile: string, options: StartOptions) {
    const log = openSync(logFile, 'w');
    this.child = spawn('/bin/sh', ['-c', RUN_UNTIL_PIPE_CLOSES, name, ...argv], {
      ...options,
      env: { ...process.env, ...options.env },
      detached: true,
      stdio: ['pipe', log, log],
    });
    closeSync(log);
    this.name = name;
    this.pid = this.child.pid!;
    this.logFile = logFile;
    this.exited = new Promise((resolve) => this.child.once('exit', (code, signal) => resolve(code ?? signal!)));
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  /** Sends a signal without waiting: SIGSTOP and SIGCONT pause and resume. */
  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Sends a signal and waits for the end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | string> {
    this.signal(signal);
    return this.exited;
  }

  /** Waits for `probe`, failing at once, with the log's end, if the program exits first. */
  async ready(probe: () => unknown, timeoutMs = 280_000): Promise<void> {
    await waitFor(this.name, probe, {
      timeoutMs,
      giveUp: () => (this.running ? undefined : 'it exited'),
      explain: () => this.log().slice(-4000),
    });
  }
}

/** A temporary folder and the programs that work in it. All go at `stop()`, or when this process ends in any way. */
export class Supervisor {
  readonly dir: string;
  private readonly programs: Supervised[] = [];
  private readonly remover: ChildProcess;

  constructor(name: string) {
    this.dir = mkdtempSync(join(tmpdir(), `mullion-${name}-`));
    this.remover = spawn('/bin/sh', ['-c', REMOVE_WHEN_PIPE_CLOSES, 'remover', this.dir], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.remover.unref();
    (this.remover.stdin as Socket).unref();
  }

  start(name: string, argv: string[], options: StartOptions = {}): Supervised {
    const logFile = join(this.dir, `${name}.${this.programs.length}.log`);
    const program = new Supervised(name, argv, logFile, { cwd: this.dir, ...options });
    this.programs.push(program);
    return program;
  }

  async stop(): Promise<void> {
    await Promise.all(this.programs.map((program) => program.kill()));
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
    this.remover.stdin?.end();
  }

  /** Runs a start-up, and stops whatever it started if it fails. */
  async guard<T>(startUp: () => Promise<T>): Promise<T> {
    try {
      return await startUp();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }
}

/** A free loopback port below the kernel's ephemeral range, so that no outgoing connection takes it meanwhile. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const free = await new Promise<boolean>((resolve) => {
      const server = createServer().once('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  while (ports.size < count) ports.add(await freePort());
  return [...ports];
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => {
      socket.destroy();
      resolve(true);
    }).once('error', () => resolve(false));
  });
}
