// Kills workers at each step of a move and of a snapshot, with events flowing.
import { setTimeout as sleep } from 'node:timers/promises';
import { dueLeftovers } from '../../generations/cleanup.ts';
import { Ledger } from '../../generations/ledger.ts';
import { deleteSnapshot, takeSnapshot } from '../../generations/snapshots.ts';
import { namesOf } from '../../kafka/layout.ts';
import { snapshotTopic } from '../../kafka/names.ts';
import { consume, type ConsumedRecord, waitFor, withAdmin } from '../sandbox/index.ts';
import { Api, type Trap } from '../sandbox/kafka-proxy.ts';
import { makeFlow } from '../support/flows.ts';
import type { Random } from '../support/random.ts';
import { withCluster } from '../support/with-cluster.ts';
import { Fleet, WORKERS_PER_FLOW } from './fleet.ts';
import type { Arena } from './round.ts';

const PATIENCE_MS = 60_000;
const SETTLING_MS = 180_000;
const WIDTHS = [1, 2, 3, 4, 6];

type Step = Pick<Trap, 'api' | 'at'> & {
  mentioning: string;
  /** The kill comes up to this long after the step. */
  withinMs?: number;
};

/** `#` stands for the number of the new generation. */
const MOVE_STEPS: Record<string, Step> = {
  'once it is recorded': { api: Api.Produce, at: 'reply', mentioning: '"Preparing"' },
  'among its new topics': { api: Api.CreateTopics, at: 'reply', mentioning: '.g#.state-0' },
  'at the barrier': { api: Api.Produce, at: 'reply', mentioning: '"Cutting"', withinMs: 400 },
  'while the cut is written': { api: Api.AddPartitionsToTxn, at: 'reply', mentioning: '.g#.cut', withinMs: 300 },
  'just before the switch': { api: Api.Produce, at: 'request', mentioning: '"copyFrom"' },
  'just after the switch': { api: Api.Produce, at: 'reply', mentioning: '"copyFrom"' },
  'while the cut is copied': { api: Api.AddPartitionsToTxn, at: 'reply', mentioning: '.g#.state-1' },
  'as a task reports its copy': { api: Api.Produce, at: 'request', mentioning: 'receipt' },
  'during the cleanup': { api: Api.DeleteTopics, at: 'reply', mentioning: '.state-0' },
};

const SNAPSHOT_STEPS: Record<string, Step> = {
  'at the barrier': { api: Api.ListOffsets, at: 'request', mentioning: '.snapshot' },
  'as tasks agree on the time': { api: Api.Produce, at: 'reply', mentioning: '.snapshot' },
  'while the cut is written': { api: Api.AddPartitionsToTxn, at: 'reply', mentioning: '.snapshot', withinMs: 100 },
  'before the flow goes on': { api: Api.Produce, at: 'request', mentioning: '"lastCut"' },
};

export interface MoveTarget {
  arena: Arena;
  fleet: Fleet;
  random: Random;
}

const UNDONE_STEPS = ['at the barrier', 'just before the switch', 'while the cut is copied'];

/** Each gives whether the kill really came at its step. */
export const MOVE_FAULTS: Record<string, (target: MoveTarget) => Promise<boolean>> = {};
for (const [name, step] of Object.entries(MOVE_STEPS)) {
  MOVE_FAULTS[`move: kill ${name}`] = (target) => move(target, step, false);
  if (UNDONE_STEPS.includes(name))
    MOVE_FAULTS[`move: kill ${name}, and undo the edit`] = (target) => move(target, step, true);
}
for (const [name, step] of Object.entries(SNAPSHOT_STEPS))
  MOVE_FAULTS[`snapshot: kill ${name}`] = (target) => snapshot(target, step);

function withLedger<T>({ arena, fleet }: Omit<MoveTarget, 'random'>, work: (ledger: Ledger) => Promise<T>) {
  const flow = makeFlow({ steps: [{ filter: 'true' }] }, { name: fleet.options.name });
  return withCluster(arena.direct, (cluster) => work(new Ledger(cluster, flow)));
}

function strike({ arena, fleet, random }: MoveTarget, step: Step, generation: number, killsAll: boolean) {
  const mentioning = Buffer.from(step.mentioning.replace('#', String(generation)));
  const delay = step.withinMs && random.below(step.withinMs);
  let killed: Promise<unknown> | undefined;
  const kill = (client: string) =>
    Promise.all((killsAll ? [...fleet.workers.keys()] : [client]).map((each) => fleet.end(each, 'SIGKILL')));
  const spring: Trap['spring'] = async (client) => {
    killed = delay ? sleep(delay).then(() => kill(client)) : kill(client);
    return delay ? 'pass' : killed.then(() => 'cut' as const);
  };
  const sprung = arena.proxy.set({ ...step, mentioning, client: fleet.owns, spring }, PATIENCE_MS);
  return sprung.finally(() => killed);
}

async function move(target: MoveTarget, step: Step, undoes: boolean) {
  const { fleet, random } = target;
  const before = fleet.edits;
  const old = [...fleet.workers.keys()];
  const generation = (await withLedger(target, (ledger) => ledger.read()))!.lastGeneration + 1;
  fleet.edits = {
    shufflePartitions: random.pick(WIDTHS.filter((width) => width !== before.shufflePartitions)),
    storeRef: before.storeRef ? undefined : { name: 'test' },
  };
  const sprung = strike(target, step, generation, undoes || random.below(2) === 0);
  fleet.start();
  const happened = await sprung;
  if (undoes) fleet.edits = before;
  fleet.start();
  await settled(target);
  await Promise.all(old.map((client) => fleet.end(client, 'SIGTERM')));
  await fleet.scaleTo(WORKERS_PER_FLOW);
  return happened;
}

async function snapshot(target: MoveTarget, step: Step) {
  const { fleet, random } = target;
  return withLedger(target, async (ledger) => {
    const topic = snapshotTopic('mullion.', 'default', `${fleet.options.name}-${(await ledger.read())!.lastCut}`);
    const sprung = strike(target, step, 0, random.below(2) === 0);
    await takeSnapshot(ledger, topic);
    const happened = await sprung;
    await fleet.scaleTo(WORKERS_PER_FLOW);
    const isTaken = async () => {
      const standing = await takeSnapshot(ledger, topic);
      return standing.phase === 'Complete' && standing;
    };
    const { time } = await waitFor('the snapshot', isTaken, patienceWith(fleet));
    if (fleet.snapshot) await deleteSnapshot(ledger.cluster, fleet.snapshot.topic);
    fleet.snapshot = { topic, time };
    await settled(target);
    return happened;
  });
}

function patienceWith(fleet: Fleet) {
  return { timeoutMs: SETTLING_MS, intervalMs: 300, explain: () => fleet.logs(), giveUp: () => fleet.troubles()[0] };
}

function settled(target: MoveTarget) {
  const { edits } = target.fleet;
  return withLedger(target, (ledger) => {
    const isSettled = async () => {
      const record = (await ledger.read())!;
      const { shufflePartitions, storeRef } = record.current.spec;
      const fits = shufflePartitions === edits.shufflePartitions && storeRef?.name === edits.storeRef?.name;
      return fits && !record.cut && !record.copyFrom && dueLeftovers(record, 'Delete').length === 0;
    };
    return waitFor('the move to end', isSettled, patienceWith(target.fleet));
  });
}

/** The topics of generations that the flow no longer has. */
export async function strayTopics(arena: Arena, fleet: Fleet) {
  const names = await withLedger({ arena, fleet }, async (ledger) =>
    namesOf(ledger.flow, 0, (await ledger.read())!.current.number),
  );
  const own = [names.ledgerTopic, names.stateTopic(0).slice(0, -1), names.shuffleTopic(0).slice(0, -1)];
  const all = await withAdmin(arena.direct, (admin) => admin.listTopics());
  return all.filter((name) => name.startsWith(`${names.group}.`) && !own.some((start) => name.startsWith(start)));
}

/** A second flow that starts from the last snapshot must give what the first gave after it, and nothing else. */
export async function checkSnapshot({ direct }: Arena, first: Fleet) {
  if (first.snapshot === undefined) return [];
  const { topic, time } = first.snapshot;
  const second = new Fleet({ ...first.options, name: `${first.options.name}-restored` });
  second.edits = { ...first.edits, shufflePartitions: 7, restoreFrom: { snapshot: topic.split('.')[2] } };
  await second
    .start({ stopAt: 'Latest' })
    .completion()
    .finally(() => second.stop());
  // Whether a straggler is late depends on timing.
  const read = async ({ topics }: Fleet) =>
    (await Promise.all(topics.sinks.map((sink) => consume(direct, sink))))
      .flat()
      .filter(({ value }) => !/"str/.test(String(value)));
  const lines = (records: ConsumedRecord[]) => records.map(({ value }) => String(value)).sort();
  const expected = lines((await read(first)).filter(({ timestamp }) => timestamp >= time));
  const got = lines(await read(second));
  if (expected.length > 0 && got.join() === expected.join()) return [];
  return [`the restored flow gave ${got.length} results, and the first gave ${expected.length} after the cut`];
}
