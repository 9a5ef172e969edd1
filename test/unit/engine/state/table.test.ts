import { describe, expect, it } from 'vitest';
import { readSortableNumber, sortableNumber } from '../../../../engine/bytes/sortable.ts';
import { TaskState } from '../../../../engine/state/task-state.ts';
import { ValueRow, valueRows } from '../../../../engine/state/value-row.ts';
import { DamagedDisk } from '../../../../engine/storage/block-store.ts';
import { MemoryDisk } from '../../../support/memory-disk.ts';
import { Random } from '../../../support/random.ts';

function open(disk: MemoryDisk, plan = 'plan') {
  const state = new TaskState(false);
  const table = state.forStep('step').table(valueRows<string>('note'));
  const timers = table.timers({ deadline: ({ time }) => time, byName: true });
  return { state, table, timers, label: state.openDisk(disk, plan, () => true) };
}

const plain = (row) => row && { keyId: row.keyId, order: row.order, name: row.name, value: row.value, time: row.time };
const compare = (a, b) => a.order - b.order || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0);

describe('a state table', () => {
  it('keeps a very heavy row in memory while it is in use, and does not count it as cache', () => {
    const { state, table } = open(new MemoryDisk());
    const [heavy, light] = [new ValueRow('a', 0, '', 'x'.repeat(2_000_000)), new ValueRow('b', 0, '', 'x')];
    const spill = (...rows) => {
      for (const row of rows) table.put(row);
      state.commit(() => undefined);
      state.save('');
      state.evict(0);
    };
    spill(heavy, light);
    for (let commit = 0; commit < 10; commit++) spill(heavy);
    expect([state.cachedBytes, table.get('a') === heavy, table.get('b') === light]).toEqual([0, true, false]);
    for (let commit = 0; commit < 10; commit++) spill();
    expect([table.get('a') === heavy, table.get('a')!.value.length]).toEqual([false, 2_000_000]);
  });

  it.each([
    ['a few hot keys', 3, 60],
    ['many small keys', 400, 2],
  ])('agrees with a plain list over %s, through evictions and restarts', (_, keys, orders) => {
    const random = new Random(keys);
    const upTo = (count: number) => random.below(count);
    const disk = new MemoryDisk();
    let { state, table, timers } = open(disk);
    let model: ReturnType<typeof plain>[] = [];
    for (let turn = 0; turn < 12_000; turn++) {
      const key = upTo(keys);
      const place = {
        keyId: key % 2 ? key : `é"${key}`,
        order: (upTo(orders) - 9) / 2,
        name: ['', 'a', 'ab', '😀', '\uffee'][upTo(5)]!,
      };
      const own = model.filter(({ keyId }) => keyId === place.keyId).sort(compare);
      const known = own.find((row) => compare(row, place) === 0);
      const action = upTo(100);
      if (action < 40) {
        const row =
          table.get(place.keyId, place.order, place.name) ?? new ValueRow(place.keyId, place.order, place.name, '');
        table.put(Object.assign(row, { value: `${turn}`.repeat(upTo(30)), time: upTo(9) ? upTo(50) : Infinity }));
        model = [...model.filter((each) => each !== known), plain(row)];
      } else if (action < 55) {
        const row = table.first(place.keyId, place.order, place.name);
        const expected = own.find((each) => compare(each, place) >= 0);
        expect(plain(row)).toEqual(expected);
        if (row !== undefined && action < 48) {
          table.delete(row);
          model = model.filter((each) => each !== expected);
        }
      } else if (action < 75) {
        expect(plain(table.last(place.keyId, place.order, place.name))).toEqual(
          own.findLast((each) => compare(each, place) < 0),
        );
      } else if (action < 85) {
        expect([plain(table.first(place.keyId)), plain(table.last(place.keyId))]).toEqual([own[0], own.at(-1)]);
      } else if (action < 95) {
        const [earliest] = model
          .filter(({ time }) => time <= 30)
          .sort((a, b) => a.time - b.time || compare({ ...a, order: 0 }, { ...b, order: 0 }));
        const row = timers.due(30);
        expect([row?.time, row?.name]).toEqual([earliest?.time, earliest?.name]);
        if (row === undefined) continue;
        expect(timers.next).toBe(row.time);
        table.delete(row);
        model = model.filter((each) => each.keyId !== row.keyId || compare(each, row) !== 0);
      } else {
        state.commit(() => undefined);
        state.save('');
        const { totals } = state;
        if (action < 99) state.evict(upTo(3) / 3);
        else ({ state, table, timers } = open(disk));
        state.resume(totals);
        expect([table.size, state.matches(totals)]).toEqual([model.length, true]);
      }
    }
    expect(new Set(Array.from(table.scan(), (row) => JSON.stringify(plain(row))))).toEqual(
      new Set(model.map((row) => JSON.stringify(row))),
    );
  });
});

describe('a local disk', () => {
  function filled(rounds: number, rows: number) {
    const disk = new MemoryDisk();
    const { state, table } = open(disk);
    for (let round = 0; round < rounds; round++) {
      for (let row = 0; row < rows; row++) {
        const old = table.get(`key ${(round - 2) * rows + row}`);
        if (old !== undefined) table.delete(old);
        table.put(new ValueRow(`key ${round * rows + row}`, 0, '', 'value', round));
      }
      state.commit(() => undefined);
      state.save(`round ${round}`);
      state.evict(0);
    }
    return disk;
  }
  const blocksOf = (disk: MemoryDisk) => [...disk.contents.values()].reduce((sum, blocks) => sum + blocks.size, 0);

  it('keeps few runs, and lets go of what was deleted', () => {
    const [short, long] = [filled(10, 500), filled(100, 500)];
    expect(long.runs().length).toBeLessThan(12);
    expect(blocksOf(long)).toBeLessThan(4 * blocksOf(short));
    const { table, label } = open(long);
    expect([label, table.size, table.get('key 49999')?.time, table.get('key 48999')]).toEqual([
      'round 99',
      1000,
      99,
      undefined,
    ]);
  });

  it('is emptied if another plan wrote it', () => {
    const disk = filled(2, 10);
    expect([open(disk, 'edited').label, disk.runs()]).toEqual([undefined, []]);
  });

  it('never gives a row from a block that has changed or gone', () => {
    const disk = filled(2, 500);
    for (const [run, blocks] of disk.contents) {
      for (const [number, bytes] of blocks) {
        for (const damaged of [
          Buffer.from(bytes).fill(0x55, 9, 10),
          bytes.subarray(0, -1),
          disk.get(run, number + 1),
        ]) {
          const copy = disk.copy();
          copy.contents.get(run)!.set(number, damaged!);
          const readAll = () => {
            const { table, timers } = open(copy);
            for (let row; (row = timers.due(9)) !== undefined;) table.delete(row);
            const again = open(copy).state;
            for (let id = 0; id < 1000; id++) again.apply(id, null);
          };
          expect(readAll, `block ${number} of run ${run}`).toThrow(DamagedDisk);
        }
      }
    }
  });
});

it('numbers sort as their texts do, and come back', () => {
  const numbers = [-Infinity, -Number.MAX_VALUE, -1e15, -1.5, -1, -5e-324, 0, 5e-324, 1, 1.5, 2 ** 53, Infinity];
  const texts = numbers.map(sortableNumber);
  expect(texts.toSorted().map((text) => readSortableNumber(text, 0))).toEqual(numbers);
  expect(sortableNumber(-0)).toBe(sortableNumber(0));
});
