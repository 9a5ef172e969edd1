import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packagePath } from '../../api/package-root.ts';

export const queryPath = (query: string, extension: 'yaml' | 'sql'): string =>
  packagePath('bench/nexmark/queries', `${query}.${extension}`);

/** A query's manifest, with its topic `nexmark`, and any `nexmark-side`, renamed after `topic`. */
export function manifestOf(query: string, topic = 'nexmark') {
  return parse(readFileSync(queryPath(query, 'yaml'), 'utf8').replaceAll('topics: [nexmark', `topics: [${topic}`));
}
