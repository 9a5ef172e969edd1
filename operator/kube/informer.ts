import { hasCode, type KubeClient, type Selection } from './client.ts';
import type { KubeObject, ObjectName, Resource } from './objects.ts';
import { backoff, pause } from '../../system/timing.ts';

export interface InformerOptions<T> extends Omit<Selection, 'namespace'> {
  /** Empty for all namespaces. */
  readonly namespaces: readonly string[];
  /** A watch that is silent for this long has stalled. */
  readonly silenceMs: number;
  /** Drops what the cache need not hold. */
  readonly trim?: (object: T) => T;
  readonly onFailure: (error: unknown) => void;
}

export type Listener<T> = (object: T, change: { readonly before?: T; readonly deleted: boolean }) => void;

function isNewer(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}

/** A cache of one kind, kept current by list and watch. It recovers from every failure by listing again. */
export class Informer<T extends KubeObject> {
  readonly resource: Resource;
  private readonly client: KubeClient;
  private readonly options: InformerOptions<T>;
  private readonly byNamespace = new Map<string, Map<string, T>>();
  private readonly listed = new Set<string | undefined>();
  private readonly listeners: Listener<T>[] = [];

  constructor(client: KubeClient, resource: Resource, options: InformerOptions<T>) {
    this.client = client;
    this.resource = resource;
    this.options = options;
  }

  /**
   * Resolves once each namespace has been listed, or has refused: one that is gone or not yet granted must not
   * hold up the rest. It goes on watching until `signal` aborts.
   */
  async start(signal: AbortSignal): Promise<void> {
    const { namespaces } = this.options;
    const scopes = namespaces.length > 0 ? namespaces : [undefined];
    await Promise.all(scopes.map((scope) => new Promise<void>((tried) => void this.follow(scope, signal, tried))));
  }

  /** False until the first list: an empty cache then says nothing of what exists. */
  covers(namespace: string): boolean {
    return this.listed.has(undefined) || this.listed.has(namespace);
  }

  onChange(listener: Listener<T>): void {
    this.listeners.push(listener);
  }

  get({ namespace, name }: ObjectName): T | undefined {
    return this.byNamespace.get(namespace)?.get(name);
  }

  list(namespace?: string): T[] {
    if (namespace !== undefined) return [...(this.byNamespace.get(namespace)?.values() ?? [])];
    return [...this.byNamespace.values()].flatMap((objects) => [...objects.values()]);
  }

  /** Takes in the answer to an update, so that the next reconcile does not act on what was there before. */
  updated(object: T): void {
    const cached = this.get(object.metadata);
    if (cached?.metadata.uid === object.metadata.uid) this.advance(object);
  }

  private async follow(namespace: string | undefined, signal: AbortSignal, tried: () => void): Promise<void> {
    const selection = { ...this.options, namespace };
    let failures = 0;
    while (!signal.aborted) {
      try {
        let version = await this.relist(selection);
        tried();
        while (!signal.aborted) {
          const started = performance.now();
          version = await this.watch(selection, version, signal);
          failures = performance.now() - started < 1000 ? failures + 1 : 0;
          if (failures > 0) await pause(backoff(failures, 250, 15_000), signal);
        }
      } catch (error) {
        if (signal.aborted) break;
        if (namespace !== undefined && hasCode(error, 403)) tried();
        this.options.onFailure(error);
        await pause(backoff(++failures, 250, 15_000), signal);
      }
    }
    tried();
  }

  private async relist(selection: Selection): Promise<string> {
    const gone = new Map(this.list(selection.namespace).map((object) => [object.metadata.uid, object]));
    const known = new Map([...gone].map(([uid, object]) => [uid, object.metadata.resourceVersion]));
    let version = '';
    for await (const page of this.client.list<T>(this.resource, selection)) {
      version = page.metadata.resourceVersion;
      for (const object of page.items) {
        const { uid, resourceVersion } = object.metadata;
        const cached = this.get(object.metadata)?.metadata.resourceVersion;
        gone.delete(uid);
        // A list is believed even if it is older, as after a restore of etcd, unless we have written since it began.
        if (cached !== known.get(uid)) this.advance(object);
        else if (cached !== resourceVersion) this.put(object);
      }
    }
    for (const object of gone.values()) this.remove(object);
    this.listed.add(selection.namespace);
    return version;
  }

  private async watch(selection: Selection, from: string, signal: AbortSignal): Promise<string> {
    const options = { resourceVersion: from, silenceMs: this.options.silenceMs, signal };
    let version = from;
    for await (const { type, object } of this.client.watch<T>(this.resource, selection, options)) {
      version = object.metadata.resourceVersion;
      if (type === 'DELETED') this.remove(object);
      else if (type !== 'BOOKMARK') this.advance(object);
    }
    return version;
  }

  private advance(object: T): void {
    const cached = this.get(object.metadata)?.metadata;
    if (cached?.uid !== object.metadata.uid || isNewer(object.metadata.resourceVersion, cached.resourceVersion))
      this.put(object);
  }

  private put(whole: T): void {
    const object = this.options.trim?.(whole) ?? whole;
    const { namespace, name } = object.metadata;
    const objects = this.byNamespace.get(namespace) ?? new Map<string, T>();
    const before = objects.get(name);
    this.byNamespace.set(namespace, objects.set(name, object));
    for (const listener of this.listeners) listener(object, { before, deleted: false });
  }

  private remove({ metadata }: T): void {
    const objects = this.byNamespace.get(metadata.namespace);
    const before = objects?.get(metadata.name);
    if (!objects || before?.metadata.uid !== metadata.uid) return;
    objects.delete(metadata.name);
    if (objects.size === 0) this.byNamespace.delete(metadata.namespace);
    for (const listener of this.listeners) listener(before, { before, deleted: true });
  }
}
