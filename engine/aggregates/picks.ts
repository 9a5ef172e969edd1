import type { Fold, Order } from './aggregate.ts';
import { decodeItem, encodeItem, itemOf, type Item, type Ranked, type Ranking } from './item.ts';

interface Pick {
  best: Item | null;
}

/** Keeps the one value that `ranking` puts first: `first`, `last`, `minBy` and `maxBy`. */
export function pickFold(ranking: Ranking): Fold<Pick, Ranked> {
  const wins = (state: Pick, input: Ranked, order: Order): boolean =>
    state.best === null || ranking(input, order, state.best) < 0;
  return {
    scalar: true,
    small: true,
    ordered: true,
    create: () => ({ best: null }),
    add(state, input, order) {
      if (wins(state, input, order)) state.best = itemOf(input, order);
    },
    merge(into, { best }) {
      if (best !== null && wins(into, best, best)) into.best = best;
    },
    result: (state) => state.best?.value ?? null,
    encode(state, writer) {
      if (state.best !== null) encodeItem(state.best, writer);
    },
    decode: (reader, end) => ({ best: reader.pos < end ? decodeItem(reader, end) : null }),
  };
}
