import type { WindowPlan } from '../plan/compiled.ts';
import { Deduplicator, PassThrough } from '../processors/deduplicate.ts';
import { EventOrder } from '../processors/event-order.ts';
import { Join } from '../processors/join.ts';
import { createLookup } from '../processors/lookup.ts';
import type { Processor, ProcessorHost } from '../processors/processor.ts';
import { Scan } from '../processors/scan.ts';
import { TableRows } from '../processors/table-rows.ts';
import { CountWindows } from '../windows/count.ts';
import { FirstEventWindows } from '../windows/first-event.ts';
import { FixedWindows } from '../windows/fixed.ts';
import { GlobalWindows } from '../windows/global.ts';
import { SessionWindows } from '../windows/sessions.ts';
import { TrailingWindows } from '../windows/trailing.ts';
import { UntilWindows } from '../windows/until.ts';
import { CurrentRowWindows } from '../windows/updates/current-rows.ts';
import { fixedPlacement, globalPlacement } from '../windows/updates/placement.ts';

/** A step's processors, each wrapped around the next: event order, `deduplicate`, and then the rest. */
export function createProcessors(host: ProcessorHost): { outermost: Processor; innermost: Processor } {
  const { deduplicate, inEventOrder } = host.step;
  let innermost!: Processor;
  const createUnordered = (innerHost: ProcessorHost): Processor => {
    innermost = createInnermost(innerHost);
    return deduplicate === undefined ? innermost : new Deduplicator(deduplicate, innerHost, innermost);
  };
  const outermost = inEventOrder ? new EventOrder(host, createUnordered) : createUnordered(host);
  return { outermost, innermost };
}

function createInnermost(host: ProcessorHost): Processor {
  const { window, lookup, join, scan, table } = host.step;
  if (window) return createWindows(window, host);
  if (lookup) return createLookup(lookup, host);
  if (join) return new Join(join, host);
  if (scan) return new Scan(scan, host);
  return table ? new TableRows(table, host) : new PassThrough(host);
}

function createWindows(plan: WindowPlan, host: ProcessorHost): Processor {
  const { step, time } = host;
  switch (plan.kind) {
    case 'fixed':
      if (step.overUpdates) return new CurrentRowWindows(fixedPlacement(plan.grid, time), host);
      return new FixedWindows(plan.grid, host);
    case 'firstEvent':
      return new FirstEventWindows(plan.size, host);
    case 'session':
      return new SessionWindows(plan, host);
    case 'global':
      if (step.overUpdates) return new CurrentRowWindows(globalPlacement(plan.expireAfter, time), host);
      return new GlobalWindows(plan.expireAfter, host);
    case 'count':
      return new CountWindows(plan, host);
    case 'until':
      return new UntilWindows(plan, host);
    case 'trailing':
      return new TrailingWindows(plan, host);
  }
}
