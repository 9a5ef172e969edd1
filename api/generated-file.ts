import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { packagePath } from './package-root.ts';

/** Brings a generated file up to date. In a script run with `--check`, it only fails the script if the file is stale. */
export function writeGenerated(name: string, content: string): void {
  const path = packagePath(name);
  if (existsSync(path) && readFileSync(path, 'utf8') === content) return;
  if (process.argv.includes('--check')) {
    console.error(`${name} is stale. Run "make crds".`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
