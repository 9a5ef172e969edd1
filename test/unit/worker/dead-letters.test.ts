import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { Writes } from '../../../kafka/batch-writer.ts';
import { deadLetterRecords } from '../../../worker/outputs/dead-letters.ts';

const LIMIT = 10_000;
const place = { topic: 'in', partition: 2, offset: 7, timestamp: null };
const letter = (fields) => ({
  reason: 'Late' as const,
  message: 'too late',
  place,
  key: null,
  value: null,
  headers: [],
  ...fields,
});
const headersOf = ({ headers }) => Object.fromEntries(headers.map(({ name, value }) => [name, String(value)]));

function sent(fields) {
  const records = deadLetterRecords(letter(fields), LIMIT);
  const writes = new Writes(() => LIMIT);
  for (const { key, value, headers } of records) writes.add('dead', 0, key, value, headers);
  return records;
}

describe('a dead letter', () => {
  it('keeps its own bytes and headers, and gains the reason and its place', () => {
    const [record, ...more] = sent({
      key: Buffer.from('k'),
      value: Buffer.from([0xff]),
      headers: [{ name: 'trace', value: Buffer.from('1') }],
    });
    expect([record.key, record.value, more]).toEqual([Buffer.from('k'), Buffer.from([0xff]), []]);
    expect(headersOf(record)).toEqual({
      trace: '1',
      'mullion.reason': 'Late',
      'mullion.message': 'too late',
      'mullion.topic': 'in',
      'mullion.partition': '2',
      'mullion.offset': '7',
    });
  });

  it.each([LIMIT - 400, LIMIT - 200, LIMIT, 25 * LIMIT])('of %i bytes goes in parts that fit and join up', (size) => {
    const value = randomBytes(size);
    const records = sent({ value });
    expect(Buffer.concat(records.map((record) => record.value!)).equals(value)).toBe(true);
    if (size >= LIMIT)
      expect(records.map((record) => headersOf(record)['mullion.part'])).toEqual(
        records.map((_, part) => String(part)),
      );
  });

  it('with a key too large to repeat travels in an envelope', () => {
    const key = randomBytes(3 * LIMIT);
    const records = sent({ key, value: Buffer.from('v') });
    const envelope = JSON.parse(String(Buffer.concat(records.map((record) => record.value!))));
    expect(headersOf(records[0])['mullion.envelope']).toBe('base64-json');
    expect(envelope).toEqual({ key: key.toString('base64'), value: 'dg==', headers: [] });
  });
});
