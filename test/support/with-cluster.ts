import { Cluster } from '../../kafka/cluster.ts';

/** Our own client finds things here, but judges nothing. */
export async function withCluster<T>(bootstrap: string, work: (cluster: Cluster) => Promise<T>) {
  const cluster = new Cluster({ bootstrapServers: bootstrap.split(',') }, () =>
    Promise.reject(new Error('No Secrets here.')),
  );
  try {
    return await work(cluster);
  } finally {
    await cluster.close();
  }
}
