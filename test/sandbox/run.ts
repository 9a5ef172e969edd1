import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  timeoutMs?: number;
}

export interface Outcome {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program to its end, whatever its exit code. */
export function attempt(command: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const { cwd, env, input, timeoutMs = 900_000 } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
    const deadline = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error(`${command} ${args.join(' ')} was still running after ${timeoutMs / 1000} s.`));
    }, timeoutMs).unref();
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A program that exits without reading its input says why through its exit code.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', reject);
    child.on('close', (code) => {
      clearTimeout(deadline);
      resolve({ code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
  });
}

/** Runs a program that must succeed, and returns the bytes that it printed. */
export async function runForBytes(command: string, args: string[], options?: RunOptions): Promise<Buffer> {
  const { code, stdout, stderr } = await attempt(command, args, options);
  if (code === 0) return stdout;
  const said = `${stdout.subarray(-2000).toString()}${stderr.slice(-4000)}`;
  throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${said}`);
}

/** Runs a program that must succeed, and returns the text that it printed. */
export async function run(command: string, args: string[], options?: RunOptions): Promise<string> {
  return (await runForBytes(command, args, options)).toString();
}

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** The path of a program that the machine itself must have. */
export function prerequisite(name: string, howToGet: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`The sandbox needs ${name}, which is not on PATH. ${howToGet}`);
  return path;
}
