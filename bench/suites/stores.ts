import { deleteTopicsOf, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { startStore, storeManifests } from '../../test/support/stores.ts';
import { FlowRun, mullion } from '../harness/engines.ts';
import { JOBS } from '../harness/jobs.ts';
import { measureJob } from '../harness/measure.ts';
import { holdingAll, ONE_PARTITION, recordsKept, writeOpenWindows } from '../harness/open-windows.ts';
import type { Session } from '../harness/session.ts';
import type { Suite } from '../harness/suite.ts';
import { table } from '../harness/usage.ts';

/** Job (a) on each store, and a new worker's restore of a million open windows from it. */
export const stores: Suite = Object.assign(compareStores, { cases: ['rate', 'restore'] });

async function compareStores(session: Session, cases: readonly string[]): Promise<string> {
  const { bootstrap } = session.kafka;
  const input = cases.includes('rate') ? await session.input(JOBS.a) : undefined;
  const topic = cases.includes('restore') ? await writeOpenWindows(bootstrap, Date.UTC(2024, 0, 1)) : undefined;
  const rows = [];
  for (const kind of session.stores) {
    const server = await startStore(kind, bootstrap, { fullSpeed: true });
    const store = storeManifests(server, 'bench');
    try {
      const rate = input && (await measureJob(session, mullion({ store }), input));
      const row = {
        Store: kind,
        ...(rate && { Warm: rate.warm, 'Wall s': rate.wallSeconds, Results: rate.results }),
        ...(topic && { 'Restore s': await timeRestore(session, topic, store, server !== undefined) }),
      };
      rows.push(session.note(kind, row));
    } finally {
      await server?.stop();
    }
  }
  return table(rows);
}

/** From starting the process until every task runs. */
async function timeRestore(
  { kafka, cluster }: Session,
  topic: string,
  store: object[],
  tableBacked: boolean,
): Promise<number> {
  const name = uniqueName('bench');
  const flow = new FlowRun({ bootstrap: kafka.bootstrap, name, topic, job: ONE_PARTITION }, { store });
  try {
    const first = flow.workers[0]!;
    await holdingAll([first]);
    const trimmed = async () => (await recordsKept(cluster, `${flow.group}.state-1`)) < 1000;
    if (tableBacked) await waitFor('the log to be trimmed', trimmed, { timeoutMs: 900_000, intervalMs: 1000 });
    await first.stop();
    const began = performance.now();
    await holdingAll([flow.addWorker()]);
    return (performance.now() - began) / 1000;
  } finally {
    await flow.stop();
    await deleteTopicsOf(kafka.bootstrap, name);
  }
}
