import { Cluster, END, events, flow, type Line } from './harness.ts';

// What test/fixtures/engine/ was made from. A fixture is never made again: a new format gets a new file.

const aggregates = { n: 'count()', total: 'sum(event.v)', notes: 'collect(event.note)' };
const output = '[key, window.start, pane.index, retraction, result.n, result.total, size(result.notes)]';
const stored = (step: object) => flow([{ key: 'event.k', aggregates, output, ...step }], { shufflePartitions: 1 });

export const STORED_FLOWS = {
  sessions: stored({
    window: { session: { gap: '10ms' } },
    trigger: { early: { delay: '5ms' } },
    accumulation: 'Retracting',
  }),
  sliding: stored({
    window: { sliding: { size: '20ms', every: '10ms' } },
    deduplicate: { by: 'event.v', within: '1h' },
  }),
  global: stored({ window: { global: { expireAfter: '1h' } } }),
  count: stored({ window: { count: { size: 3, every: 2, timeout: '1h' } } }),
  until: stored({ flatMap: '[event]', window: { until: { timeout: '1h' } } }),
};

const event = (v: number, size = 1) => ({ k: 'a', v, t: v, note: 'x'.repeat(size) });
const BEFORE: Line[] = [...events(event(1, 2100), event(2)), { clock: 5 }, { watermark: 3 }, ...events(event(3))];
const IN_FLIGHT: Line[] = [...events(event(4), event(5)), { event: event(2), recordKey: 'behind' }];

/** The second stage's entries and progress, and packets that it has yet to read. */
export function snapshot(name: keyof typeof STORED_FLOWS) {
  const cluster = new Cluster(STORED_FLOWS[name]).play(BEFORE).save();
  const { entries } = cluster;
  const progress = cluster.tasks[1]![0]!.stage.progress();
  cluster.packets.length = 0;
  return { entries, progress, packets: cluster.play(IN_FLIGHT).packets };
}

const branch = (name: string, step: object) => ({ name, from: 'a', key: 'event.k', ...step });
const MOVED_STEPS = [
  branch('sessions', {
    window: { session: { gap: '10ms' } },
    trigger: { early: { count: 2 } },
    accumulation: 'Retracting',
    aggregates,
    output,
  }),
  branch('slices', {
    window: { sliding: { size: '20ms', every: '10ms' } },
    deduplicate: { by: 'event.v', within: '1h' },
    aggregates: { total: 'sum(event.v)' },
  }),
  branch('last', { window: { count: { size: 3, every: 2 } }, aggregates: { total: 'sum(event.v)' } }),
  branch('pairs', {
    join: { with: 'a', key: 'event.k', as: 'o', after: '9ms', where: 'event.v < event.o.v' },
    output: '[event.v, event.o.v]',
  }),
  branch('top', { from: 'rows', window: { global: {} }, aggregates: { top: 'max(event.v)' } }),
];

/** What chunks-v1.json was cut from, after the lines `before`. */
export const MOVED_FLOW = flow(MOVED_STEPS, {
  shufflePartitions: 2,
  sources: [{ name: 'a' }, { name: 'rows', table: { key: 'event.id' } }],
  sinks: MOVED_STEPS.map(({ name }) => ({ from: name, topic: name })),
});

const row = (id: number, v: number): Line => ({ source: 1, event: { id, k: 'a', v, t: 4 } });
export const MOVED_LINES = {
  before: [
    ...events(event(1, 2100), event(2), { ...event(3), k: 7 }),
    row(1, 9),
    row(2, 5),
    { watermark: 3 },
  ] as Line[],
  after: [...events(event(4), { ...event(2), t: 5 }), row(1, 1), END],
};
