import type { Flow } from '../context.ts';
import { acceptedOf } from '../flow/accepted.ts';

/** The store that a flow names, the one that its workers still run on, and any that it has rows to delete from. */
export function storesUsedBy({ spec, status }: Flow): string[] {
  const records = status?.states?.filter(({ phase }) => phase !== 'Retained') ?? [];
  const names = [spec.storeRef?.name, ...records.map((record) => acceptedOf(record).store?.name)];
  return [...new Set(names.filter((name) => name !== undefined))];
}
