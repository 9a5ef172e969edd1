import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decodeEntryKey, decodeLogEntry, entryDigest } from '../../../engine/state/log-record.ts';
import * as records from '../../../worker/state/records.ts';

const CHECKPOINT: records.Checkpoint = {
  installation: 'here',
  shape: { 'steps[0].key': 'abc' },
  inputs: [{ topic: 'in', topicId: 'id', partition: 9, offset: 2 ** 40 + 1, watermark: -Infinity, stopOffset: -1 }],
  upstream: [{ watermark: Infinity, movedAt: 5, idle: true, settled: 6 }],
  watermark: -7,
  clock: 1_700_000_000_000,
  settled: 1_699_999_999_000,
  stageProgress: Buffer.from([1, 2]),
  nextId: 9,
  floor: 3,
  checksum: 2 ** 51 + 1,
  idle: true,
  firstPartitions: { in: 4 },
  stopAt: 'Latest',
};

describe('format version 1', () => {
  const fixture = JSON.parse(readFileSync(new URL('../../fixtures/log/v1.json', import.meta.url), 'utf8'));
  const bytes = (name: string) => Buffer.from(fixture[name], 'hex');

  it('opens a checkpoint', () => {
    expect(records.decodeCheckpoint(bytes('checkpoint'))).toEqual({ ...CHECKPOINT, links: [] });
  });

  it('opens an entry, its key and its digest', () => {
    expect(decodeEntryKey(Buffer.from(fixture.entryKey))).toEqual({
      id: 7,
      step: 'totals',
      start: -5,
      key: '"a/b"',
    });
    expect(decodeLogEntry(bytes('entry'))).toMatchObject({
      body: Buffer.from('body'),
      piece: 1,
      pieces: 2,
      fate: 1,
    });
    expect(entryDigest(7, bytes('entry'))).toBe(fixture.entryDigest);
  });

  it('opens a progress record of the shuffle', () => {
    expect(records.decodeShuffleProgress(bytes('progress'))).toEqual({
      task: 0,
      tasks: 4,
      progress: CHECKPOINT.upstream[0],
    });
  });

  it('refuses a checkpoint of a later version instead of misreading it', () => {
    const later = Buffer.concat([bytes('checkpoint'), Buffer.from([0x08, 3])]);
    expect(() => records.decodeCheckpoint(later)).toThrow(/newer Mullion .* format version 3/);
  });
});
