import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Log } from '../../../../system/log.ts';
import { keepingWorkingSecrets } from '../../../../worker/working-secrets.ts';
import { makeCertificate } from '../../../sandbox/stores/certificates.ts';
import { TestRegistry } from '../../../support/registry.ts';
import { frame, prepare, recordOf, refusalOf, sinkOf, sourceOf, startRegistry } from './support.ts';

const avro = ({ url }, more = {}, registry = {}) => ({ avro: { registry: { url, ...registry }, ...more } });
const recordSchema = (name, fields) => JSON.stringify({ type: 'record', name, fields });
const secret = (key) => ({ name: 'registry', key });

describe('a source with a registry', () => {
  it('reads each record and key with its own schema, fetched once for all tasks', async () => {
    const registry = await startRegistry();
    const v1 = registry.register('in-value', { schema: recordSchema('R', [{ name: 'a', type: 'int' }]) });
    const v2 = registry.register('in-value', {
      schema: recordSchema('R', [
        { name: 'b', type: 'int' },
        { name: 'a', type: 'long' },
      ]),
    });
    const key = frame(registry.register('in-key', { schema: '"string"' }), [2, 0x6b]);
    const decoder = await sourceOf({ format: avro(registry), keyFormat: avro(registry) });
    const records = [recordOf(frame(v1, [2]), key), recordOf(frame(v2, [4, 6]))];
    await Promise.all([prepare(decoder, records), prepare(decoder, records)]);
    await prepare(decoder, records);
    expect(records.map((record) => [decoder.key(record), decoder.value(record)])).toEqual([
      ['k', { a: 1 }],
      [null, { b: 2, a: 3 }],
    ]);
    expect(registry.calls).toHaveLength(3);
  });

  it('fetches the schema of a record that comes from restored state, so that the next try can read it', async () => {
    const registry = await startRegistry();
    const record = recordOf(frame(registry.register('in-value', { schema: '"int"' }), [14]));
    const decoder = await sourceOf({ format: avro(registry) });
    expect(refusalOf(() => decoder.value(record))).toMatch(/^RegistryUnavailable/);
    await vi.waitFor(() => expect(decoder.value(record)).toBe(7), 20_000);
    expect(registry.calls).toHaveLength(1);
  });

  it('follows references through other references', async () => {
    const registry = await startRegistry();
    const refer = (name) => [{ name, subject: `types/${name}`, version: 1 }];
    registry.register('types/C', { schema: recordSchema('C', [{ name: 'n', type: 'int' }]) });
    registry.register('types/B', { schema: recordSchema('B', [{ name: 'c', type: 'C' }]), references: refer('C') });
    const record = recordOf(
      frame(registry.register('in-value', { schema: '["null", "B"]', references: refer('B') }), [2, 2]),
    );
    const decoder = await sourceOf({ format: avro(registry) });
    await prepare(decoder, [record]);
    expect(decoder.value(record)).toEqual({ c: { n: 1 } });
  });

  it('refuses only the records whose schema is unknown, unusable or not named', async () => {
    const registry = await startRegistry();
    const other = registry.register('a', { schema: 'message A {}', schemaType: 'PROTOBUF' });
    const broken = registry.register('b', { schema: '"Nothing"' });
    const records = [frame(99, []), frame(-1, []), frame(other, []), frame(broken, []), '{"a":1}'].map((bytes) =>
      recordOf(bytes),
    );
    const decoder = await sourceOf({ format: avro(registry) });
    await prepare(decoder, records);
    expect(records.map((record) => refusalOf(() => decoder.value(record)))).toEqual([
      'Undecodable: the registry has no schema with the id 99',
      'Undecodable: the registry has no schema with the id -1',
      expect.stringMatching(/^Undecodable.*not of the type AVRO/),
      expect.stringMatching(/^Undecodable.*"Nothing" is not defined/),
      expect.stringMatching(/^Undecodable.*framing/),
    ]);
    const calls = registry.calls.length;
    await prepare(decoder, records);
    expect(registry.calls).toHaveLength(calls);
  });

  it.each([
    [500, { error_code: 50001, message: 'PRIVATE' }, 'RegistryUnavailable'],
    [429, {}, 'RegistryUnavailable'],
    [404, 'PRIVATE page of a proxy', 'RegistryUnavailable'],
    [200, 'PRIVATE login page', 'RegistryUnavailable'],
    [403, { message: 'PRIVATE' }, 'RegistryUnauthorized'],
  ])('refuses nothing while the answer is %i, and reads on afterwards', async (status, body, reason) => {
    const registry = await startRegistry();
    const record = recordOf(frame(registry.register('in-value', { schema: '"int"' }), [2]));
    const decoder = await sourceOf({ format: avro(registry) });
    registry.fault = [status, body];
    await expect(prepare(decoder, [record])).rejects.toMatchObject({
      reason,
      message: expect.not.stringContaining('PRIVATE'),
    });
    expect(refusalOf(() => decoder.value(record))).toMatch(/^RegistryUnavailable/);
    registry.fault = undefined;
    await prepare(decoder, [record]);
    expect(decoder.value(record)).toBe(1);
  });

  it('says so when the registry is not running', async () => {
    const registry = await new TestRegistry().start();
    await registry.stop();
    const decoder = await sourceOf({ format: avro(registry) });
    await expect(prepare(decoder, [recordOf(frame(1, []))])).rejects.toThrow('cannot be reached (ECONNREFUSED)');
  });
});

describe('a sink with a registry', () => {
  it('registers an inline schema once, under the name of its topic', async () => {
    const registry = await startRegistry();
    const spec = {
      format: avro(registry, { schema: '"int"' }),
      keyFormat: { json: avro(registry, { schema: '{}' }).avro },
    };
    await sinkOf(spec);
    const sink = await sinkOf(spec);
    expect([sink.value(1), sink.key('k'), sink.key(null)]).toEqual([frame(1, [2]), frame(2, '"k"'), null]);
    expect(registry.calls.filter((call) => call.endsWith('/versions'))).toEqual([
      'POST /subjects/out-value/versions',
      'POST /subjects/out-key/versions',
    ]);
  });

  it("takes a subject's latest version, or the one that is named", async () => {
    const registry = await startRegistry();
    for (const schema of ['"int"', '["null", "int"]']) registry.register('totals', { schema });
    expect((await sinkOf({ format: avro(registry, { subject: 'totals' }) })).value(1)).toEqual(frame(2, [2, 2]));
    expect((await sinkOf({ format: avro(registry, { subject: 'totals', version: 1 }) })).value(1)).toEqual(
      frame(1, [2]),
    );
  });

  it('says what is wrong with the subject', async () => {
    const registry = await startRegistry();
    await expect(sinkOf({ format: avro(registry) })).rejects.toMatchObject({
      reason: 'SchemaNotFound',
      message: expect.stringContaining('"out-value"'),
    });
    registry.register('out-value', { schema: '{}', schemaType: 'JSON' });
    await expect(sinkOf({ format: avro(registry) })).rejects.toMatchObject({ reason: 'InvalidSchema' });
    registry.fault = [409, { error_code: 409 }];
    await expect(sinkOf({ format: avro(registry, { schema: '"int"' }) })).rejects.toMatchObject({
      reason: 'SchemaRejected',
    });
  });
});

describe('a guarded registry', () => {
  const open = (registry, settings, secrets) =>
    sinkOf(
      { format: avro(registry, { schema: '"int"' }, settings) },
      async ({ key }) => secrets[key] ?? Promise.reject(new Error()),
    );

  it('takes a password or a token, and tells a wrong one from a missing Secret', async () => {
    const registry = await startRegistry();
    const login = { username: 'flow', passwordSecretRef: secret('password') };
    registry.authorization = `Basic ${btoa('flow:right')}`;
    expect((await open(registry, login, { password: 'right' })).value(0)).toEqual(frame(1, [0]));
    await expect(open(registry, login, { password: 'wrong' })).rejects.toThrow(
      '(HTTP 401). Check the username and password',
    );
    await expect(open(registry, login, {})).rejects.toThrow('of the Secret "registry" cannot be read');
    registry.authorization = 'Bearer abc';
    expect((await open(registry, { tokenSecretRef: secret('token') }, { token: 'abc\n' })).value(0)).toEqual(
      frame(1, [0]),
    );
  });

  it('is given the last password that worked, when the Secret gets a wrong one', async () => {
    const registry = await startRegistry();
    registry.authorization = `Basic ${btoa('flow:right')}`;
    let password = 'right';
    const secrets = keepingWorkingSecrets(async () => password, new Log({}, () => {}));
    const format = avro(registry, {}, { username: 'flow', passwordSecretRef: secret('password') });
    const decoder = await sourceOf({ format }, true, secrets);
    const records = ['"int"', '"long"'].map((schema) =>
      recordOf(frame(registry.register('in-value', { schema }), [2])),
    );
    await prepare(decoder, [records[0]]);
    password = 'wrong';
    await prepare(decoder, [records[1]]);
    expect(decoder.value(records[1])).toBe(1);
  });

  it('is verified by a private authority, and is shown a client certificate', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'mullion-registry-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const [server, client] = await Promise.all(['server', 'client'].map((name) => makeCertificate(dir, name)));
    const ca = server.cert;
    const registry = await startRegistry({ cert: server.cert, key: server.key, ca: client.cert, requestCert: true });
    const tls = { caSecretRef: secret('ca'), certSecretRef: secret('cert'), keySecretRef: secret('key') };
    expect((await open(registry, { tls }, { ca, ...client })).value(0)).toEqual(frame(1, [0]));
    await expect(open(registry, {}, {})).rejects.toThrow('failed the certificate check');
    await expect(open(registry, { tls: { caSecretRef: secret('ca') } }, { ca })).rejects.toMatchObject({
      reason: 'RegistryUnavailable',
    });
  });
});
