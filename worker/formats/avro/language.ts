import { Refusal } from '../../../engine/refusal.ts';
import { isFramed, type SchemaLanguage } from '../format.ts';
import { fitting } from '../scalars.ts';
import { Cursor, malformed } from './cursor.ts';
import { ReaderCompiler } from './read.ts';
import { parseSchema } from './schema.ts';
import { toBytes, WriterCompiler } from './write.ts';

export const AVRO: SchemaLanguage = {
  type: 'AVRO',

  decoder(schema, { fields, framed }) {
    const read = new ReaderCompiler().compile(parseSchema(schema), fields);
    return (buffer, start, end) => {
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
  },

  encoder(schema) {
    const write = new WriterCompiler().compile(parseSchema(schema));
    return fitting((value) => toBytes(write, value));
  },
};
