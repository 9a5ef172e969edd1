/** Holds a source's shortcut to the plain path: over random flows and records, the two must give the same. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { compileFlow } from '../../engine/compile.ts';
import { checkPlan } from '../../engine/plan/check.ts';
import { Refusal } from '../../engine/refusal.ts';
import { printJson } from '../../engine/values/json.ts';
import { jsonReader } from '../../worker/formats/json/decode.ts';
import { flow, record } from '../unit/engine/harness.ts';
import type { Runs } from './packing.ts';

const field = fc.constantFrom('event.a', 'event.b', 'event.s', 'event.flag', 'event.bid.a', 'event.bid.s');
const NAMES = ['a', 'b', 's', 'flag', 'bid', '1', '__proto__', 'é"'];
const literal = fc.constantFrom('0', '1', '3', '2.5', '9007199254740991', '"x"', '"1"', '""', '"é"', 'true', 'null');
const { value, condition } = fc.letrec<{ value: string; condition: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: field },
    fc.tuple(field, tie('value')).map((parts) => `coalesce(${parts.join()})`),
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
    fc.constantFrom('event.flag', 'has(event.b)', 'size(event.s) > 1'),
    tie('condition').map((inner) => `(!${inner})`),
    fc.tuple(tie('condition'), fc.constantFrom('&&', '||'), tie('condition')).map((parts) => `(${parts.join(' ')})`),
  ),
}));
const sometimes = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const seldom = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, arbitrary);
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
const computed = fc.constantFrom(
  ...['decimal(event.a) * decimal("0.5")', 'event.s + "!"', '[event.a, event.s]', 'eventTime', 'record.offset', 'key'],
  ...['event.bid', 'event', '"x"', 'event.s.replace("x", event.s)'],
);
const anyValue = fc.oneof({ weight: 3, arbitrary: field }, value, computed);
const mapLiteral = fc
  .uniqueArray(fc.tuple(fc.constantFrom(...NAMES), anyValue), {
    minLength: 1,
    maxLength: 5,
    selector: ([name]) => name,
  })
  .map((entries) => `{${entries.map(([name, each]) => `${JSON.stringify(name)}: ${each}`).join()}}`);
const output = fc.oneof(
  { weight: 6, arbitrary: mapLiteral },
  fc.tuple(fc.constantFrom('x', 'event'), anyValue, mapLiteral).map((parts) => `cel.bind(${parts.join()})`),
  anyValue.map((bound) => `cel.bind(x, ${bound}, {"a": x, "s": event.s})`),
);
const key = fc.oneof({ weight: 4, arbitrary: value }, fc.constantFrom('[event.a, event.s]', 'record.offset'));
const plainStep = fc.record({ filter: sometimes(condition), key: seldom(key), output });
const shape = fc.record({
  sourceFilter: seldom(condition),
  before: fc.array(plainStep, { maxLength: 2 }),
  last: fc.oneof(
    fc.record({
      filter: sometimes(condition),
      key,
      window: fc.constantFrom(
        { tumbling: { size: '1s' } },
        { session: { gap: '1s' } },
        { global: {} },
        { count: { size: 2 } },
      ),
      aggregates: fc
        .array(fc.oneof(aggregate, fc.constant('max(eventTime)')), { maxLength: 3 })
        .map((calls) => Object.fromEntries(['count()', ...calls].map((call, index) => [`a${index}`, call]))),
    }),
    fc.record({ filter: sometimes(condition), output: sometimes(output) }),
    fc.record({
      key,
      join: fc.record({ with: fc.constant('side'), as: fc.constant('other'), after: fc.constant('100ms'), key }),
    }),
  ),
  side: fc.record({ filter: condition, output: sometimes(output) }),
  sink: fc.record({ key: sometimes(anyValue), filter: seldom(condition) }),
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
function specOf({ sourceFilter, before, last, side, sink, branches }) {
  const steps = [...before, last].map((step, index) => ({
    ...step,
    name: `step${index}`,
    from: index ? `step${index - 1}` : 'source',
  }));
  const sinks = [{ ...(last.window ? {} : sink), from: steps.at(-1).name, topic: 'main' }];
  if (branches) sinks[side.output ? 'unshift' : 'push']({ from: 'side', topic: 'side' });
  const sides = branches || last.join ? [{ ...side, name: 'side', from: 'source' }] : [];
  return flow([...sides, ...steps], { source: { filter: sourceFilter }, sink: undefined, sinks });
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
  const write = (key, json, time) => {
    if (json.length > 2000) throw new Refusal('TooLarge', 'the sink takes less');
    results.push(`${printJson(key)} ${json} ${time}`);
  };
  const output = {
    result: ({ key, value, time }) => write(key, printJson(value), time),
    jsonResults: (sink) => (sink === 0 ? (key, json, time) => write(key, json.toString(), time) : undefined),
    deadLetter: ({ reason, message, place }) => given.push([reason, message, place]),
    packet: (_stage, _task, packet) => packets.push(Buffer.from(packet)),
    maxPacketBytes: () => 1_000_000,
  };
  const [stage, next] = plan.stages.map(({ index }) =>
    plan.createStage(index, { decoders: [decoder], output, tableBacked: false }),
  );
  stage.advance({ watermark: 500, clock: 2000, settled: 0 }, Infinity);
  for (const [offset, text] of documents.entries()) {
    given.push(stage.pushRecord(record(Buffer.from(text ?? ''), offset)));
  }
  stage.flush();
  const decodedAtSource = decoded;
  for (const packet of packets) next.pushPacket(packet);
  next?.advance({ watermark: Infinity, clock: 2000, settled: 0 }, Infinity);
  return {
    outcome: { given, results: results.sort(), counts: { ...stage.counts }, unseen: stage.fieldsNeverSeen() },
    decoded: decodedAtSource,
  };
}

/** Gives how many records took the shortcut. */
export async function fuzzShortcut(runs: Runs): Promise<number> {
  let taken = 0;
  await fc.assert(
    fc.property(shape, fc.array(document, { minLength: 40, maxLength: 60 }), (chosen, documents) => {
      const spec = specOf(chosen);
      fc.pre(checkPlan(spec, { finite: true }).every(({ warning }) => warning));
      const plan = compileFlow(spec);
      const keepsDigits = JSON.stringify(spec).includes('decimal');
      const [plain, fast] = [false, true].map((withSlots) => play(plan, keepsDigits, documents, withSlots));
      assert.deepStrictEqual(fast!.outcome, plain!.outcome);
      taken += plain!.decoded - fast!.decoded;
    }),
    runs,
  );
  return taken;
}
