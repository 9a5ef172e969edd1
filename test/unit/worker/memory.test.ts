import { getHeapStatistics } from 'node:v8';
import { expect, it } from 'vitest';
import { MemoryBudget } from '../../../worker/memory.ts';

const MINUTE = 60_000;
const usedHeap = () => getHeapStatistics().used_heap_size;

it('pauses and shrinks the share of state while the heap is full, then stalls, and recovers once it has room', () => {
  const memory = new MemoryBudget(3 * usedHeap());
  expect(memory.isFull(0)).toBe(false);
  expect(memory.share).toBe(memory.heapLimit / 2);

  const ballast: number[][] = [];
  for (let bytes = 0; bytes < memory.heapLimit; bytes += 800_000) ballast.push(new Array(100_000).fill(0.5));
  let now = 0;
  const shares: number[] = [];
  for (; shares.length < 20 && memory.isFull((now += MINUTE)) && !memory.stall;) {
    shares.push(memory.share);
    expect([memory.isFull(now + 1), memory.share]).toEqual([true, shares.at(-1)]);
  }
  expect(shares).toEqual([...new Set(shares)].sort((a, b) => b - a));
  expect(shares.at(-1)).toBeCloseTo(memory.heapLimit / 50);
  expect(memory.stall).toMatchObject({ reason: 'StateTooLarge', message: expect.stringContaining('worker.resources') });

  ballast.length = 0;
  expect(memory.isFull(now + 1)).toBe(true);
  for (let look = 0; look < 12; look++) expect(memory.isFull((now += MINUTE))).toBe(false);
  expect([memory.stall, memory.share]).toEqual([undefined, memory.heapLimit / 2]);
});

it('gives up state for buffers, and then reads on, since only reading frees those that hold fetched records', () => {
  // Other tests' dead buffers must not count in the start. A second collection waits for the first to free them.
  for (let collections = 0; collections < 3; collections++) new MemoryBudget(1).isFull(0);
  const memory = new MemoryBudget(3 * usedHeap());
  const fetched = Buffer.allocUnsafeSlow(memory.heapLimit + 64 * 2 ** 20);
  let pauses = 0;
  for (let now = MINUTE; pauses < 20 && memory.isFull(now); now += MINUTE) pauses++;
  expect(pauses).toBeGreaterThan(1);
  expect([memory.isFull(30 * MINUTE), memory.stall]).toEqual([false, undefined]);
  expect(memory.share).toBeLessThan(fetched.length / 50);
});

it('lends what tasks with little state leave of their shares to those with much, and takes it back', () => {
  const memory = new MemoryBudget(800);
  const [big, bigger, small, empty] = [{}, {}, {}, {}];
  for (const [index, user] of [big, bigger, small, empty].entries()) memory.note(user, [60, 90, 10, 0][index]!);
  expect([big, bigger, small, empty].map((user) => memory.shareOf(user))).toEqual([190, 190, 100, 100]);
  memory.note(small, 50);
  memory.note(empty, 80);
  expect(memory.shareOf(big)).toBe(100);
});
