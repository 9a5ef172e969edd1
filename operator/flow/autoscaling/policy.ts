// How many workers a load needs. It has no clock and no I/O, so a test can run days of load through it.

/** Workers are sized to be this busy. */
const TARGET_BUSY = 0.7;
/** More are added only above this, so a load that wavers around the target changes nothing. */
const HIGH_BUSY = 0.9;
/** Below this, a backlog waits for something else than a worker's time, such as a quota or a slower partition. */
const BOTTLENECK_BUSY = 0.5;

// These are counted in measuring windows, which are a minute long by default.
const CATCH_UP = 5;
const RESTART = 0.5;
const FIRST_PATIENCE = 30;
const LONGEST_PATIENCE = 240;
const MISTAKE_REMEMBERED = 1440;

/** What the workers did over one measuring window. Rates are in source records a second. */
export interface Load {
  readonly inputRate: number;
  readonly readRate: number;
  /** Source records that wait to be read. */
  readonly backlog: number;
  /** The share of its time that each worker was busy, from 0 to 1. */
  readonly busy: readonly number[];
}

export interface Situation {
  readonly replicas: number;
  readonly minReplicas: number;
  readonly maxReplicas: number;
  /** The tasks of the stage that has the most. */
  readonly widestStage: number;
  readonly load: Load;
  readonly windowMs: number;
  readonly now: number;
}

/** What one decision hands to the next. Losing it only puts off the next scale-in. */
export interface History {
  /** How many windows fewer workers must have been enough, before any goes. */
  readonly patience: number;
  /** Since when fewer would have done, and the most that were needed in that time. */
  readonly surplus?: { readonly since: number; readonly mostNeeded: number };
  readonly scaledInAt?: number;
  /** When a scale-in last had to be undone. */
  readonly undoneAt?: number;
}

export const NO_HISTORY: History = { patience: FIRST_PATIENCE };

export interface Decision {
  readonly replicas: number;
  readonly history: History;
}

/** Scales out at once and in slowly. A scale-in that has to be undone doubles the wait, for a day. */
export function decide(situation: Situation, history: History): Decision {
  const { replicas, load, windowMs, now } = situation;
  const needed = replicasFor(demand(situation, TARGET_BUSY, RESTART), situation);
  const { surplus, scaledInAt, undoneAt } = history;
  const windowsSince = (time = -Infinity): number => (now - time) / windowMs;
  const patience = windowsSince(undoneAt) < MISTAKE_REMEMBERED ? history.patience : FIRST_PATIENCE;
  const isOverloaded = demand(situation, HIGH_BUSY, 0) > effectiveWorkers(replicas, situation);
  if (needed > replicas && isOverloaded && Math.max(...load.busy) >= BOTTLENECK_BUSY) {
    const undoes = windowsSince(scaledInAt) < patience;
    const longer = { patience: Math.min(2 * patience, LONGEST_PATIENCE), undoneAt: now };
    return { replicas: needed, history: undoes ? longer : { patience, undoneAt } };
  }

  const kept = { patience, scaledInAt, undoneAt };
  const enough = Math.max(needed, fewestForBusiest(situation));
  if (enough >= replicas) return { replicas, history: kept };
  const since = surplus?.since ?? now;
  const mostNeeded = Math.max(enough, surplus?.mostNeeded ?? 0);
  return windowsSince(since) >= patience
    ? { replicas: mostNeeded, history: { ...kept, scaledInAt: now } }
    : { replicas, history: { ...kept, surplus: { since, mostNeeded } } };
}

/** The workers that would keep up at that busy share, and also clear the backlog and what a restart adds to it. */
function demand({ load, windowMs }: Situation, busyShare: number, restart: number): number {
  const { inputRate, readRate, backlog } = load;
  const busy = totalBusy(load);
  if (readRate === 0) return busy / busyShare;
  const catchUpSeconds = (CATCH_UP * windowMs) / 1000;
  const wantedRate = inputRate / busyShare + (inputRate * restart) / CATCH_UP + backlog / catchUpSeconds;
  return (wantedRate * busy) / readRate;
}

/** Tasks are dealt whole. With 8 of them, 7 workers do no better than 4: one of them still has two. */
function effectiveWorkers(replicas: number, { widestStage }: Situation): number {
  return replicas >= widestStage ? replicas : widestStage / Math.ceil(widestStage / replicas);
}

function replicasFor(workers: number, situation: Situation): number {
  let replicas = situation.minReplicas;
  while (replicas < situation.maxReplicas && effectiveWorkers(replicas, situation) < workers) replicas++;
  return replicas;
}

/** A worker with a hot key has less room than the average for the work of those that go. */
function fewestForBusiest({ replicas, load }: Situation): number {
  const average = totalBusy(load) / replicas;
  const room = Math.max(0, HIGH_BUSY - Math.max(...load.busy));
  return Math.ceil((replicas * average) / (room + average) || 1);
}

export function totalBusy({ busy }: Load): number {
  return busy.reduce((sum, share) => sum + share, 0);
}
