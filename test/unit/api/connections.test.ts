import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadManifests } from '../../../cli/load.ts';
import { connectionManifest, flowManifest, flowSpec } from '../../support/flows.ts';

const folder = mkdtempSync(join(tmpdir(), 'mullion-connections-'));
afterAll(() => rmSync(folder, { recursive: true }));

const login = (username: string) => ({ mechanism: 'PLAIN', username, passwordSecretRef: { name: username, key: 'k' } });
const SHARED = {
  bootstrapServers: ['shared:9093'],
  tls: { serverName: 'shared' },
  sasl: login('shared'),
  compression: 'Zstd',
  resourcePrefix: 'team.',
  topics: { replicationFactor: 3, provisioning: 'Verify', config: { 'min.insync.replicas': '2' } },
};
const BY_REF = { bootstrapServers: undefined, connectionRef: { name: 'main' } };

/** Each manifest is in a file of its own. */
function load(manifests: object[], options = {}) {
  const files = manifests.map((manifest, index) => {
    writeFileSync(join(folder, `${index}.yaml`), stringify(manifest, { aliasDuplicateObjects: false }));
    return join(folder, `${index}.yaml`);
  });
  return loadManifests(files, options);
}

const specOf = async (...manifests: object[]) => (await load(manifests)).flows[0]!.spec;

test('a flow that names a connection is the same as one that spells it out, whichever file comes first', async () => {
  const [flow, connection] = [flowManifest({ kafka: BY_REF }), connectionManifest(SHARED)];
  expect(await specOf(flow, connection)).toEqual(flowSpec({ kafka: SHARED }));
  expect(await specOf(connection, flow)).toEqual(flowSpec({ kafka: SHARED }));
});

test("the flow's fields win, even where they are the defaults", async () => {
  const topics = { provisioning: 'Create', config: { 'segment.ms': '1' } };
  const own = { sasl: login('own'), tls: {}, resourcePrefix: 'mullion.', topics };
  expect((await specOf(flowManifest({ kafka: { ...BY_REF, ...own } }), connectionManifest(SHARED))).kafka).toEqual({
    ...SHARED,
    ...own,
    topics: { replicationFactor: 3, provisioning: 'Create', config: { 'min.insync.replicas': '2', 'segment.ms': '1' } },
  });
});

test('a flow with no connection gets the defaults that the first release gave it', () => {
  expect(flowSpec().kafka).toStrictEqual({
    bootstrapServers: ['localhost:9092'],
    resourcePrefix: 'mullion.',
    topics: { provisioning: 'Create' },
  });
});

test('a source takes only the address and the login', async () => {
  const { source } = await specOf(flowManifest({ source: { kafka: BY_REF } }), connectionManifest(SHARED));
  expect(source!.kafka).toEqual({ bootstrapServers: SHARED.bootstrapServers, tls: SHARED.tls, sasl: SHARED.sasl });
});

test('a connection that is missing, or of another namespace, fails at its line unless the command is offline', async () => {
  const manifests = [flowManifest({ kafka: BY_REF }), connectionManifest(SHARED, { namespace: 'other' })];
  await expect(load(manifests)).rejects.toThrow(
    /0\.yaml:\d+:\d+: error: spec\.kafka\.connectionRef: The KafkaConnection "main" of namespace "default" is in none/,
  );
  expect((await load(manifests, { offline: true })).flows).toHaveLength(1);
});

test.for([
  [
    'neither an address nor a connection',
    flowManifest({ kafka: { bootstrapServers: undefined } }),
    'Set at least one of bootstrapServers, connectionRef',
  ],
  [
    'a connection that names another',
    connectionManifest({ ...SHARED, connectionRef: { name: 'b' } }),
    'spec.connectionRef: Unknown field',
  ],
  [
    'autoscaling bounds the wrong way round',
    flowManifest({ autoscaling: { minReplicas: 3, maxReplicas: 2 } }),
    'maxReplicas must be at least minReplicas',
  ],
] as const)('refuses %s', ([, manifest, message]) => expect(load([manifest])).rejects.toThrow(message));
