import { isObject } from '../../api/schema.ts';
import { digestOf } from '../digest.ts';
import { FIELD_MANAGER, type KubeClient } from './client.ts';
import type { Informer } from './informer.ts';
import type { Draft, FieldSet, KubeObject, ObjectName } from './objects.ts';

const APPLIED = 'mullion.dev/applied';

/** Whether `live` has all that `wanted` has. The server adds defaults, so it may have more. */
function contains(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return wanted.every((item, index) => contains(Array.isArray(live) ? live[index] : undefined, item));
  if (isObject(wanted))
    return Object.entries(wanted).every(([name, field]) => contains(isObject(live) ? live[name] : undefined, field));
  return wanted === undefined || live === wanted;
}

function touchedByOthers({ metadata }: KubeObject, pointer: string): boolean {
  const names = pointer.split('/').slice(1);
  return (metadata.managedFields ?? []).some(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER &&
      names.reduce<FieldSet | undefined>((fields, name) => fields?.[`f:${name}`], fieldsV1),
  );
}

function revisionOf({ metadata }: KubeObject): number | string {
  return metadata.generation ?? metadata.resourceVersion;
}

/** Keeps the objects of one kind as the operator wants them, and writes only when one differs. */
export class Children<T extends KubeObject> {
  private readonly client: KubeClient;
  readonly cache: Informer<T>;
  /** The revision that our last write left, by UID: the server may have reworded what we sent, as 0.5 to 500m. */
  private readonly written = new Map<string, number | string>();

  constructor(client: KubeClient, cache: Informer<T>) {
    this.client = client;
    this.cache = cache;
    cache.onChange(({ metadata }, { deleted }) => {
      if (deleted) this.written.delete(metadata.uid);
    });
  }

  /** The cache holds only what carries our label, so a miss asks the server. */
  async find(name: ObjectName): Promise<T | undefined> {
    return this.cache.get(name) ?? (await this.client.get<T>(this.cache.resource, name));
  }

  /**
   * An apply takes back what others changed but keeps what they added, so each field in `exact`, by JSON Pointer, is
   * also overwritten whole once another manager has a part in it.
   */
  async ensure(live: T | undefined, draft: Draft, exact: Readonly<Record<string, unknown>> = {}): Promise<T> {
    const digest = digestOf(draft);
    const wanted = { ...draft, metadata: { ...draft.metadata, annotations: { [APPLIED]: digest } } };
    const intruded = (object: T): [string, unknown][] =>
      Object.entries(exact).filter(([pointer]) => touchedByOthers(object, pointer));
    if (live?.metadata.annotations?.[APPLIED] === digest) {
      if (contains(live, wanted) && intruded(live).length === 0) return live;
      if (contains(live.metadata, wanted.metadata) && this.written.get(live.metadata.uid) === revisionOf(live))
        return live;
    }
    const { resource } = this.cache;
    let object = await this.client.apply<T>(resource, wanted);
    const fields = intruded(object);
    if (fields.length > 0)
      object = await this.client.overwrite<T>(resource, object.metadata, Object.fromEntries(fields));
    this.written.set(object.metadata.uid, revisionOf(object));
    this.cache.updated(object);
    return object;
  }

  /** Whether `draft` is what was last applied to `live`. */
  wasApplied(live: T, draft: Draft): boolean {
    return live.metadata.annotations?.[APPLIED] === digestOf(draft);
  }

  /** Writes just these fields, by JSON Pointer. */
  async overwrite(live: T, fields: Record<string, unknown>): Promise<T> {
    const object = await this.client.overwrite<T>(this.cache.resource, live.metadata, fields);
    this.cache.updated(object);
    return object;
  }

  async remove(live: T): Promise<void> {
    if (!live.metadata.deletionTimestamp) await this.client.delete(this.cache.resource, live.metadata);
  }
}
