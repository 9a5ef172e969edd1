import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../../../api/package-root.ts';
import { AGGREGATE_FORMAT_VERSION } from '../../../../engine/aggregates/aggregate.ts';
import { printJson } from '../../../../engine/values/json.ts';
import { loadProtos } from '../protos.ts';
import { addRows, bytesOf, compile, decode, encode, EVERY_AGGREGATE, range, resultOf, stateOf } from './support.ts';

/** Stands in for the state log. */
class Saved {
  parts = [];
  rest = Buffer.alloc(0);
  written = 0;

  save(aggregate, state) {
    const cut = aggregate.parts.cut(state);
    if (cut?.replaces) this.parts = [];
    this.parts.push(...(cut?.parts ?? []));
    this.rest = bytesOf((writer) => aggregate.parts.encodeRest(state, writer));
    this.written += Buffer.concat([this.rest, ...(cut?.parts ?? [])]).length;
  }

  restore(aggregate, restFirst) {
    const state = restFirst ? decode(aggregate, this.rest) : aggregate.create();
    for (const part of restFirst ? this.parts : this.parts.toReversed()) aggregate.parts.restore(state, part);
    if (!restFirst) aggregate.merge(state, decode(aggregate, this.rest));
    return state;
  }
}

const GROWING = [
  'collect(event.x)',
  'countDistinct(event.x)',
  'topK(event.x, event.by, 8)',
  'allMaxBy(event.x, event.by)',
];

describe.each(GROWING)('the parts of %s', (source) => {
  const aggregate = compile(source);

  test('restore to the same result after any run of saves and restarts', async () => {
    const batch = fc.record({
      rows: fc.array(fc.tuple(fc.nat(60), fc.nat(2))),
      restart: fc.option(fc.boolean(), { freq: 2 }),
    });
    await fc.assert(
      fc.property(fc.array(batch), (batches) => {
        const [saved, all] = [new Saved(), []];
        let state = aggregate.create();
        for (const { rows, restart } of batches) {
          const added = rows.map(([x, by], at) => {
            const offset = all.length + at;
            return { x: `${x}`.padEnd(400), by: by + (offset >> 4), place: { offset } };
          });
          all.push(...added);
          saved.save(aggregate, addRows(aggregate, state, added));
          if (restart !== null) state = saved.restore(aggregate, restart);
          expect(aggregate.result(state)).toEqual(resultOf(source, all));
        }
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  test('cost linear writes, and hold a bounded multiple of what is live', () => {
    const [saved, state] = [new Saved(), aggregate.create()];
    for (const commit of range(200)) {
      const rows = range(20).map((at) => ({
        x: `${commit} ${at}`.padEnd(300),
        by: Math.floor(commit / 50) * (source.startsWith('topK') ? commit : 1),
      }));
      saved.save(aggregate, addRows(aggregate, state, rows));
      expect(saved.rest.length).toBeLessThan(2100);
    }
    expect(saved.written).toBeLessThan(2 * 200 * 20 * 300);
    expect(Buffer.concat(saved.parts).length).toBeLessThan(2.1 * encode(aggregate, state).length);
  });

  test('are not needed by a small window', () => {
    expect(
      aggregate.parts.cut(
        stateOf(
          aggregate,
          range(10).map((x) => ({ x, by: 1 })),
        ),
      ),
    ).toBeNull();
  });
});

test('a large state is cut into parts that fit a Kafka record', () => {
  const aggregate = compile('collect(event.x)');
  const [saved, rows] = [new Saved(), range(2000).map((n) => ({ x: `${n}`.padEnd(1000) }))];
  saved.save(aggregate, stateOf(aggregate, rows));
  expect(Math.max(...saved.parts.map((part) => part.length))).toBeLessThan(260 * 1024);
  expect(aggregate.result(saved.restore(aggregate, false))).toEqual(rows.map(({ x }) => x));
});

test("countDistinct can tell its count from the window's own entry", () => {
  const [aggregate, saved] = [compile('countDistinct(event.x)'), new Saved()];
  saved.save(
    aggregate,
    stateOf(
      aggregate,
      range(5000).map((x) => ({ x })),
    ),
  );
  expect(saved.parts).toHaveLength(1);
  expect(aggregate.result(decode(aggregate, saved.rest))).toBe(5000);
});

describe('states stored by earlier releases', () => {
  const fixture = JSON.parse(readFileSync(packagePath('test/fixtures/aggregates/v1.json'), 'utf8'));
  const root = loadProtos('mullion/v1/aggregates.proto');

  test('cover every aggregate, at the current version', () => {
    expect(fixture.version).toBe(AGGREGATE_FORMAT_VERSION);
    expect(fixture.states.map(({ source }) => source)).toEqual(expect.arrayContaining(EVERY_AGGREGATE));
  });

  test.each(fixture.states)(
    'open as $source, and match $message',
    ({ source, definition, message, base64, result }) => {
      const aggregate = compile(source);
      const bytes = Buffer.from(base64, 'base64');
      expect(aggregate.definition).toBe(definition);
      expect(printJson(aggregate.result(decode(aggregate, bytes)))).toBe(result);

      // Through plain objects, so that a field which the .proto lacks is lost.
      const type = root.lookupType(message);
      const ours = encode(aggregate, decode(aggregate, bytes));
      const theirs = type.encode(type.fromObject(type.toObject(type.decode(ours)))).finish();
      expect(printJson(aggregate.result(decode(aggregate, theirs)))).toBe(result);
    },
  );

  test.each(['countDistinct', 'approxDistinct'])('%s still knows the values that it has seen', (name) => {
    const { source, base64, result } = fixture.states.find((state) => state.source === `${name}(event.any)`);
    const aggregate = compile(source);
    const again = ['pear', 2.5, { b: [true], a: null }].map((any) => ({ any }));
    expect(`${aggregate.result(addRows(aggregate, decode(aggregate, Buffer.from(base64, 'base64')), again))}`).toBe(
      result,
    );
  });

  test.each(EVERY_AGGREGATE)('%s refuses a field that it does not know', (source) => {
    expect(() => decode(compile(source), Buffer.from([15 << 3, 1]))).toThrow('a newer release wrote it');
  });
});
