import type { Flow, Store } from '../context.ts';
import { acceptedOf, targetOf, type NamedStore } from '../flow/accepted.ts';
import { formerStoresOf } from '../flow/moves/former-stores.ts';

/** The stores that a flow's workers run on or move to, and any that it has rows to delete from, as each was when it was accepted. */
export function storesInUseBy({ status }: Flow): NamedStore[] {
  const records = status?.states?.filter(({ phase }) => phase !== 'Retained') ?? [];
  const stores = records.flatMap((record) => [
    acceptedOf(record).store,
    targetOf(record)?.store,
    ...formerStoresOf(record).filter(({ retained }) => !retained),
  ]);
  return stores.filter((store) => store !== undefined);
}

/** The names of those, and of the store that the flow names. */
export function storesUsedBy(flow: Flow): string[] {
  const names = [flow.spec.storeRef?.name, ...storesInUseBy(flow).map(({ name }) => name)];
  return [...new Set(names.filter((name) => name !== undefined))];
}

/** The names of the flows, of those in its namespace, that use the store. */
export function usersOf({ metadata }: Store, flows: readonly Flow[]): string[] {
  const users = flows.filter((flow) => storesUsedBy(flow).includes(metadata.name));
  return users.map((flow) => flow.metadata.name).sort();
}
