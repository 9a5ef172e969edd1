import { describe, expect, it } from 'vitest';
import { Pacing } from '../../../worker/tasks/pacing.ts';

function committedAt(time: number, beat?: number) {
  const pacing = new Pacing(1000, beat);
  pacing.committed(time - 20, time);
  return pacing;
}

describe('a source task', () => {
  it('commits on the next beat, wherever its last commit fell', () => {
    expect([5250, 5700, 6249].map((time) => committedAt(time, 250).dueAt('changes', time))).toEqual([6250, 6250, 6250]);
  });

  it('does not wait for the beat with a result that someone awaits', () => {
    expect(committedAt(5300, 250).dueAt('awaited', 5300)).toBe(5340);
  });
});

describe('a later stage', () => {
  it('commits an interval after its last commit, while changes keep coming', () => {
    expect(committedAt(5000).dueAt('changes', 5010)).toBe(6000);
    expect(committedAt(5000).dueAt('catchingUp', 5010)).toBe(9000);
  });

  it("waits for the rest of a beat's packets, counted from the first", () => {
    const pacing = committedAt(5000);
    expect([9000, 9400].map((now) => pacing.dueAt('changes', now))).toEqual([9750, 9750]);
  });
});
