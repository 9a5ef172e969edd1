import type { StateRecord } from '../../../api/status.ts';
import { cleanUp, dueLeftovers, namedAfter } from '../../../generations/cleanup.ts';
import { locationOf } from '../../../generations/judge.ts';
import type { Ledger } from '../../../generations/ledger.ts';
import type { StoreRecord } from '../../../generations/record.ts';
import { namesOf } from '../../../kafka/layout.ts';
import { StoreError } from '../../../stores/store.ts';
import type { Context, Flow } from '../../context.ts';
import { faultOf } from '../../faults.ts';
import { waiting, type Outcome } from '../../outcome.ts';
import { withStoreAdmin } from '../../store/backend.ts';
import { acceptedOf, type NamedStore } from '../accepted.ts';
import { formerStoresOf, isSameStore, stillFormerStores } from './former-stores.ts';

const MAX_LISTED_TOPICS = 256;

/** The topics and rows that a state version's moves have left behind. */
export class Leftovers {
  private readonly context: Context;
  private readonly flow: Flow;
  private readonly record: StateRecord;
  private readonly ledger: Ledger;

  constructor(context: Context, flow: Flow, record: StateRecord, ledger: Ledger) {
    this.context = context;
    this.flow = flow;
    this.record = record;
    this.ledger = ledger;
  }

  get areDue(): boolean {
    return dueLeftovers(this.ledger.record, this.flow.spec.deletionPolicy).length > 0;
  }

  /** What the status should say of them. */
  get recordUpdates(): Pick<StateRecord, 'formerStores' | 'formerTopics'> {
    const { leftovers = [], copyFrom } = this.ledger.record ?? {};
    const keeps = copyFrom === undefined && this.flow.spec.deletionPolicy === 'Retain';
    const topics = this.own(leftovers.flatMap((leftover) => leftover.topics)).slice(0, MAX_LISTED_TOPICS);
    return {
      formerStores: stillFormerStores(this.record, leftovers, ({ retained }) => retained && keeps),
      formerTopics: topics.length > 0 ? topics : undefined,
    };
  }

  /** Removes those that `deletionPolicy` gives up, and gives what blocks that. */
  async clear(): Promise<Outcome | undefined> {
    const { secrets, servers } = this.context;
    const reader = secrets.cleanupReader(this.flow.metadata.namespace);
    const fault = await faultOf(() =>
      cleanUp(this.ledger, this.flow.spec.deletionPolicy, (store, jobs) =>
        withStoreAdmin(servers, reader, this.trusted(store).spec, (admin) => admin.dropJobs(this.own(jobs))),
      ),
    );
    return fault && waiting('CleanupBlocked', `What a move has left behind cannot be removed yet. ${fault.message}`);
  }

  /** The ledger only says which store. How to sign in comes from Kubernetes, or a forged ledger could be sent a Secret. */
  private trusted(named: StoreRecord): NamedStore {
    const live = this.context.stores
      .list(this.flow.metadata.namespace)
      .map(({ metadata: { name }, spec }) => ({ name, spec }));
    const known = [...live, acceptedOf(this.record).store, ...formerStoresOf(this.record)];
    const store = known.find((each) => isSameStore(each, named));
    if (store) return store;
    throw new StoreError(
      'StoreFailed',
      `Its rows are in ${locationOf(named)}. Create a WindowStore ${named.name} that names that.`,
    );
  }

  private own(names: readonly string[]): string[] {
    return namedAfter(namesOf(this.ledger.flow).group, names);
  }
}
