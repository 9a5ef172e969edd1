import { createRequire, registerHooks } from 'node:module';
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

/**
 * The writer takes one helper, for printing its bytes, from a module that also sets up Ajv for the options of the
 * library's clients. Nothing here prints a writer, so it gets a stand-in. If it ever wants more, it fails to load.
 */
function writerModule(): typeof Library {
  const standIn = 'data:text/javascript,export const humanize = (label) => label;';
  const hooks = registerHooks({
    resolve: (specifier, context, next) =>
      specifier === '../utils.js' ? { url: standIn, shortCircuit: true } : next(specifier, context),
  });
  try {
    return libraryModule('protocol/writer');
  } finally {
    hooks.deregister();
  }
}

export const { Writer } = writerModule();
export const { Reader } = libraryModule<typeof Library>('protocol/reader');
export type Writer = Library.Writer;
export type Reader = Library.Reader;
