import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../../../api/package-root.ts';
import { drawPlot } from '../../../../cli/plot/draw.ts';
import { openPlot } from '../../../../cli/plot/plot.ts';
import { Trace } from '../../../../cli/plot/trace.ts';
import { LocalRun } from '../../../../engine/local.ts';
import { decoder, flow, record } from '../../engine/harness.ts';

const directory = mkdtempSync(join(tmpdir(), 'mullion-plot-'));
afterAll(() => rmSync(directory, { recursive: true }));

const NOON = Date.parse('2024-01-01T12:00:00Z');
function arrive(trace, time, more = {}) {
  const event = { step: 's', key: 'k', time, late: false, ...more };
  trace.arrival(event.step, event.key);
  trace.event(event);
}
const pane = (start, end, more = {}) => ({
  step: 's',
  key: 'k',
  start,
  end,
  timing: 'onTime',
  retraction: false,
  result: { n: 1 },
  ...more,
});
const textsOf = (svg) => [...svg.matchAll(/<text[^>]*>([^<]+)</g)].map(([, text]) => text);

test("the manual's plots are what the command draws today (if not, run node docs/images/plots.ts)", () => {
  execFileSync(process.execPath, [packagePath('docs/images/plots.ts'), directory]);
  const names = readdirSync(packagePath('docs/images')).filter((name) => name.endsWith('.svg'));
  expect(readdirSync(directory)).toEqual(names);
  for (const name of names) {
    expect(readFileSync(packagePath(`docs/images/${name}`), 'utf8')).toBe(readFileSync(join(directory, name), 'utf8'));
  }
  expect(textsOf(readFileSync(join(directory, 'team-scores.svg'), 'utf8'))).toEqual(
    expect.arrayContaining([
      'too late',
      'watermark',
      'early pane',
      'on-time pane',
      'late pane',
      'retracted pane',
      '12',
      '21',
    ]),
  );
});

test('a trailing window shows each event once, with a pane that spans the events behind its result', () => {
  const step = { name: 's', key: '1', window: { trailing: { size: '10ms' } }, aggregates: { total: 'sum(event.v)' } };
  const trace = new Trace('s');
  const options = { decoders: [decoder(() => true)], result() {}, deadLetter() {}, checkFuture: false };
  const run = new LocalRun(flow([step]), { ...options, observer: trace });
  for (const [offset, t] of [5, 0, 12].entries()) run.push(record({ t, v: 100 + t }, offset));
  run.setWatermark(20);
  run.push(record({ t: 3, v: 1 }, 3));
  expect(trace.events.items.map(({ time, label }) => `${time}: ${label}`)).toEqual(['0: 100', '5: 105', '12: 112']);
  expect(trace.lateEvents.items.map(({ time }) => time)).toEqual([3]);
  const panes = trace.panes.onTime.items.map(({ start, end, label }) => `${start}-${end}: ${label}`);
  expect(panes).toEqual(['0-1: 100', '0-6: 205', '5-13: 217']);
  expect(textsOf(drawPlot(trace, 'flow', 'total'))).toEqual(expect.arrayContaining(['205', '217', 'too late']));
});

test('keys and results stay text', () => {
  const trace = new Trace('s');
  arrive(trace, NOON);
  trace.pane(pane(NOON, NOON + 10, { key: '</text><script>\0', result: { n: '"&\ud800' } }));
  arrive(trace, NOON + 1);
  trace.pane(pane(null, null, { key: 'other', timing: 'early' }));
  const svg = drawPlot(trace, '<flow>', 'n');
  expect(textsOf(svg)).toContain('&#60;/text&#62;&#60;script&#62;\ufffd: &#34;&#38;\ufffd');
  expect(svg).not.toMatch(/<script|<flow|NaN|Infinity/);
});

test('a large run is drawn from a sample, with its few late events, and an outlier does not squeeze it', () => {
  const trace = new Trace('s');
  arrive(trace, 0, { late: true });
  for (let second = 0; second < 300_000; second++) {
    const time = NOON + second * 1000;
    arrive(trace, time, { key: second % 1000, late: second === 77_777 });
    trace.setWatermark(time - 5000);
    if (second % 10 === 0) trace.pane(pane(time - 60_000, time));
  }
  const svg = drawPlot(trace, 'big', 'n');
  expect(svg.length).toBeLessThan(250_000);
  expect(textsOf(svg)).toContain(
    '300,001 events (2 too late) and 30,000 panes, which report &#34;n&#34;. An even sample is drawn. Outliers are on the edge.',
  );
  expect(textsOf(svg)).toContain('01-03');
  expect(trace.lateEvents.items).toHaveLength(2);
});

test('other steps and keys are left out, and an empty plot says so', () => {
  const trace = new Trace('s', '7');
  arrive(trace, NOON);
  arrive(trace, NOON, { step: 'other', key: 7 });
  expect(textsOf(drawPlot(trace, 'f', 'n'))).toContain('No event reached this window.');
  arrive(trace, NOON, { key: 7 });
  expect(textsOf(drawPlot(trace, 'f', 'n'))).toContain('1 event and 0 panes, which report &#34;n&#34;.');
});

test.each([
  ['another kind of file', { plot: 'run.png' }, 'must end in .svg'],
  ['a missing directory', { plot: join(directory, 'missing', 'run.svg') }, 'its directory is missing'],
  ['an unknown step', { plot: join(directory, 'run.svg'), plotStep: 'total' }, 'Did you mean "totals"?'],
  ['a key without a plot', { plotKey: 'red' }, 'need --plot'],
])('%s fails before the run', (_, flags, message) => {
  const flow = { metadata: { name: 'f' }, spec: { steps: [{ name: 'clean' }, { name: 'totals', window: {} }] } };
  expect(() => openPlot(flags, flow)).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringContaining(message) }),
  );
});
