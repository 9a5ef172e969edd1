import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { diffFlows } from '../../../cli/diff/diff.ts';
import { flowManifest, secretManifest, storeManifest } from '../../support/flows.ts';
import { parseLines, PATIENT, workspace } from './mullion.ts';

const { folder, file, mullion } = workspace();

const STEP = { name: 'totals', key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { total: 'count()' } };
const flow = (spec: object = {}, metadata = {}) => flowManifest({ steps: [STEP], ...spec }, metadata);
const store = (table: string, more: object = {}) =>
  storeManifest({ postgres: { uriSecretRef: { name: 'db', key: 'url' }, table }, ...more });
const TWO = ['a', 'b'].map((name) => ({ name, topics: [name] }));
const USES_STORE = { storeRef: { name: 'test' } };
const TABLE = {
  source: { table: { key: 'event.id' } },
  steps: [{ ...STEP, window: { global: {} }, trigger: { early: { count: 1 } } }],
};

const diff = (before: object[], after: object[]) =>
  diffFlows(
    [before, after].map((side) => join(folder, file(side))),
    {},
  );

describe('what diff says of an edit', () => {
  it.each<[string, object[], object[], object]>([
    ['a default written out', [flow()], [flow({ shufflePartitions: 8, replicas: 3 })], { effect: 'None' }],
    [
      'a store that is kept elsewhere',
      [flow(USES_STORE)],
      [flow({ ...USES_STORE, commitInterval: '5s' })],
      { effect: 'Restart' },
    ],
    [
      "a Secret's value",
      [flow(USES_STORE), store('a'), secretManifest('db', { url: 'one' })],
      [flow(USES_STORE), store('a'), secretManifest('db', { url: 'two' })],
      { effect: 'Restart' },
    ],
    [
      "a store's table",
      [flow(USES_STORE), store('a')],
      [flow(USES_STORE), store('b')],
      { effect: 'Move', fields: ['spec.storeRef'] },
    ],
    [
      'an aggregate',
      [flow()],
      [flow({ steps: [{ ...STEP, aggregates: { ...STEP.aggregates, sum: 'sum(event.v)' } }] })],
      { effect: 'Restart', notes: ['The new aggregate sum of "totals" is null in the windows that are open.'] },
    ],
    [
      "a step's inputs",
      [flow({ sources: TWO, steps: [STEP], sinks: [{ topic: 'out' }, { from: 'b', topic: 'copy' }] })],
      [flow({ sources: TWO, steps: [{ ...STEP, from: ['a', 'b'] }] })],
      { effect: 'Move', notes: [expect.stringMatching(/"totals" gains events of "b" from the edit on/)] },
    ],
    [
      'a topic',
      [flow()],
      [flow({ source: { topics: ['in', 'more'] } })],
      {
        effect: 'Move',
        openWindows: 'Kept',
        resultsRepeat: false,
        notes: [expect.stringMatching(/more starts at Earliest.*may be late/)],
      },
    ],
    [
      "a step's name",
      [flow()],
      [flow({ steps: [{ ...STEP, name: 'sums' }] })],
      {
        effect: 'Move',
        openWindows: 'Dropped',
        resultsRepeat: false,
        notes: [
          expect.stringMatching(/"totals" loses its state/),
          expect.stringMatching(/"sums" is new.*began before/),
        ],
      },
    ],
    [
      'the name of a step over a table',
      [flow(TABLE)],
      [flow({ ...TABLE, steps: [{ ...TABLE.steps[0], name: 'sums' }] })],
      {
        effect: 'Move',
        resultsRepeat: true,
        notes: [expect.anything(), 'The step "sums" is first given the current rows.'],
      },
    ],
    [
      'stateVersion',
      [flow()],
      [flow({ stateVersion: 1 })],
      { effect: 'Switch', openWindows: 'Dropped', resultsRepeat: true },
    ],
    [
      'stateVersion and the sink',
      [flow()],
      [flow({ stateVersion: 1, sink: { topic: 'new' } })],
      { effect: 'Switch', resultsRepeat: false },
    ],
    ['flowId', [flow()], [flow({ flowId: 'other' })], { effect: 'Refusal', fields: ['spec.flowId'] }],
    [
      'the name, under one flowId',
      [flow()],
      [flow({ flowId: 'test' }, { name: 'new' })],
      { name: 'new', effect: 'Restart' },
    ],
    [
      'a namespace on one side only',
      [flow({}, { namespace: 'prod' })],
      [flow()],
      { namespace: 'prod', effect: 'None' },
    ],
    ['a new flow', [], [flow(USES_STORE)], { effect: 'Create' }],
    [
      'a deletion',
      [flow({ deletionPolicy: 'Delete' })],
      [],
      { effect: 'Delete', notes: [expect.stringMatching(/is deleted/)] },
    ],
  ])('of %s', async (_, before, after, change) => {
    expect(await diff(before, after)).toMatchObject([change]);
  });

  it('that mends a faulty manifest is that the flow is new', async () => {
    const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
    expect(await diff([flow({ steps: [{ ...STEP, from: 'nothing' }] })], [flow()])).toMatchObject([
      { effect: 'Create' },
    ]);
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/"nothing"[^]*left out/));
    warn.mockRestore();
  });

  it('is an error where a side cannot be judged', async () => {
    await expect(diff([flow()], [flow(USES_STORE)])).rejects.toThrow(/WindowStore "test".*none of the files/);
    await expect(diff([flow()], [flow({ shufflePartitions: 0 })])).rejects.toThrow(/shufflePartitions/);
    await expect(diff([], [])).rejects.toThrow(/No AggregationFlow/);
    await expect(diffFlows([join(folder, 'missing'), join(folder, file([flow()]))], {})).rejects.toThrow(/missing/);
    await expect(diffFlows(['only'], {})).rejects.toThrow(/old manifests and the new/);
  });
});

describe('mullion diff', PATIENT, () => {
  it('takes folders and standard input, and exits 1 on a refusal', async () => {
    mkdirSync(join(folder, 'old'));
    for (const name of ['a', 'b'])
      writeFileSync(join(folder, 'old', `${name}.json`), JSON.stringify(flow({}, { name })));
    const wider = flow({ shufflePartitions: 16 }, { name: 'a' });
    const [refused, passed] = await Promise.all([
      mullion(
        ['diff', 'old', '-'],
        JSON.stringify([wider, flow({ steps: [{ ...STEP, key: 'event.j' }] }, { name: 'b' })]),
      ),
      mullion(['diff', 'old', file([wider]), '-o', 'json']),
    ]);
    expect(refused).toMatchObject({ code: 1, stderr: 'The edit of 1 flow will be refused.\n' });
    expect(refused.stdout.split('\n')).toEqual([
      'default/a: the state moves (spec.shufflePartitions)',
      '  Open windows are kept. No result repeats.',
      'default/b: REFUSED (spec.steps[totals].key)',
      expect.stringMatching(/^ {2}Its events would come under another key/),
      '',
    ]);
    expect([passed.code, ...parseLines(passed.stdout).map(({ effect }) => effect)]).toEqual([0, 'Move', 'Delete']);
  });
});
