import { isDeepStrictEqual } from 'node:util';
import { withAdmin } from '../kafka/admin.ts';
import type { Cluster } from '../kafka/cluster.ts';
import { deleteGroupOffsets } from '../kafka/group.ts';
import { namesOf } from '../kafka/layout.ts';
import { mayCreateTopics } from './cuts.ts';
import type { Ledger } from './ledger.ts';
import type { LedgerRecord, Leftover, StoreRecord } from './record.ts';
import { findStrays } from './strays.ts';

/** The store comes from the ledger. A caller with more Secrets than the flow's own must check it before it signs in. */
export type DropRows = (store: StoreRecord, jobs: readonly string[]) => Promise<void>;

/** Whoever may write a flow's topics may write its ledger, so a name in it counts only if it is that flow's own. */
export function namedAfter(group: string, names: readonly string[]): string[] {
  return names.filter((name) => name.startsWith(`${group}.`));
}

export function dueLeftovers(record: LedgerRecord | undefined, deletionPolicy: 'Retain' | 'Delete'): Leftover[] {
  if (record === undefined || record.copyFrom !== undefined) return [];
  return record.leftovers.filter(({ retained }) => !retained || deletionPolicy === 'Delete');
}

/**
 * Removes what moves have left and `deletionPolicy` gives up. What fails stays recorded, and the first fault is thrown
 * at the end. Topics that an administrator made are theirs to delete.
 */
export async function cleanUp(ledger: Ledger, deletionPolicy: 'Retain' | 'Delete', dropRows: DropRows): Promise<void> {
  const { group } = namesOf(ledger.flow);
  const faults: unknown[] = [];
  for (const leftover of dueLeftovers(await ledger.read(), deletionPolicy)) {
    try {
      // Topics first: with its log gone, a worker that has yet to hear of the switch can write no more rows.
      if (mayCreateTopics(ledger)) await deleteTopics(ledger.cluster, namedAfter(group, leftover.topics));
      if (leftover.store !== undefined) await dropRows(leftover.store, namedAfter(group, leftover.jobs));
      // They would show as lag for ever, and do no other harm. The broker refuses for a topic that is read again.
      if (leftover.unread?.length)
        await deleteGroupOffsets(ledger.cluster, group, leftover.unread).catch(() => undefined);
      await strikeOff(ledger, leftover);
    } catch (error) {
      faults.push(error);
    }
  }
  if (mayCreateTopics(ledger)) await deleteTopics(ledger.cluster, await findStrays(ledger));
  if (faults.length > 0) throw faults[0];
}

export async function deleteTopics(cluster: Cluster, topics: readonly string[]): Promise<void> {
  const existing = async (): Promise<string[]> => [...(await cluster.topics(topics)).keys()];
  const found = topics.length > 0 ? await existing() : [];
  if (found.length === 0) return;
  try {
    await withAdmin(cluster, found[0], (admin) => admin.deleteTopics(found));
  } catch (error) {
    // Another process may have been quicker.
    if ((await existing()).length > 0) throw error;
  }
}

async function strikeOff(ledger: Ledger, leftover: Leftover): Promise<void> {
  for (;;) {
    const record = ledger.record!;
    const leftovers = record.leftovers.filter((each) => !isDeepStrictEqual(each, leftover));
    if (leftovers.length === record.leftovers.length) return;
    await ledger.replace(record, { ...record, leftovers });
  }
}
