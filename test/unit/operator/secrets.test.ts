import { expect, test } from 'vitest';
import { secretRefsOf } from '../../../operator/secrets.ts';
import { storeSpec } from '../../support/flows.ts';

const ref = (key: string) => ({ name: 'db', key });
const tls = { caSecretRef: ref('ca'), certSecretRef: ref('cert'), keySecretRef: ref('key') };
const login = { usernameSecretRef: ref('user'), passwordSecretRef: ref('password'), tls };

test.for([
  ['postgres', { uriSecretRef: ref('uri'), ...login }, 'ca cert key password uri user'],
  ['cassandra', { contactPoints: ['db:9042'], localDataCenter: 'dc1', ...login }, 'ca cert key password user'],
  ['ignite', { endpoints: ['db:10800'], ...login }, 'ca cert key password user'],
  ['adapter', { endpoint: 'db:9090', topic: 'state', tokenSecretRef: ref('token'), tls }, 'ca cert key token'],
] as const)('every Secret key of the %s store is found', ([backend, fields, keys]) => {
  expect(secretRefsOf(storeSpec({ [backend]: fields }))).toEqual(keys.split(' ').map(ref));
});
