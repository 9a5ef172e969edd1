import type { FlowSpec } from '../../api/flow.ts';
import { deleteSnapshot } from '../../generations/snapshots.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { findStoredSnapshots, type StoredSnapshot } from '../../kafka/stored-state.ts';
import type { ResolvedFlow, Snapshot } from '../context.ts';
import { faultOf } from '../faults.ts';
import type { Access, Verdict } from './collector.ts';

export interface SnapshotCollectorOptions {
  readonly namespace: string | undefined;
  /** The one snapshot that may be removed. */
  readonly snapshot: string | undefined;
  readonly delete: boolean;
  flows(): Promise<ResolvedFlow[]>;
  snapshots(): Promise<Snapshot[]>;
}

/** A snapshot's topic that no FlowSnapshot describes and no flow's `restoreFrom` names. */
export interface UnclaimedSnapshot extends Verdict {
  readonly namespace: string;
  readonly snapshot: string;
  readonly topics: readonly string[];
}

/** A snapshot is a backup, and may have been imported, so it is removed only when it is named. */
export class SnapshotCollector {
  private readonly options: SnapshotCollectorOptions;
  /** By the topic's id, since several flows' settings may lead to one cluster. */
  private readonly seen = new Set<string>();

  constructor(options: SnapshotCollectorOptions) {
    this.options = options;
  }

  async *collect({ spec, secrets }: Access<FlowSpec['kafka']>): AsyncIterable<UnclaimedSnapshot> {
    const cluster = new Cluster(spec, secrets);
    try {
      const stored = (await findStoredSnapshots(cluster, spec.resourcePrefix)).filter((each) => this.isInScope(each));
      const claimed = stored.length > 0 ? await this.claimed() : [];
      for (const { namespace, name, topic } of stored) {
        if (claimed.includes(`${namespace}/${name}`)) continue;
        this.seen.add(topic.id);
        yield { namespace, snapshot: name, topics: [topic.name], ...(await this.removeIfNamed(cluster, topic.name)) };
      }
    } finally {
      await cluster.close();
    }
  }

  private isInScope({ namespace, name, topic }: StoredSnapshot): boolean {
    const { options } = this;
    const wanted = (options.namespace ?? namespace) === namespace && (options.snapshot ?? name) === name;
    return wanted && !this.seen.has(topic.id);
  }

  private async claimed(): Promise<string[]> {
    const [flows, snapshots] = await Promise.all([this.options.flows(), this.options.snapshots()]);
    return [
      ...snapshots.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
      ...flows.flatMap(({ metadata, spec }) =>
        spec.restoreFrom ? `${metadata.namespace}/${spec.restoreFrom.snapshot}` : [],
      ),
    ];
  }

  private async removeIfNamed(cluster: Cluster, topic: string): Promise<Verdict> {
    if (this.options.snapshot === undefined)
      return { action: 'Kept', reason: 'It is a snapshot. To remove it, name it with --namespace and --snapshot.' };
    if (!this.options.delete) return { action: 'Removable', reason: '' };
    const fault = await faultOf(() => deleteSnapshot(cluster, topic));
    return fault ? { action: 'Failed', reason: fault.message } : { action: 'Removed', reason: '' };
  }
}
