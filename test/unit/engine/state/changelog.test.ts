import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeLogEntry, entryIdOf } from '../../../../engine/state/log-record.ts';
import { TaskState } from '../../../../engine/state/task-state.ts';
import { ValueRow, valueRows } from '../../../../engine/state/value-row.ts';
import { MemoryDisk } from '../../../support/memory-disk.ts';

function task(tableBacked: boolean) {
  const state = new TaskState(tableBacked);
  const table = state.forStep('totals').table(valueRows<string>('note'));
  const log: { key: string; id: number; value: Buffer | null }[] = [];
  const commit = () =>
    state.commit((key, value) =>
      log.push({ key: String(key), id: entryIdOf(key.contents()), value: value?.copy() ?? null }),
    );
  const add = (key: string, value: string) => {
    const row = new ValueRow(key, 0, '', value);
    table.put(row);
    return row;
  };
  return { state, table, log, commit, add, values: () => Array.from(table.scan(), ({ value }) => value).sort() };
}

/** The restored values, or undefined if the checksum refuses them. With `spills`, each row leaves memory at once. */
function restored({ state: { totals } }, records, spills = false) {
  const { state, values } = task(false);
  state.openDisk(new MemoryDisk(), '', () => true);
  for (const { id, value } of records) {
    state.apply(id, value);
    if (!spills) continue;
    state.save('');
    state.evict(0);
  }
  return state.matches(totals) ? values() : undefined;
}

const change = fc.record({ key: fc.nat(5), kind: fc.constantFrom('write', 'write', 'delete', 'move', 'refill') });
const histories = fc.array(fc.array(change, { maxLength: 6 }), { minLength: 1, maxLength: 20 });

function play(history, tableBacked: boolean) {
  const written = task(tableBacked);
  const { state, table, add, commit } = written;
  let serial = 0;
  for (const changes of history) {
    for (const { key, kind } of changes) {
      if (kind === 'refill') state.renumberAll();
      const row = table.first(`a/${key}`) ?? add(`a/${key}`, '');
      row.value = `value ${serial++}`;
      if (kind === 'delete') table.delete(row);
      else if (kind === 'move') table.move(row, 1 - row.order);
      else table.put(row);
    }
    commit();
  }
  return written;
}

describe('the state log', () => {
  it('restores the live rows, whole or compacted', async () => {
    const property = fc.property(histories, fc.boolean(), (history, spills) => {
      const written = play(history, false);
      const newest = new Map(written.log.map((record) => [record.key, record]));
      const compacted = written.log.filter((record) => newest.get(record.key) === record && record.value !== null);
      expect(restored(written, written.log, spills)).toEqual(written.values());
      expect(restored(written, compacted, spills)).toEqual(written.values());
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("restores the same when the log is read again from any point, or a table's rows come in any order", async () => {
    const property = fc.property(histories, fc.nat(), fc.boolean(), (history, spin, spills) => {
      const written = play(history, true);
      const { log } = written;
      const interleaved = log.toSorted((a, b) => ((a.id * (spin + 1)) % 7) - ((b.id * (spin + 1)) % 7));
      expect(restored(written, [...log, ...log.slice(spin % (log.length + 1))], spills)).toEqual(written.values());
      expect(restored(written, interleaved, spills)).toEqual(written.values());
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    ['a lost entry', 0],
    ['a stale entry', 3],
    ['a lost tombstone', 4],
  ])('refuses a log with %s', (_, missing) => {
    const written = task(false);
    const [, b, c] = ['a', 'b', 'c'].map((key) => written.add(key, key));
    written.commit();
    b!.value = 'newer';
    written.table.put(b!);
    written.table.delete(c!);
    written.commit();
    expect(restored(written, written.log)).toEqual(['a', 'newer']);
    expect(restored(written, written.log.toSpliced(missing, 1))).toBeUndefined();
  });

  it('cuts an entry of several MiB into records that any broker takes, and joins them again', () => {
    const written = task(false);
    const large = written.add('large', '0123456789'.repeat(300_000));
    written.add('small', 'small');
    written.commit();
    expect(Math.max(...written.log.map(({ value }) => value!.length))).toBeLessThan(600 * 1024);
    expect(restored(written, written.log.toReversed(), true)?.map((value) => value === large.value)).toEqual([
      true,
      false,
    ]);
    expect(restored(written, written.log.slice(1))).toBeUndefined();
    large.value = 'shrunk';
    written.table.put(large);
    written.commit();
    expect(restored(written, written.log)).toEqual(['shrunk', 'small']);
  });

  it('does not take the pieces of large entries for closed ids', () => {
    const { state, add } = task(true);
    const value = 'x'.repeat(1_100_000);
    for (let key = 0; key < 140; key++) add(String(key), value);
    state.commit(() => undefined);
    expect([state.renumbering, state.totals.floor]).toEqual([false, 0]);
  });

  it('moves a long-lived row, on the disk too, so that the floor can pass the closed ones', () => {
    const written = task(true);
    const { state, table, add, commit } = written;
    state.openDisk(new MemoryDisk(), '', () => true);
    add('old', 'old');
    for (let round = 0; round < 1000; round++) {
      add('brief', 'brief');
      commit();
      state.save('');
      state.evict(0);
      table.delete(table.get('brief')!);
      commit();
      expect(state.totals.nextId - state.totals.floor).toBeLessThan(300);
    }
    expect(written.log.filter(({ value }) => decodeLogEntry(value!).fate === 2).length).toBeGreaterThan(2);
    expect(restored(written, written.log)).toEqual(['old']);
  });
});
