// Writes the chart's copy of the CRDs and the plain-YAML install. With --check it only says whether they are stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { packagePath } from '../api/package-root.ts';
import { restrictedNamespace, run, tool } from '../test/sandbox/index.ts';

const NAMESPACE = 'mullion-system';

function emit(path: string, text: string): void {
  const file = packagePath(path);
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  if (process.argv.includes('--check')) {
    console.error(`${path} is stale. Run make crds.`);
    process.exitCode = 1;
    return;
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

for (const name of readdirSync(packagePath('crds'))) {
  const crd = parseDocument(readFileSync(packagePath('crds', name), 'utf8'));
  // Deleting a CRD deletes every flow, so neither Helm nor Argo CD may.
  crd.setIn(['metadata', 'annotations', 'helm.sh/resource-policy'], 'keep');
  crd.setIn(['metadata', 'annotations', 'argocd.argoproj.io/sync-options'], 'Prune=false');
  emit(`charts/mullion/files/${name}`, crd.toString({ lineWidth: 0 }));
}

const rendered = await run(await tool('helm'), ['template', 'mullion', packagePath('charts/mullion'), '-n', NAMESPACE]);
emit(
  'deploy/install.yaml',
  `# Generated from charts/mullion by make crds. Do not edit.\n${stringify(restrictedNamespace(NAMESPACE))}${rendered}`,
);
