import { expect, test } from 'vitest';
import { describeManifests, descriptionText } from '../../../cli/description.ts';
import { makeFlow, makeStore } from '../../support/flows.ts';

const steps = [{ name: 'totals', key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { n: 'count()' } }];

test('describe prints the stages, topics and ACLs of a flow, and the DDL and grants of its store', () => {
  const flows = [
    makeFlow({ steps, storeRef: { name: 'test' }, stateVersion: 12 }, { name: 'scores', namespace: 'games' }),
  ];
  const stores = [
    makeStore(
      {
        postgres: { host: 'db', database: 'state', username: 'u', passwordSecretRef: { name: 'db', key: 'password' } },
      },
      { namespace: 'games' },
    ),
  ];
  const text = descriptionText(describeManifests({ flows, stores, snapshots: [] }));

  expect(text).toMatch(/^ {2}1 +8 +yes +totals$/m);
  expect(text).toMatch(
    /mullion\.games\.scores\.v12\.state-1 \(state\)\n {4}partitions: 8;.*(\n {4}.*)*retention\.ms=-1 \*/,
  );
  expect(text).toMatch(/^ {2}TransactionalId +Prefixed +mullion\.games\.scores\.v +Write/m);
  expect(text).toMatch(/WindowStore games\/test\n\nDDL\n[^]*create table[^]*\nGrants\n[^]*grant /i);
});

test('workers with nothing to trim are not given the right to delete', () => {
  const [flow] = describeManifests({ flows: [makeFlow()], stores: [], snapshots: [] }).flows;
  expect(flow!.acls.workers.map(({ operation }) => operation)).not.toContain('Delete');
});

test('describe prints the topics of a later generation, and those of snapshots with their ACLs', () => {
  const flows = [makeFlow({ steps, restoreFrom: { snapshot: 'old' } }, { name: 'scores', namespace: 'games' })];
  const snapshots = [{ metadata: { name: 'new' }, spec: { flowRef: { name: 'scores' } } }];
  const text = descriptionText(describeManifests({ flows, stores: [], snapshots }, 2));

  expect(text).toContain('mullion.games.scores.v0.g2.state-1 (state)');
  expect(text).toMatch(/mullion\.games\.scores\.v0\.generations .*\n {4}partitions: 1;/);
  expect(text).toMatch(/mullion\.games\.scores\.v0\.g2\.cut .*\n {4}partitions: 9;/);
  expect(text).toMatch(/Topic +Literal +mullion\.games\.new\.snapshot +Write/);
  expect(text.match(/(?<=old\.snapshot +)\w+/g)).toEqual(['Read', 'Read']);
});
