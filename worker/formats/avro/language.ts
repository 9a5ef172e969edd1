import { Refusal } from '../../../engine/refusal.ts';
import { isFramed, type Decode, type SchemaLanguage } from '../format.ts';
import { fitting } from '../scalars.ts';
import { Cursor, malformed } from './cursor.ts';
import { ReaderCompiler } from './read.ts';
import { parseSchema, type AvroType } from './schema.ts';
import { toBytes, WriterCompiler } from './write.ts';

export const AVRO: SchemaLanguage = {
  type: 'AVRO',

  decoder(schema, { fields, framed }) {
    const type = parseSchema(schema);
    const read = new ReaderCompiler().compile(type, fields);
    const decode: Decode = (buffer, start, end) => {
      try {
        const cursor = new Cursor(buffer, start, end);
        const value = read(cursor);
        return cursor.at === end ? value : malformed(`${end - cursor.at} bytes are left over`);
      } catch (error) {
        if (!(error instanceof Refusal) || error.reason === 'TooLarge') throw error;
        const hint = !framed && isFramed(buffer, start, end) ? "; if it has a registry's framing, set registry" : '';
        throw new Refusal('Undecodable', `the record does not match its Avro schema: ${error.message}${hint}`);
      }
    };
    if (!lacksLength(type, framed)) return decode;
    return (buffer, start, end) => {
      const whole = Buffer.concat([lengthPrefix(end - start), buffer.subarray(start, end)]);
      return decode(whole, 0, whole.length);
    };
  },

  encoder(schema, { framed }) {
    const type = parseSchema(schema);
    const write = new WriterCompiler().compile(type);
    if (!lacksLength(type, framed)) return fitting((value) => toBytes(write, value));
    return fitting((value) => {
      const whole = toBytes(write, value);
      return whole.subarray(whole.findIndex((byte) => byte < 0x80) + 1);
    });
  },
};

/** Where the whole schema is `bytes`, Confluent's serializers write them with no length before them. */
function lacksLength({ kind }: AvroType, framed: boolean): boolean {
  return framed && kind === 'bytes';
}

function lengthPrefix(length: number): Uint8Array {
  return toBytes((writer) => writer.sint32(length), null);
}
