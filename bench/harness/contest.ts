import type { Measured } from './measure.ts';
import type { Session } from './session.ts';
import { failure, type Row } from './suite.ts';
import { median } from './usage.ts';

const OURS = 'mullion';
/** Below this, a last quarter that is faster than the third cannot be told from noise. */
const STILL_RISING = 1.15;

export interface Contest {
  readonly name: string;
  /** The events that each engine starts with. */
  readonly sizes: Readonly<Record<string, number>>;
  run(engine: string, events: number): Promise<Measured>;
}

/** Each engine's runs, by round. */
export type Runs = Map<string, Measured[]>;

export interface Outcome {
  readonly runs: Runs;
  readonly rows: Row[];
}

/**
 * Runs the engines in turn, round after round. In the first round, an engine whose rate is still rising at the end runs
 * again on twice the events, and keeps that size. Mullion goes last, and reads at least as much as any peer.
 */
export async function hold(session: Session, { name, sizes: firstSizes, run }: Contest): Promise<Outcome> {
  const sizes = { ...firstSizes };
  const engines = Object.keys(sizes).sort((a, b) => Number(a === OURS) - Number(b === OURS));
  const runs: Runs = new Map(engines.map((engine) => [engine, []]));
  const failures: Row[] = [];
  const runWarm = async (engine: string, doublings: number): Promise<Measured> => {
    const measured = session.note(`${name} on ${engine}`, await run(engine, sizes[engine]!));
    if (measured.rise <= STILL_RISING || doublings === 0 || measured.results !== 'exact') return measured;
    sizes[engine]! *= 2;
    return runWarm(engine, doublings - 1);
  };
  for (let round = 0; round < session.rounds; round++) {
    for (const [engine, own] of runs) {
      if (engine === OURS) sizes[OURS] = Math.max(...Object.values(sizes));
      try {
        own.push(await runWarm(engine, round === 0 ? session.doublings : 0));
      } catch (error) {
        failures.push({ Job: name, Engine: engine, ...failure(error as Error) });
        runs.delete(engine);
      }
    }
  }
  const rows = [...runs.keys()].map((engine) => ({ Job: name, Engine: engine, ...summary(runs, engine) }));
  return { runs, rows: [...rows, ...failures] };
}

/** Mullion's figure over a peer's, for each round. */
export function ratios(runs: Runs, peer: string, figure: 'warm' | 'warmWithBroker'): number[] {
  const [ours, theirs] = [runs.get(OURS), runs.get(peer)];
  return ours && theirs && peer !== OURS ? ours.map((run, round) => run[figure] / theirs[round]![figure]) : [];
}

function summary(runs: Runs, engine: string): Row {
  const own = runs.get(engine)!;
  const each = (figure: Exclude<keyof Measured, 'results'>, unit = 1) => own.map((run) => run[figure] / unit);
  return {
    Events: own[0]!.events,
    Warm: ranged(each('warm', 1000), 0),
    'With broker': ranged(each('warmWithBroker', 1000), 0),
    'Mullion ÷ this': ranged(ratios(runs, engine, 'warm'), 2),
    'The same, with broker': ranged(ratios(runs, engine, 'warmWithBroker'), 2),
    'Peak MiB': ranged(each('peakMib'), 0),
    Rise: median(each('rise')),
    Whole: Math.round(median(each('whole', 1000))),
    'Wall s': Math.round(median(each('wallSeconds'))),
    'Start s': median(each('startSeconds')).toFixed(1),
    Results: own.find(({ results }) => results !== 'exact')?.results ?? 'exact',
  };
}

/** The median, and after it the range. */
function ranged(values: readonly number[], places: number): string {
  if (values.length < 2) return values[0]?.toFixed(places) ?? '';
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)];
  return `${middle.toFixed(places)} (${least.toFixed(places)} to ${most.toFixed(places)})`;
}

/** Writes an input of each size at its first use. */
export function bySize<T>(write: (events: number) => Promise<T>): {
  of(events: number): Promise<T>;
  all(): Promise<T[]>;
} {
  const inputs = new Map<number, Promise<T>>();
  return {
    of: (events) => inputs.get(events) ?? inputs.set(events, write(events)).get(events)!,
    all: () => Promise.all(inputs.values()),
  };
}
