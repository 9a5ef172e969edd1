import { setTimeout as sleep } from 'node:timers/promises';
import type { FieldTree } from '../../../engine/record.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { FormatError, FRAME_BYTES, isFramed, type Decode, type SchemaLanguage } from '../format.ts';
import type { RegisteredSchema, RegistryClient } from './client.ts';

const PARALLEL_CALLS = 8;
/** A schema that was only just registered may not have reached every replica of the registry. */
const SECOND_LOOK_MS = 1000;
/** How long the registry is believed that an id is unknown. */
const MISSING_FOR_MS = 30_000;
/** Far longer than any batch takes from `fetch` to its last record. */
const FORGET_MISSING_MS = 600_000;

/** Reads records in a registry's framing, each with the schema that it was written with. */
export class FramedDecoder {
  private readonly client: RegistryClient;
  private readonly language: SchemaLanguage;
  private readonly fields: FieldTree;
  /** An id never changes its meaning, so these are kept for good. */
  private readonly decoders = new Map<number, Decode>();
  private readonly missingSince = new Map<number, number>();
  private readonly calls = new Map<number, Promise<void>>();

  constructor(client: RegistryClient, language: SchemaLanguage, fields: FieldTree) {
    this.client = client;
    this.language = language;
    this.fields = fields;
  }

  readonly decode: Decode = (buffer, start, end) => {
    if (!isFramed(buffer, start, end)) {
      throw new Refusal(
        'Undecodable',
        "the record does not start with a registry's framing: a zero byte and a schema id",
      );
    }
    const id = buffer.readInt32BE(start + 1);
    const decode = this.decoders.get(id);
    if (decode) return decode(buffer, start + FRAME_BYTES, end);
    if (id < 0 || this.missingSince.has(id))
      throw new Refusal('Undecodable', `the registry has no schema with the id ${id}`);
    throw new FormatError(
      'RegistryUnavailable',
      `The schema with the id ${id} has not been fetched from the registry.`,
    );
  };

  /** Adds the record's schema id to `ids`, if it has to be fetched. */
  note(ids: Set<number>, buffer: Buffer, start: number, end: number): void {
    const id = isFramed(buffer, start, end) ? buffer.readInt32BE(start + 1) : -1;
    if (id < 0 || this.decoders.has(id)) return;
    if (performance.now() - (this.missingSince.get(id) ?? -Infinity) > MISSING_FOR_MS) ids.add(id);
  }

  async fetch(ids: ReadonlySet<number>): Promise<void> {
    const unknown = await this.load([...ids]);
    if (unknown.length === 0) return;
    await sleep(SECOND_LOOK_MS);
    const missing = await this.load(unknown);
    const now = performance.now();
    for (const [id, since] of this.missingSince) if (now - since > FORGET_MISSING_MS) this.missingSince.delete(id);
    for (const id of missing) this.missingSince.set(id, now);
  }

  /** Gives the ids that are still unknown. */
  private async load(ids: readonly number[]): Promise<number[]> {
    for (let at = 0; at < ids.length; at += PARALLEL_CALLS) {
      await Promise.all(ids.slice(at, at + PARALLEL_CALLS).map((id) => this.loadOnce(id)));
    }
    return ids.filter((id) => !this.decoders.has(id));
  }

  /** Tasks that meet a new schema together share one call. */
  private async loadOnce(id: number): Promise<void> {
    if (this.decoders.has(id)) return;
    if (!this.calls.has(id)) {
      const call = this.client.byId(id).then((schema) => {
        if (schema) this.decoders.set(id, this.compile(schema));
      });
      this.calls.set(
        id,
        call.finally(() => this.calls.delete(id)),
      );
    }
    await this.calls.get(id);
  }

  /** Waiting would not mend a schema that cannot be read, so its records are refused. */
  private compile(schema: RegisteredSchema): Decode {
    let problem = `is not of the type ${this.language.type}`;
    try {
      if (schema.type === this.language.type)
        return this.language.decoder(schema, { fields: this.fields, framed: true });
    } catch (error) {
      problem = `cannot be used: ${(error as Error).message.slice(0, 300)}`;
    }
    return () => {
      throw new Refusal('Undecodable', `the record's schema, with the id ${schema.id}, ${problem}`);
    };
  }
}
