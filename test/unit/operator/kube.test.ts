import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { expect, onTestFinished, test } from 'vitest';
import { KubeClient } from '../../../operator/kube/client.ts';
import { Informer } from '../../../operator/kube/informer.ts';
import { Limiter } from '../../../operator/kube/limiter.ts';
import { PODS } from '../../../operator/kube/objects.ts';
import { WorkQueue } from '../../../operator/kube/queue.ts';
import { waitFor } from '../../sandbox/wait.ts';

const until = (probe: () => unknown) => waitFor('it', probe, { intervalMs: 5, timeoutMs: 50_000 });
const pod = (name: string, resourceVersion: string) => ({
  metadata: { namespace: 'n', name, uid: name, resourceVersion },
});
const list = (resourceVersion: string, ...items: object[]) => JSON.stringify({ metadata: { resourceVersion }, items });
const event = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;

/** A server that answers as a real one does only now and then. */
async function scripted(answer: (query: URLSearchParams, response: ServerResponse) => void, deadlineMs?: number) {
  const server = createServer((request, response) => answer(new URLSearchParams(request.url!.split('?')[1]), response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const config = new KubeConfig();
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  config.loadFromClusterAndUser({ name: 'c', server: address, skipTLSVerify: true }, { name: 'u' });
  const client = new KubeClient(config, deadlineMs);
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    server.close().closeAllConnections();
  });
  const informer = new Informer(client, PODS, { namespaces: [], silenceMs: 60_000, onFailure: () => undefined });
  return { client, informer, start: () => informer.start(stop.signal) };
}

test('a watch that has expired lists again, and tells of what changed meanwhile', async () => {
  const lists = [list('2', pod('gone', '1'), pod('same', '2')), list('9', pod('same', '2'), pod('new', '8'))];
  const { informer, start } = await scripted((query, response) => {
    if (!query.has('watch')) response.end(lists.shift());
    else if (query.get('resourceVersion') === '2') response.end(event('ERROR', { code: 410 }));
  });
  const changes: string[] = [];
  informer.onChange(({ metadata }, { deleted }) => changes.push(`${deleted ? '-' : '+'}${metadata.name}`));
  await start();
  await until(() => changes.length >= 4);
  expect(changes).toEqual(['+gone', '+same', '+new', '-gone']);
});

test('a watch that keeps ending resumes from its bookmark, and backs off', async () => {
  const watches: { from: string | null; at: number }[] = [];
  const { start } = await scripted((query, response) => {
    if (query.has('watch')) watches.push({ from: query.get('resourceVersion'), at: performance.now() });
    response.end(query.has('watch') ? event('BOOKMARK', pod('', '7')) : list('1'));
  });
  await start();
  await until(() => watches.length >= 3);
  expect(watches.slice(0, 3).map(({ from }) => from)).toEqual(['1', '7', '7']);
  expect(watches[2]!.at - watches[0]!.at).toBeGreaterThan(550);
});

test('an event that is older than our own write does not undo it in the cache', async () => {
  let watch: ServerResponse | undefined;
  const { informer, start } = await scripted((query, response) =>
    query.has('watch') ? (watch = response) : response.end(list('8', pod('a', '8'))),
  );
  await start();
  informer.updated(pod('a', '10'));
  await until(() => watch);
  watch!.write(event('MODIFIED', pod('a', '9')) + event('ADDED', pod('b', '11')));
  await until(() => informer.list().length === 2);
  expect(informer.get({ namespace: 'n', name: 'a' })?.metadata.resourceVersion).toBe('10');
});

test('a request that gets no answer fails at its deadline', async () => {
  const { client } = await scripted(() => undefined, 50);
  await expect(client.get(PODS, { namespace: 'n', name: 'a' })).rejects.toThrow('did not answer in time');
});

test('the queue merges repeats, reruns a key that was added during its run, and lets no key wait for another', async () => {
  const runs: string[] = [];
  const gate = Promise.withResolvers<undefined>();
  const queue = new WorkQueue(
    async (key) => (runs.push(key) && key === 'slow' ? gate.promise : undefined),
    () => undefined,
  );
  for (const key of ['slow', 'slow']) queue.add(key);
  queue.start();
  await until(() => runs.length > 0);
  for (const key of ['slow', 'slow', 'quick']) queue.add(key);
  await until(() => runs.includes('quick'));
  expect(runs).toEqual(['slow', 'quick']);
  gate.resolve(undefined);
  await until(() => queue.depth === 0);
  expect(runs).toEqual(['slow', 'quick', 'slow']);
});

test('the queue tries a failing key again, later each time', async () => {
  const times: number[] = [];
  const queue = new WorkQueue(
    () => (times.push(performance.now()) < 4 ? Promise.reject(new Error('no')) : Promise.resolve(undefined)),
    () => undefined,
  );
  queue.start();
  queue.add('key');
  await until(() => times.length === 4);
  expect(times[3]! - times[2]!).toBeGreaterThan(300);
});

test("a server's calls wait for each other, and not for another server's", async () => {
  const limiter = new Limiter(1);
  const order: string[] = [];
  const gate = Promise.withResolvers<void>();
  const first = limiter.run('slow', () => gate.promise);
  const second = limiter.run('slow', async () => order.push('slow'));
  await limiter.run('quick', async () => order.push('quick'));
  gate.reject(new Error('no'));
  await Promise.allSettled([first, second]);
  expect(order).toEqual(['quick', 'slow']);
});

test('a list whose items are null is an empty one', async () => {
  const { client } = await scripted((_query, response) => response.end('{"metadata":{},"items":null}'));
  expect(await Array.fromAsync(client.list(PODS, {}))).toMatchObject([{ items: [] }]);
});
