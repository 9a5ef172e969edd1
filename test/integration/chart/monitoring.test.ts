import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { packagePath } from '../../../api/package-root.ts';
import { OperatorMetrics } from '../../../operator/metrics.ts';
import { metricsOf } from '../../../worker/serve/metrics.ts';
import { attempt, helmValues, run, Supervisor, tool } from '../../sandbox/index.ts';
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
  operator.observeConditions('connection', () => []);
  operator.observeConditions('snapshot', () => []);
  const worker = { report: { tasks: [] }, standbys: [], context: { memory: { heapLimit: 1, room: 1 } } };
  const text = (await operator.registry.metrics()) + (await metricsOf({ worker } as never, {})());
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

/** Runs `promtool test rules` on the rendered alerts, over half an hour of series that stand still. */
async function evaluate(groups: object[], series: Record<string, number | string>, checks: object[]) {
  const scratch = new Supervisor('promtool');
  try {
    const input_series = Object.entries(series).map(([name, value]) => ({
      series: name,
      values: typeof value === 'number' ? `${value}x30` : value,
    }));
    const tests = [{ interval: '1m', input_series, promql_expr_test: checks }];
    writeFileSync(join(scratch.dir, 'rules.json'), JSON.stringify({ groups }));
    writeFileSync(join(scratch.dir, 'test.json'), JSON.stringify({ rule_files: ['rules.json'], tests }));
    await run(await tool('promtool'), ['test', 'rules', join(scratch.dir, 'test.json')]);
  } finally {
    await scratch.stop();
  }
}

it("alerts on a held watermark, a store's conditions, a full heap and a shuffle that is never read up, and on nothing healthy", async () => {
  const condition = (noun: string, name: string, type: string, status: string, reason: string) =>
    `mullion_${noun}_condition{namespace="a", ${noun}="${name}", type="${type}", status="${status}", reason="${reason}"}`;
  const lag = (flow: string) => `mullion_input_lag_records{namespace="a", flow="${flow}", stage="1", task="0"}`;
  const heap = (flow: string, room: number) => ({
    [`nodejs_heap_size_used_bytes{namespace="a", flow="${flow}"}`]: 68,
    [`mullion_heap_limit_bytes{namespace="a", flow="${flow}"}`]: 100,
    [`mullion_state_room_bytes{namespace="a", flow="${flow}"}`]: room,
  });
  const series = {
    mullion_operator_leader: 1,
    ...heap('squeezed', 5),
    ...heap('healthy', 35),
    [condition('flow', 'held', 'Producing', 'False', 'WatermarkHeld')]: 1,
    [condition('flow', 'unheard', 'Producing', 'Unknown', 'WorkersUnreachable')]: 1,
    [condition('flow', 'healthy', 'Producing', 'False', 'WindowsOpen')]: 1,
    [condition('store', 'stalled', 'Stalled', 'True', 'SchemaMismatch')]: 1,
    [condition('store', 'down', 'Reconciling', 'True', 'StoreUnreachable')]: 1,
    [condition('store', 'behind', 'Synced', 'False', 'SyncFailing')]: 1,
    [condition('store', 'healthy', 'Synced', 'True', 'InSync')]: 1,
    [condition('store', 'healthy', 'Stalled', 'False', 'Available')]: 1,
    [lag('congested')]: 256,
    // Their stage 1 reads a second source.
    [lag('steady')]: 256,
    [lag('overrun')]: '200000+1000x30',
    [lag('steady').replace('input_lag_records', 'records_total')]: 1,
    [lag('overrun').replace('input_lag_records', 'records_total')]: 1,
    [lag('healthy')]: '200 200 0 '.repeat(11).trim(),
  };
  const firing = [
    'alertname="MullionHeapNearlyFull", flow="squeezed"',
    'alertname="MullionWatermarkHeld", flow="held"',
    'alertname="MullionWorkersUnreachable", flow="unheard"',
    'alertname="MullionLagGrowing", flow="overrun"',
    'alertname="MullionShuffleLagging", flow="congested"',
    'alertname="MullionStoreStalled", store="stalled"',
    'alertname="MullionStoreNotReady", store="down"',
    'alertname="MullionStoreNotSynced", store="behind"',
  ];
  const check = {
    expr: 'count by (alertname, namespace, flow, store) (ALERTS{alertstate="firing"})',
    eval_time: '25m',
    exp_samples: firing.map((labels) => ({ labels: `{${labels}, namespace="a"}`, value: 1 })),
  };
  await expect(evaluate((await renderedMonitoring()).groups, series, [check])).resolves.toBeUndefined();
});

it('keeps flows of one name in two namespaces apart, in every panel and its legend', async () => {
  const { groups, dashboard } = await renderedMonitoring();
  const targets: { expr: string; legendFormat: string }[] = dashboard.panels
    .flatMap(({ targets }) => targets)
    .filter(({ expr }) => !expr.includes('mullion_operator_'));
  const series: Record<string, string> = {};
  for (const name of namesIn(JSON.stringify(targets)))
    for (const namespace of ['a', 'b'])
      for (const labels of ['stage="0", type="Ready"', 'stage="1", type="Producing"'])
        if (name !== 'mullion_records_total' || labels.includes('"0"'))
          series[`${name}{namespace="${namespace}", flow="totals", ${labels}}`] = '1+1x30';
  const checks = targets.map(({ expr }) => ({
    expr: `group by (namespace) (${expr.replaceAll('$__rate_interval', '5m').replace(/\$(namespace|flow)/g, '.*')})`,
    eval_time: '10m',
    exp_samples: ['a', 'b'].map((namespace) => ({ labels: `{namespace="${namespace}"}`, value: 1 })),
  }));
  await evaluate(groups, series, checks);
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter(({ legendFormat }) => !legendFormat.includes('{{namespace}}'))).toEqual([]);
});

it('documents every metric of its own, and no other', async () => {
  const ours = (names: Set<string>) => [...names].filter((name) => name.startsWith('mullion_')).sort();
  expect(ours(namesIn(readFileSync(packagePath('docs/monitoring.md'), 'utf8')))).toEqual(ours(await exportedMetrics()));
});
