import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { compareResults } from '../../../cli/flow-test/compare.ts';
import { readTests } from '../../../cli/flow-test/read.ts';
import type { Value } from '../../../engine/values/value.ts';
import { PATIENT, workspace } from './mullion.ts';

const { file, folder, mullion } = workspace();
const examples = packagePath('examples');
const testFile = (tests: string) =>
  file(`flow: ${join(examples, 'candles/flow.yaml')}\ntests:\n${tests}`, '.test.yaml');

describe.concurrent('mullion test', PATIENT, () => {
  it("passes every example's tests", async () => {
    const { code, stdout, stderr } = await mullion(['test', examples]);
    expect(stdout).toMatch(/ passed, 0 failed\n$/);
    expect([code, stderr]).toEqual([0, '']);
    const withFlows = readdirSync(examples, { recursive: true, encoding: 'utf8' }).filter((path) =>
      /^[^/]+\/flow\.yaml$/.test(path),
    );
    for (const path of withFlows) expect(stdout).toContain(path.replace('.yaml', '.test.yaml'));
  });

  it('exits 1 with the line and the field that differs, and fails on a refusal that nobody expected', async () => {
    const name = testFile(`
  - name: wrong value
    events: [{symbol: A, price: 2, shares: 1, time: 2024-01-01}]
    expect: [{result: {high: 3}}]
  - name: no time
    events: [{symbol: A}]
    expect: []
  - name: right
    events: [{symbol: A, price: 2, shares: 9007199254740993, time: 2024-01-01}]
    expect: [{result: {volume: 9007199254740993}}]`);
    const { code, stdout } = await mullion(['test', name]);
    expect(code).toBe(1);
    expect(stdout).toMatch(new RegExp(`FAIL +wrong value .*\n +at ${name}:6\n.*\n +result.high: expected 3, got 2`));
    expect(stdout).toMatch(
      /FAIL +no time .*\n +deadLetters: expected \[\], got \[BadTime\]\n +refused as BadTime, line 8/,
    );
    expect(stdout).toMatch(/ok +right .*\n1 passed, 2 failed\n$/);
  });
});

it.each([
  ['expects nothing', '  - {name: a, events: []}', ':3:5: error: tests[0]: The test expects nothing'],
  ['misspells a field', '  - {name: a, events: [], expekt: []}', 'Did you mean "expect"?'],
  [
    'has a clock that is no time',
    '  - name: a\n    script:\n      - clock: noon',
    ':5:9: error: tests[0].script[0]: "clock" must be',
  ],
  ['names a missing file', '  - {name: a, inputFile: gone.csv, expect: []}', 'There is no file'],
])('a test that %s is invalid', async (_, tests, message) => {
  await expect(readTests(join(folder, testFile(tests)))).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

describe('comparing results', () => {
  const emitted = (...values: Record<string, Value>[]) => values.map((value) => ({ key: String(value.key), value }));
  const [a1, a2, b1] = [
    { key: 'a', n: 1 },
    { key: 'a', n: 2 },
    { key: 'b', n: 1 },
  ];

  it('lets different keys come in any order, but not the results of one key', () => {
    expect(compareResults([b1, a1, a2], emitted(a1, a2, b1))).toEqual([]);
    expect(compareResults([a2, a1], emitted(a1, a2))[0]).toContain('another order');
  });

  it('names a missing and an unexpected result', () => {
    expect(compareResults([a1, a2], emitted(a1))).toEqual([
      'expected 2 results, got 1',
      'result 2 is missing: {"key":"a","n":2}',
    ]);
    expect(compareResults([], emitted(b1))).toEqual(['expected 0 results, got 1', 'not expected: {"key":"b","n":1}']);
  });

  it.each<[Value, Value, boolean]>([
    [0.3, 0.1 + 0.2, true],
    [1e15, 1e15 + 1, false],
    [1, '1', false],
    ['2024-01-01T01:00:00+01:00', '2024-01-01T00:00:00.000Z', true],
    [[1], [1, 2], false],
    [{ gone: null }, {}, false],
  ])('takes %j for %j: %s', (wanted, got, same) => {
    expect(compareResults([{ n: wanted }], emitted({ n: got })).length === 0).toBe(same);
  });
});
