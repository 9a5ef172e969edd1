import { once } from 'node:events';
import net from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkFlow, checkStore } from '../../../api/check.ts';
import { Cluster } from '../../../kafka/cluster.ts';
import { FrameSocket } from '../../../kafka/protocol/socket.ts';
import { flowManifest, storeManifest } from '../../support/flows.ts';

async function serve(answer: (socket: net.Socket, correlationId: Buffer) => unknown) {
  const server = net.createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => undefined).on('data', (request) => answer(socket, request.subarray(8, 12) as Buffer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { host: '127.0.0.1', port: (server.address() as net.AddressInfo).port };
}

function frame(correlationId: Buffer, body: Buffer): Buffer {
  const size = Buffer.alloc(4);
  size.writeInt32BE(4 + body.length);
  return Buffer.concat([size, correlationId, body]);
}

async function connected(address: { host: string; port: number }) {
  const socket = new FrameSocket(address);
  onTestFinished(() => socket.close());
  await socket.connect(undefined, 30_000);
  return socket;
}

async function faultFrom({ host, port }: { host: string; port: number }) {
  const cluster = new Cluster({ bootstrapServers: [`${host}:${port}`] }, () => Promise.resolve(''));
  onTestFinished(() => cluster.close());
  return cluster.topics(['t']).catch((fault) => fault);
}

test('a reply that comes a byte at a time is put together', async () => {
  const socket = await connected(
    await serve(async (peer, id) => {
      for (const byte of frame(id, Buffer.from('reply'))) await nextTurn(peer.write(Buffer.of(byte)));
    }),
  );
  for (let round = 0; round < 2; round++)
    expect(String(await socket.exchange(Buffer.alloc(14), [], 30_000))).toBe('reply');
});

test('a silent broker fails the request at its deadline, and the connection with it', async () => {
  const socket = await connected(await serve(() => undefined));
  await expect(socket.exchange(Buffer.alloc(14), [], 20)).rejects.toMatchObject({ details: { unanswered: 'timeout' } });
  expect(socket.open).toBe(false);
});

test.each([
  ['a web server', () => Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\nprivate')],
  ['a malformed reply', (id: Buffer) => frame(id, Buffer.from('private'))],
])('%s is named as not Kafka, and never quoted', async (_what, reply) => {
  const fault = await faultFrom(await serve((socket, id) => socket.write(reply(id))));
  expect(fault).toMatchObject({
    reason: 'BrokerUnreachable',
    message: expect.stringContaining("does not speak Kafka's protocol"),
  });
  expect(fault.message).not.toContain('private');
});

test('a broker from before Kafka 3.0 is refused by name', async () => {
  const metadataUpToVersion9 = Buffer.from('0000 00000001 0003 0000 0009 00000000'.replaceAll(' ', ''), 'hex');
  const fault = await faultFrom(await serve((socket, id) => socket.write(frame(id, metadataUpToVersion9))));
  expect(fault).toMatchObject({ reason: 'BrokerUnsupported', message: expect.stringContaining('Kafka 3.0 or later') });
});

test.each([
  [{ 'retention.ms': '1000' }, 'Exact results depend on'],
  [{ 'cleanup.policy': 'compact,delete' }, 'Exact results depend on'],
  [{ 'max.message.bytes': '999999' }, 'at least 1000000'],
])('the topic setting %o is refused, in a flow and in a store', (config, text) => {
  const problems = [expect.objectContaining({ message: expect.stringContaining(text) })];
  expect(checkFlow(flowManifest({ kafka: { topics: { config } } }))).toEqual(problems);
  expect(checkStore(storeManifest({ kafka: { topicConfig: config } }))).toEqual(problems);
});

test('a broker that keeps naming a former leader is not asked for ever', async () => {
  const { brokers } = new Cluster({ bootstrapServers: ['127.0.0.1:1'] }, () => Promise.resolve(''));
  const nodes = [1, 2].map((id) => ({ nodeId: id, host: '127.0.0.1', port: id }));
  // Each broker says that it leads the partition itself.
  vi.spyOn(brokers, 'send').mockImplementation(async ({ port }) => {
    const topics = [{ name: 't', errorCode: 0, partitions: [{ partitionIndex: 0, leaderId: port }] }];
    return { code: 0, throttleMs: 0, body: { brokers: nodes, topics } };
  });
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const leaders = [];
  for (let second = 0; second < 7; second++, vi.advanceTimersByTime(1000)) {
    leaders.push((await brokers.leader('t', 0, true)).address.port);
  }
  expect(leaders).toEqual([1, 1, 1, 1, 1, 2, 2]);
});
