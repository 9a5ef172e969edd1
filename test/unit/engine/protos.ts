import { join } from 'node:path';
import protobuf from 'protobufjs';
import { packagePath } from '../../../api/package-root.ts';

/** These files of proto/, with those that they import. */
export function loadProtos(...files: string[]) {
  const root = new protobuf.Root();
  root.resolvePath = (_, target) => join(packagePath('proto'), target);
  return root.loadSync(files);
}
