import { expect, it } from 'vitest';
import { compileFlow } from '../../../engine/compile.ts';
import { jsonReader } from '../../../worker/formats/json/decode.ts';
import { flow, record } from './harness.ts';

const plan = compileFlow(
  flow([
    { name: 'bids', filter: 'event.kind == "bid"', output: '{"id": event.id, "price": event.price}' },
    { name: 'lots', from: 'source', filter: 'event.kind == "lot"', output: '{"id": event.id}' },
    { name: 'offers', key: 'event.id', join: { with: 'bids', key: 'event.id', as: 'bid', after: '1s' } },
  ]),
);
const lot = (t) => JSON.stringify({ kind: 'lot', id: 1, t, note: 'of the lot' });
const bid = (t) => JSON.stringify({ kind: 'bid', id: 1, price: 5, t, note: 'of the bid' });

function shuffle(texts, { omitBytes = true, sentAt = 0, receivedAt = 0 }) {
  const { decode, slots } = jsonReader(plan.sources[0].fields);
  const decoder = { value: (each) => decode(each.buffer, each.valueStart, each.valueEnd), key: () => null, slots };
  const [results, letters, packets] = [[], [], []];
  const output = {
    result: ({ value }) => results.push(value),
    deadLetter: ({ message, value, place }) => letters.push({ message, value: `${value}`, offset: place.offset }),
    packet: (_stage, _task, packet) => packets.push(Buffer.from(packet)),
    maxPacketBytes: () => 1_000_000,
  };
  const [sender, receiver] = [0, 1].map((index) =>
    plan.createStage(index, { decoders: [decoder], output, tableBacked: false }),
  );
  sender.may.omitBytes = omitBytes;
  sender.advance({ watermark: sentAt, clock: 9000, settled: 0 }, Infinity);
  receiver.advance({ watermark: receivedAt, clock: 9000, settled: 0 }, Infinity);
  texts.forEach((text, offset) => sender.pushRecord(record(Buffer.from(text), offset)));
  sender.flush();
  for (const packet of packets) receiver.pushPacket(packet);
  return { results, letters, sent: Buffer.concat(packets).toString() };
}

it("a join's other side pairs alike without its records' bytes, and its own side keeps them", () => {
  const texts = [bid(100), lot(50), bid(200), bid(300)];
  const [lean, whole] = [true, false].map((omitBytes) => shuffle(texts, { omitBytes }));
  expect(lean.results).toEqual(Array(3).fill({ id: 1, bid: { id: 1, price: 5 } }));
  expect(whole.results).toEqual(lean.results);
  expect(lean.sent).toContain('of the lot');
  expect(lean.sent).not.toContain('of the bid');
  expect(whole.sent).toContain('of the bid');
});

it("an event behind its sender's watermark is dead-lettered with its own bytes", () => {
  const { letters } = shuffle([bid(600), lot(600), bid(100)], { sentAt: 500, receivedAt: 500 });
  expect(letters).toMatchObject([{ value: bid(100), offset: 2 }]);
});

it('one that only its receiver finds late is dead-lettered with its value and place, and says so', () => {
  const { letters } = shuffle([bid(600), lot(600), bid(100), bid(200)], { receivedAt: 500 });
  const letter = { message: expect.stringMatching(/^an event apart from its record: /), value: '{"id":1,"price":5}' };
  expect(letters).toEqual([2, 3].map((offset) => ({ ...letter, offset })));
});
