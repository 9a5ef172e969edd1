import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const codeRoot = dirname(dirname(fileURLToPath(import.meta.url)));

/** The folder that holds package.json, whether the code runs from its sources or from dist/. */
export const PACKAGE_ROOT =
  import.meta.url.endsWith('.js') && basename(codeRoot) === 'dist' ? dirname(codeRoot) : codeRoot;

export function packagePath(...parts: string[]): string {
  return join(PACKAGE_ROOT, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}
