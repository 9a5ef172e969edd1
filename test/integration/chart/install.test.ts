import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { helmValues, restrictedNamespace, startApiServer, type ApiServer } from '../../sandbox/index.ts';
import { makeFlow } from '../../support/flows.ts';
import { CHART, EVERYTHING } from './values.ts';

const CRD = 'aggregationflows.mullion.dev';
let api: ApiServer;

beforeAll(async () => {
  api = await startApiServer();
  await api.apply(['ops', 'team-a', 'team-b'].map(restrictedNamespace));
});
afterAll(() => api?.stop());

const install = (values, chart = CHART) =>
  api.helm(['upgrade', '--install', 'mullion', chart, '-n', 'ops', ...helmValues(values)]);

const operatorMay = (...what: string[]) => api.may('system:serviceaccount:ops:mullion-operator', ...what);

test('the API server accepts every object, and the restricted profile admits both kinds of pod', async () => {
  await install(EVERYTHING);
  const { items } = await api.get('deployments', '-n', 'ops');
  const pods = items.map(({ metadata, spec }) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: metadata.name, namespace: 'ops' },
    spec: spec.template.spec,
  }));
  expect(await api.apply(pods, '--dry-run=server', '-o', 'name')).toBe('pod/mullion-adapter\npod/mullion-operator\n');
});

test('the operator may run flows anywhere, and may not write Secrets, enter pods or take other leases', async () => {
  await install({});
  expect(await operatorMay('create', 'deployments.apps', '-n', 'team-b')).toBe(true);
  expect(await operatorMay('get', 'namespaces/kube-system')).toBe(true);
  expect(await operatorMay('create', 'secrets', '-n', 'team-b')).toBe(false);
  expect(await operatorMay('create', 'pods', '--subresource=exec', '-n', 'team-b')).toBe(false);
  expect(await operatorMay('update', 'leases.coordination.k8s.io/other', '-n', 'ops')).toBe(false);
});

test('with a list of namespaces the operator has rights in those alone', async () => {
  await install({ watchNamespaces: ['team-a'] });
  expect(await operatorMay('get', 'secrets', '-n', 'team-a')).toBe(true);
  expect(await operatorMay('get', 'secrets', '-n', 'team-b')).toBe(false);
  expect(await operatorMay('get', 'secrets', '-n', 'ops')).toBe(false);
  expect(await operatorMay('list', CRD, '--all-namespaces')).toBe(false);
});

test('an upgrade changes the CRDs, an uninstall keeps them with their flows, and a new install takes them back', async () => {
  await install({});
  const next = join(dirname(api.kubeconfig), 'next-chart');
  cpSync(CHART, next, { recursive: true });
  const file = join(next, `files/${CRD}.yaml`);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^( +)shortNames:\n/m, '$&$1  - next\n'));
  await install({}, next);
  expect((await api.get('crd', CRD)).spec.names.shortNames).toContain('next');

  await api.apply(makeFlow());
  await api.helm(['uninstall', 'mullion', '-n', 'ops']);
  expect((await api.get(CRD, '-A')).items).toHaveLength(1);

  await install({});
  expect((await api.get('crd', CRD)).spec.names.shortNames).not.toContain('next');
});

test('the plain-YAML install applies, and applying it again changes nothing', async () => {
  await api.helm(['uninstall', 'mullion', '-n', 'ops', '--ignore-not-found']);
  await api.kubectl(['delete', 'crd', '--all']);
  const apply = () => api.kubectl(['apply', '-f', packagePath('deploy/install.yaml')]);
  expect(await apply()).toContain('deployment.apps/mullion-operator created');
  expect(await api.kubectl(['diff', '-f', packagePath('deploy/install.yaml')])).toBe('');
});
