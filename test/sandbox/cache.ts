import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { waitFor } from './wait.ts';

export function cacheRoot(): string {
  const { MULLION_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(MULLION_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'mullion'));
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A lock is a symbolic link to its holder's process id, which is made and named in one step. */
function tryLock(path: string): boolean {
  try {
    symlinkSync(String(process.pid), path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  const abandoned = (): boolean => !isAlive(Number(readlinkSync(path)));
  // Without the second lock, one of two waiters could remove the lock that the other has just taken.
  if (abandoned() && tryLock(`${path}.break`)) {
    try {
      if (abandoned()) rmSync(path);
    } finally {
      rmSync(`${path}.break`);
    }
  }
  return false;
}

/** Runs `work` while no other caller, in any process, holds the lock of that name. */
export async function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(cacheRoot(), { recursive: true });
  const path = join(cacheRoot(), `${name}.lock`);
  await waitFor(`the lock ${path}`, () => tryLock(path), { timeoutMs: 1_800_000 });
  try {
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}

/**
 * The folder that `fill` makes for this recipe, made once. It is filled in place, as a conda environment cannot be
 * moved, so only the marker says that it is whole.
 */
export async function cached(name: string, recipe: unknown, fill: (dir: string) => Promise<unknown>): Promise<string> {
  const entry = `${name}-${createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 10)}`;
  const dir = join(cacheRoot(), entry);
  const marker = join(dir, '.complete');
  if (existsSync(marker)) return dir;
  await withLock(entry, async () => {
    if (existsSync(marker)) return;
    process.stderr.write(`sandbox: preparing ${name} in ${dir}\n`);
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir);
    await fill(dir);
    writeFileSync(marker, JSON.stringify(recipe));
  });
  return dir;
}
