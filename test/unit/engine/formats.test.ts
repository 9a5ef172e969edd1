import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { partitionFor } from '../../../engine/bytes/murmur.ts';
import { ByteWriter } from '../../../engine/bytes/writer.ts';
import { NewerFormat } from '../../../engine/format-version.ts';
import { stateShape } from '../../../engine/plan/shape.ts';
import { taskOf } from '../../../engine/shuffle/hash.ts';
import { writeLogEntry } from '../../../engine/state/log-record.ts';
import { keyIdOf, keyIdOfText } from '../../../engine/values/key-id.ts';
import { keyText } from '../../../engine/values/key.ts';
import { Cluster, END, type Json } from './harness.ts';
import { loadProtos } from './protos.ts';
import { snapshot, STORED_FLOWS } from './stored-flows.ts';

const fixtures = JSON.parse(readFileSync(packagePath('test/fixtures/engine/v1.json'), 'utf8'));
const bytes = (base64: string) => Buffer.from(base64, 'base64');
const logged = (body: Buffer) => writeLogEntry(new ByteWriter(), { body }).copy();
const names = Object.keys(STORED_FLOWS) as (keyof typeof STORED_FLOWS)[];

const START = '1970-01-01T00:00:00.001Z';
const EXPECTED = {
  sessions: [
    ['a', START, 0, true, 2, 3, 2],
    ['a', START, 0, false, 6, 17, 6],
  ],
  sliding: [
    ['a', '1969-12-31T23:59:59.990Z', 0, false, 5, 15, 5],
    ['a', '1970-01-01T00:00:00.000Z', 0, false, 5, 15, 5],
  ],
  global: [['a', null, 0, false, 6, 17, 6]],
  count: [
    ['a', '1970-01-01T00:00:00.002Z', 0, false, 3, 9, 3],
    ['a', '1970-01-01T00:00:00.002Z', 0, false, 3, 11, 3],
  ],
  until: [['a', START, 0, false, 6, 17, 6]],
};

describe('format version 1', () => {
  it.each(names)('of %s windows still restores, and its packets are still read', (name) => {
    const { entries, progress, packets, shape } = fixtures[name];
    const cluster = new Cluster(STORED_FLOWS[name]);
    const { stage } = cluster.tasks[1]![0]!;
    for (const [id, entry] of entries.entries()) stage.state.apply(id, logged(bytes(entry)));
    stage.finishRestore({ watermark: 3, clock: 5, settled: 5 }, bytes(progress));
    for (const packet of packets) stage.pushPacket(bytes(packet));
    expect(cluster.play([END]).values).toEqual(EXPECTED[name]);
    expect(stateShape(STORED_FLOWS[name])).toEqual(shape);
  });
});

describe('what is written by hand', () => {
  const root = loadProtos('mullion/v1/entry.proto', 'mullion/v1/packet.proto');

  /** Every field that was written must be declared, with the wire type that it was written in. */
  function expectDeclared(type: protobuf.Type, written: Uint8Array) {
    for (const reader = protobuf.Reader.create(written); reader.pos < reader.len;) {
      const tag = reader.uint32();
      const field = type.fieldsById[tag >>> 3]?.resolve();
      expect(field, `field ${tag >>> 3} of ${type.name}`).toBeDefined();
      const isEnum = field!.resolvedType instanceof protobuf.Enum;
      const wireType = field!.repeated ? 2 : isEnum ? 0 : ((protobuf.types.basic as Json)[field!.type] ?? 2);
      expect(tag & 7, `the wire type of ${type.name}.${field!.name}`).toBe(wireType);
      if (field!.resolvedType instanceof protobuf.Type) expectDeclared(field!.resolvedType, reader.bytes());
      else reader.skipType(tag & 7);
    }
  }

  function decode(typeName: string, written: Buffer): Json {
    const type = root.lookupType(typeName);
    expectDeclared(type, written);
    return type.toObject(type.decode(written), { enums: String });
  }

  it('is caught if it has a field that no .proto file declares', () => {
    const undeclared = new ByteWriter().uint32((15 << 3) | 1).double(0);
    expect(() => decode('Progress', Buffer.concat([snapshot('global').progress, undeclared.contents()]))).toThrow(
      /field 15/,
    );
  });

  it.each(names)('for %s windows is what the .proto files describe', (name) => {
    const { entries, progress, packets } = snapshot(name);
    for (const entry of entries)
      expect(decode('Entry', entry)).toMatchObject({ version: 1, step: 'step0', key: '"a"' });
    expect(decode('Progress', progress)).toEqual({
      version: 1,
      outputWatermark: 3,
      marksBytes: true,
      steps: [expect.objectContaining({ name: 'step0', watermark: 3, clock: 5, finiteWatermark: 3, expired: 3 })],
    });
    const { events } = decode('Packet', packets[0]!);
    expect(events.at(-1)).toMatchObject({ key: '"a"', time: 2, offset: 5, timestamp: 1005 });
    expect(events.at(-1).source).toMatchObject({ key: Buffer.from('behind'), headers: [{ name: 'trace' }] });
  });

  it('has its values in the fields that name them', () => {
    const { entries, packets } = snapshot('sessions');
    expect(entries.map((entry) => decode('Entry', entry))).toMatchObject([
      { start: 1, end: 13, windowId: 1, unreported: 1, waitingSince: 5, seen: 3, summary: '{"n":3,"total":6}' },
      { kind: 'PART', windowId: 1, columns: [expect.stringMatching(/^notes#/)] },
      { kind: 'RETRACTION', windowId: 1, start: 1, end: 12, text: 'early', result: expect.anything() },
    ]);
    const { columns, runs, partials } = decode('Packet', packets[0]!);
    expect(columns.map(({ width }) => width)).toEqual([1, 3, 0]);
    expect(runs).toEqual([
      { start: 4, end: 4, timestamp: 1003, partitions: [{ topic: 'in', partition: 0, offset: 3 }] },
    ]);
    const cell = (whole: number) => 2 + 2 * whole;
    const [noKey, noFraction] = [0, 0];
    const head = [noKey, ...[2, 0, 11, 0, 0, 1, 0].map(cell)];
    expect([...partials[0].subarray(0, 16)]).toEqual([
      ...[...head, cell(2), cell(9), noFraction, cell(0)],
      ...Buffer.from('\x03"a"'),
    ]);
    expect(snapshot('count').entries.map((entry) => decode('Entry', entry))).toMatchObject([
      { seen: 3, unreported: 1, deadline: 3_600_005 },
      { kind: 'EVENTS', times: [1, 2, 3] },
    ]);
  });

  it('is refused, with the cause, by a release that does not know its version', () => {
    const { entries, progress, packets } = snapshot('global');
    const { stage, time } = new Cluster(STORED_FLOWS.global).tasks[1]![0]!;
    const newer = (written: Buffer) => Buffer.from(written).fill(9, 1, 2);
    stage.state.apply(0, logged(newer(entries[0]!)));
    expect(() => stage.state.matches(stage.state.totals)).toThrow(NewerFormat);
    expect(() => stage.finishRestore(time, newer(progress))).toThrow(NewerFormat);
    expect(() => stage.pushPacket(newer(packets[0]!))).toThrow(/packet in format version 9/);
  });
});

describe("a key's task", () => {
  it('never changes', () => {
    expect(Object.keys(fixtures.tasks).map((key) => taskOf(keyIdOfText(key), 1024))).toEqual(
      Object.values(fixtures.tasks),
    );
  });

  it("is the partition that Kafka's clients give its text", async () => {
    await fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), fc.integer({ min: 1, max: 1024 }), (key, tasks) => {
        expect(taskOf(keyIdOf(key), tasks)).toBe(partitionFor(Buffer.from(keyText(key)), tasks));
      }),
      { seed: 4 },
    );
  });
});
