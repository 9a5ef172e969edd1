import type { CompiledFlow, CompiledStep } from '../compiled.ts';
import { hasState, MAIN_PORT, OTHER_PORT, type Port, type Producer, producersOf, type StepNode } from '../graph.ts';
import { millis } from '../window.ts';
import type { Succession } from './succession.ts';

/** Where the old generation stood at the cut. */
export interface Past {
  /** For each old source. */
  readonly latestEventTime: readonly number[];
  /** The highest watermark of an old step's tasks, and its `wholeAfter`. */
  timesOf(former: StepNode): { readonly watermark: number; readonly wholeAfter: number };
}

/**
 * The `wholeAfter` of each step with state, by name. A new step has missed what came before the cut, so a window that
 * starts by that time, or an event of that time that looks back, would give a result that is not whole.
 */
export function startTimesOf(flow: CompiledFlow, succession: Succession, past: Past): Map<string, number> {
  /** For each node, the latest time of a result that a new reader of it does not get. */
  const missed = new Map<Producer, number>();
  const startTimes = new Map<string, number>();
  for (const source of succession.after.sources) {
    missed.set(
      source,
      Math.max(...succession.formerReadersOf(source).map(({ index }) => past.latestEventTime[index]!)),
    );
  }
  for (const node of succession.after.steps) {
    const step = flow.steps[node.index]!;
    const missedAt = (port: Port): number => Math.max(...producersOf(node, port).map((from) => missed.get(from)!));
    const former = succession.formerOf(node);
    let own = missedAt(MAIN_PORT);
    if (hasState(node)) {
      const old = former && past.timesOf(former);
      // A new `deduplicate` passes the repeats of events that it has not seen.
      if (old === undefined) own += step.deduplicate?.within ?? 0;
      const wholeAfter = old?.wholeAfter ?? wholeAfterOf(step, own, missedAt(OTHER_PORT));
      const early = step.trigger.early === undefined ? -Infinity : lastResultTime(step, own);
      const fired = old !== undefined && step.window !== undefined ? old.watermark : -Infinity;
      startTimes.set(node.name, wholeAfter);
      own = Math.max(own, early, fired, lastResultTime(step, wholeAfter));
    }
    missed.set(node, own);
  }
  return startTimes;
}

function wholeAfterOf({ window, lookup, join, node }: CompiledStep, missed: number, otherMissed: number): number {
  if (join) return otherMissed + join.before;
  if (lookup?.side === 'untimedTable') return -Infinity;
  if (lookup) return otherMissed + (lookup.side === 'events' && lookup.within < Infinity ? lookup.within : 0);
  switch (window?.kind) {
    case 'fixed':
    case 'firstEvent':
      return missed;
    case 'session':
      return missed + millis(node.spec.window?.session?.gap, 0);
    case 'trailing':
      return window.size < Infinity ? missed + window.size : -Infinity;
    default:
      return -Infinity;
  }
}

/** Of the windows that hold a time. A session may of course go on for longer. */
function lastResultTime({ window, node }: CompiledStep, time: number): number {
  if (!Number.isFinite(time)) return time;
  if (window?.kind === 'fixed') return window.grid.isHole(time) ? time : window.grid.lastEndOf(time) - 1;
  if (window?.kind === 'firstEvent') return time + window.size;
  return time + millis(node.spec.window?.session?.gap, 0);
}
