import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { CLOSED, type Slot } from '../../../stores/adapter/records.ts';
import { Slots } from '../../../stores/adapter/slots.ts';

const names = (slots: Iterable<Slot>) => [...new Set([...slots].map(({ id, rank }) => `${id}@${rank}`))].sort();

it("offers every record for removal but each id's highest, and that one only below the floor", async () => {
  const ids = fc.constantFrom(0, 7, 8, 4095, 4096, 2 ** 40);
  const slot = fc.record({ id: ids, rank: fc.constantFrom(0, 1, 2, CLOSED) });
  const property = fc.property(fc.array(slot, { maxLength: 30 }), ids, (written, floor) => {
    const slots = new Slots();
    for (const each of written) slots.add(each);
    const isOutranked = ({ id, rank }: Slot) => written.some((other) => other.id === id && other.rank > rank);
    const highest = written.filter((each) => !isOutranked(each));
    expect(names(slots.outranked())).toEqual(names(written.filter(isOutranked)));
    expect(names(slots.below(floor))).toEqual(names(highest.filter(({ id }) => id < floor)));

    for (const each of [...slots.outranked(), ...slots.below(floor)]) slots.remove(each);
    expect(names(slots.outranked())).toEqual([]);
    expect(names(slots.below(Infinity))).toEqual(names(highest.filter(({ id }) => id >= floor)));
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});
