import { getHeapStatistics } from 'node:v8';
import { expect, it } from 'vitest';
import { MemoryBudget } from '../../../worker/memory.ts';

const usedHeap = () => getHeapStatistics().used_heap_size;

it('shrinks the share of state while the heap is full, then stalls, and goes on once it has room', () => {
  const memory = new MemoryBudget(2 * usedHeap());
  expect(memory.isFull(0)).toBe(false);
  expect(memory.share).toBe(memory.heapLimit / 2);

  const ballast: number[][] = [];
  for (let bytes = 0; bytes < memory.heapLimit; bytes += 800_000) ballast.push(new Array(100_000).fill(0.5));
  const shares: number[] = [];
  while (shares.length < 20 && !memory.isFull(0)) shares.push(memory.share);
  expect(shares).toEqual([...new Set(shares)].sort((a, b) => b - a));
  expect(shares.at(-1)).toBeCloseTo(memory.heapLimit / 50);
  expect(memory.stall).toMatchObject({ reason: 'StateTooLarge', message: expect.stringContaining('worker.resources') });

  ballast.length = 0;
  expect(memory.isFull(9999)).toBe(true);
  expect(memory.isFull(10_000)).toBe(false);
  expect(memory.stall).toBeUndefined();
});
