import type { Connection, Flow, Store } from '../context.ts';
import { KubeClient } from '../kube/client.ts';
import { defaultNamespace, loadKubeConfig } from '../kube/config.ts';
import { CONNECTIONS, FLOWS, STORES } from '../kube/objects.ts';
import type { ClusterFlags } from './inspector.ts';

export interface LiveObjects {
  /** That of a manifest which names none. */
  readonly namespace: string;
  readonly flows: readonly Flow[];
  readonly stores: readonly Store[];
  readonly connections: readonly Connection[];
}

/** Lists some namespaces, with the rights of whoever runs the command. Undefined stands for the default one. */
export async function readNamespaces(
  names: readonly (string | undefined)[],
  flags: ClusterFlags,
): Promise<LiveObjects> {
  const config = loadKubeConfig(flags.kubeconfig, flags.context);
  const client = new KubeClient(config);
  const own = flags.namespace ?? defaultNamespace(config);
  const live = { namespace: own, flows: [] as Flow[], stores: [] as Store[], connections: [] as Connection[] };
  try {
    for (const namespace of new Set(names.map((name) => name ?? own))) {
      live.flows.push(...(await client.listAll<Flow>(FLOWS, { namespace })));
      live.stores.push(...(await client.listAll<Store>(STORES, { namespace })));
      live.connections.push(...(await client.listAll<Connection>(CONNECTIONS, { namespace })));
    }
    return live;
  } finally {
    client.close();
  }
}
