/** Writes the files that come from the schemas. With `--check`, it only says which are stale. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { buildCrd, buildJsonSchema, crdName } from './crd.ts';
import { KINDS } from './kinds.ts';
import { packagePath } from './package-root.ts';
import { buildReference } from './reference.ts';

const NOTICE = '# Written by "node api/generate.ts" from the schemas in api/. Edit those.\n';
// kubectl and Helm read YAML 1.1, in which more words need quotes.
const YAML_STYLE = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;

const files: (readonly [path: string, content: string])[] = [
  ...KINDS.map((kind) => [`crds/${crdName(kind)}.yaml`, NOTICE + stringify(buildCrd(kind), YAML_STYLE)] as const),
  ['schema/mullion.schema.json', `${JSON.stringify(buildJsonSchema(KINDS), null, 2)}\n`],
  ['docs/reference.md', buildReference(KINDS)],
];

for (const [name, content] of files) {
  const path = packagePath(name);
  if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${name} is stale. Run "make crds".`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
