import { readValue, writeValue } from '../values/codec.ts';
import type { Value } from '../values/value.ts';
import type { Fold } from './aggregate.ts';
import { compareStrictly } from './item.ts';
import { decodeValueInput, DELIMITED, encodeValueInput, tag, unknownField } from './wire.ts';

const BEST = tag(1, DELIMITED);

interface Extreme {
  best: Value;
}

function offerLowest(state: Extreme, input: Value): void {
  const { best } = state;
  if (typeof best === 'number' && typeof input === 'number' && input > best) return;
  if (best === null || compareStrictly(input, best) < 0) state.best = input;
}

function offerHighest(state: Extreme, input: Value): void {
  const { best } = state;
  if (typeof best === 'number' && typeof input === 'number' && input < best) return;
  if (best === null || compareStrictly(input, best) > 0) state.best = input;
}

function extremeFold(offer: (state: Extreme, input: Value) => void): Fold<Extreme, Value> {
  return {
    scalar: true,
    small: true,
    ordered: false,
    create: () => ({ best: null }),
    add: offer,
    merge(into, from) {
      if (from.best !== null) offer(into, from.best);
    },
    result: (state) => state.best,
    encode(state, writer) {
      if (state.best !== null) writeValue(writer.uint32(BEST), state.best);
    },
    decode(reader, end) {
      let best: Value = null;
      while (reader.pos < end) {
        const found = reader.uint32();
        if (found !== BEST) throw unknownField(found);
        best = readValue(reader);
      }
      return { best };
    },
    encodeInput: encodeValueInput,
    decodeInput: decodeValueInput,
  };
}

export const minFold = extremeFold(offerLowest);
export const maxFold = extremeFold(offerHighest);
