/** A task's name within its flow: `<stage>-<partition>`. */
export type TaskId = `${number}-${number}`;

function taskId(stage: number, partition: number): TaskId {
  return `${stage}-${partition}`;
}

export function parseTaskId(id: TaskId): { stage: number; partition: number } {
  const [stage = 0, partition = 0] = id.split('-').map(Number);
  return { stage, partition };
}

/** What a worker is dealt. It brings its last one to the next rebalance, which is what makes them sticky. */
export interface Assignment {
  /** Rises with each rebalance, so that a worker that was cut off cannot claim back what has since moved on. */
  readonly epoch: number;
  readonly tasks: readonly TaskId[];
  readonly standbys: readonly TaskId[];
  /** Those of its standbys whose tasks move to it once it is warm. */
  readonly warming?: readonly TaskId[];
  /** Whether every member reads packed slices. */
  readonly packed?: boolean;
  /** How many members are not about to leave. */
  readonly staying?: number;
  /** Whose tasks these are. Absent for generation 0. */
  readonly generation?: number | undefined;
}

/** What a worker brings to a rebalance. The first release brings only its last assignment. */
export interface Claim extends Assignment {
  readonly readsSlices?: boolean;
  /** Its tasks that have too much state to move to a cold worker without a pause. */
  readonly large?: readonly TaskId[];
  /** Its standbys that have caught up. */
  readonly warm?: readonly TaskId[];
  readonly leaving?: boolean;
}

export const NO_ASSIGNMENT: Assignment = { epoch: 0, tasks: [], standbys: [] };

export interface StageWidth {
  readonly tasks: number;
  readonly standbys: number;
}

interface Hand {
  readonly member: string;
  readonly had: Claim;
  tasks: TaskId[];
  readonly standbys: TaskId[];
  readonly warming: TaskId[];
}

/** Deals each stage evenly, and moves no more tasks than that takes. A task that must move goes to its standby if it can. */
export function assignTasks(
  members: ReadonlyMap<string, Claim>,
  stages: readonly StageWidth[],
): Map<string, Assignment> {
  const hands = [...members]
    .map(([member, had]): Hand => ({ member, had, tasks: [], standbys: [], warming: [] }))
    .sort((a, b) => b.had.epoch - a.had.epoch || (a.member < b.member ? -1 : 1));
  const staying = hands.filter(({ had }) => had.leaving !== true);
  const takers = staying.length > 0 ? staying : hands;
  stages.forEach(({ tasks, standbys }, stage) => {
    const ids = Array.from({ length: tasks }, (_, partition) => taskId(stage, partition));
    dealStage(takers, ids);
    for (const id of ids) dealStandbys(takers, id, standbys);
  });
  waitForWarmth(hands);
  const shared = {
    epoch: (hands[0]?.had.epoch ?? 0) + 1,
    packed: hands.every(({ had }) => had.readsSlices === true),
    staying: staying.length,
  };
  return new Map(
    hands.map(({ member, tasks, standbys, warming }) => [
      member,
      { ...shared, tasks, warming, standbys: [...standbys.filter((id) => !tasks.includes(id)), ...warming] },
    ]),
  );
}

/** A large task stays with its owner, and is followed by the worker that it is meant for, until that one is warm. */
function waitForWarmth(hands: readonly Hand[]): void {
  for (const target of hands) {
    for (const id of target.had.warm === undefined ? [] : target.tasks) {
      const owner = hands.find(({ had }) => had.tasks.includes(id));
      if (owner === target || !owner?.had.large?.includes(id) || target.had.warm!.includes(id)) continue;
      target.tasks = target.tasks.filter((other) => other !== id);
      target.warming.push(id);
      owner.tasks = [...owner.tasks, id];
    }
  }
}

function dealStage(hands: readonly Hand[], ids: readonly TaskId[]): void {
  const share = Math.floor(ids.length / hands.length);
  let extras = ids.length % hands.length;
  const dealt = new Map(hands.map((hand) => [hand, 0]));
  const free = new Set(ids);
  const give = (hand: Hand, id: TaskId): void => {
    const count = dealt.get(hand)!;
    if (!free.has(id) || count > share || (count === share && extras === 0)) return;
    if (count === share) extras--;
    dealt.set(hand, count + 1);
    hand.tasks.push(id);
    free.delete(id);
  };
  const owners = new Map(ids.map((id) => [id, hands.find((hand) => hand.had.tasks.includes(id))]));
  const someoneJoined = hands.some((hand) => hand.had.epoch === 0);
  const lightestFirst = (): Hand[] => hands.toSorted((a, b) => a.tasks.length - b.tasks.length);

  for (const hand of lightestFirst()) {
    // A stage with fewer tasks than workers would otherwise keep them all where the first worker had them.
    if (share === 0 && someoneJoined && hand.tasks.length > lightestFirst()[0]!.tasks.length) continue;
    for (const id of ids) if (owners.get(id) === hand) give(hand, id);
  }
  for (const id of free) {
    for (const hand of lightestFirst()) if (hand.had.standbys.includes(id)) give(hand, id);
  }
  for (const id of free) {
    for (const hand of lightestFirst().sort((a, b) => dealt.get(a)! - dealt.get(b)!)) give(hand, id);
  }
}

function dealStandbys(hands: readonly Hand[], id: TaskId, count: number): void {
  const cold = (hand: Hand): number => (hand.had.standbys.includes(id) ? 0 : 1);
  const others = hands.filter((hand) => !hand.tasks.includes(id));
  others.sort((a, b) => cold(a) - cold(b) || a.standbys.length - b.standbys.length);
  for (const hand of others.slice(0, count)) hand.standbys.push(id);
}
