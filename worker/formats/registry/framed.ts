import { setTimeout as sleep } from 'node:timers/promises';
import type { FieldTree, InputRecord } from '../../../engine/record.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { FormatError, FRAME_BYTES, isFramed } from '../format.ts';
import type { RecordReader, SchemaLanguage, SchemaReader } from '../format.ts';
import { Forbidden, type RegisteredSchema, type RegistryClient } from './client.ts';
import { describeSchemaId, schemaHeader, type SchemaId } from './schema-id.ts';

const PARALLEL_CALLS = 8;
/** A schema that was only just registered may not have reached every replica of the registry. */
const SECOND_LOOK_MS = 1000;
/** How long the registry is believed that an id is unknown. */
const MISSING_FOR_MS = 30_000;
/** Far longer than any batch takes from `fetch` to its last record. */
const FORGET_MISSING_MS = 600_000;

/** The schemas to fetch, each with the first record that needs it. */
export type NeededSchemas = Map<SchemaId, Pick<InputRecord, 'topic' | 'partition' | 'offset'>>;

export interface FramedOptions {
  readonly fields: FieldTree;
  /** Where the format stands in the manifest, such as `source.format.avro`. */
  readonly path: string;
  /** The header that may hold a record's schema id. */
  readonly headerName: string;
  /** Records with these ids are refused, and the registry is not asked. */
  readonly deadLetterIds: readonly SchemaId[];
}

/** Reads each record with the registry's schema that it was written with. */
export class FramedDecoder implements RecordReader {
  private readonly client: RegistryClient;
  private readonly language: SchemaLanguage;
  private readonly options: FramedOptions;
  /** An id never changes its meaning, so these are kept for good. */
  private readonly readers = new Map<SchemaId, SchemaReader>();
  private readonly missingSince = new Map<SchemaId, number>();
  private readonly calls = new Map<SchemaId, Promise<void>>();

  constructor(client: RegistryClient, language: SchemaLanguage, options: FramedOptions) {
    this.client = client;
    this.language = language;
    this.options = options;
    for (const id of options.deadLetterIds) this.readers.set(id, refusing(id, `is listed in ${this.listFor(id)}`));
  }

  readonly decode = this.calling((reader) => reader.decode);
  readonly typeName = this.calling((reader) => reader.typeName);

  /** Adds the record's schema to `needed`, if it has to be fetched. */
  note(needed: NeededSchemas, record: InputRecord, buffer: Buffer, start: number, end: number): void {
    let id: SchemaId;
    try {
      id = schemaHeader(record, this.options.headerName)?.id ?? frameId(buffer, start, end);
    } catch (error) {
      // Decoding refuses it.
      if (error instanceof Refusal) return;
      throw error;
    }
    if (this.readers.has(id) || needed.has(id) || isImpossible(id)) return;
    if (performance.now() - (this.missingSince.get(id) ?? -Infinity) <= MISSING_FOR_MS) return;
    needed.set(id, { topic: record.topic, partition: record.partition, offset: record.offset });
  }

  async fetch(needed: NeededSchemas): Promise<void> {
    const unknown = await this.load([...needed.keys()], needed);
    if (unknown.length === 0) return;
    await sleep(SECOND_LOOK_MS);
    const missing = await this.load(unknown, needed);
    const now = performance.now();
    for (const [id, since] of this.missingSince) if (now - since > FORGET_MISSING_MS) this.missingSince.delete(id);
    for (const id of missing) this.missingSince.set(id, now);
  }

  /** Calls one function of a record's reader, with the bytes that follow the schema's id. */
  private calling<Result>(
    pick: (reader: SchemaReader) => (buffer: Buffer, start: number, end: number) => Result,
  ): (buffer: Buffer, start: number, end: number, record: InputRecord) => Result {
    return (buffer, start, end, record) => {
      const header = schemaHeader(record, this.options.headerName);
      if (header === undefined)
        return pick(this.reader(frameId(buffer, start, end), record))(buffer, start + FRAME_BYTES, end);
      const bytes = Buffer.concat([header.indexes, buffer.subarray(start, end)]);
      return pick(this.reader(header.id, record))(bytes, 0, bytes.length);
    };
  }

  private reader(id: SchemaId, { topic, partition, offset }: InputRecord): SchemaReader {
    const reader = this.readers.get(id);
    if (reader) return reader;
    if (isImpossible(id) || this.missingSince.has(id)) {
      throw new Refusal('Undecodable', `the registry has no schema with ${describeSchemaId(id)}`);
    }
    // A record that has waited in restored state came with no fetch. Its task starts again, and then finds the schema.
    this.fetch(new Map([[id, { topic, partition, offset }]])).catch(() => undefined);
    throw new FormatError(
      'RegistryUnavailable',
      `The schema with ${describeSchemaId(id)} has not been fetched from the registry.`,
    );
  }

  /** Gives the ids that are still unknown. */
  private async load(ids: readonly SchemaId[], needed: NeededSchemas): Promise<SchemaId[]> {
    const loadFor = (id: SchemaId): Promise<void> =>
      this.loadOnce(id).catch((error: unknown) => {
        throw error instanceof FormatError ? this.namingRecord(error, id, needed) : error;
      });
    for (let at = 0; at < ids.length; at += PARALLEL_CALLS) {
      await Promise.all(ids.slice(at, at + PARALLEL_CALLS).map(loadFor));
    }
    return ids.filter((id) => !this.readers.has(id));
  }

  /** A registry that grants rights by subject answers 403 for an id that is junk, just as for one that is forbidden. */
  private namingRecord(error: FormatError, id: SchemaId, needed: NeededSchemas): FormatError {
    const { topic, partition, offset } = needed.get(id)!;
    const waiting = `The record at offset ${offset} of ${topic}, partition ${partition}, needs the schema with ${describeSchemaId(id)}.`;
    const mayBeJunk = error instanceof Forbidden || error.reason === 'SchemaNotFound';
    const advice = mayBeJunk ? ` If that record is junk, add ${id} to ${this.listFor(id)}.` : '';
    return new FormatError(error.reason, `${error.message} ${waiting}${advice}`, { cause: error });
  }

  private listFor(id: SchemaId): string {
    return `${this.options.path}.${typeof id === 'number' ? 'deadLetterSchemaIds' : 'deadLetterSchemaGuids'}`;
  }

  /** Tasks that meet a new schema together share one call. */
  private async loadOnce(id: SchemaId): Promise<void> {
    if (this.readers.has(id)) return;
    if (!this.calls.has(id)) {
      const call = this.client.byId(id).then((schema) => {
        if (schema) this.readers.set(id, this.compile(id, schema));
      });
      this.calls.set(
        id,
        call.finally(() => this.calls.delete(id)),
      );
    }
    await this.calls.get(id);
  }

  /** Waiting would not mend a schema that cannot be read, so its records are refused. */
  private compile(id: SchemaId, schema: RegisteredSchema): SchemaReader {
    if (schema.type !== this.language.type) return refusing(id, `is not of the type ${this.language.type}`);
    try {
      return this.language.reader(schema, { fields: this.options.fields, framed: true });
    } catch (error) {
      return refusing(id, `cannot be used: ${(error as Error).message.slice(0, 300)}`);
    }
  }
}

function frameId(buffer: Buffer, start: number, end: number): number {
  if (isFramed(buffer, start, end)) return buffer.readInt32BE(start + 1);
  const isSingleObject = end - start > 1 && buffer[start] === 0xc3 && buffer[start + 1] === 0x01;
  throw new Refusal(
    'Undecodable',
    isSingleObject
      ? "the record has Avro's single-object framing, which names no schema of a registry; give the schema inline"
      : "the record does not start with a registry's framing (a zero byte and a schema id), and no header names its schema",
  );
}

function isImpossible(id: SchemaId): boolean {
  return typeof id === 'number' && id < 0;
}

function refusing(id: SchemaId, problem: string): SchemaReader {
  const refuse = (): never => {
    throw new Refusal('Undecodable', `the record's schema, with ${describeSchemaId(id)}, ${problem}`);
  };
  return { decode: refuse, typeName: refuse };
}
