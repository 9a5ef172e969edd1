import type { FlowSpec } from '../../api/flow.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { StoreSpec } from '../../api/store.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { FlowNames } from '../../kafka/names.ts';
import { deleteStateAndRows } from '../../kafka/retire.ts';
import { findStoredVersions, type Provenance, type StoredVersion } from '../../kafka/stored-state.ts';
import { storeLocation } from '../../stores/open.ts';
import type { ResolvedFlow } from '../context.ts';
import { faultOf } from '../faults.ts';
import { otherInstallation } from '../flow/ownership.ts';
import { Limiter } from '../kube/limiter.ts';
import { withStoreAdmin } from '../store/backend.ts';
import { readHoldings, type Holdings } from '../stored-version.ts';
import { claims } from './claims.ts';

/** A way to reach a server: a spec, and the Secrets of its namespace. */
export interface Access<Spec> {
  readonly spec: Spec;
  readonly secrets: SecretReader;
}

export interface CollectorOptions {
  readonly installation: string;
  readonly namespace: string | undefined;
  readonly flowId: string | undefined;
  readonly delete: boolean;
  readonly leaveRows: boolean;
  /** Asks the API server afresh. */
  flows(): Promise<ResolvedFlow[]>;
  /** Those that may hold the rows of a namespace's flows. */
  stores(namespace: string): Promise<Access<StoreSpec>[]>;
}

export interface Verdict {
  readonly action: 'Removable' | 'Removed' | 'Kept' | 'Failed';
  readonly reason: string;
}

/** A state version that no flow claims. */
export interface Unclaimed extends Verdict, Provenance {
  readonly namespace: string;
  readonly flowId: string;
  readonly stateVersion: number;
  readonly group: string;
  readonly topics: readonly string[];
}

const kept = (reason: string): Verdict => ({ action: 'Kept', reason });

/** Finds the state versions that no flow claims, and removes them if it is told to. */
export class Collector {
  private readonly options: CollectorOptions;
  /** By a topic's id, since several flows' settings may lead to one cluster. */
  private readonly seen = new Set<string>();
  private readonly servers = new Limiter(1);

  constructor(options: CollectorOptions) {
    this.options = options;
  }

  async *collect({ spec, secrets }: Access<FlowSpec['kafka']>): AsyncIterable<Unclaimed> {
    const cluster = new Cluster(spec, secrets);
    try {
      const versions = await findStoredVersions(cluster, spec.resourcePrefix);
      const flows = await this.options.flows();
      for (const version of versions)
        if (this.isInScope(version) && !isClaimed(version, flows)) yield await this.handle(cluster, spec, version);
    } finally {
      await cluster.close();
    }
  }

  private isInScope({ namespace, flowId, topics }: StoredVersion): boolean {
    const wanted = (this.options.namespace ?? namespace) === namespace && (this.options.flowId ?? flowId) === flowId;
    return wanted && !topics.some(({ id }) => this.seen.has(id));
  }

  private async handle(cluster: Cluster, kafka: FlowSpec['kafka'], version: StoredVersion): Promise<Unclaimed> {
    const { namespace, flowId, stateVersion, topics } = version;
    for (const { id } of topics) this.seen.add(id);
    let provenance: Provenance = { installations: [], tables: [] };
    let verdict: Verdict = { action: 'Failed', reason: '' };
    const fault = await faultOf(async () => {
      const holdings = await readHoldings(cluster, kafka, version);
      provenance = { installations: holdings.installations, tables: holdings.tables };
      verdict = await this.removeIfAllowed(cluster, version, holdings);
    });
    const { group } = new FlowNames(version);
    const found = { namespace, flowId, stateVersion, group, topics: topics.map(({ name }) => name), ...provenance };
    return { ...found, action: verdict.action, reason: fault?.message ?? verdict.reason };
  }

  private async removeIfAllowed(cluster: Cluster, version: StoredVersion, holdings: Holdings): Promise<Verdict> {
    const { options } = this;
    const { installations, tables, jobs } = holdings;
    if (installations.length === 0) return kept('No task has run on it, so nothing shows whose it is.');
    const owner = otherInstallation(holdings, options.installation);
    if (owner !== undefined) return kept(`It belongs to the installation ${owner}.`);
    const candidates = tables.length > 0 && !options.leaveRows ? await options.stores(version.namespace) : [];
    const stores = candidates.filter(({ spec }) => tables.includes(storeLocation(spec)));
    const missing = tables.find((table) => !stores.some(({ spec }) => storeLocation(spec) === table));
    if (missing !== undefined && !options.leaveRows)
      return kept(`No WindowStore names ${missing}, which holds its rows. Pass a manifest of one, or --leave-rows.`);
    if (!options.delete) return { action: 'Removable', reason: '' };
    if (isClaimed(version, await options.flows())) return kept('A flow has just claimed it.');
    await deleteStateAndRows(cluster, new FlowNames(version).group, version.topics, async () => {
      for (const { spec, secrets } of stores)
        await withStoreAdmin(this.servers, secrets, spec, (admin) => admin.dropJobs(jobs));
    });
    return { action: 'Removed', reason: '' };
  }
}

function isClaimed(version: StoredVersion, flows: readonly ResolvedFlow[]): boolean {
  const { group } = new FlowNames(version);
  return flows.some((flow) => claims(flow, group, version.stateVersion));
}
