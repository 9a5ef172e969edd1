import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { IgniteConnection } from '../../../stores/ignite/connection.ts';
import { readRow, taskKeyOf, writeKey, writeValue } from '../../../stores/ignite/objects.ts';
import { Reader, TYPE, Writer } from '../../../stores/ignite/wire.ts';

const fixture = JSON.parse(readFileSync('test/fixtures/stores/ignite-v1.json', 'utf8'));
const stored = { id: 5000, version: 9, closed: false, entry: Buffer.from('entry 5000 at 9') };

function replyWith(...objects: Buffer[]) {
  const out = new Writer();
  for (const object of objects) out.byte(TYPE.WRAPPED).int(object.length).raw(object).int(0);
  return new Reader(out.finish());
}

it('reads and writes the binary objects of schema version 1', () => {
  expect(readRow(replyWith(Buffer.from(fixture.key, 'hex'), Buffer.from(fixture.value, 'hex')))).toEqual(stored);
  const task = { job: 'job', task: 3 };
  const [key, value] = [new Writer(), new Writer()];
  writeKey(key, taskKeyOf(task), 5000);
  const shown = { step: 'totals', key: '"k5000"', start: Date.UTC(2024, 0, 1, 12), result: '{"n":9}' };
  writeValue(value, task, { ...stored, ...shown, kind: 'window' });
  expect({ key: key.finish().toString('hex'), value: value.finish().toString('hex') }).toEqual(fixture);
});

it('passes over a value whose fields someone else has laid out', () => {
  const key = Buffer.from(fixture.key, 'hex');
  const reply = replyWith(key, key, key, Buffer.from(fixture.value, 'hex'));
  expect([readRow(reply), readRow(reply)]).toEqual([undefined, stored]);
});

it.each([1, 3, 5, 19, 100])(
  'matches replies to requests when they come out of order, %i bytes at a time',
  async (size) => {
    const socket = Object.assign(new PassThrough(), {
      setNoDelay: () => socket,
      setKeepAlive: () => socket,
      write: () => true,
    });
    const connection = new IgniteConnection(socket as unknown as Socket);
    const replies = Promise.all([1, 2].map(async () => (await connection.request(0, () => {})).int()));
    const out = new Writer();
    for (const request of [2, 1])
      out
        .int(14)
        .long(request)
        .short(0)
        .int(10 * request);
    for (let at = 0; at < out.length; at += size) socket.emit('data', out.finish().subarray(at, at + size));
    expect(await replies).toEqual([10, 20]);
  },
);

it.each([
  ['stays silent', '', 50, 'No greeting'],
  ['speaks another protocol', 'HTTP/1.1 400 Bad Request\r\n\r\n', 30_000, 'Not a frame'],
])('gives up on a server that %s', async (_, answer, timeoutMs, problem) => {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .write(answer),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const options = { host: '127.0.0.1', port, timeoutMs, tls: undefined, username: undefined, password: undefined };
  await expect(IgniteConnection.open(options)).rejects.toThrow(problem);
});
