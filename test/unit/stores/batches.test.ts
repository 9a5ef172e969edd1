import { expect, it } from 'vitest';
import { chunksOf } from '../../../stores/batches.ts';

it('ends a chunk at either limit, and gives an oversized item one of its own', () => {
  const chunks = chunksOf([9, 1, 1, 1, 1, 4, 2, 9], { items: 3, bytes: 5, bytesOf: (size) => size });
  expect([...chunks]).toEqual([[9], [1, 1, 1], [1, 4], [2], [9]]);
  expect([...chunksOf([], { items: 3 })]).toEqual([]);
});
