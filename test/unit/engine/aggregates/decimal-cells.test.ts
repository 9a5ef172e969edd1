import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../../api/package-root.ts';
import { byKey, Cluster, END, events, flow, type Json, propertyRuns, run } from '../harness.ts';

const AMOUNT = 'event.plain ? event.v : decimal(event.v)';
const aggregatesOf = (x: string) => ({ sum: `sum(${x})`, avg: `avg(${x})`, min: `min(${x})`, max: `max(${x})` });
const TUMBLING = { tumbling: { size: '10ms' } };
const inCells = (window: Json = TUMBLING) => flow([{ key: 'event.k', window, aggregates: aggregatesOf(AMOUNT) }]);
/** Its aggregates do not call decimal(), and so have no cells for decimals. */
const inStates = (window: Json) =>
  flow([{ output: `{"k": event.k, "v": ${AMOUNT}}` }, { key: 'event.k', window, aggregates: aggregatesOf('event.v') }]);

const PACKETS = JSON.parse(readFileSync(packagePath('test/fixtures/decimal-cells/packets.json'), 'utf8'));

const AMOUNTS = [
  ...['0', '-0', '0.1', '-0.1', '12.50', '0.0000001', '0.00000001', '-9999999.9999999', '225179981.3685248'],
  ...['99999999999999.9999999', '-99999999999999.9999999', '100000000000000'],
];
const event = fc.oneof(
  fc.record({ plain: fc.constant(false), v: fc.constantFrom<Json>(...AMOUNTS, 19.99, 7) }),
  fc.record({ plain: fc.constant(true), v: fc.constantFrom(0, 7, 12.5, 0.1, Number.MAX_SAFE_INTEGER) }),
);
const burst = fc
  .tuple(event, fc.constantFrom('a', 'b'), fc.nat(19), fc.constantFrom(1, 1, 1, 30))
  .map(([fields, k, t, times]) => Array(times).fill({ ...fields, k, t }));

describe('decimals in cells', () => {
  it('give what decimals in states give, whether or not the first release is in the group', async () => {
    const window = fc.constantFrom<Json>(
      TUMBLING,
      { sliding: { size: '20ms', every: '5ms' } },
      { session: { gap: '1s' } },
    );
    const batches = fc.array(fc.tuple(fc.boolean(), fc.array(burst, { maxLength: 6 })), { maxLength: 4 });
    await fc.assert(
      fc.property(window, batches, (window, batches) => {
        const cluster = new Cluster(inCells(window));
        const lines = batches.map(([, bursts]) => events(...bursts.flat()));
        for (const [index, [mayPack]] of batches.entries()) {
          cluster.tasks[0]![0]!.stage.may.pack = mayPack;
          cluster.play(lines[index]!).save();
        }
        const expected = run(inStates(window), [...lines.flat(), END]).values;
        expect(byKey(cluster.restart().play([END]).values)).toEqual(byKey(expected));
      }),
      propertyRuns(40),
    );
  });

  it.each([
    [true, 2],
    [false, 1],
  ])('where packing is %s, cross the shuffle in packets of version %i', (mayPack, version) => {
    const { packets } = new Cluster(inCells(), { mayPack }).play(events({ k: 'a', t: 1, plain: false, v: '12.50' }));
    expect(packets.map((packet) => packet[1])).toEqual([version]);
  });

  it.each(Object.entries<string>(PACKETS))('are read from a packet of %s', (_, hex) => {
    const cluster = new Cluster(inCells());
    cluster.tasks[1]![0]!.stage.pushPacket(Buffer.from(hex, 'hex'));
    expect(cluster.play([END]).values.map(({ result }) => result)).toEqual([
      { sum: '19.4', avg: '6.466666666666666666666666666666667', min: '-0.1', max: '12.5' },
    ]);
  });
});
