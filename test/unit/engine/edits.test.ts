import { describe, expect, it } from 'vitest';
import type { FlowSpec } from '../../../api/flow.ts';
import { compileFlow } from '../../../engine/compile.ts';
import { formerSource, formerStages, judgeEdit } from '../../../engine/plan/edit.ts';
import { flow, type Json } from './harness.ts';

const counted = { window: { tumbling: { size: '10ms' } }, aggregates: { n: 'count()' } };
const totals = { name: 'totals', key: 'event.k', ...counted };
const overall = { name: 'overall', key: 'event.k', window: { global: {} }, aggregates: { n: 'count()' } };
const unique = { name: 'unique', key: 'event.k', deduplicate: { by: 'event.id', within: '1h' } };
const enrich = { name: 'enrich', from: 'a', key: 'event.k', lookup: { with: 'users', as: 'user' } };
const pairs = { name: 'pairs', from: 'a', key: 'event.k', join: { with: 'b', key: 'event.k', as: 'o', before: '1s' } };
const [a, b] = [{ name: 'a' }, { name: 'b' }];
const users = { name: 'users', table: { key: 'event.id' }, time: {} };
const elsewhere = { kafka: { bootstrapServers: ['other:9092'] } };

/** Each of `ends` has a sink of its name. */
const graph = (sources: Json[], steps: Json[], ...ends: string[]) =>
  flow(steps, { sources, sinks: ends.map((from) => ({ from, topic: `${from}-out` })) });
const table = (steps: Json[], fields: Json = {}) => flow(steps, { source: { table: users.table }, ...fields });

function judge(before: FlowSpec, after: FlowSpec) {
  for (const spec of [before, after]) compileFlow(spec);
  return judgeEdit(before, after);
}

describe('an edit', () => {
  it.each<[string, FlowSpec, FlowSpec]>([
    ['`source` to `sources`', flow([totals]), flow([totals], { sources: [{ name: 'x', topics: ['in'] }] })],
    ['`sink` to `sinks`', table([]), table([], { sinks: [{ topic: 'out' }] })],
    ['a renamed source', graph([a], [totals], 'totals'), graph([{ name: 'x', topics: ['a'] }], [totals], 'totals')],
    [
      'topics in another order',
      flow([totals], { source: { topics: ['x', 'y'] } }),
      flow([totals], { source: { topics: ['y', 'x'] } }),
    ],
    ['a new filter in front', flow([totals]), flow([{ filter: 'event.ok' }, totals])],
    ['a new sink of events', graph([a], [totals], 'totals'), graph([a], [totals], 'totals', 'a')],
    [
      'a new address of another cluster',
      flow([totals], { source: elsewhere }),
      flow([totals], { source: { kafka: { bootstrapServers: ['new:1'] } } }),
    ],
    [
      'another topic for the one sink of early panes',
      flow([{ ...totals, trigger: { early: { count: 1 } } }]),
      flow([{ ...totals, trigger: { early: { count: 1 } } }], { sink: { topic: 'other' } }),
    ],
  ])('needs no move: %s', (_, before, after) => {
    expect(judge(before, after)).toEqual({ kind: 'compatible' });
  });

  const twins = [
    { name: 'x', topics: ['in'], filter: 'event.x' },
    { name: 'y', topics: ['in'] },
  ];
  it.each<[string, FlowSpec, FlowSpec, string[]]>([
    ['shufflePartitions', flow([totals]), flow([totals], { shufflePartitions: 9 }), ['spec.shufflePartitions']],
    ['a new topic', flow([totals]), flow([totals], { source: { topics: ['in', 'x'] } }), ['spec.source.topics']],
    ['two sources swapped', graph([a, b], [], 'a', 'b'), graph([b, a], [], 'a', 'b'), ['spec.sources']],
    [
      'two sources of one topic swapped',
      graph(twins, [], 'x', 'y'),
      graph(twins.toReversed(), [], 'x', 'y'),
      ['spec.sources'],
    ],
    [
      'a source merged in',
      graph([a], [totals], 'totals'),
      graph([a, b], [{ ...totals, from: ['a', 'b'] }], 'totals'),
      ['spec.sources[b]'],
    ],
    ['deduplicate in front', flow([totals]), flow([unique, totals]), ['spec.steps[unique]']],
    [
      'the key moved to a new step in front',
      flow([totals]),
      flow([unique, { ...totals, key: undefined }]),
      ['spec.steps[unique]'],
    ],
    ['deduplicate taken away', flow([unique, totals]), flow([totals]), ['spec.steps[unique]']],
    [
      'a lookup in a new table in front',
      graph([a], [totals], 'totals'),
      graph([a, users], [enrich, totals], 'totals'),
      ['spec.sources[users]', 'spec.steps[enrich]'],
    ],
    [
      'a new name for a step, with other expressions before it',
      table([overall]),
      table([{ filter: 'event.ok' }, { ...overall, name: 'again' }]),
      ['spec.steps[again]', 'spec.steps[overall]'],
    ],
    ['a new sink of a table', table([]), table([], { sinks: [{ topic: 'out' }, { topic: 'copy' }] }), ['spec.sinks']],
    [
      "a renamed table, whose rows have the source's name",
      table([overall]),
      flow([overall], { sources: [{ name: 'x', topics: ['in'], table: users.table }] }),
      ['spec.sources[x].table'],
    ],
  ])('moves the state: %s', (_, before, after, fields) => {
    expect(judge(before, after)).toEqual({ kind: 'move', fields });
  });

  const pinned = { ...totals, prePartitioned: true };
  const early = { ...overall, trigger: { early: { count: 1 } } };
  const lookUp = (other: string) => ({ ...enrich, lookup: { with: other, as: 'o' } });
  it.each<[string, FlowSpec, FlowSpec, RegExp]>([
    ['spec.steps[totals].key', flow([totals]), flow([{ ...totals, key: 'event.j' }]), /another key/],
    [
      'spec.steps[totals].key',
      flow([{ ...totals, key: undefined }]),
      flow([unique, { ...totals, key: undefined }]),
      /another key/,
    ],
    ['spec.steps[totals].window', flow([totals]), flow([{ ...overall, name: 'totals' }]), /new name/],
    [
      'spec.steps[totals].aggregates.n',
      flow([totals]),
      flow([{ ...totals, aggregates: { n: 'sum(event.v)' } }]),
      /aggregate a new name/,
    ],
    ['spec.steps[overall].from', flow([overall]), flow([totals, overall]), /directly and would come through "totals"/],
    [
      'spec.steps[totals].from',
      graph([a, users], [enrich, totals], 'totals'),
      graph([a], [totals], 'totals'),
      /lost or counted twice/,
    ],
    [
      'spec.steps[totals].from',
      graph([a, b], [totals], 'totals', 'b'),
      graph([a, b], [pairs, totals], 'totals'),
      /"pairs" leaves out its first results/,
    ],
    [
      'spec.steps[totals].from',
      graph([a, b], [{ ...totals, from: ['a', 'b'], order: 'EventTime' }], 'totals'),
      graph([a], [{ ...totals, order: 'EventTime' }], 'totals'),
      /"b" may be waiting/,
    ],
    [
      'spec.steps[later].from',
      flow([overall, { ...overall, name: 'later' }]),
      flow([early, { ...overall, name: 'later' }]),
      /begin to take updates/,
    ],
    [
      'spec.steps[enrich].lookup.with',
      graph([a], [early, lookUp('overall')], 'enrich'),
      graph([a], [overall, lookUp('overall')], 'enrich'),
      /stop taking updates/,
    ],
    [
      'spec.steps[enrich].lookup.with',
      graph([a, users], [enrich], 'enrich'),
      graph([a, { ...users, name: 'staff' }], [lookUp('staff')], 'enrich'),
      /current rows of its old inputs/,
    ],
    ['spec.steps[overall].filter', table([overall]), table([{ ...overall, filter: 'event.ok' }]), /wrong old rows/],
    [
      'spec.shufflePartitions',
      flow([unique, { ...pinned, key: 'event.j' }]),
      flow([unique, { ...pinned, key: 'event.j' }], { shufflePartitions: 9 }),
      /prePartitioned/,
    ],
    ['spec.steps[totals].from', flow([pinned]), flow([unique, pinned]), /prePartitioned/],
    ['spec.source.topics', flow([pinned], { source: { topics: ['in', 'x'] } }), flow([pinned]), /prePartitioned/],
    ['spec.source.table.key', table([]), table([], { source: { table: { key: 'event.j' } } }), /old key/],
    ['spec.source.table', flow([overall]), table([overall]), /stream and a table/],
    ['spec.source.kafka', flow([totals]), flow([totals], { source: elsewhere }), /offsets in the cluster/],
    [
      'spec.source.time.domain',
      flow([totals]),
      flow([totals], { source: { time: { domain: 'Processing' } } }),
      /other domain/,
    ],
    [
      'spec.sources[users].table',
      graph([a, users], [enrich], 'enrich'),
      graph([a, users], [enrich], 'enrich', 'users'),
      /only been looked up/,
    ],
    [
      'spec.steps[enrich].lookup.with',
      graph([a, b], [], 'a', 'b'),
      graph([a, b], [lookUp('b')], 'enrich'),
      /Set lookup.within/,
    ],
    ['spec.steps[overall]', table([]), table([{ ...overall, key: 'record.topic' }]), /reads record/],
    ['spec.steps[overall]', table([]), table([{ ...overall, key: 'event.k +\nrecord.topic' }]), /reads record/],
    ['spec.steps[overall]', table([]), table([{ ...overall, key: 'json.encode(record)' }]), /reads record/],
    ['spec.steps[overall]', table([]), table([{ ...overall, key: 'record' }]), /reads record/],
    [
      'spec.steps[visits].window.session.gapFrom',
      flow([totals]),
      flow([{ ...totals, name: 'visits', window: { session: { gapFrom: 'event.gap' } } }]),
      /no fixed gap/,
    ],
  ])('of %s is refused where the result would be wrong (%#)', (field, before, after, why) => {
    expect(judge(before, after)).toEqual({ kind: 'refusal', field, why: expect.stringMatching(why) });
  });
});

describe('after an edit', () => {
  const sourcesOnly = (...sources: Json[]) => graph(sources, [], ...sources.map(({ name }) => name));

  it('positions follow the topic, unless its old source still reads it, or a table or another cluster needs all of it', () => {
    const before = sourcesOnly({ name: 'a', topics: ['x', 'y', 'z'] }, b);
    const formers = (...sources: Json[]) =>
      sources.map(({ name, topics = [name] }, index) =>
        topics.map((topic: string) => formerSource(before, sourcesOnly(...sources), index, topic)),
      );
    expect(formers({ name: 'c', topics: ['b', 'y', 'new'] }, { name: 'a', topics: ['x'] })).toEqual([
      [1, 0, undefined],
      [0],
    ]);
    expect(formers({ name: 'twin', topics: ['b'] }, b)).toEqual([[undefined], [1]]);
    expect(formers({ name: 'a', topics: ['x'] }, { ...users, topics: ['y'] })).toEqual([[0], [undefined]]);
    expect(formers({ name: 'far', topics: ['b'], ...elsewhere })).toEqual([[undefined]]);
  });

  it('a stage reads the chunks of the stages that held its steps, or the table that it looks up', () => {
    const before = graph([a, users], [enrich, totals], 'totals');
    const after = graph(
      [users, a],
      [{ ...unique, from: 'a' }, { ...enrich, name: 'second' }, enrich, totals],
      'unique',
      'second',
      'totals',
    );
    expect([0, 1, 2, 3, 4, 5].map((stage) => formerStages(before, after, stage))).toEqual([[], [], [], [2], [2], [3]]);
  });
});
