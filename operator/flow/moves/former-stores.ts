// The stores that a state version has moved away from, and that still hold rows of it.
import type { StateRecord } from '../../../api/status.ts';
import type { StoreSpec } from '../../../api/store.ts';
import { locationOf } from '../../../generations/judge.ts';
import type { Leftover } from '../../../generations/record.ts';
import { canonicalJson } from '../../digest.ts';
import type { NamedStore } from '../accepted.ts';

export interface FormerStore extends NamedStore {
  /** Its rows stay by `deletionPolicy: Retain`, so the flow has no more use for it. */
  readonly retained: boolean;
}

export function formerStoresOf({ formerStores = [] }: StateRecord): FormerStore[] {
  return formerStores.map(({ name, spec, retained = false }) => ({
    name,
    spec: JSON.parse(spec) as StoreSpec,
    retained,
  }));
}

export function isSameStore(a: NamedStore | undefined, b: NamedStore | undefined): boolean {
  return a !== undefined && a.name === b?.name && locationOf(a) === locationOf(b);
}

/** What to record at a switch that may leave rows in `stores`. */
export function withFormerStores(record: StateRecord, stores: readonly NamedStore[]): StateRecord['formerStores'] {
  const earlier = formerStoresOf(record).filter((former) => !stores.some((store) => isSameStore(former, store)));
  const added = stores.filter((store, index) => !isSameStore(store, stores[index + 1]));
  return toRecord([...earlier, ...added.map((store) => ({ ...store, retained: false }))]);
}

/** What to record once the ledger has only these leftovers. */
export function stillFormerStores(
  record: StateRecord,
  leftovers: readonly Leftover[],
  isKept: (leftover: Leftover) => boolean,
): StateRecord['formerStores'] {
  const stores = formerStoresOf(record).flatMap((former) => {
    const rows = leftovers.filter(({ store }) => isSameStore(store, former));
    return rows.length > 0 ? { ...former, retained: rows.every(isKept) } : [];
  });
  return toRecord(stores);
}

function toRecord(stores: readonly FormerStore[]): StateRecord['formerStores'] {
  if (stores.length === 0) return undefined;
  return stores.map(({ name, spec, retained }) => ({
    name,
    spec: canonicalJson(spec),
    retained: retained || undefined,
  }));
}
