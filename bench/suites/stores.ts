import { deleteTopicsOf, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { startStore, storeManifests } from '../../test/support/stores.ts';
import { FlowRun, mullion } from '../harness/engines.ts';
import { JOBS } from '../harness/jobs.ts';
import { measureJob } from '../harness/measure.ts';
import { holdingAll, ONE_PARTITION, recordsKept, writeOpenWindows } from '../harness/open-windows.ts';
import type { Session } from '../harness/session.ts';
import { table } from '../harness/usage.ts';

/** Job (a) on each store, and a new worker's restore of a million open windows from it. */
export async function stores(session: Session): Promise<string> {
  const { bootstrap } = session.kafka;
  const input = await session.input(JOBS.a);
  const topic = await writeOpenWindows(bootstrap, Date.UTC(2024, 0, 1));
  const rows = [];
  for (const kind of session.stores) {
    const server = await startStore(kind, bootstrap, { fullSpeed: true });
    const store = storeManifests(server, 'bench');
    try {
      const { warm, wallSeconds, results } = await measureJob(session, mullion({ store }), input);
      const seconds = await timeRestore(session, topic, store, server !== undefined);
      const row = { Store: kind, Warm: warm, 'Wall s': wallSeconds, Results: results, 'Restore s': seconds };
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
