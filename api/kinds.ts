import { API_VERSION, choice, DNS_LABEL, object, objectName, opaque, optional, text, textMap } from './fields.ts';
import type { Rule } from './fields.ts';
import { FlowSpec, MAX_FLOW_NAME } from './flow.ts';
import { KafkaConnectionSpec } from './kafka.ts';
import type { Schema } from './schema.ts';
import { MAX_SNAPSHOT_NAME, SnapshotSpec } from './snapshot.ts';
import {
  CONNECTION_COLUMNS,
  ConnectionStatus,
  FLOW_COLUMNS,
  FlowStatus,
  SNAPSHOT_COLUMNS,
  SnapshotStatus,
  STORE_COLUMNS,
  StoreStatus,
} from './status.ts';
import type { PrinterColumn } from './status.ts';
import { StoreSpec } from './store.ts';

/** All that the CRD, the check and the reference page need to know of a kind. */
export interface Kind {
  readonly kind: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  readonly description: string;
  readonly spec: Schema;
  readonly status: Schema;
  readonly rules: readonly Rule[];
  readonly columns: readonly PrinterColumn[];
  readonly scalable: boolean;
}

const flowId = (self: string): string => `(has(${self}.spec.flowId) ? ${self}.spec.flowId : ${self}.metadata.name)`;

export const FLOW_KIND: Kind = {
  kind: 'AggregationFlow',
  plural: 'aggregationflows',
  shortNames: ['flow', 'flows', 'aggflow'],
  description: 'Aggregates Kafka events over windows and writes each result to Kafka exactly once.',
  spec: FlowSpec,
  status: FlowStatus,
  rules: [
    {
      rule: `size(self.metadata.name) <= ${MAX_FLOW_NAME}`,
      message: `A flow's name may have at most ${MAX_FLOW_NAME} characters.`,
    },
    {
      rule: `${flowId('self')} == ${flowId('oldSelf')}`,
      message: "flowId cannot change, since it names the flow's state. To start afresh, change stateVersion.",
      fieldPath: '.spec.flowId',
    },
  ],
  columns: FLOW_COLUMNS,
  scalable: true,
};

export const STORE_KIND: Kind = {
  kind: 'WindowStore',
  plural: 'windowstores',
  shortNames: ['wstore'],
  description: 'A place where flows keep their open windows. Many flows can share one.',
  spec: StoreSpec,
  status: StoreStatus,
  rules: [],
  columns: STORE_COLUMNS,
  scalable: false,
};

export const CONNECTION_KIND: Kind = {
  kind: 'KafkaConnection',
  plural: 'kafkaconnections',
  shortNames: ['kconn'],
  description: 'The address, login and topic settings of a Kafka cluster. Many flows can share one.',
  spec: KafkaConnectionSpec,
  status: ConnectionStatus,
  rules: [],
  columns: CONNECTION_COLUMNS,
  scalable: false,
};

export const SNAPSHOT_KIND: Kind = {
  kind: 'FlowSnapshot',
  plural: 'flowsnapshots',
  shortNames: ['fsnap'],
  description: "A flow's state and positions at one cut, in a topic of its own. It outlives the flow.",
  spec: SnapshotSpec,
  status: SnapshotStatus,
  rules: [
    {
      rule: `size(self.metadata.name) <= ${MAX_SNAPSHOT_NAME}`,
      message: `A snapshot's name may have at most ${MAX_SNAPSHOT_NAME} characters.`,
    },
  ],
  columns: SNAPSHOT_COLUMNS,
  scalable: false,
};

export const KINDS = [FLOW_KIND, STORE_KIND, CONNECTION_KIND, SNAPSHOT_KIND] as const;

const SERVER_METADATA = [
  'generateName',
  'uid',
  'resourceVersion',
  'generation',
  'selfLink',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'ownerReferences',
  'finalizers',
  'managedFields',
];

/** A whole manifest as a file holds it. What a server adds is let through unread. */
export function manifestSchema({ kind, description, spec, rules }: Kind): Schema {
  const metadata = object('The name, and what else any Kubernetes object may have.', {
    name: objectName('The name, unique in its namespace.'),
    namespace: optional(
      text('The namespace.', {
        maxLength: 63,
        pattern: `^${DNS_LABEL}$`,
        expects: 'lower-case letters, digits and "-"',
      }),
    ),
    labels: optional(textMap('Labels.', { maxProperties: 4096 })),
    annotations: optional(opaque('Annotations.')),
  });
  const fromServer = Object.fromEntries(SERVER_METADATA.map((name) => [name, {}]));
  return {
    type: 'object',
    description,
    additionalProperties: false,
    required: ['apiVersion', 'kind', 'metadata', 'spec'],
    properties: {
      apiVersion: choice('The API group and version.', [API_VERSION]),
      kind: choice('The kind.', [kind]),
      metadata: { ...metadata, properties: { ...metadata.properties, ...fromServer } },
      spec,
      status: opaque('Written by the operator.'),
    },
    rules,
  };
}
