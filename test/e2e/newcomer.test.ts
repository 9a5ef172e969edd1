// What a new user meets on a cluster of their own: the getting-started page, and then the usual mistakes.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PACKAGE_ROOT, packagePath } from '../../api/package-root.ts';
import { IMAGE, type Installation, startInstallation } from '../sandbox/cluster/installation.ts';
import { RunningFlow } from '../sandbox/cluster/running-flow.ts';
import { attempt, createTopic, kcatCommand, produce, run, Supervisor, tool, waitFor } from '../sandbox/index.ts';
import { flowManifest } from '../support/flows.ts';

const scratch = new Supervisor('newcomer');
let site: Installation;
let env: NodeJS.ProcessEnv;

const shell = (script: string) => run('sh', ['-ec', script], { cwd: PACKAGE_ROOT, env, timeoutMs: 240_000 });

beforeAll(async () => {
  site = await startInstallation();
  const kcat = await kcatCommand();
  const programs = { kubectl: await tool('kubectl'), helm: await tool('helm'), kcat: kcat.program };
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(scratch.dir, name));
  const { bin } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  for (const [name, path] of Object.entries<string>(bin)) {
    await run('chmod', ['+x', packagePath(path)]);
    symlinkSync(packagePath(path), join(scratch.dir, name));
  }
  env = {
    ...kcat.env,
    PATH: `${scratch.dir}:${process.env.PATH}`,
    KUBECONFIG: site.cluster.kubeconfig,
    KUBECACHEDIR: join(scratch.dir, 'cache'),
    IMAGE: IMAGE.replace(/:.*/, ''),
    KAFKA: site.bootstrap,
    KAFKA_IN_CLUSTER: site.podBootstrap,
  };
});

afterAll(() => Promise.all([site?.stop(), scratch.stop()]));

describe('the getting-started page, followed as it is written,', () => {
  const page = readFileSync(packagePath('docs/getting-started.md'), 'utf8');
  // The first block sets the variables that `env` holds.
  const blocks = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, text]) => text);
  const block = (index: number) => () => shell(blocks[index]!);
  const [install, apply, send, read, look, remove] = [block(1), block(2), block(3), block(4), block(5), block(6)];

  test('gives the totals that it promises', async () => {
    await install();
    await createTopic(site.bootstrap, 'scores');
    await apply();
    await send();
    const results = (await read())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(results.map(({ key, result }) => `${key} ${result.total}`).sort()).toEqual(['blue 6', 'red 21']);
  });

  test('shows the tasks and the open windows, through kubectl too', async () => {
    const shown = await look();
    expect(shown).toMatch(/^Ready: True \(Running\)/m);
    expect(shown).toMatch(/^scores +0 +\w+ +0 +2024-01-01T12:03:00.000Z/m);
    expect(shown).toMatch(/^totals +"red" +2024-01-01T12:02:00.000Z +2024-01-01T12:04:00.000Z +\{"total":3\}$/m);
    expect(shown).not.toContain('"blue"');
    const status = JSON.parse(await shell('kubectl mullion status team-scores -o json'));
    expect(status.workers[0].report.tasks).toHaveLength(9);
    expect(Number(await shell('mullion status team-scores --watch -o json | head -n 2 | wc -l'))).toBe(2);
  });

  test('shows tasks and lag, but no windows, to someone who may only view', async () => {
    const { cluster } = site;
    await cluster.kubectl(['create', 'serviceaccount', 'viewer']);
    await cluster.kubectl(['create', 'rolebinding', 'viewer', '--clusterrole=view', '--serviceaccount=default:viewer']);
    const asViewer = `team-scores --kubeconfig ${await cluster.kubeconfigFor('default', 'viewer')}`;
    const args = ['-c', `mullion windows ${asViewer}`];
    const refused = await waitFor('the binding', async () => {
      const outcome = await attempt('sh', args, { env });
      return !outcome.stderr.includes('is forbidden') && outcome;
    });
    expect([refused.code, String(refused.stdout)]).toEqual([1, '']);
    expect(refused.stderr).toContain('Ask for get and create on pods/portforward');
    const status = await waitFor(
      "the operator's copy",
      async () => {
        const shown = await shell(`mullion status ${asViewer}`);
        return /^scores +0 +\w+ +0 +2024-01-01T12:03:00.000Z/m.test(shown) && shown;
      },
      { timeoutMs: 120_000, intervalMs: 2000 },
    );
    expect(status).toContain("the operator's copy");
    expect(status.match(/^\d-\d +team-scores-worker\S+ +Running +\d+ /gm)).toHaveLength(9);
  });

  test('removes the flow', async () => {
    await remove();
    expect(await attempt('sh', ['-c', 'mullion status team-scores'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('There is no AggregationFlow'),
    });
  });
});

describe.concurrent('kubectl describe explains', () => {
  const events = [1, 2, 3].map((score) => JSON.stringify({ team: 'red', score, time: `2024-01-01T12:00:0${score}Z` }));
  const step = { key: 'event.team', window: { tumbling: { size: '2m' } }, aggregates: { total: 'sum(event.score)' } };

  test.for([
    { name: 'a-typo', step: { key: 'event.taem' }, reason: 'FieldNeverSeen', says: 'event.taem' },
    {
      name: 'a-filter-that-passes-nothing',
      step: { filter: 'event.score > 100' },
      reason: 'AllFiltered',
      says: 'filter',
    },
    { name: 'a-wrong-time-format', time: { format: 'Millis' }, reason: 'AllDeadLettered', says: 'source.time.format' },
    { name: 'an-empty-topic', empty: true, reason: 'NoInput', says: 'an-empty-topic' },
    { name: 'a-held-watermark', time: { idleAfter: '2s' }, reason: 'WatermarkHeld', says: 'whenIdle' },
  ])('$name', async (mistake, { expect, annotate }) => {
    const { name, reason, says } = mistake;
    await createTopic(site.bootstrap, name);
    if (!mistake.empty) await produce(site.bootstrap, name, events);
    const spec = {
      kafka: { bootstrapServers: [site.podBootstrap] },
      source: { topics: [name], time: { from: 'event.time', ...mistake.time } },
      steps: [{ ...step, ...mistake.step }],
      sink: { topic: `${name}-out` },
      shufflePartitions: 1,
    };
    const began = performance.now();
    await site.cluster.apply(flowManifest(spec, { name }));
    const flow = new RunningFlow(site.cluster, 'default', name);
    await flow.until(reason, async () => (await flow.condition('Producing'))?.reason === reason);
    await annotate(`Explained ${Math.round((performance.now() - began) / 1000)} s after it was applied.`);
    expect(await flow.kubectl('describe')).toMatch(new RegExp(`Message: .*${says}[^]*?Reason: +${reason}`));
  });
});
