import type { Flow, Snapshot } from '../context.ts';

/** The names of the flows, of those in its namespace, that have yet to read all of their state from the snapshot. */
export function readersOf({ metadata }: Snapshot, flows: readonly Flow[]): string[] {
  const readers = flows.filter((flow) => flow.spec.restoreFrom?.snapshot === metadata.name && isStarting(flow));
  return readers.map((flow) => flow.metadata.name).sort();
}

function isStarting({ metadata, spec, status }: Flow): boolean {
  if (metadata.deletionTimestamp) return false;
  const record = status?.states?.find(({ version }) => version === spec.stateVersion);
  return record?.generation === undefined && (record?.startedFrom === undefined || status?.move?.phase === 'Copying');
}
