import { Cluster } from '../../kafka/cluster.ts';

/** Our own client, for brokers that ask for no login. */
export function connect(bootstrap: string, clientId?: string): Cluster {
  const noSecrets = () => Promise.reject(new Error('This test has no Secrets.'));
  return new Cluster({ bootstrapServers: bootstrap.split(','), clientId }, noSecrets);
}

/** Our own client finds things here, but judges nothing. */
export async function withCluster<T>(bootstrap: string, work: (cluster: Cluster) => Promise<T>) {
  const cluster = connect(bootstrap);
  try {
    return await work(cluster);
  } finally {
    await cluster.close();
  }
}
