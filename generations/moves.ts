// Takes a state version from the definition that it runs to the one that is wanted.
import { isDeepStrictEqual } from 'node:util';
import { planStages } from '../engine/plan/stages.ts';
import { type FlowLayout, flowLayout, isInternal, localSourceTopics, recordTopic } from '../kafka/layout.ts';
import { provision, provisionTopic } from '../kafka/provision.ts';
import { CutMarks } from './cut-marks.ts';
import { beginCut, mayCreateTopics, mustBeMade, sealIfWhole } from './cuts.ts';
import { judgeChange, locationOf, movesStore } from './judge.ts';
import type { Ledger } from './ledger.ts';
import { countTasks, type Definition, type Generation, type LedgerRecord, type Leftover } from './record.ts';
import type { PendingCut, TaskCount } from './record.ts';
import { judgeStart, type Refusal } from './start.ts';
import { checkNeverMoved } from './strays.ts';

export interface MoveProgress extends TaskCount {
  /** The switch lies between the last two. */
  readonly phase: 'Cutting' | 'Copying';
  /** What has been written to the cut so far. */
  readonly bytes?: number;
}

export interface Standing {
  /** The generation to run. Its definition is the wanted one once `arrived`. */
  readonly current: Generation;
  readonly arrived: boolean;
  /** Of the move or the restore that is under way. Call `advance` again soon. */
  readonly progress?: MoveProgress | undefined;
  /** The wanted definition does not fit the state, or the snapshot of `restoreFrom`. */
  readonly refusal?: Refusal | undefined;
  /** The topic of the snapshot that a new flow waits for. No worker may start meanwhile. */
  readonly awaitedSnapshot?: string | undefined;
}

export function layoutOf({ flow }: Ledger, { number, spec, store }: Generation): FlowLayout {
  return flowLayout({ ...flow, spec }, planStages(spec), store?.spec, number);
}

/**
 * Takes every step towards `wanted` that needs no waiting, each recorded before it is acted on. Any number of processes
 * may call it, and may end at any point. If the ledger has no record yet, provision generation 0 first.
 */
export async function advance(ledger: Ledger, wanted: Definition): Promise<Standing> {
  const plain = JSON.parse(JSON.stringify(wanted)) as Definition;
  for (await ledger.read(); ;) {
    const { record } = ledger;
    try {
      const standing = await (record === undefined ? enrol(ledger, plain) : step(ledger, record, plain));
      if (standing !== undefined) return standing;
    } catch (error) {
      // Another process may have moved on, and deleted the topics that this step was about.
      if ((await ledger.read().catch(() => record)) === record) throw error;
    }
  }
}

/** Writes the first record. */
async function enrol(ledger: Ledger, wanted: Definition): Promise<Standing | undefined> {
  const { cluster, topic } = ledger;
  const { spec } = wanted;
  const current = { ...wanted, number: 0 };
  const { refusal, awaitedSnapshot, copyFrom } = await judgeStart(ledger, wanted);
  if (refusal !== undefined || awaitedSnapshot !== undefined)
    return { current, arrived: false, refusal, awaitedSnapshot };
  if (!(await provisionTopic(cluster, recordTopic(spec.kafka, topic, 'ledger', 1), mayCreateTopics(ledger)))) {
    if (copyFrom !== undefined) throw mustBeMade(topic, 1);
    return { current, arrived: true };
  }
  await checkNeverMoved(ledger);
  await ledger.replace(undefined, { current, lastGeneration: 0, lastCut: 0, copyFrom, leftovers: [] });
  return undefined;
}

/** Gives nothing if it has changed the record. */
async function step(ledger: Ledger, record: LedgerRecord, wanted: Definition): Promise<Standing | undefined> {
  const { current, cut, copyFrom } = record;
  const change = async (changes: Partial<LedgerRecord>): Promise<undefined> =>
    void (await ledger.replace(record, { ...record, ...changes }));
  const verdict = judgeChange(current, wanted);
  const refusal = verdict.kind === 'refusal' ? verdict : undefined;

  if (cut?.target !== undefined) {
    const { target } = cut;
    if (verdict.kind !== 'move' || judgeChange(target, wanted).kind !== 'compatible')
      return change({ cut: undefined, leftovers: [...record.leftovers, unused(ledger, cut, target)] });
    if (!isDefinedAs(target, wanted)) return change({ cut: { ...cut, target: { ...wanted, number: target.number } } });
    return cut.phase === 'Preparing' ? prepare(ledger, record, cut, target) : switchIfCut(ledger, current, cut);
  }
  if (verdict.kind === 'compatible' && !isDefinedAs(current, wanted)) {
    await change({ current: { ...wanted, number: current.number } });
    // Only old specs pile up, so a user who may not trim loses nothing.
    return void (await ledger.trim().catch(() => undefined));
  }
  const standing = { current, arrived: verdict.kind === 'compatible', refusal };
  if (copyFrom !== undefined) {
    const tasks = countTasks(planStages(current.spec).length, ledger.receipts);
    if (tasks.done < tasks.total) return { ...standing, progress: { phase: 'Copying', ...tasks } };
    return change({ copyFrom: undefined });
  }
  if (verdict.kind !== 'move' || cut !== undefined) return standing;
  const target = { ...wanted, number: record.lastGeneration + 1 };
  const topic = layoutOf(ledger, target).names.cutTopic;
  const id = record.lastCut + 1;
  const width = wanted.spec.shufflePartitions;
  return change({ lastGeneration: target.number, lastCut: id, cut: { id, topic, width, phase: 'Preparing', target } });
}

function isDefinedAs({ spec, store }: Definition, wanted: Definition): boolean {
  return isDeepStrictEqual([spec, store], [wanted.spec, wanted.store]);
}

async function prepare(ledger: Ledger, record: LedgerRecord, cut: PendingCut, target: Generation): Promise<undefined> {
  await provision(ledger.cluster, layoutOf(ledger, target));
  await beginCut(ledger, record, cut);
}

async function switchIfCut(ledger: Ledger, current: Generation, cut: PendingCut): Promise<Standing | undefined> {
  const marks = new CutMarks(ledger.cluster, cut.topic);
  await marks.catchUp();
  const record = await sealIfWhole(ledger, cut, marks);
  if (record === undefined) {
    if (ledger.record?.cut?.id !== cut.id) return undefined;
    return { current, arrived: false, progress: { phase: 'Cutting', ...marks.tasks, bytes: marks.bytes } };
  }
  const target = record.cut!.target!;
  const unread = localSourceTopics(record.current.spec).filter(
    (name) => !localSourceTopics(target.spec).includes(name),
  );
  const old = await retired(ledger, record.current, target);
  const leftovers = [...record.leftovers, old, { ...leftoverOf([cut.topic]), unread }];
  const copyFrom = { topic: cut.topic, sealedAt: marks.sealedAt! };
  await ledger.replace(record, { ...record, current: target, cut: undefined, copyFrom, leftovers });
  return undefined;
}

function leftoverOf(topics: readonly string[]): Leftover {
  return { topics, jobs: [], retained: false };
}

function internalTopics({ topics }: FlowLayout): string[] {
  return topics.filter(isInternal).map(({ name }) => name);
}

function unused(ledger: Ledger, cut: PendingCut, target: Generation): Leftover {
  return leftoverOf([cut.topic, ...internalTopics(layoutOf(ledger, target))]);
}

/** Only a store that is left keeps its old state. In a table that is still in use, old rows would pass for open windows. */
async function retired(ledger: Ledger, old: Generation, target: Generation): Promise<Leftover> {
  const layout = layoutOf(ledger, old);
  const topics = internalTopics(layout);
  const retained = movesStore(old, target);
  if (locationOf(old.store) === 'kafka') return { ...leftoverOf(topics), retained };
  const found = await ledger.cluster.topics(topics);
  const jobs = planStages(old.spec).flatMap(({ index, hasState }) => {
    const topic = found.get(layout.names.stateTopic(index));
    return hasState && topic ? [layout.names.job(index, topic.id)] : [];
  });
  return { topics, jobs, store: retained ? old.store : target.store, retained };
}
