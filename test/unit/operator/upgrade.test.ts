import { afterEach, expect, test, vi } from 'vitest';
import { canonicalJson } from '../../../operator/digest.ts';
import { FlowUpgrade } from '../../../operator/flow/upgrade/flow-upgrade.ts';
import { UpgradeGate } from '../../../operator/flow/upgrade/gate.ts';
import { done, waiting } from '../../../operator/outcome.ts';

const TIMEOUT_MS = 600_000;
const ACCEPTED = { spec: {}, secrets: '' } as never;
const STARTING = waiting('WorkersStarting', 'Its image cannot be pulled.');

afterEach(() => vi.useRealTimers());

/** Flows with these statuses, behind a gate that lets two through. */
function fleet(...statuses: object[]) {
  const states = [{ phase: 'Active', accepted: canonicalJson(ACCEPTED) }];
  const flows = statuses.map((status, uid) => ({ metadata: { uid }, status: { states, ...status } }) as never);
  const gate = new UpgradeGate(() => flows, 2);
  return flows.map((flow) => {
    const upgrade = new FlowUpgrade(gate, TIMEOUT_MS, flow);
    return { ask: () => upgrade.admits(flow, ACCEPTED, 'other'), follow: (outcome) => upgrade.follow(flow, outcome) };
  });
}

test('a flow that is not back in time halts the upgrade, is told of once, and takes the rollback itself', () => {
  vi.useFakeTimers();
  const [slow, next] = fleet({}, {});
  expect([slow.ask(), slow.follow(STARTING)]).toEqual([true, undefined]);
  vi.advanceTimersByTime(TIMEOUT_MS + 1);
  expect([slow.follow(STARTING), slow.follow(STARTING)]).toEqual([expect.stringContaining('be pulled'), undefined]);
  expect([next.ask(), slow.ask()]).toEqual([false, true]);
  slow.follow(done('Running', ''));
  expect(next.ask()).toBe(true);
});

test('a flow that was broken before takes no turn from the others', () => {
  const broken = { conditions: [{ type: 'Producing', reason: 'NotRunning' }] };
  expect(fleet(broken, {}, {}, {}).map(({ ask }) => ask())).toEqual([true, true, true, false]);
});

test("a flow that is moving its state for its owner's edit does not wait for a halted upgrade", () => {
  const [, moving, other] = fleet({ upgrade: { phase: 'Failed' } }, { move: {} }, {});
  expect([moving.ask(), other.ask()]).toEqual([true, false]);
});
