import { expect, test } from 'vitest';
import { placeOf } from '../../../operator/store/backend.ts';
import { storeSpec } from '../../support/flows.ts';

const SECRETS: Record<string, string> = { user: 'app', uri: 'postgresql://app:secret@db' };
const ref = (key: string) => ({ name: 'db', key });
const place = (spec: Record<string, unknown>) => placeOf(storeSpec(spec), async ({ key }) => SECRETS[key]!);

test.for([
  [{ postgres: { host: 'db', database: 'app', username: 'app' } }, '0b1252ffa1d837f2743ef68829364f08'],
  [{ cassandra: { contactPoints: ['b:9042', 'a:9042'], localDataCenter: 'dc1' } }, '56820f7a338f05eb84b16e950238560d'],
  [{ ignite: { endpoints: ['b:10800', 'a:10800'] } }, '5617080b1693f8219743eed9c1851841'],
  [{ adapter: { endpoint: 'db:9090', topic: 'state' } }, 'c5130c0978e1a0f38cdaf729a49698e8'],
] as const)('the place of %j is what a status has recorded', async ([spec, digest]) => {
  expect(await place(spec)).toBe(digest);
});

test("a PostgreSQL store that names no database is placed in its user's", async () => {
  const named = await place({ postgres: { host: 'db', database: 'app', username: 'other' } });
  expect(await place({ postgres: { host: 'db', username: 'app' } })).toBe(named);
  expect(await place({ postgres: { host: 'db', usernameSecretRef: ref('user') } })).toBe(named);
  expect(await place({ postgres: { uriSecretRef: ref('uri') } })).toBe(named);
  expect(await place({ postgres: { host: 'db', username: 'other' } })).not.toBe(named);
});
