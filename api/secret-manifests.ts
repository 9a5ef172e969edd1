import type { Problem } from './problem.ts';
import { isObject } from './schema.ts';
import { SecretMissing, type SecretReader, type SecretRef } from './secrets.ts';
import { didYouMean } from './suggest.ts';

interface Secret {
  readonly name: unknown;
  readonly namespace: unknown;
  readonly values: ReadonlyMap<string, string>;
}

/** By a Secret's name, and then by key. */
export type SecretValues = ReadonlyMap<unknown, ReadonlyMap<string, string>>;

/** Secrets that come from files, for commands that run without Kubernetes. No message holds a value. */
export class SecretManifests {
  /** A `#` field, so that no dump of the object shows it. */
  readonly #secrets: Secret[] = [];

  add(manifest: Record<string, unknown>): Problem[] {
    // The values of a file that SOPS has encrypted are not the Secret's yet.
    if ('sops' in manifest) return [];
    const values = new Map<string, string>();
    const problems: Problem[] = [];
    for (const field of ['data', 'stringData']) {
      for (const [key, written] of Object.entries(isObject(manifest[field]) ? manifest[field] : {})) {
        const path = [field, key];
        const value = written ?? '';
        if (typeof value !== 'string') problems.push({ path, message: 'It must be text. Put it in quotes.' });
        else if (field === 'stringData') values.set(key, value);
        else if (isBase64(value)) values.set(key, Buffer.from(value, 'base64').toString());
        else problems.push({ path, message: 'It must be base64. Plain text goes under stringData.' });
      }
    }
    const { name, namespace } = isObject(manifest.metadata) ? manifest.metadata : {};
    this.#secrets.push({ name, namespace, values });
    return problems;
  }

  /** A Secret that names no namespace serves any, as it would if it were applied with the flow. The last of a name wins. */
  inNamespace(namespace: string): SecretValues {
    const secrets = this.#secrets.filter((secret) => (secret.namespace ?? namespace) === namespace);
    return new Map(secrets.map(({ name, values }) => [name, values]));
  }
}

export function secretReader(secrets: SecretValues, namespace: string): SecretReader {
  const read = ({ name, key }: SecretRef): string => {
    const values = secrets.get(name);
    if (values === undefined) {
      throw new SecretMissing(
        `The Secret "${name}" of namespace "${namespace}" is in none of the files. Add its manifest to the call.`,
      );
    }
    const value = values.get(key);
    if (value === undefined)
      throw new SecretMissing(`The Secret "${name}" has no key "${key}".${didYouMean(key, values.keys())}`);
    return value;
  };
  return (ref) => new Promise((resolve) => resolve(read(ref)));
}

function isBase64(text: string): boolean {
  const packed = text.replace(/[\r\n]/g, '');
  return packed.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(packed);
}
