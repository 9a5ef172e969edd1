import type { FlowSpec } from '../../api/flow.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { findStoredSnapshots } from '../../kafka/stored-state.ts';
import type { Access, Verdict } from './collector.ts';
import type { Inventory } from './inventory.ts';

/** A snapshot is a backup, and may have been imported, so it is only ever listed. */
const KEPT: Verdict = { action: 'Kept', reason: 'It is a snapshot. `mullion snapshot delete` removes it.' };

export interface UnclaimedSnapshot extends Verdict {
  readonly namespace: string;
  readonly snapshot: string;
  readonly topics: readonly string[];
}

/** Finds the snapshots' topics that no FlowSnapshot describes and no flow's `restoreFrom` names. */
export class SnapshotFinder {
  private readonly inventory: Inventory;
  private readonly namespace: string | undefined;
  /** By the topic's id, since several flows' settings may lead to one cluster. */
  private readonly seen = new Set<string>();

  constructor(inventory: Inventory, namespace: string | undefined) {
    this.inventory = inventory;
    this.namespace = namespace;
  }

  async find({ spec, secrets }: Access<FlowSpec['kafka']>): Promise<UnclaimedSnapshot[]> {
    const cluster = new Cluster(spec, secrets);
    const stored = await findStoredSnapshots(cluster, spec.resourcePrefix).finally(() => cluster.close());
    const fresh = stored.filter(
      ({ namespace, topic }) => (this.namespace ?? namespace) === namespace && !this.seen.has(topic.id),
    );
    for (const { topic } of fresh) this.seen.add(topic.id);
    const claimed = fresh.length > 0 ? await this.claimed() : [];
    return fresh
      .filter(({ namespace, name }) => !claimed.includes(`${namespace}/${name}`))
      .map(({ namespace, name, topic }) => ({ namespace, snapshot: name, topics: [topic.name], ...KEPT }));
  }

  private async claimed(): Promise<string[]> {
    const [flows, snapshots] = await Promise.all([this.inventory.flows(), this.inventory.snapshots()]);
    return [
      ...snapshots.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
      ...flows.flatMap(({ metadata, spec }) =>
        spec.restoreFrom ? `${metadata.namespace}/${spec.restoreFrom.snapshot}` : [],
      ),
    ];
  }
}
