import { createHmac } from 'node:crypto';
import { isObject } from '../api/schema.ts';
import { SecretMissing, type SecretReader, type SecretRef } from '../api/secrets.ts';
import { digestOf } from './digest.ts';
import type { KubeClient } from './kube/client.ts';
import type { Informer } from './kube/informer.ts';
import { keyOf, SECRETS, type KubeObject } from './kube/objects.ts';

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

/** Reads only the Secrets that a flow or store names. Of all others the operator sees just the name and version. */
export class Secrets {
  private readonly client: KubeClient;
  private readonly read = new Map<string, Secret>();
  private readonly versions: Informer<KubeObject>;

  constructor(client: KubeClient, versions: Informer<KubeObject>) {
    this.client = client;
    this.versions = versions;
    versions.onChange(({ metadata }) => this.read.delete(keyOf(metadata)));
  }

  reader(namespace: string): SecretReader {
    return async (ref) => Buffer.from((await this.lookUp(namespace, ref)).base64, 'base64').toString();
  }

  /**
   * Changes when one of the values does. Each is keyed with its Secret's UID, so that someone who may read pods but
   * not Secrets cannot test guesses against it.
   */
  async digest(namespace: string, refs: readonly SecretRef[]): Promise<string> {
    const parts: string[] = [];
    for (const ref of refs) {
      const { uid, base64 } = await this.lookUp(namespace, ref);
      parts.push(createHmac('sha256', uid).update(base64).digest('hex'));
    }
    return digestOf(parts);
  }

  private async lookUp(namespace: string, { name, key }: SecretRef): Promise<{ uid: string; base64: string }> {
    const secret = await this.secret(namespace, name);
    if (!secret)
      throw new SecretMissing(
        `The Secret ${name} does not exist. Create it in the namespace ${namespace}, with the key ${key}.`,
      );
    const base64 = secret.data && Object.hasOwn(secret.data, key) ? secret.data[key] : undefined;
    if (base64 === undefined)
      throw new SecretMissing(`The Secret ${name} has no key ${key}. Add it, or name another key.`);
    return { uid: secret.metadata.uid, base64 };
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
