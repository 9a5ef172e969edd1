import grpc from '@grpc/grpc-js';
import { expect, it, onTestFinished } from 'vitest';
import { STREAM_ADAPTER } from '../../../stores/adapter/protocol.ts';
import { recordOf, rowOf, taskPrefix } from '../../../stores/adapter/records.ts';
import { AdapterTableStore } from '../../../stores/adapter/store.ts';

const task = { job: 'job', task: 0 };
const shown = { kind: 'window', step: 'totals', key: '1', start: 0, result: null } as const;
const row = (version: number) => ({ id: 0, version, closed: false, entry: Buffer.from('entry'), ...shown });

/** A store on a stand-in server, which misbehaves in ways that the real one cannot be made to. */
async function storeOn(handlers: grpc.UntypedServiceImplementation) {
  const server = new grpc.Server();
  server.addService(STREAM_ADAPTER, handlers);
  const port = await new Promise((resolve) =>
    server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (_, bound) => resolve(bound)),
  );
  const store = new AdapterTableStore({ endpoint: `127.0.0.1:${port}`, topic: 'state' }, async () => '');
  onTestFinished(() => store.close().then(() => server.forceShutdown()));
  return { store, server };
}

it('fails a load whose connection breaks off, rather than giving the rows so far', async () => {
  const { store, server } = await storeOn({
    subscribe(call) {
      call.write({ records: [recordOf(taskPrefix(task), row(0))] });
      call.on('data', ({ credits }) => credits === 1 && server.forceShutdown());
    },
  });
  const pages = store.load(task, { floor: 0, nextId: 1 }, new AbortController().signal);
  await expect(pages.next()).rejects.toMatchObject({ reason: 'StoreUnreachable' });
});

it('removes an older version only after the newer one was acknowledged', async () => {
  const seen: string[] = [];
  let answering = true;
  const { store } = await storeOn({
    publish(call) {
      call.on('end', () => call.end());
      call.on('data', ({ records }) => {
        for (const { key, tombstone } of records) seen.push(`${tombstone ? 'remove' : 'write'} ${key}`);
        if (answering) call.write({});
      });
    },
  });
  await store.apply(task, [row(0)]);
  answering = false;
  await expect(store.apply(task, [row(1)])).rejects.toThrow('before it had answered');
  answering = true;
  await store.apply(task, [row(1)]);
  expect(seen).toEqual(['write ["job",0,0,0]', 'write ["job",0,0,1]', 'write ["job",0,0,1]', 'remove ["job",0,0,0]']);
});

it.each([256 << 10, 2 << 20])('fits the largest entry and key, with a result of %i bytes, in a Kafka batch', (size) => {
  const large = { ...row(0), entry: Buffer.alloc(600 << 10, 1), key: 'k'.repeat(16 << 10), result: '1'.repeat(size) };
  const { value } = recordOf(taskPrefix(task), large);
  expect(value!.length).toBeLessThan(1 << 20);
  expect(rowOf({ id: 0, rank: 0 }, value!).entry.equals(large.entry)).toBe(true);
});
