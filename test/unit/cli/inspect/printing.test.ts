import { describe, expect, it } from 'vitest';
import { statusText } from '../../../../cli/inspect/status.ts';
import { keyTexts, windowsJson, windowsText } from '../../../../cli/inspect/windows.ts';
import { task } from '../../../support/reports.ts';

describe('mullion status', () => {
  it('shows tasks, partitions, a restore, the sync, dead letters and what is wrong', () => {
    const input = { topic: 'scores', partition: 0, lag: 12, watermark: 5000, watermarkSince: 10_000, state: 'Active' };
    const sync = {
      lastSyncedAt: 40_000,
      pendingRecords: 7,
      problem: { reason: 'StoreUnreachable', message: 'Start it.' },
    };
    const tasks = [
      task({ stage: 1, partition: 1, phase: 'Restoring', restoredEntries: 300, inputs: [] }),
      task({ stage: 1, openWindows: 4, inputs: [], sync, counts: { results: 2, deadLetters: { Late: 2 } } }),
      task({ inputs: [input], watermark: 5000, counts: { deadLetters: { BadTime: 1, Late: 1 } } }),
    ];
    const view = {
      namespace: 'games',
      name: 'totals',
      conditions: [
        { type: 'Ready', status: 'True' as const, reason: 'Running', message: 'All is well.', lastTransitionTime: '' },
      ],
      workers: [
        { pod: 'w1', report: { flowId: 'totals', stateVersion: 0, completed: false, flowTasks: 3, tasks } },
        { pod: 'w2', error: 'The pod w2 does not run yet.' },
      ],
    };
    expect(statusText(view, 100_000).split('\n')).toEqual([
      'Flow games/totals, 2 workers',
      'Ready: True (Running). All is well.',
      '',
      'TASK  WORKER  PHASE                    LAG  WATERMARK                 OPEN WINDOWS  RESULTS  STORE SYNCED',
      '0-0   w1      Running                  12   1970-01-01T00:00:05.000Z  0             0        -',
      '1-0   w1      Running                  0    -                         4             2        1m ago, 7 behind',
      '1-1   w1      Restoring (300 entries)  0    -                         0             0        -',
      '',
      'SOURCE  PARTITION  STATE   LAG  WATERMARK                 MOVED',
      'scores  0          Active  12   1970-01-01T00:00:05.000Z  1m30s ago',
      '',
      'Dead letters since each task was taken over: 3 Late, 1 BadTime',
      '',
      'The pod w2 does not run yet.',
      'StoreUnreachable: Start it.',
      '',
    ]);
  });
});

describe('mullion windows', () => {
  const window = {
    stage: 1,
    partition: 0,
    step: 'totals',
    key: '"a"',
    start: 0,
    end: 1000,
    result: '{"total":9007199254740993}',
  };

  it('finds a key written as text, as JSON or as the base64 of its bytes, in any order of fields', () => {
    expect([keyTexts('red'), keyTexts('7'), keyTexts('{"b":1, "a":2}')[1]]).toEqual([
      ['"red"', ' "red"'],
      ['"7"', '7', ' "7"'],
      '{"a":2,"b":1}',
    ]);
  });

  it('keeps large integers exact, and gives a global window no bounds', () => {
    expect(windowsJson([window, { ...window, start: null, end: null, result: null }]).split('\n')).toEqual([
      '{"step":"totals","key":"a","window":{"start":"1970-01-01T00:00:00.000Z","end":"1970-01-01T00:00:01.000Z"},"result":{"total":9007199254740993}}',
      '{"step":"totals","key":"a","result":null}',
      '',
    ]);
  });

  it('lets no key act on the terminal', () => {
    expect(windowsText([{ ...window, key: '"\u009b2J"' }])).toContain('" 2J"');
  });
});
