import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { packagePath } from '../../../api/package-root.ts';
import { OperatorMetrics } from '../../../operator/metrics.ts';
import { metricsOf } from '../../../worker/serve/metrics.ts';
import { attempt, helmValues, run, tool } from '../../sandbox/index.ts';
import { CHART } from './values.ts';

async function renderedMonitoring() {
  const values = helmValues({ alerts: { enabled: true }, dashboard: { enabled: true } });
  const text = await run(await tool('helm'), [
    'template',
    'mullion',
    CHART,
    '-s',
    'templates/monitoring.yaml',
    ...values,
  ]);
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const [rule, configMap] = ['PrometheusRule', 'ConfigMap'].map((kind) => objects.find((each) => each.kind === kind));
  return {
    groups: rule.spec.groups,
    dashboard: JSON.parse(configMap.data['mullion.json']),
    labels: configMap.metadata.labels,
  };
}

async function exportedMetrics() {
  const operator = new OperatorMetrics();
  operator.observeQueues({});
  operator.observeConditions('flow', () => []);
  operator.observeConditions('store', () => []);
  const worker = { report: { tasks: [] }, standbys: [], context: { memory: { heapLimit: 1 } } };
  const text = (await operator.registry.metrics()) + (await metricsOf(worker as never, {})());
  return new Set([...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name));
}

const namesIn = (text: string) => new Set(text.match(/\b(mullion|nodejs|process)_[a-z_]+[a-z]\b/g));

it('has alerts and a dashboard whose queries parse, and use only metrics that exist', async () => {
  const { groups, dashboard, labels } = await renderedMonitoring();
  expect(groups).toEqual(parse(readFileSync(packagePath('charts/mullion/monitoring/alerts.yaml'), 'utf8')).groups);
  expect(labels.grafana_dashboard).toBe('1');
  const panels = dashboard.panels.flatMap(({ targets }) => targets);
  const rules = panels.map(({ expr }, index) => ({
    record: `panel${index}`,
    expr: expr.replaceAll('$__rate_interval', '1m'),
  }));
  const input = JSON.stringify({ groups: [...groups, { name: 'panels', rules }] });
  const script = `cat | "$0" check rules /dev/stdin`;
  expect(await attempt('sh', ['-c', script, await tool('promtool')], { input })).toMatchObject({ code: 0 });

  const exported = await exportedMetrics();
  const used = [...namesIn(JSON.stringify([groups, dashboard]))];
  expect(used.length).toBeGreaterThan(10);
  expect(used.filter((name) => !exported.has(name))).toEqual([]);
});

it('documents every metric of its own, and no other', async () => {
  const ours = (names: Set<string>) => [...names].filter((name) => name.startsWith('mullion_')).sort();
  expect(ours(namesIn(readFileSync(packagePath('docs/monitoring.md'), 'utf8')))).toEqual(ours(await exportedMetrics()));
});
