import protobuf from 'protobufjs/minimal.js';
import { ByteWriter } from '../../../../engine/bytes/writer.ts';
import { compileAggregate } from '../../../../engine/aggregates/compile.ts';
import { createScope } from '../../../../engine/expressions/scope.ts';

export const compile = (source) => compileAggregate(source, { variables: ['event'] });

/** A row is an event's fields, and optionally its place. */
export function addRows(aggregate, state, rows) {
  const scope = createScope();
  // One reused object, as the engine passes it.
  const order = { time: 0, topic: 'in', partition: 0, offset: 0, item: 0 };
  rows.forEach((row, offset) => {
    scope.event = row;
    Object.assign(order, { time: 0, topic: 'in', partition: 0, offset, item: 0 }, row.place);
    const input = aggregate.read(scope);
    if (input !== undefined) aggregate.add(state, input, order);
  });
  return state;
}

export const stateOf = (aggregate, rows) => addRows(aggregate, aggregate.create(), rows);

export function resultOf(source, rows) {
  const aggregate = compile(source);
  return aggregate.result(stateOf(aggregate, rows));
}

export const over = (source, values) =>
  resultOf(
    source,
    values.map((x) => ({ x })),
  );

export function bytesOf(write) {
  const writer = new ByteWriter();
  write(writer);
  return writer.copy();
}

export const encode = (aggregate, state) => bytesOf((writer) => aggregate.encode(state, writer));

/** Other bytes follow the state's, and all are wiped afterwards, as when it comes from a reused buffer. */
export function decode(aggregate, bytes) {
  const buffer = Buffer.concat([bytes, Buffer.from([0xff, 0xff])]);
  const state = aggregate.decode(protobuf.Reader.create(buffer), bytes.length);
  buffer.fill(0);
  return state;
}

export const range = (length) => Array.from({ length }, (_, at) => at);

export const EVERY_AGGREGATE = [
  'count()',
  'count(event.x)',
  'countDistinct(event.any)',
  'approxDistinct(event.any)',
  'sum(event.x)',
  'avg(event.x)',
  'stddev(event.x)',
  'quantile(event.x, 0.6)',
  'min(event.any)',
  'max(event.any)',
  'first(event.any)',
  'last(event.any)',
  'minBy(event.any, event.by)',
  'maxBy(event.any, event.by)',
  'collect(event.any)',
  'topK(event.any, event.by, 3)',
  'allMaxBy(event.any, event.by)',
];
