import type { FlowSpec } from '../../api/flow.ts';
import type { Manifests } from '../../api/manifests.ts';
import { namespaceOf, servesNamespace } from '../../api/metadata.ts';
import { resolveKafka } from '../../api/resolve-kafka.ts';
import { secretReader } from '../../api/secret-manifests.ts';
import type { StoreSpec } from '../../api/store.ts';
import { faultOf } from '../../operator/faults.ts';
import { type Access, Collector, type Unclaimed } from '../../operator/gc/collector.ts';
import { Inventory } from '../../operator/gc/inventory.ts';
import { SnapshotFinder, type UnclaimedSnapshot } from '../../operator/gc/snapshots.ts';
import { EXIT_FAILED, EXIT_USAGE, Failure } from '../failure.ts';
import { loadManifests } from '../load.ts';
import { printable } from '../words.ts';
import type { InspectFlags } from './command.ts';
import { table } from './table.ts';

const LONGEST_FAULT = 1000;

export interface GcFlags extends InspectFlags {
  readonly delete: boolean;
  readonly leaveRows: boolean;
  readonly flowId?: string;
  readonly installation?: string;
}

export async function collectGarbage(files: readonly string[], flags: GcFlags): Promise<void> {
  const manifests = files.length > 0 ? await loadManifests(files, { warn: () => undefined }) : undefined;
  const inventory = new Inventory(flags);
  const found: (Unclaimed | UnclaimedSnapshot)[] = [];
  try {
    const given = manifests ? kafkaClustersIn(manifests) : [];
    const clusters = given.length > 0 ? given : await inventory.kafkaClusters();
    if (clusters.length === 0)
      throw new Failure(
        'No flow or KafkaConnection says how to reach Kafka. Pass the manifest of one, with its Secrets.',
        EXIT_USAGE,
      );
    const collector = new Collector({
      ...flags,
      namespace: flags.namespace,
      flowId: flags.flowId,
      installation: await inventory.installation(flags.installation),
      flows: () => inventory.flows(),
      stores: async (namespace) => {
        const stores = manifests ? storesIn(manifests, namespace) : [];
        return stores.length > 0 ? stores : inventory.stores(namespace);
      },
    });
    const snapshots = new SnapshotFinder(inventory, flags.namespace);
    let searchedAll = true;
    for (const cluster of clusters) {
      const fault = await faultOf(async () => {
        for await (const unclaimed of collector.collect(cluster)) found.push(unclaimed);
        if (flags.flowId === undefined) found.push(...(await snapshots.find(cluster)));
      });
      if (!fault) continue;
      searchedAll = false;
      const where = cluster.spec.bootstrapServers.join();
      console.error(printable(`The cluster at ${where} was not searched. ${fault.message}`, LONGEST_FAULT));
    }
    if (!searchedAll || found.some(({ action }) => action === 'Failed')) process.exitCode = EXIT_FAILED;
    else if (found.length === 0 && flags.output === 'text') console.log('There is no state that no flow claims.');
  } finally {
    inventory.close();
    // What was removed is told even if the rest could not be done.
    if (found.length > 0)
      console.log(flags.output === 'json' ? found.map((each) => JSON.stringify(each)).join('\n') : textOf(found));
  }
}

function kafkaClustersIn(manifests: Manifests): Access<FlowSpec['kafka']>[] {
  const { flows, connections } = manifests;
  return flows.length > 0
    ? flows.map((flow) => accessIn(manifests, flow.spec.kafka, namespaceOf(flow)))
    : connections.map((connection) => accessIn(manifests, resolveKafka(connection.spec), namespaceOf(connection)));
}

function storesIn(manifests: Manifests, namespace: string): Access<StoreSpec>[] {
  const stores = manifests.stores.filter((store) => servesNamespace(store, namespace));
  return stores.map(({ spec }) => accessIn(manifests, spec, namespace));
}

function accessIn<Spec>(manifests: Manifests, spec: Spec, namespace: string): Access<Spec> {
  return { spec, secrets: secretReader(manifests.secretsIn(namespace), namespace) };
}

function textOf(found: readonly (Unclaimed | UnclaimedSnapshot)[]): string {
  const rows = found.map((each) => {
    const { group, tables } = 'group' in each ? each : { group: each.topics.join(), tables: [] };
    return [group, each.topics.length, tables.join(', ') || '-', each.action, each.reason];
  });
  const text = table(['STATE', 'TOPICS', 'ROWS IN', 'ACTION', 'REASON'], rows);
  const removable = found.some(({ action }) => action === 'Removable');
  return removable ? `${text}\n\nNothing was changed. Add --delete to remove what is Removable.` : text;
}
