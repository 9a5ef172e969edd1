import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checker, checkFlow, checkStore } from '../../../api/check.ts';
import { formatDuration, parseDuration } from '../../../api/duration.ts';
import { FLOW_KIND, manifestSchema, STORE_KIND } from '../../../api/kinds.ts';
import { packagePath } from '../../../api/package-root.ts';
import { formatPath, formatProblem } from '../../../api/problem.ts';
import type { Problem } from '../../../api/problem.ts';
import { suggest } from '../../../api/suggest.ts';
import { flowManifest, flowSpec } from '../../support/flows.ts';
import { AT_THE_LIMITS, INVALID } from './invalid.ts';

const messages = (manifest: unknown) => (checkFlow(manifest) as Problem[]).map(formatProblem);

describe('the schema check', () => {
  it.each(INVALID)('refuses %s, naming the field', (_, manifest, field, message) => {
    const problems = (manifest.kind === 'WindowStore' ? checkStore : checkFlow)(manifest) as Problem[];
    expect(problems.map((problem) => [formatPath(problem.path), problem.message])).toEqual([
      [field, expect.stringContaining(message)],
    ]);
  });

  it.each(AT_THE_LIMITS)('accepts %s', (_, manifest) => {
    expect(checkFlow(manifest)).toMatchObject(manifest);
  });

  it('judges the first manifest, for which it compiles only a part of the schema, as it does any later one', () => {
    for (const [name, manifest] of [...INVALID.slice(0, 8), ...AT_THE_LIMITS, ['the least', flowManifest()] as const]) {
      const [kind, later] = manifest.kind === 'WindowStore' ? [STORE_KIND, checkStore] : [FLOW_KIND, checkFlow];
      expect(checker(manifestSchema(kind))(manifest), name).toEqual(later(manifest));
    }
  });

  it('fills in defaults, also under a parent that was left out, and leaves its input alone', () => {
    const manifest = flowManifest();
    expect(checkFlow(manifest)).toMatchObject({
      spec: {
        source: {
          startFrom: 'Earliest',
          format: { json: {} },
          time: { maxOutOfOrder: '5s', idleAfter: '1m', whenIdle: 'Hold' },
        },
        shufflePartitions: 8,
        replicas: 1,
      },
    });
    expect(manifest).toEqual(flowManifest());
  });

  it('takes a null field as left out, as the API server does', () => {
    expect(flowSpec({ replicas: null, storeRef: null })).toEqual(flowSpec());
  });

  it('reports a misspelt required field once', () => {
    expect(messages(flowManifest({ source: { topics: undefined, topic: ['in'] } }))).toEqual([
      'spec.source.topic: Unknown field. Did you mean "topics"?',
    ]);
  });

  it('refuses a day that does not exist and a duration too long to be exact', () => {
    expect(
      messages(flowManifest({ source: { stopAt: '2023-02-29T00:00:00Z' }, commitInterval: '36501d' })).sort(),
    ).toEqual([
      'spec.commitInterval: A duration may be at most 36500d.',
      'spec.source.stopAt: There is no such time as 2023-02-29T00:00:00Z.',
    ]);
  });

  it('never repeats an address, which may hold a password', () => {
    expect(messages(flowManifest({ kafka: { bootstrapServers: ['me:hunter2@kafka:9092'] } }))).toEqual([
      'spec.kafka.bootstrapServers[0]: It must be one host:port, with no scheme.',
    ]);
  });

  it('gives problems or a flow, and never throws, for any JSON in any field', async () => {
    const field = fc.constantFrom('kafka', 'source', 'steps', 'sink', 'worker', 'storeRef', '__proto__', 'constructor');
    await fc.assert(
      fc.property(field, fc.jsonValue(), (name, value) => {
        const manifest = flowManifest();
        const checked = checkFlow({ ...manifest, spec: { ...manifest.spec, [name]: value } });
        expect(Array.isArray(checked) ? checked.length : checked.spec.steps.length).toBeGreaterThan(0);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('a duration', () => {
  it.each([
    ['90s', 90_000],
    ['1h30m', 5_400_000],
    ['1m5ms', 60_005],
    ['-2h', -7_200_000],
    ['-0s', 0],
  ])('of %s is %d ms', (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
  });

  it.each(['', '5', '1.5h', '1 h', '1w', '1h-5m'])('of "%s" is refused', (text) => {
    expect(() => parseDuration(text)).toThrow('is not a duration');
  });

  it('reads back as it was written', async () => {
    await fc.assert(
      fc.property(fc.integer(), (ms) => parseDuration(formatDuration(ms)) === ms),
      { seed: 1 },
    );
  });
});

it.each([
  ['windwo', 'window'],
  ['allowed_lateness', 'allowedLateness'],
  ['kye', 'key'],
  ['colour', undefined],
  ['x', undefined],
])('the suggestion for %s is %s', (word, expected) =>
  expect(suggest(word, ['window', 'allowedLateness', 'key', 'y'])).toBe(expected),
);

describe('the generated files', () => {
  it('let an editor accept a flow and another kind, and refuse a misspelt field', () => {
    const schema = JSON.parse(readFileSync(packagePath('schema/mullion.schema.json'), 'utf8'));
    const accepts = new Ajv({ strictTypes: false, validateFormats: false }).compile(schema);
    const manifests = [flowManifest(), { kind: 'Secret' }, flowManifest({ replica: 2 })];
    expect(manifests.map((manifest) => accepts(manifest))).toEqual([true, true, false]);
  });
});
