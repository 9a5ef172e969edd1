import { setImmediate as nextTurn } from 'node:timers/promises';
import { it, vi } from 'vitest';
import { GroupMember } from '../../../kafka/group.ts';
import { Log } from '../../../system/log.ts';
import { Supervisor } from '../../../worker/supervisor.ts';
import { makeFlow } from '../../support/flows.ts';
import { rig } from './rig.ts';

it('a worker that is stopped as it is about to join its group stays out', async (test) => {
  const flow = await rig(test);
  const { worker } = await Supervisor.open({
    flow: makeFlow(flow.manifest().spec, { name: flow.name }),
    store: undefined,
    secrets: () => Promise.reject(new Error('This test has no Secrets.')),
    installation: 'local',
    managed: false,
    sessionTimeout: 10_000,
    transactionTimeout: 30_000,
    log: new Log({}, () => undefined),
  });
  const { cluster, generations } = worker.context;
  const joins = vi.spyOn(GroupMember.prototype, 'start');
  test.onTestFinished(() => (joins.mockRestore(), cluster.close()));
  await worker.provision();

  const stopping = new AbortController();
  const ledgerRead = Promise.withResolvers<void>();
  vi.spyOn(generations, 'refresh').mockImplementation(() => (stopping.abort(), ledgerRead.promise));
  await worker.run(stopping.signal);
  ledgerRead.resolve();
  await nextTurn();
  test.expect(joins).not.toHaveBeenCalled();
});
