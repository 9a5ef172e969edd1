/** Holds a source's shortcut to the plain path: over random flows and records, the two must give the same. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { compileFlow } from '../../engine/compile.ts';
import { printJson } from '../../engine/values/json.ts';
import { jsonReader } from '../../worker/formats/json/decode.ts';
import { flow, record } from '../unit/engine/harness.ts';
import type { Runs } from './packing.ts';

const field = fc.constantFrom('event.a', 'event.b', 'event.s', 'event.flag', 'event.bid.a', 'event.bid.s');
const literal = fc.constantFrom('0', '1', '3', '2.5', '9007199254740991', '"x"', '"1"', '""', '"é"', 'true', 'null');
const { value, condition } = fc.letrec<{ value: string; condition: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 4, arbitrary: field },
    fc.tuple(tie('value'), fc.constantFrom(...'+-*%'), fc.oneof(field, literal)).map((parts) => `(${parts.join(' ')})`),
  ),
  condition: fc.oneof(
    { maxDepth: 2 },
    fc
      .tuple(tie('value'), fc.constantFrom('==', '!=', '<', '<=', '>', '>='), fc.oneof(field, literal))
      .map((parts) => `(${parts.join(' ')})`),
    fc
      .tuple(field, fc.constantFrom('contains', 'startsWith', 'endsWith'), fc.constantFrom('"x"', '""', 'event.s'))
      .map(([text, method, part]) => `${text}.${method}(${part})`),
    fc.tuple(field, fc.array(literal, { maxLength: 3 })).map(([item, list]) => `(${item} in [${list.join()}])`),
    fc.constant('event.flag'),
    tie('condition').map((inner) => `(!${inner})`),
    fc.tuple(tie('condition'), fc.constantFrom('&&', '||'), tie('condition')).map((parts) => `(${parts.join(' ')})`),
  ),
}));
const sometimes = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const aggregate = fc
  .tuple(
    fc.constantFrom('count', 'sum', 'avg', 'min', 'max', 'countDistinct', 'approxDistinct', 'stddev', 'last'),
    fc.oneof(
      value,
      field.map((name) => `decimal(${name})`),
    ),
    sometimes(condition),
  )
  .map(([name, argument, where]) => `${name}(${argument})${where === undefined ? '' : `.where(${where})`}`);
const shape = fc.record({
  sourceFilter: sometimes(condition),
  filter: sometimes(condition),
  secondFilter: fc.option(condition, { nil: undefined, freq: 1 }),
  key: value,
  window: fc.constantFrom({ tumbling: { size: '1s' } }, { session: { gap: '1s' } }, { global: {} }),
  aggregates: fc.array(aggregate, { maxLength: 3 }),
  branches: fc.nat(4).map((roll) => roll === 0),
});

const oddity = fc.constantFrom(
  ...'null -0 -0.0 0.1 12.50 1e3 1e400 9007199254740991 9007199254740993 0.12345678901234567890 true [1] {}'.split(' '),
  ...['""', '"1"', '"é"', '"\\u0078"', '"\\u0000x"', '"\\ud83d"', '"a\\"b"', `"${'x'.repeat(3000)}"`],
  undefined,
);
const usually = (usual: fc.Arbitrary<string>) => fc.oneof({ weight: 7, arbitrary: usual }, oddity);
const number = usually(
  fc
    .oneof(
      fc.integer({ min: -3, max: 5 }),
      fc.nat(999).map((cents) => cents / 100),
    )
    .map(String),
);
const text = usually(fc.constantFrom('"x"', '"xy"', '"yx"', '"z"'));
const objectOf = (fields: Record<string, fc.Arbitrary<string | undefined>>) =>
  fc.record(fields).map((values) => {
    const members = Object.entries(values).filter(([, member]) => member !== undefined);
    return `{${members.map(([name, member]) => `"${name}":${member}`).join()}}`;
  });
const document = usually(
  objectOf({
    t: usually(fc.nat(3000).map(String)),
    a: number,
    b: number,
    s: text,
    flag: usually(fc.constantFrom('true', 'false')),
    bid: usually(objectOf({ a: number, s: text })),
  }),
);
/** The shortcut starts only once every field has been seen. */
const WHOLE = '{"t":1,"a":1,"b":2,"s":"x","flag":true,"bid":{"a":3,"s":"xy"}}';

function specOf({ sourceFilter, filter, secondFilter, key, window, aggregates, branches }) {
  const named = Object.fromEntries(['count()', ...aggregates].map((call, index) => [`a${index}`, call]));
  const steps = [{ name: 'main', filter, key, window, aggregates: named }];
  const sinks = ['main', 'side'].map((from) => ({ from, topic: from }));
  const source = { filter: sourceFilter };
  if (!branches) return flow(steps, { source });
  return flow([...steps, { name: 'side', from: 'source', filter: secondFilter }], { source, sink: undefined, sinks });
}

function play(plan, keepsDigits: boolean, documents: (string | undefined)[], withSlots: boolean) {
  const { decode, slots } = jsonReader(plan.sources[0].fields, keepsDigits);
  const given: unknown[] = [];
  const [results, packets]: [string[], Buffer[]] = [[], []];
  let decoded = 0;
  const decoder = {
    value: ({ buffer, valueStart, valueEnd }) => (decoded++, decode(buffer, valueStart, valueEnd)),
    key: () => null,
    slots: withSlots ? slots : undefined,
  };
  const output = {
    result: ({ key, value, time }) => results.push(printJson([key, value, time])),
    deadLetter: ({ reason, message, place }) => given.push([reason, message, place]),
    packet: (_stage, _task, packet) => packets.push(Buffer.from(packet)),
    maxPacketBytes: () => 1_000_000,
  };
  const [stage, next] = [0, 1].map((index) =>
    plan.createStage(index, { decoders: [decoder], output, tableBacked: false }),
  );
  stage.advance({ watermark: 500, clock: 2000, settled: 0 }, Infinity);
  for (const [offset, text] of [WHOLE, ...documents].entries()) {
    given.push(stage.pushRecord(record(Buffer.from(text ?? ''), offset)));
  }
  stage.flush();
  const decodedAtSource = decoded;
  for (const packet of packets) next.pushPacket(packet);
  next.advance({ watermark: Infinity, clock: 2000, settled: 0 }, Infinity);
  return { outcome: { given, results: results.sort(), counts: { ...stage.counts } }, decoded: decodedAtSource };
}

/** Gives how many records took the shortcut. */
export async function fuzzShortcut(runs: Runs): Promise<number> {
  let taken = 0;
  await fc.assert(
    fc.property(shape, fc.array(document, { minLength: 40, maxLength: 60 }), (chosen, documents) => {
      const plan = compileFlow(specOf(chosen));
      const keepsDigits = chosen.aggregates.some((call) => call.includes('decimal'));
      const [plain, fast] = [false, true].map((withSlots) => play(plan, keepsDigits, documents, withSlots));
      assert.deepStrictEqual(fast!.outcome, plain!.outcome);
      taken += plain!.decoded - fast!.decoded;
    }),
    runs,
  );
  return taken;
}
