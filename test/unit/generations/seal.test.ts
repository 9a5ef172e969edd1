import { expect, test } from 'vitest';
import type { CutMarks } from '../../../generations/cut-marks.ts';
import { sealIfWhole } from '../../../generations/cuts.ts';
import type { Ledger } from '../../../generations/ledger.ts';
import type { PendingCut } from '../../../generations/record.ts';
import { finishSnapshot } from '../../../generations/snapshots.ts';

const cut: PendingCut = { id: 1, topic: 'cut', width: 1, phase: 'Cutting' };

/** A whole cut, whose seal lies behind an open transaction until someone waits for it. */
function hiddenSeal() {
  const events: string[] = [];
  const marks = {
    cut: cut.id,
    isWhole: true,
    sealedAt: undefined as number | undefined,
    add: () => Promise.resolve(void events.push('seal written')),
    until(isDone: () => boolean) {
      if (isDone()) return Promise.resolve();
      events.push('seal read');
      marks.sealedAt = 5;
      return Promise.resolve();
    },
  };
  const ledger = {
    record: { cut } as { cut?: PendingCut },
    cluster: { topics: () => Promise.resolve(new Map([[cut.topic, {}]])) },
    read: () => Promise.resolve(ledger.record),
    replace(_before: unknown, record: { cut?: PendingCut }) {
      events.push('cut ended');
      ledger.record = record;
      return Promise.resolve();
    },
  };
  return { events, marks: marks as unknown as CutMarks, ledger: ledger as unknown as Ledger };
}

test('a cut is not sealed until its seal has been read back', async () => {
  const { marks, ledger } = hiddenSeal();
  expect(await sealIfWhole(ledger, cut, marks)).toBeUndefined();
  marks.sealedAt = 5;
  expect(await sealIfWhole(ledger, cut, marks)).toBe(ledger.record);
});

test('a snapshot ends only once its seal can be read', async () => {
  const { events, marks, ledger } = hiddenSeal();
  expect(await finishSnapshot(ledger, cut, marks, new AbortController().signal)).toBe(true);
  expect(events).toEqual(['seal written', 'seal read', 'cut ended']);
});
