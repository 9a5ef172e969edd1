import type { Static } from '@sinclair/typebox';
import { choice, object, objectName } from './fields.ts';
import type { API_VERSION } from './fields.ts';
import type { Metadata } from './metadata.ts';
import type { SnapshotStatus } from './status.ts';

/** It goes into a topic's name. */
export const MAX_SNAPSHOT_NAME = 63;

export const SnapshotSpec = object('Which flow to take a snapshot of.', {
  flowRef: object(
    'The flow. The snapshot is taken once, as soon as that flow runs.',
    { name: objectName('An AggregationFlow in the same namespace.') },
    {
      rules: [
        {
          rule: 'self.name == oldSelf.name',
          message: 'flowRef cannot change, since a snapshot is taken once. Create another FlowSnapshot.',
        },
      ],
    },
  ),
  deletionPolicy: choice("Whether the snapshot's topic is deleted with this object.", ['Retain', 'Delete'], {
    default: 'Retain',
  }),
});
export type SnapshotSpec = Static<typeof SnapshotSpec>;

export interface FlowSnapshot {
  apiVersion: typeof API_VERSION;
  kind: 'FlowSnapshot';
  metadata: Metadata;
  spec: SnapshotSpec;
  status?: SnapshotStatus;
}
