import { expect, it, onTestFinished, vi } from 'vitest';
import { borrowBuffer, giveBack } from '../../../engine/bytes/spare-buffers.ts';

const BYTES = 100_000;

it('lends memory again only after it is given back, and to one borrower', () => {
  const [first, second] = [borrowBuffer(BYTES), borrowBuffer(BYTES)];
  expect(second.buffer === first.buffer).toBe(false);
  giveBack(first.subarray(10));
  giveBack(first);
  const [third, fourth] = [borrowBuffer(BYTES + 1), borrowBuffer(BYTES)];
  expect([third.buffer === first.buffer, fourth.buffer === first.buffer]).toEqual([true, false]);
  expect(third.length).toBe(BYTES + 1);
});

it('keeps a spare that is in demand, and lets go of one that is not', async () => {
  vi.useFakeTimers().resetModules();
  onTestFinished(() => void vi.useRealTimers());
  const fresh = await import('../../../engine/bytes/spare-buffers.ts');
  const first = fresh.borrowBuffer(BYTES);
  fresh.giveBack(first);
  const isLentAfter = (ms: number) => {
    vi.advanceTimersByTime(ms);
    const buffer = fresh.borrowBuffer(BYTES);
    fresh.giveBack(buffer);
    return buffer.buffer === first.buffer;
  };
  expect([4000, 4000, 4000, 4000, 10_000].map(isLentAfter)).toEqual([true, true, true, true, false]);
});

it('never lends a buffer that is not its own', () => {
  const foreign = Buffer.allocUnsafeSlow(borrowBuffer(BYTES).buffer.byteLength);
  giveBack(foreign);
  expect(borrowBuffer(BYTES).buffer === foreign.buffer).toBe(false);
});

it('keeps no more spares than its limit allows', async () => {
  vi.resetModules();
  const fresh = await import('../../../engine/bytes/spare-buffers.ts');
  fresh.limitSpares(2 * BYTES);
  const given = [fresh.borrowBuffer(BYTES), fresh.borrowBuffer(BYTES)];
  given.forEach(fresh.giveBack);
  const again = [fresh.borrowBuffer(BYTES), fresh.borrowBuffer(BYTES)];
  expect(again.map(({ buffer }) => given.some((old) => old.buffer === buffer))).toEqual([true, false]);
});
