import { consumeJson, createTopic, produce, waitFor, type WaitOptions } from '../../sandbox/index.ts';
import { flowManifest } from '../../support/flows.ts';

export const TOTALS = [
  ['a', 4],
  ['b', 2],
];

/** A flow with a shuffle, whose topics are all named after it. */
export function totalsFlow(name: string, kafka: object, spec: { source?: object; deletionPolicy?: string } = {}) {
  const step = { key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { total: 'sum(event.n)' } };
  const source = { topics: [`${name}-in`], time: { from: 'event.t', format: 'Millis' }, ...spec.source };
  return flowManifest(
    { ...spec, kafka, source, steps: [step], sink: { topic: `${name}-out` }, shufflePartitions: 2 },
    { name },
  );
}

/** Events that give TOTALS, one that is broken, and one that moves the watermark on. */
export async function feed(bootstrap: string, name: string) {
  const events = [
    { k: 'a', n: 1, t: 1000 },
    { k: 'b', n: 2, t: 2000 },
    { k: 'a', n: 3, t: 3000 },
    { k: 'end', n: 0, t: 600_000 },
  ];
  await createTopic(bootstrap, `${name}-in`);
  await produce(bootstrap, `${name}-in`, ['{broken', ...events.map((event) => JSON.stringify(event))]);
}

/** Waits until there are as many as expected. */
export function totalsOf(bootstrap: string, name: string, options?: WaitOptions) {
  const probe = async () => {
    const results = await consumeJson<{ key: string; result: { total: number } }>(bootstrap, `${name}-out`);
    const totals = results.filter(({ key }) => key !== 'end').map(({ key, result }) => [key, result.total]);
    return totals.length >= TOTALS.length && totals.sort();
  };
  return waitFor('the results', probe, options);
}
