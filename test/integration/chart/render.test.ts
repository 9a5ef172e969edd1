import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { helmValues, run, tool } from '../../sandbox/index.ts';
import { CHART, EVERYTHING } from './values.ts';

const template = async (values, release = 'mullion') =>
  run(await tool('helm'), ['template', release, CHART, '-n', 'ops', ...helmValues(values)]);

async function render(values, release?) {
  const text = await template({ crds: { install: false }, ...values }, release);
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);
const podOf = (objects, component) =>
  ofKind(objects, 'Deployment').find(({ metadata }) => metadata.name.endsWith(component)).spec.template;

describe.concurrent('the chart', () => {
  test('passes helm lint with its defaults and with everything on', async () => {
    for (const values of [{}, EVERYTHING]) {
      expect(await run(await tool('helm'), ['lint', '--strict', CHART, ...helmValues(values)])).toMatch(
        '0 chart(s) failed',
      );
    }
  });

  test('renders the same bytes every time', async () => {
    const values = { ...EVERYTHING, podMonitor: { enabled: true } };
    expect(new Set(await Promise.all([1, 2, 3].map(() => template(values)))).size).toBe(1);
  });

  test.for([
    ['a misspelt value', { watchNamespace: ['a'] }, /watchNamespace/],
    ['a namespace that is no name', { watchNamespaces: ['a b'] }, /watchNamespaces/],
    ['a size with no unit', { worker: { storage: { size: '5' } } }, /size/],
    ['a Secret without a key', { adapter: { tokenSecretRef: { name: 'a' } } }, /key/],
    ['an adapter without a token', { adapter: { ...EVERYTHING.adapter, tokenSecretRef: {} } }, /tokenSecretRef/],
    ['an adapter without topics', { adapter: { ...EVERYTHING.adapter, allowTopics: [] } }, /allowTopics/],
    ['no service account at all', { serviceAccount: { create: false } }, /serviceAccount\.name/],
  ])('refuses %s by name', async ([, values, message]) => {
    // The first line is the command, which holds the names too.
    const failure = await template(values).catch((error) => error);
    expect(failure.message.split('\n').slice(1).join('\n')).toMatch(message);
  });

  test('gives workers the operator image unless worker.image holds them back', async () => {
    const image = { repository: 'example.test/mullion', tag: '2' };
    const [following] = podOf(await render({ image }), 'operator').spec.containers;
    expect(following.args).toContain('--worker-image=example.test/mullion:2');
    const [held] = podOf(await render({ image, worker: { image: 'example.test/mullion:1' } }), 'operator').spec
      .containers;
    expect(held.image).toBe('example.test/mullion:2');
    expect(held.args).toContain('--worker-image=example.test/mullion:1');
  });

  test('passes on the defaults for workers that are set, and no flag if none is', async () => {
    const flagOf = async (worker: object) =>
      podOf(await render({ worker }), 'operator').spec.containers[0].args.find((arg) => arg.includes('-defaults='));
    const worker = { storage: { size: '5Gi' }, tolerations: [{ key: 'a "b"', tolerationSeconds: 60 }] };
    expect(JSON.parse((await flagOf(worker)).replace('--worker-defaults=', ''))).toEqual(worker);
    expect(await flagOf({})).toBeUndefined();
  });

  test('passes pull secrets to its own pods and on to workers', async () => {
    const objects = await render(EVERYTHING);
    expect(podOf(objects, 'operator').spec.imagePullSecrets).toEqual([{ name: 'registry' }]);
    expect(podOf(objects, 'adapter').spec.imagePullSecrets).toEqual([{ name: 'registry' }]);
    expect(podOf(objects, 'operator').spec.containers[0].args).toContain('--worker-image-pull-secret=tenant');
  });

  test('makes nothing cluster-wide for a tenant who lists namespaces', async () => {
    const objects = await render({ watchNamespaces: ['a', '123'], rbac: { aggregateRoles: false } });
    expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['ops', 'a', '123']));
  });

  test('budgets disruptions only where there is a second replica', async () => {
    expect(ofKind(await render({}), 'PodDisruptionBudget')).toEqual([]);
    const names = ofKind(await render(EVERYTHING), 'PodDisruptionBudget').map(({ metadata }) => metadata.name);
    expect(names.sort()).toEqual(['mullion-adapter', 'mullion-operator']);
  });

  test('monitors the operator pods and the workers of the watched namespaces', async () => {
    const objects = await render({ podMonitor: { enabled: true, labels: { release: 'p' } }, watchNamespaces: ['a'] });
    const [operator, workers] = ofKind(objects, 'PodMonitor');
    expect(podOf(objects, 'operator').metadata.labels).toMatchObject(operator.spec.selector.matchLabels);
    expect(operator.spec.podMetricsEndpoints).toMatchObject([{ port: 'http', honorLabels: true }]);
    expect(workers).toMatchObject({
      metadata: { labels: { release: 'p' } },
      spec: { namespaceSelector: { matchNames: ['a'] } },
    });
  });

  test('keeps every name within 63 characters for the longest release name', async () => {
    const objects = await render(EVERYTHING, 'r'.repeat(53));
    expect(Math.max(...objects.map(({ metadata }) => metadata.name.length))).toBeLessThanOrEqual(63);
  });
});
