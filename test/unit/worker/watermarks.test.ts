import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NO_PROGRESS, type Progress, WatermarkMerge } from '../../../engine/time/watermarks.ts';

const active = (watermark, movedAt = 0): Progress => ({ watermark, movedAt, idle: false, settled: movedAt });
const idle = (watermark, settled, movedAt = 0): Progress => ({ watermark, movedAt, idle: true, settled });
const ended = active(Infinity);
const holding = () => new WatermarkMerge(-Infinity, 0, false);

describe('merging watermarks', () => {
  it('takes the minimum, and waits for an input that has said nothing', () => {
    const merge = holding();
    expect(merge.update([active(50), NO_PROGRESS]).watermark).toBe(-Infinity);
    expect(merge.update([active(50), active(20)]).watermark).toBe(20);
  });

  it('never goes back when an input joins behind it', () => {
    const merge = new WatermarkMerge(40, 0, false);
    expect(merge.update([active(50), active(20)]).watermark).toBe(40);
  });

  it('leaves an idle input out only once it was found empty after the watermark arose', () => {
    const merge = holding();
    expect(merge.update([active(50, 1000), idle(10, 900)]).watermark).toBe(-Infinity);
    expect(merge.update([active(50, 1000), idle(10, 1001)]).watermark).toBe(50);
  });

  it('keeps moving under steady input, one confirmation behind', () => {
    const merge = holding();
    const seen = [1, 2, 3, 4].map((n) => merge.update([active(n * 10, n * 1000), idle(0, n * 1000 - 500)]).watermark);
    expect(seen).toEqual([-Infinity, 10, 20, 30]);
  });

  it('drops a waiting watermark when the idle input turns out to have events', () => {
    const merge = holding();
    merge.update([active(50, 1000), idle(10, 900)]);
    expect(merge.update([active(50, 1000), active(15, 1100)]).watermark).toBe(15);
  });

  it('holds at the highest when all are idle', () => {
    const merge = holding();
    merge.update([idle(50, 1000), idle(10, 1000)]);
    expect(merge.update([idle(50, 9000), idle(10, 9000)])).toMatchObject({ watermark: 50, idle: true });
  });

  it('advances at the pace of the slowest confirmation when told to', () => {
    const merge = new WatermarkMerge(-Infinity, 0, true);
    merge.update([idle(50, 1000), idle(10, 1000)]);
    expect(merge.update([idle(50, 9000), idle(10, 1300)]).watermark).toBe(350);
    expect(merge.update([active(60, 9500), idle(10, 9600)]).watermark).toBe(350);
  });

  it('does not advance over time in which an input woke and went idle again', () => {
    const merge = new WatermarkMerge(-Infinity, 0, true);
    merge.update([idle(0, 1000)]);
    expect(merge.update([idle(5000, 10_000, 5000)]).watermark).toBe(5000);
  });

  it('has a restored watermark confirmed afresh by inputs that are idle elsewhere', () => {
    const restored = new WatermarkMerge(50, 2000, false).update([active(50, 2000)]);
    expect(holding().update([restored, idle(10, 900)]).watermark).toBe(-Infinity);
  });

  it('ends only when every input has, not when the rest are idle', () => {
    const merge = holding();
    expect(merge.update([ended, idle(10, 1000)]).watermark).toBe(10);
    expect(merge.update([ended, ended]).watermark).toBe(Infinity);
  });

  it('never passes an event that was written before the watermark arose, however late each input is read', async () => {
    const moves = fc.array(fc.tuple(fc.constantFrom('write', 'read'), fc.nat(2)), { minLength: 50, maxLength: 300 });
    const property = fc.property(moves, (script) => {
      // Event time is the time of writing, so no event may ever be late.
      const inputs = [0, 1, 2].map(() => ({ unread: [] as number[], progress: NO_PROGRESS, lastEventAt: 0 }));
      const merge = holding();
      script.forEach(([move, index], now) => {
        const input = inputs[index];
        if (move === 'write') return void input.unread.push(now);
        const time = input.unread.shift();
        if (time !== undefined) {
          expect(time).toBeGreaterThanOrEqual(merge.progress.watermark);
          input.lastEventAt = now;
          input.progress = { ...input.progress, watermark: time, movedAt: now };
        }
        const settled = input.unread.length === 0 ? now : input.progress.settled;
        input.progress = { ...input.progress, settled, idle: settled - input.lastEventAt >= 3 };
        merge.update(inputs.map(({ progress }) => progress));
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
