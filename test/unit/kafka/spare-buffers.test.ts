import { expect, it } from 'vitest';
import { borrowBuffer, giveBack } from '../../../kafka/spare-buffers.ts';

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

it('never lends a buffer that is not its own', () => {
  const foreign = Buffer.allocUnsafeSlow(borrowBuffer(BYTES).buffer.byteLength);
  giveBack(foreign);
  expect(borrowBuffer(BYTES).buffer === foreign.buffer).toBe(false);
});
