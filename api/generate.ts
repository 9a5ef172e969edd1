/** Writes the files that come from the schemas. With `--check`, it only says which are stale. */
import { stringify } from 'yaml';
import { buildCrd, buildJsonSchema, crdName } from './crd.ts';
import { writeGenerated } from './generated-file.ts';
import { KINDS } from './kinds.ts';
import { buildReference } from './reference.ts';

const NOTICE = '# Written by "node api/generate.ts" from the schemas in api/. Edit those.\n';
// kubectl and Helm read YAML 1.1, in which more words need quotes.
const YAML_STYLE = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;

const files: (readonly [path: string, content: string])[] = [
  ...KINDS.map((kind) => [`crds/${crdName(kind)}.yaml`, NOTICE + stringify(buildCrd(kind), YAML_STYLE)] as const),
  ['schema/mullion.schema.json', `${JSON.stringify(buildJsonSchema(KINDS), null, 2)}\n`],
  ['docs/reference.md', buildReference(KINDS)],
];

for (const [name, content] of files) writeGenerated(name, content);
