import { isDeepStrictEqual } from 'node:util';
import type { AggregationFlow } from '../api/flow.ts';
import type { SecretReader } from '../api/secrets.ts';
import type { WindowStore } from '../api/store.ts';
import { shortDigest } from '../engine/bytes/digest.ts';
import { type EditVerdict, judgeEdit } from '../engine/plan/edit.ts';
import { storeLocation, storeServers } from '../stores/open.ts';
import type { Definition, StoreRecord } from './record.ts';

/** Without `secrets`, two stores with the same tables are taken to be on one server only if their specs agree. */
export async function definitionOf(
  { spec }: Pick<AggregationFlow, 'spec'>,
  store: Pick<WindowStore, 'metadata' | 'spec'> | undefined,
  secrets: SecretReader | undefined,
): Promise<Definition> {
  if (store === undefined) return { spec };
  const place = secrets && shortDigest(JSON.stringify(await storeServers(store.spec, secrets)));
  return { spec, store: { name: store.metadata.name, spec: store.spec, place } };
}

/** A store may be renamed, or its database may get another address, and keep its rows. It cannot do both at once. */
export function movesStore({ store: before }: Definition, { store: after }: Definition): boolean {
  if (locationOf(before) !== locationOf(after)) return true;
  if (!before || !after || before.name === after.name) return false;
  if (before.place !== undefined && after.place !== undefined) return before.place !== after.place;
  return !isDeepStrictEqual(backendOf(before), backendOf(after));
}

export function locationOf(store: StoreRecord | undefined): string {
  return store === undefined ? 'kafka' : storeLocation(store.spec);
}

function backendOf({ spec }: StoreRecord): unknown {
  return spec.postgres ?? spec.cassandra ?? spec.ignite ?? spec.adapter;
}

/** What going from one definition to another, under one `stateVersion`, does to the state. */
export function judgeChange(before: Definition, after: Definition): EditVerdict {
  if (before.spec.kafka.resourcePrefix !== after.spec.kafka.resourcePrefix) {
    return { kind: 'refusal', field: 'spec.kafka.resourcePrefix', why: "It names the flow's topics and its group." };
  }
  const verdict = judgeEdit(before.spec, after.spec);
  if (verdict.kind === 'refusal' || !movesStore(before, after)) return verdict;
  return { kind: 'move', fields: [...(verdict.kind === 'move' ? verdict.fields : []), 'spec.storeRef'] };
}
