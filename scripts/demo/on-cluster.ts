import { setTimeout as sleep } from 'node:timers/promises';
import type { Installation } from '../../test/sandbox/cluster/installation.ts';
import { RunningFlow } from '../../test/sandbox/cluster/running-flow.ts';
import { restrictedNamespace } from '../../test/sandbox/index.ts';
import { demoManifests } from './flights.ts';
import type { Narrator } from './narrator.ts';
import type { Venue } from './story.ts';

const DEMO_NAMESPACE = 'demo';
const COLUMN_WIDTHS = [12, 7, 17, 11, 9];

/** kubectl fits its columns to each answer, so rows of different answers would not line up. */
function inColumns(row: string): string {
  return row
    .split(/ {2,}/)
    .map((cell, column) => `${cell} `.padEnd(COLUMN_WIDTHS[column] ?? 0))
    .join('')
    .trimEnd();
}

/** Runs the flow in pods, under an operator that is already installed. */
export function clusterVenue({ cluster, bootstrap, podBootstrap }: Installation, narrator: Narrator): Venue {
  const flow = new RunningFlow(cluster, DEMO_NAMESPACE, 'departures');
  const showGet = async (kind: string): Promise<void> => {
    const table = await cluster.kubectl(['get', kind, '-n', DEMO_NAMESPACE]);
    narrator.show(`$ kubectl get ${kind}\n${table || 'No resources found.'}`);
  };

  /** Shows each change in what `kubectl get` says of the flow, until `work` ends. */
  async function watching(work: Promise<unknown>): Promise<void> {
    const ended = work.then(
      () => true,
      () => true,
    );
    let shown: string | undefined;
    for (let last = false; ; last = await Promise.race([ended, sleep(1000, false)])) {
      const [heading, row] = (await flow.kubectl('get')).split('\n').map(inColumns) as [string, string];
      const withoutAge = row.replace(/\S+$/, '');
      if (!shown) narrator.show(`$ kubectl get aggregationflows\n${heading}`);
      if (withoutAge !== shown) narrator.show(row);
      shown = withoutAge;
      if (last) return void (await work);
    }
  }

  return {
    bootstrap,
    start: () =>
      narrator.step('kubectl apply a store and a flow', async () => {
        const manifests = demoManifests(podBootstrap);
        narrator.show(`${manifests}\n`);
        await cluster.apply(restrictedNamespace(DEMO_NAMESPACE));
        await cluster.apply(manifests, '-n', DEMO_NAMESPACE);
        await watching(flow.ready(2));
        await showGet('pods');
      }),
    async killWorker() {
      narrator.show(`SIGKILL to ${await flow.killWorker()}`);
      await flow.ready(2);
      await showGet('pods');
    },
    async stopAt(time) {
      const patch = [{ op: 'add', path: '/spec/sources/0/stopAt', value: time }];
      await flow.kubectl('patch', '--type=json', '-p', JSON.stringify(patch));
      await watching(flow.completed());
      await showGet('pods');
    },
  };
}
