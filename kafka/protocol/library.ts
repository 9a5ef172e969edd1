import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as Library from '@platformatic/kafka';

const require = createRequire(import.meta.url);
const ROOT = dirname(require.resolve('@platformatic/kafka'));

/**
 * Loads one of the modules that the library exports, by its file. The package's only entry point would bring in
 * every request version, three clients and two schema registries, which is half of an idle worker's memory.
 */
export function libraryModule<T>(path: string): T {
  return require(join(ROOT, `${path}.js`)) as T;
}

export const { Writer } = libraryModule<typeof Library>('protocol/writer');
export const { Reader } = libraryModule<typeof Library>('protocol/reader');
export type Writer = Library.Writer;
export type Reader = Library.Reader;
