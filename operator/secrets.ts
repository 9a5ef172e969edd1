import { createHmac } from 'node:crypto';
import { isObject } from '../api/schema.ts';
import { SecretMissing, type SecretReader, type SecretRef } from '../api/secrets.ts';
import { digestOf } from './digest.ts';
import type { KubeClient } from './kube/client.ts';
import type { Informer } from './kube/informer.ts';
import { keyOf, SECRETS, type KubeObject, type ObjectName } from './kube/objects.ts';

interface Secret extends KubeObject {
  readonly data?: Readonly<Record<string, string>>;
}

/** Every Secret key that a spec refers to, once each and in a fixed order. */
export function secretRefsOf(spec: unknown): SecretRef[] {
  const found = new Map<string, SecretRef>();
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    for (const [field, child] of Object.entries(value)) {
      const { name, key } = isObject(child) && /secretRef$/i.test(field) ? child : { name: undefined, key: undefined };
      if (typeof name === 'string' && typeof key === 'string') found.set(`${name}/${key}`, { name, key });
      else visit(child);
    }
  };
  visit(spec);
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, ref]) => ref);
}

interface SecretValue {
  readonly uid: string;
  readonly base64: string;
}

function valueIn(secret: Secret | undefined, namespace: string, { name, key }: SecretRef): SecretValue {
  if (!secret)
    throw new SecretMissing(
      `The Secret ${name} does not exist. Create it in the namespace ${namespace}, with the key ${key}.`,
    );
  const base64 = secret.data && Object.hasOwn(secret.data, key) ? secret.data[key] : undefined;
  if (base64 === undefined)
    throw new SecretMissing(`The Secret ${name} has no key ${key}. Add it, or name another key.`);
  return { uid: secret.metadata.uid, base64 };
}

function textOf({ base64 }: SecretValue): string {
  return Buffer.from(base64, 'base64').toString();
}

/** Reads each value from the API server, with the rights of whoever runs the command. */
export function uncachedSecretReader(client: KubeClient, namespace: string): SecretReader {
  return async (ref) =>
    textOf(valueIn(await client.get<Secret>(SECRETS, { namespace, name: ref.name }), namespace, ref));
}

/** Reads only the Secrets that Mullion's objects name. Of all others the operator sees just the name and version. */
export class Secrets {
  private readonly client: KubeClient;
  /** Each as it was last read, even if it has since been deleted. */
  private readonly read = new Map<string, Secret>();
  private readonly versions: Informer<KubeObject>;

  constructor(client: KubeClient, versions: Informer<KubeObject>) {
    this.client = client;
    this.versions = versions;
  }

  reader(namespace: string): SecretReader {
    return async (ref) => textOf(valueIn(await this.secret(namespace, ref.name), namespace, ref));
  }

  /**
   * For cleanups only. Deleting a namespace, or all of a folder's manifests, takes the Secrets before the flows and
   * stores that need them, so this reads a deleted Secret as it last was.
   */
  cleanupReader(namespace: string): SecretReader {
    return async (ref) => {
      const secret = (await this.secret(namespace, ref.name)) ?? this.read.get(keyOf({ namespace, name: ref.name }));
      return textOf(valueIn(secret, namespace, ref));
    };
  }

  /** Reads those that exist, so that `cleanupReader` has them later. */
  async remember(namespace: string, refs: readonly SecretRef[]): Promise<void> {
    for (const name of new Set(refs.map((ref) => ref.name)))
      if (this.versions.get({ namespace, name })) await this.secret(namespace, name);
  }

  /** Drops from memory the namespace's Secrets that nothing refers to any more. */
  forgetUnused(namespace: string, used: () => readonly SecretRef[]): void {
    const held = [...this.read.values()].filter(({ metadata }) => metadata.namespace === namespace);
    const names = new Set(held.length > 0 ? used().map(({ name }) => name) : []);
    for (const { metadata } of held) if (!names.has(metadata.name)) this.read.delete(keyOf(metadata));
  }

  holds(name: ObjectName): boolean {
    return this.read.has(keyOf(name));
  }

  /**
   * Changes when one of the values does. Each is keyed with its Secret's UID, so that someone who may read pods but
   * not Secrets cannot test guesses against it.
   */
  async digest(namespace: string, refs: readonly SecretRef[]): Promise<string> {
    const parts: string[] = [];
    for (const ref of refs) {
      const { uid, base64 } = valueIn(await this.secret(namespace, ref.name), namespace, ref);
      parts.push(createHmac('sha256', uid).update(base64).digest('hex'));
    }
    return digestOf(parts);
  }

  private async secret(namespace: string, name: string): Promise<Secret | undefined> {
    const address = { namespace, name };
    const known = this.read.get(keyOf(address));
    if (known && known.metadata.resourceVersion === this.versions.get(address)?.metadata.resourceVersion) return known;
    const secret = await this.client.get<Secret>(SECRETS, address);
    if (secret) this.read.set(keyOf(address), secret);
    return secret;
  }
}
