import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { ProgressBar } from '../../../cli/run/progress.ts';
import { flowManifest } from '../../support/flows.ts';
import { jsonLines, parseLines, PATIENT, workspace } from './mullion.ts';

const { folder, file, mullion, start } = workspace();
const source = { time: { from: 'event.t', format: 'Seconds', maxOutOfOrder: '5s' } };
const totals = { window: { tumbling: { size: '10s' } }, aggregates: { total: 'sum(event.v)' }, output: 'result.total' };
const flow = file(flowManifest({ source, steps: [totals] }));
const passThrough = file(flowManifest({ source, steps: [{ output: 'event' }] }));
const outOfOrder = jsonLines({ t: 1, v: 1 }, { t: 14, v: 2 }, { t: 2, v: 4 }, { t: 15, v: 8 }, { t: 3, v: 16 });
const read = (name: string) => readFileSync(join(folder, name), 'utf8');

describe.concurrent('mullion run --input', PATIENT, () => {
  it('takes nothing in a file as late', async () => {
    expect(await mullion(['run', flow, '--input', file(outOfOrder, '.jsonl')])).toEqual({
      code: 0,
      stdout: '21\n10\n',
      stderr: '',
    });
  });

  it('with --stream, refuses what is behind maxOutOfOrder and sums that up', async () => {
    const { code, stdout, stderr } = await mullion(['run', flow, '--input', '-', '--stream'], outOfOrder);
    expect([code, stdout]).toEqual([0, '5\n10\n']);
    expect(stderr).toMatch(/^1 record refused.*\n +Late: 1\n +line 5: /);
  });

  it('writes each refused record with its reason, line and own bytes, and goes on', async () => {
    const lines = `{"t":1,"v":1}\n{"t":\n{"v":2}\n{"t":99999999999,"v":1}\n{"t":2,"v":"many"}\n{"t":3,"v":2}\n`;
    const input = file(Buffer.concat([Buffer.from(lines), Buffer.from([0xff, 0x0a])]), '.jsonl');
    expect(await mullion(['run', flow, '--input', input, '--dead-letter', 'refused.jsonl'])).toMatchObject({
      code: 0,
      stdout: '3\n',
    });
    expect(parseLines(read('refused.jsonl'))).toMatchObject([
      { reason: 'Undecodable', file: input, line: 2, record: '{"t":' },
      { reason: 'BadTime', line: 3, record: '{"v":2}' },
      { reason: 'FutureTime', line: 4 },
      { reason: 'Expression', line: 5, step: 'step0' },
      { reason: 'Undecodable', line: 7, recordBase64: '/w==' },
    ]);
  });

  it('will not write dead letters over its input', async () => {
    const input = file(outOfOrder, '.jsonl');
    const { code, stderr } = await mullion(['run', flow, '--input', input, '--dead-letter', `./${input}`]);
    expect([code, stderr, read(input)]).toEqual([2, expect.stringContaining('The run reads this file'), outOfOrder]);
  });

  it('fails, naming the setting, when no record has a time', async () => {
    const { code, stderr } = await mullion(
      ['run', file(flowManifest({ steps: [totals] })), '--input', '-'],
      outOfOrder,
    );
    expect([code, stderr]).toEqual([1, expect.stringContaining('set source.time.from')]);
  });

  it('names a field that no event has, and says why there are no results', async () => {
    const misspelt = file(flowManifest({ source, steps: [{ ...totals, filter: 'event.vv > 0' }] }));
    const { code, stderr } = await mullion(['run', misspelt, '--input', '-'], outOfOrder);
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/field event\.vv.*\nNo results: 5 records read, and 5 dropped by a filter/),
    ]);
  });

  it("refuses a result that does not fit the sink's schema, with no call to the registry", async () => {
    const registry = { url: 'http://127.0.0.1:1' };
    const avro = file(
      flowManifest({
        source: { ...source, format: { avro: { registry } } },
        steps: [{ output: 'event.v' }],
        sink: { format: { avro: { schema: '"long"', registry } } },
      }),
    );
    const { stdout, stderr } = await mullion(
      ['run', avro, '--input', '-'],
      jsonLines({ t: 1, v: 1 }, { t: 1, v: 'one' }),
    );
    expect([stdout, stderr]).toEqual(['1\n', expect.stringMatching(/^1 record refused/)]);
  });

  it('prints results while a pipe is still open, and times out by the wall clock', async () => {
    const gather = file(flowManifest({ source, steps: [{ ...totals, window: { until: { timeout: '50ms' } } }] }));
    const { child, output, ended } = start(['run', gather, '--input', '-', '--stream']);
    child.stdin.write(jsonLines({ t: 1, v: 1 }, { t: 2, v: 2 }));
    await vi.waitFor(() => expect(output.stdout).toBe('3\n'), { timeout: 250_000 });
    child.stdin.end();
    expect(await ended).toEqual({ code: 0, stdout: '3\n', stderr: '' });
  });

  it('ends quietly when its reader goes, though its input is still open', async () => {
    const { child, ended } = start(['run', passThrough, '--input', '-']);
    child.stdin.write(jsonLines({ t: 1, padding: 'x'.repeat(100) }).repeat(20_000));
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });
});

describe.concurrent('mullion run --script', PATIENT, () => {
  it('closes no window by itself, and says so', async () => {
    const script = jsonLines({ event: { t: 1, v: 1 } }, { watermark: 9999 });
    expect(await mullion(['run', flow, '--script', '-'], script)).toEqual({
      code: 0,
      stdout: '',
      stderr: expect.stringContaining('left 1 window open'),
    });
  });

  it("passes an event's key, headers and 64-bit integers through to --records", async () => {
    const echo = file(
      flowManifest({ steps: [{ output: 'event' }], sink: { headers: { via: 'record.headers.from' } } }),
    );
    const script = '{"event": {"id": 9007199254740993}, "key": "k", "headers": {"from": "web"}, "timestamp": 5}';
    const { stdout } = await mullion(['run', echo, '--script', '-', '--records'], script);
    expect(stdout).toBe('{"key":"k","headers":{"via":"web"},"value":{"id":9007199254740993}}\n');
  });

  it('stops at a wrong line, naming it, and keeps the results before it', async () => {
    const script = file(
      jsonLines({ event: { t: 1, v: 1 } }, { watermark: '1970-01-01 01:00:10+0100' }, { watermrak: 'end' }),
      '.jsonl',
    );
    expect(await mullion(['run', flow, '--script', script])).toEqual({
      code: 1,
      stdout: '1\n',
      stderr: expect.stringMatching(/\.jsonl:3: .*Did you mean "watermark"/),
    });
  });
});

describe.concurrent('a wrong call exits 2', PATIENT, () => {
  const two = file([flowManifest({}, { name: 'a' }), flowManifest({}, { name: 'b' })]);

  it.each([
    [['run', flow], '--input FILE or --script FILE'],
    [['run', flow, '--script', 'a', '--stream'], 'cannot be used with'],
    [['run', flow, '--input', 'missing.jsonl'], 'missing.jsonl: There is no such file'],
    [['run', two, '--input', '-'], 'Choose one with --flow'],
    [['valdiate'], 'Did you mean validate'],
  ])('for %j', async (args, message) => {
    expect(await mullion(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

it('too old a Node is named as the cause', async () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.18.0"})';
  expect(await start(['--help'], ['--import', pretend]).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs Node.js 20.19 or later'),
  });
});

describe('the progress bar', () => {
  function drawn(isTTY: boolean) {
    let [now, text] = [0, ''];
    const bar = new ProgressBar({ isTTY, write: (more) => (text += more) }, () => now);
    bar.update({ records: 1, bytesRead: 1, totalBytes: 100 });
    now = 1000;
    bar.update({ records: 5000, bytesRead: 50, totalBytes: 100 });
    bar.clear();
    return text;
  }

  it('shows on a terminal once a run is long, and clears itself', () => {
    expect(drawn(true)).toBe('\r\x1b[K[############............]  50%  5,000 records\r\x1b[K');
  });

  it('stays out of a log', () => expect(drawn(false)).toBe(''));
});
