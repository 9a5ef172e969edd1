// Writes the chart's copy of the CRDs and the plain-YAML install. With --check it only says whether they are stale.
import { readdirSync, readFileSync } from 'node:fs';
import { parseDocument, stringify } from 'yaml';
import { writeGenerated } from '../api/generated-file.ts';
import { packagePath } from '../api/package-root.ts';
import { restrictedNamespace, run, tool } from '../test/sandbox/index.ts';

const NAMESPACE = 'mullion-system';

for (const name of readdirSync(packagePath('crds'))) {
  const crd = parseDocument(readFileSync(packagePath('crds', name), 'utf8'));
  // Deleting a CRD deletes every flow, so neither Helm nor Argo CD may.
  crd.setIn(['metadata', 'annotations', 'helm.sh/resource-policy'], 'keep');
  crd.setIn(['metadata', 'annotations', 'argocd.argoproj.io/sync-options'], 'Prune=false');
  writeGenerated(`charts/mullion/files/${name}`, crd.toString({ lineWidth: 0 }));
}

const rendered = await run(await tool('helm'), ['template', 'mullion', packagePath('charts/mullion'), '-n', NAMESPACE]);
writeGenerated(
  'deploy/install.yaml',
  `# Generated from charts/mullion by make crds. Do not edit.\n${stringify(restrictedNamespace(NAMESPACE))}${rendered}`,
);
