import { varintTag } from '../bytes/wire.ts';
import type { Fold } from './aggregate.ts';
import { readCount, unknownField } from './wire.ts';

const COUNT = varintTag(1);

export const countFold: Fold<{ count: number }, true> = {
  scalar: true,
  small: true,
  ordered: false,
  create: () => ({ count: 0 }),
  add(state) {
    state.count++;
  },
  merge(into, from) {
    into.count += from.count;
  },
  result: (state) => state.count,
  encode(state, writer) {
    if (state.count !== 0) writer.uint32(COUNT).uint64(state.count);
  },
  decode(reader, end) {
    let count = 0;
    while (reader.pos < end) {
      const found = reader.uint32();
      if (found !== COUNT) throw unknownField(found);
      count = readCount(reader);
    }
    return { count };
  },
  cells: {
    empty: [0],
    add(cells, at) {
      cells[at]!++;
      return true;
    },
    merge(cells, at, from, fromAt) {
      cells[at]! += from[fromAt]!;
      return true;
    },
    mergeInto(state, cells, at) {
      state.count += cells[at]!;
    },
  },
};
