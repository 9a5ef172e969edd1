import type { Static } from '@sinclair/typebox';
import { choice, flag, integer, list, object, optional, text, textMap } from './fields.ts';

const generation = { format: 'int64', minimum: -1, maximum: Number.MAX_SAFE_INTEGER };

export const Condition = object('One aspect of the state.', {
  type: text('The aspect.', { maxLength: 316 }),
  status: choice('Whether it holds.', ['True', 'False', 'Unknown']),
  reason: text('Why, in one word.', { maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$' }),
  message: text('The cause and the fix.', { minLength: 0, maxLength: 32_768 }),
  lastTransitionTime: text('When `status` last changed.', { format: 'date-time' }),
  observedGeneration: optional(integer('The generation that this describes.', generation)),
});
export type Condition = Static<typeof Condition>;

const common = {
  observedGeneration: optional(
    integer('The generation that the operator last acted on, or -1 before it has.', generation),
  ),
  conditions: optional(
    list('The state, as kstatus reads it.', Condition, {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
  ),
};

/** Without it, kstatus takes a new object for a finished one. */
const unseen = { default: { observedGeneration: -1 } };

const seenSink = {
  name: text('Its name.'),
  id: text("Kafka's id for it."),
  recreated: optional(flag('It has had another id, so it lacks earlier results.')),
};
const SeenSink = object("A sink's topic.", seenSink);
export type SeenSink = Static<typeof SeenSink>;

export const StateRecord = object('One state version of the flow.', {
  version: integer('Its `stateVersion`.'),
  phase: choice('Whether workers run on it, it is kept for a return, or it is being deleted.', [
    'Active',
    'Retained',
    'Deleting',
  ]),
  owned: flag('This installation made its topics or has run on them, so `deletionPolicy: Delete` may remove them.'),
  completed: optional(flag('Every source has reached its `stopAt`.')),
  disputed: optional(
    flag('Another spec than `accepted` may have written the state, so the workers judge the next edit.'),
  ),
  startedFrom: optional(text("The first source's `startFrom` as it was when its tasks were first seen to run.")),
  othersStartedFrom: optional(list('The same for the other sources, in order.', text("A source's `startFrom`."))),
  sink: optional(object('The first sink, as it was last seen.', seenSink)),
  otherSinks: optional(list('The same for the topics of the other sinks.', SeenSink)),
  addedAggregates: optional(
    list(
      'The aggregates that an edit added to a global window, whose open windows lack them.',
      text('Its field.', { maxLength: 1024 }),
      { maxItems: 4096 },
    ),
  ),
  topics: list(
    'Its internal topics. A state topic that is lost is never made again.',
    object('A topic.', {
      name: text('Its name.'),
      id: text("Kafka's id for it."),
      stateOfStage: optional(integer('The stage whose state log it is.')),
    }),
  ),
  generation: optional(
    integer('The set of topics and rows that holds its state. Each move begins another. 0 if left out.'),
  ),
  formerTopics: optional(
    list('The topics that moves have left, and that are kept or have yet to be deleted.', text('A topic.'), {
      maxItems: 256,
    }),
  ),
  formerStores: optional(
    list(
      'The stores that still hold rows of an earlier generation.',
      object('A store.', {
        name: text('Its name.'),
        spec: text('Its spec at the time, as JSON.', { maxLength: 1_048_576 }),
        retained: optional(flag('Its rows stay by `deletionPolicy: Retain`, so the store may be deleted.')),
      }),
      { maxItems: 256 },
    ),
  ),
  target: optional(
    text('The spec that its state is moving to, as JSON. It becomes `accepted` at the switch.', {
      maxLength: 1_048_576,
    }),
  ),
  accepted: text('The last spec that was accepted for it, as JSON. Workers run this while an edit is refused.', {
    maxLength: 1_048_576,
  }),
});
export type StateRecord = Static<typeof StateRecord>;

const MoveStatus = object('Present while the state moves, or is read from a snapshot.', {
  phase: choice('How far it has come. The workers get the new spec between `Cutting` and `Copying`.', [
    'Preparing',
    'Cutting',
    'Copying',
    'Cleaning',
  ]),
  generation: optional(integer('The generation that the state goes to. 0 for a restore.')),
  fields: optional(
    list('The fields whose edit it carries out.', text('A field.', { maxLength: 1024 }), { maxItems: 1024 }),
  ),
  tasksDone: optional(integer('How many tasks have finished this phase.')),
  tasks: optional(integer('How many must. It grows as the stages say how many tasks they have.')),
});
export type MoveStatus = Static<typeof MoveStatus>;

const AutoscalingStatus = object('What the autoscaler last decided. A new operator goes on from it.', {
  replicas: integer('How many workers it wants.'),
  tasks: optional(integer('How many tasks the flow has, which bounds that.')),
});
export type AutoscalingStatus = Static<typeof AutoscalingStatus>;

const UpgradeStatus = object("Present while an upgrade of the operator has yet to reach the flow's workers.", {
  phase: choice('The flow waits for its turn, its workers are being replaced, or they have not come back.', [
    'Waiting',
    'Rolling',
    'Failed',
  ]),
  since: text('When that phase began.', { format: 'date-time' }),
});
export type UpgradeStatus = Static<typeof UpgradeStatus>;

export const FlowStatus = object(
  'What the operator last saw.',
  {
    ...common,
    replicas: optional(integer('How many worker pods there are.')),
    readyReplicas: optional(integer('How many of them are ready.')),
    selector: optional(text("Selects the workers' pods, for an autoscaler.", { maxLength: 1024 })),
    sinks: optional(text('The topics that results go to, joined by commas.', { maxLength: 4096 })),
    consumerGroup: optional(text("The workers' consumer group, for lag tools and KEDA.", { maxLength: 1024 })),
    autoscaling: optional(AutoscalingStatus),
    upgrade: optional(UpgradeStatus),
    move: optional(MoveStatus),
    installation: optional(text("This installation's id, for `adoptFrom` in another.")),
    stateVersion: optional(integer('The state version that the workers run on.')),
    warnings: optional(
      list('What works, but probably not as it was meant to.', text('A warning.', { maxLength: 1024 })),
    ),
    states: optional(list("The operator's record of what it has provisioned.", StateRecord)),
  },
  unseen,
);
export type FlowStatus = Static<typeof FlowStatus>;

const createdTables = {
  objects: list('The objects.', text('An object.', { maxLength: 1024 })),
  place: text('A digest of where they are.'),
  names: optional(textMap('The fields of the spec that named them.')),
};
const CreatedTables = object('What the operator made at one place.', createdTables);
export type CreatedTables = Static<typeof CreatedTables>;

export const StoreStatus = object(
  'What the operator last saw.',
  {
    ...common,
    backend: optional(text('The kind of store.')),
    flows: optional(integer('How many flows use it.')),
    schemaVersion: optional(integer("The version of the tables' schema.")),
    created: optional(object('What the operator made, which `deletionPolicy: Delete` may drop.', createdTables)),
    createdEarlier: optional(list('The same, for tables that the store named before an edit.', CreatedTables)),
  },
  unseen,
);
export type StoreStatus = Static<typeof StoreStatus>;

export const ConnectionStatus = object(
  'What the operator last saw.',
  { ...common, flows: optional(integer('How many flows use it.')) },
  unseen,
);
export type ConnectionStatus = Static<typeof ConnectionStatus>;

const SnapshotOrigin = object('Where it was taken. With this the snapshot needs its flow no more.', {
  flowId: text("The flow's id."),
  stateVersion: integer("The flow's `stateVersion`."),
  kafka: text("The flow's Kafka settings, as JSON. They name Secrets, and hold no value of one.", {
    maxLength: 1_048_576,
  }),
});
export type SnapshotOrigin = Static<typeof SnapshotOrigin>;

export const SnapshotStatus = object(
  'What the operator last saw.',
  {
    ...common,
    topic: optional(text('The topic that holds it.')),
    time: optional(text('When it became whole.', { format: 'date-time' })),
    watermark: optional(text("The lowest watermark of the flow's tasks at the cut.", { format: 'date-time' })),
    sizeBytes: optional(integer('How much state it holds.', { format: 'int64', maximum: Number.MAX_SAFE_INTEGER })),
    owned: optional(flag('The topic was made for this object, so `deletionPolicy: Delete` may remove it.')),
    origin: optional(SnapshotOrigin),
  },
  unseen,
);
export type SnapshotStatus = Static<typeof SnapshotStatus>;

/** A column of `kubectl get`. One with a `priority` shows only with `-o wide`. */
export interface PrinterColumn {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'boolean' | 'date';
  readonly jsonPath: string;
  readonly priority?: 1;
}

function conditionColumn(name: string, type: string, field: keyof Condition): PrinterColumn {
  return { name, type: 'string', jsonPath: `.status.conditions[?(@.type=="${type}")].${field}` };
}

const readyColumns = [conditionColumn('Ready', 'Ready', 'status'), conditionColumn('Reason', 'Ready', 'reason')];
const lastColumns: PrinterColumn[] = [
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { ...conditionColumn('Message', 'Ready', 'message'), priority: 1 },
];

export const FLOW_COLUMNS: readonly PrinterColumn[] = [
  ...readyColumns,
  conditionColumn('Producing', 'Producing', 'status'),
  { name: 'Workers', type: 'integer', jsonPath: '.status.readyReplicas' },
  { ...conditionColumn('Output', 'Producing', 'reason'), priority: 1 },
  { name: 'State', type: 'integer', jsonPath: '.status.stateVersion', priority: 1 },
  { name: 'Sink', type: 'string', jsonPath: '.status.sinks', priority: 1 },
  { name: 'Store', type: 'string', jsonPath: '.spec.storeRef.name', priority: 1 },
  { name: 'Move', type: 'string', jsonPath: '.status.move.phase', priority: 1 },
  { name: 'Upgrade', type: 'string', jsonPath: '.status.upgrade.phase', priority: 1 },
  ...lastColumns,
];

export const STORE_COLUMNS: readonly PrinterColumn[] = [
  ...readyColumns,
  { name: 'Backend', type: 'string', jsonPath: '.status.backend' },
  { name: 'Flows', type: 'integer', jsonPath: '.status.flows' },
  ...lastColumns,
];

export const CONNECTION_COLUMNS: readonly PrinterColumn[] = [
  ...readyColumns,
  { name: 'Broker', type: 'string', jsonPath: '.spec.bootstrapServers[0]' },
  { name: 'Flows', type: 'integer', jsonPath: '.status.flows' },
  ...lastColumns,
];

export const SNAPSHOT_COLUMNS: readonly PrinterColumn[] = [
  { name: 'Flow', type: 'string', jsonPath: '.spec.flowRef.name' },
  ...readyColumns,
  { name: 'Taken', type: 'date', jsonPath: '.status.time' },
  { name: 'Bytes', type: 'integer', jsonPath: '.status.sizeBytes' },
  { name: 'Watermark', type: 'string', jsonPath: '.status.watermark' },
  { name: 'Topic', type: 'string', jsonPath: '.status.topic', priority: 1 },
  ...lastColumns,
];
