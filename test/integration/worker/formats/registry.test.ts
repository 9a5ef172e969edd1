import avsc from 'avsc';
import { expect, it } from 'vitest';
import { consume } from '../../../sandbox/index.ts';
import { secretManifest } from '../../../support/flows.ts';
import { TestRegistry } from '../../../support/registry.ts';
import { frame } from '../../../unit/worker/formats/support.ts';
import { hasRead, kafka, rig } from '../rig.ts';

const TIME = { type: 'long', logicalType: 'timestamp-millis' };
const schemaOf = (fields) =>
  JSON.stringify({ type: 'record', name: 'R', fields: Object.entries(fields).map(([name, type]) => ({ name, type })) });
const V1 = schemaOf({ time: TIME, price: 'int' });
const V2 = schemaOf({ tip: ['null', 'int'], time: TIME, price: 'long' });
const TOTAL = schemaOf({ shop: 'string', start: TIME, total: 'long' });
const typeOf = (schema) => avsc.Type.forSchema(JSON.parse(schema));

it('a worker follows a schema that changes mid-topic, and waits out a registry outage with no dead letter', async (test) => {
  const server = await new TestRegistry().start();
  test.onTestFinished(() => server.stop());
  server.authorization = `Basic ${btoa('flow:hunter2')}`;
  const registry = { url: server.url, username: 'flow', passwordSecretRef: { name: 'registry', key: 'password' } };
  const secret = secretManifest('registry', { password: 'hunter2' });
  const encode = (subject, schema, value) =>
    frame(server.register(subject, { schema }), typeOf(schema).toBuffer(value));
  const sale = (schema, value) => ({
    key: encode('in-key', '"string"', 'north'),
    value: encode('in-value', schema, value),
  });

  const flow = await rig(test, { source: { format: { avro: { registry } }, keyFormat: { avro: { registry } } } });
  const step = {
    window: { tumbling: { size: '10s' } },
    aggregates: { total: 'sum(event.price + coalesce(event.tip, 0))' },
    output: '{"shop": key, "start": window.start, "total": result.total}',
  };
  const sink = { topic: flow.sink, format: { avro: { registry, schema: TOTAL } } };
  const worker = flow.start({ steps: [step], sink }, {}, [secret]);
  await flow.send([sale(V1, { time: 1000, price: 5 })]);
  await worker.running();
  await worker.until('the first sale', hasRead(1));

  server.fault = [503, {}];
  await flow.send([sale(V2, { time: 2000, price: 20, tip: 3 }), sale(V1, { time: 3000, price: 100 })]);
  expect(await worker.problem('RegistryUnavailable')).toContain('HTTP 503');
  server.fault = undefined;
  const unknown = frame(999, [2]);
  await flow.send([unknown, sale(V2, { time: 11_000, price: 1, tip: null })]);

  const letters = await flow.deadLetters(1);
  expect(letters.map(({ value, headers }) => [value, headers['mullion.reason']])).toEqual([[unknown, 'Undecodable']]);
  await expect.poll(() => consume(kafka, flow.sink), { timeout: 120_000 }).toHaveLength(1);
  const [result] = await consume(kafka, flow.sink);
  expect(String(result.key)).toBe('north');
  expect(result.value).toEqual(encode(`${flow.sink}-value`, TOTAL, { shop: 'north', start: 0, total: 128 }));
  expect(worker.process.log()).not.toContain('hunter2');
});

it('two sources with a registry each, whose schema ids collide, meet across a shuffle', async (test) => {
  const schemas = [V1, V2];
  const servers = await Promise.all(schemas.map(() => new TestRegistry().start()));
  test.onTestFinished(async () => void (await Promise.all(servers.map((server) => server.stop()))));
  const flow = await rig(test, { partitions: [1, 1] });
  const sale = (source, value) =>
    frame(servers[source].register('in-value', { schema: schemas[source] }), typeOf(schemas[source]).toBuffer(value));
  await flow.send([sale(0, { time: 2000, price: 5 }), sale(0, { time: 4000, price: 7 })]);
  await flow.send([sale(1, { time: 3000, price: 20, tip: 3 }), sale(1, { time: 5000, price: 30, tip: 0 })], 0, 1);
  const sources = servers.map(({ url }, index) => ({
    ...{ name: `s${index}`, topics: [flow.topics[index]], stopAt: 'Latest' },
    ...{ format: { avro: { registry: { url } } }, time: { from: 'event.time' } },
  }));
  const scan = { next: 'event.price / coalesce(event.tip, 1) > 0 ? [event.price, event.tip] : null' };
  await flow.start({ sources, steps: [{ from: ['s0', 's1'], key: '1', scan, output: 'state' }] }).completion();
  expect(await flow.results()).toEqual([
    [5, null],
    [20, 3],
    [7, null],
  ]);
  expect(await flow.deadLetters()).toMatchObject([
    { value: sale(1, { time: 5000, price: 30, tip: 0 }), headers: { 'mullion.topic': flow.topics[1] } },
  ]);
});

it('a worker names the record whose schema id is forbidden, and dead-letters it once the flow lists that id', async (test) => {
  const server = await new TestRegistry().start();
  test.onTestFinished(() => server.stop());
  server.forbidden.add('777');
  const flow = await rig(test);
  const sale = frame(server.register('in-value', { schema: V1 }), typeOf(V1).toBuffer({ time: 1000, price: 5 }));
  const junk = frame(777, [1, 2, 3]);
  await flow.send([sale, junk, sale]);
  const start = (more) =>
    flow.start({
      source: { format: { avro: { registry: { url: server.url }, ...more } }, stopAt: 'Latest' },
      steps: [{ output: 'event.price' }],
    });

  const stuck = start();
  const message = await stuck.problem('RegistryUnauthorized');
  expect(message).toContain(`offset 1 of ${flow.topics[0]}, partition 0`);
  expect(message).toContain('add 777 to source.format.avro.deadLetterSchemaIds');
  await stuck.stop();

  await start({ deadLetterSchemaIds: [777] }).completion();
  expect(await flow.results()).toEqual([5, 5]);
  expect(await flow.deadLetters(1)).toMatchObject([{ value: junk, headers: { 'mullion.reason': 'Undecodable' } }]);
});
