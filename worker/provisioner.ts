import type { Log } from '../system/log.ts';
import type { SecretReader } from '../api/secrets.ts';
import type { StoreSpec } from '../api/store.ts';
import type { Cluster } from '../kafka/cluster.ts';
import type { FlowLayout } from '../kafka/layout.ts';
import { openStoreAdmin } from '../stores/open.ts';
import { STORE_OUTAGES, StoreError } from '../stores/store.ts';
import { logFieldsOf } from './problems.ts';

export interface Provisions {
  readonly cluster: Cluster;
  readonly layout: FlowLayout;
  readonly store: StoreSpec | undefined;
  readonly secrets: SecretReader;
  readonly log: Log;
}

/** Makes the topics and tables that an operator would, for a worker that has none. */
export class Provisioner {
  private readonly provisions: Provisions;
  private topicIds = new Map<string, string>();
  private mending = false;

  constructor(provisions: Provisions) {
    this.provisions = provisions;
  }

  async provision(): Promise<void> {
    const { cluster, layout, log } = this.provisions;
    const { provision } = await import('../kafka/provision.ts');
    const { topics, changes, warnings } = await provision(cluster, layout, this.topicIds);
    this.topicIds = new Map(topics.map(({ name, id }) => [name, id]));
    for (const change of changes) log.info(change);
    for (const warning of warnings) log.warn(warning);
    await this.provisionStore();
  }

  /** In the background, after a task has found something missing. */
  mend(): void {
    if (this.mending) return;
    this.mending = true;
    void this.provision()
      .catch((error: unknown) => this.provisions.log.warn('Could not provision', logFieldsOf(error)))
      .finally(() => (this.mending = false));
  }

  async provisionStore(): Promise<void> {
    const { store, secrets, log } = this.provisions;
    const admin = store && (await openStoreAdmin(store, secrets));
    if (admin === undefined) return;
    try {
      if (store?.provisioning === 'Verify') await admin.verify();
      else for (const name of (await admin.provision()).created) log.info(`Created ${name}.`);
    } catch (error) {
      // A flow goes on while its store is down, so it may start then too.
      if (!(error instanceof StoreError) || !STORE_OUTAGES.includes(error.reason)) throw error;
      log.warn('Starting without the store', logFieldsOf(error));
    } finally {
      await admin.close();
    }
  }
}
