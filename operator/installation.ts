import { hasCode, type KubeClient } from './kube/client.ts';
import { NAMESPACES } from './kube/objects.ts';

/**
 * A namespace's UID differs between clusters, and kube-system's outlives every reinstall. An operator that may not
 * read it takes that of its own namespace.
 */
export async function findInstallation(client: KubeClient, ownNamespace: string): Promise<string> {
  for (const name of ['kube-system', ownNamespace]) {
    try {
      const found = await client.get(NAMESPACES, { namespace: '', name });
      if (found) return found.metadata.uid;
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
  }
  throw new Error(
    `The installation's id is the UID of the namespace kube-system or ${ownNamespace}, and the operator may read neither. Grant it "get" on one, or pass --installation.`,
  );
}
