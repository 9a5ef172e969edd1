import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';

const BYTES = 100_000;

// The spares and their limit belong to the process, which other test files share.
let spares: typeof import('../../../engine/bytes/spare-buffers.ts');
beforeEach(async () => {
  vi.resetModules();
  spares = await import('../../../engine/bytes/spare-buffers.ts');
});

it('lends memory again only after it is given back, and to one borrower', () => {
  const { borrowBuffer, giveBack } = spares;
  const [first, second] = [borrowBuffer(BYTES), borrowBuffer(BYTES)];
  expect(second.buffer === first.buffer).toBe(false);
  giveBack(first.subarray(10));
  giveBack(first);
  const [third, fourth] = [borrowBuffer(BYTES + 1), borrowBuffer(BYTES)];
  expect([third.buffer === first.buffer, fourth.buffer === first.buffer]).toEqual([true, false]);
  expect(third.length).toBe(BYTES + 1);
});

it('keeps a spare that is in demand, and lets go of one that is not', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { borrowBuffer, giveBack } = spares;
  const first = borrowBuffer(BYTES);
  giveBack(first);
  const isLentAfter = (ms: number) => {
    vi.advanceTimersByTime(ms);
    const buffer = borrowBuffer(BYTES);
    giveBack(buffer);
    return buffer.buffer === first.buffer;
  };
  expect([4000, 4000, 4000, 4000, 10_000].map(isLentAfter)).toEqual([true, true, true, true, false]);
});

it('never lends a buffer that is not its own', () => {
  const { borrowBuffer, giveBack } = spares;
  const foreign = Buffer.allocUnsafeSlow(borrowBuffer(BYTES).buffer.byteLength);
  giveBack(foreign);
  expect(borrowBuffer(BYTES).buffer === foreign.buffer).toBe(false);
});

it('keeps no more spares than its limit allows', () => {
  const { borrowBuffer, giveBack, limitSpares } = spares;
  limitSpares(2 * BYTES);
  onTestFinished(() => limitSpares(Infinity));
  const given = [borrowBuffer(BYTES), borrowBuffer(BYTES)];
  given.forEach(giveBack);
  const again = [borrowBuffer(BYTES), borrowBuffer(BYTES)];
  expect(again.map(({ buffer }) => given.some((old) => old.buffer === buffer))).toEqual([true, false]);
});
