import { expect, it } from 'vitest';
import { checkStore } from '../../../api/check.ts';
import { describeStore, openStoreAdmin, openTableStore, storeLocation } from '../../../stores/open.ts';
import { storeManifest, storeSpec } from '../../support/flows.ts';

const ref = (key: string) => ({ name: 'db', key });
const postgres = { host: 'db', username: 'app' };
const cassandra = { contactPoints: ['db:9042'], localDataCenter: 'dc1' };
const ignite = { endpoints: ['db:10800'] };
const adapter = { endpoint: 'db:9090', topic: 'state' };

it('has no table or DDL for the Kafka store', async () => {
  const spec = storeSpec({ kafka: {} });
  const secrets = async () => '';
  expect([await openTableStore(spec, secrets), await openStoreAdmin(spec, secrets)]).toEqual([undefined, undefined]);
  expect(describeStore(spec)).toEqual({ ddl: [], grants: [] });
});

it('locates rows by backend and table, and not by address, login or tuning', () => {
  const specs = [{ kafka: {} }, { postgres }, { cassandra }, { ignite }, { adapter }];
  expect(specs.map((spec) => storeLocation(storeSpec(spec)))).toEqual([
    'kafka',
    'postgres:"mullion"."windows"',
    'cassandra:mullion.windows,open_windows',
    'ignite:windows',
    'adapter:state',
  ]);
  const moved = storeSpec({ postgres: { uriSecretRef: ref('uri') }, syncInterval: '1s' });
  expect(storeLocation(moved)).toBe('postgres:"mullion"."windows"');
});

it.each([
  [{ postgres: { host: 'db' } }, 'host needs username'],
  [{ postgres: { ...postgres, host: '/sockets' } }, 'a host name or address'],
  [{ postgres: { uriSecretRef: ref('uri'), port: 6432 } }, 'port needs host'],
  [{ postgres: { ...postgres, table: 'é'.repeat(40) } }, 'printable ASCII'],
  [{ cassandra: { ...cassandra, windowTable: 'windows_ranges' } }, 'a name of its own'],
  [{ cassandra: { ...cassandra, driver: { consistency: 'ONE' } } }, 'LOCAL_QUORUM'],
  [{ ignite: { ...ignite, table: 'a,BACKUPS=0' } }, 'lower-case letters'],
  [{ ignite: { ...ignite, username: 'app' } }, 'both a username and passwordSecretRef'],
])('refuses %j', (spec, problem) => {
  expect(checkStore(storeManifest(spec))).toMatchObject([{ message: expect.stringContaining(problem) }]);
});
