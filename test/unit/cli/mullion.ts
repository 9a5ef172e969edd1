import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';

/** Each call starts a process that strips the sources' types, which is slow on a busy machine. */
export const PATIENT = { timeout: 300_000 };

/** Runs the command as a user does, in a folder that goes when the test file ends. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), 'mullion-cli-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  let files = 0;

  function start(args: string[], nodeArgs: string[] = []) {
    const env = { ...process.env, NODE_COMPILE_CACHE: join(folder, 'compiled') };
    const child = spawn(process.execPath, [...nodeArgs, packagePath('cli/main.ts'), ...args], { cwd: folder, env });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    // The command may end before it has read everything.
    child.stdin.on('error', () => {});
    const ended = once(child, 'close').then(([code]) => ({ code: code as number, ...output }));
    return { child, output, ended };
  }

  return {
    folder,
    start,
    mullion(args: string[], input = '') {
      const { child, ended } = start(args);
      child.stdin.end(input);
      return ended;
    },
    /** Writes text, or an object as JSON, and gives the file's name. */
    file(content: string | Buffer | object, ending = '.yaml') {
      const name = `file${++files}${ending}`;
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
      return name;
    },
  };
}

export const jsonLines = (...values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

export const parseLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
