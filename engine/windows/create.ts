import type { WindowPlan } from '../plan/compiled.ts';
import { CountWindows } from './count.ts';
import { FirstEventWindows } from './first-event.ts';
import { FixedWindows } from './fixed.ts';
import { GlobalWindows } from './global.ts';
import { SessionWindows } from './sessions.ts';
import type { Trigger } from './trigger.ts';
import { UntilWindows } from './until.ts';
import type { WindowHost, Windows } from './windows.ts';

export function createWindows(plan: WindowPlan, trigger: Trigger, host: WindowHost): Windows {
  switch (plan.kind) {
    case 'fixed':
      return new FixedWindows(plan.grid, trigger, host);
    case 'firstEvent':
      return new FirstEventWindows(plan.size, trigger, host);
    case 'session':
      return new SessionWindows(plan, trigger, host);
    case 'global':
      return new GlobalWindows(plan.expireAfter, trigger, host);
    case 'count':
      return new CountWindows(plan, host);
    case 'until':
      return new UntilWindows(plan, host);
  }
}

/** Whether moving the watermark forward from `from` to `to` may fire a window, whatever windows are open. */
export function firesBetween(plan: WindowPlan, { early, lateness }: Trigger, from: number, to: number): boolean {
  if (to === Infinity || early?.eventTime !== undefined) return true;
  switch (plan.kind) {
    case 'fixed':
      return (
        from === -Infinity || plan.grid.endAfter(from) <= to || plan.grid.endAfter(from - lateness) <= to - lateness
      );
    case 'firstEvent':
    case 'session':
      return true;
    case 'global':
      return plan.expireAfter < Infinity;
    case 'count':
      return false;
    case 'until':
      return plan.byWatermark && plan.timeout < Infinity;
  }
}
