import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SecretMissing, type SecretReader } from '../api/secrets.ts';

/** Reads Secrets as the operator mounts them. The kubelet renews the files, so nothing is cached. */
export function secretFiles(directory: string): SecretReader {
  return async ({ name, key }) => {
    const path = join(directory, name, key);
    try {
      return await readFile(path, 'utf8');
    } catch {
      throw new SecretMissing(`Cannot read the key "${key}" of the Secret "${name}" at ${path}. Add it to the Secret.`);
    }
  };
}
