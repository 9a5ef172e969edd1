import type { Static } from '@sinclair/typebox';
import {
  choice,
  duration,
  exactlyOne,
  expression,
  flag,
  integer,
  list,
  map,
  nodeName,
  object,
  objectName,
  optional,
  positiveDuration,
  text,
  timeZone,
  topicName,
} from './fields.ts';
import type { API_VERSION } from './fields.ts';
import { SinkFormat, SinkKeyFormat, SourceFormat, SourceKeyFormat } from './formats.ts';
import { type KafkaSpec, type SourceKafka, WrittenKafka, WrittenSourceKafka } from './kafka.ts';
import { LIMITS } from './limits.ts';
import type { Metadata } from './metadata.ts';
import { WorkerSpec } from './pod.ts';
import { TIME_PATTERN } from './rfc3339.ts';
import type { FlowStatus } from './status.ts';
import { StepSpec } from './step.ts';

export const TimeSpec = object(
  "Where an event's time comes from, and how the watermark follows it.",
  {
    domain: choice("`Processing` stamps events with the worker's clock.", ['Event', 'Processing'], {
      default: 'Event',
    }),
    from: optional(expression("Gives the event's time. The Kafka record's timestamp, if left out.")),
    format: choice(
      '`Auto` reads ISO 8601, and epoch numbers whose size leaves one plausible unit.',
      ['Auto', 'Rfc3339', 'Seconds', 'Millis', 'Micros', 'Nanos'],
      { default: 'Auto' },
    ),
    pattern: optional(
      text('The layout of times that no `format` reads, as strftime writes it: `%d/%m/%Y %H:%M:%S`.', {
        maxLength: 128,
      }),
    ),
    timeZone: timeZone('The zone of times that are written without one.', { default: 'UTC' }),
    maxOutOfOrder: duration("How far a partition's watermark trails the highest time seen in it.", { default: '5s' }),
    idleAfter: positiveDuration(
      'A partition that is read to its end and silent this long stops holding the watermark back.',
      { default: '1m' },
    ),
    whenIdle: choice(
      "With every partition idle, the watermark stops, or goes on at the clock's pace.",
      ['Hold', 'Advance'],
      { default: 'Hold' },
    ),
    maxFuture: duration('An event further ahead of the clock than this is dead-lettered.', { default: '1h' }),
    maxDrift: positiveDuration(
      'A partition this far ahead of one that has a backlog, or that holds the watermark, waits for it.',
      { default: '1h' },
    ),
  },
  {
    default: {},
    rules: [
      {
        rule: "!has(self.pattern) || has(self.from) && self.format == 'Auto'",
        message: 'pattern needs from, and takes the place of format.',
        fieldPath: '.pattern',
      },
      {
        rule: "self.domain != 'Processing' || !has(self.from)",
        message: 'With domain Processing, time comes from the clock. Remove from, or the domain.',
        fieldPath: '.from',
      },
    ],
  },
);
export type TimeSpec = Static<typeof TimeSpec>;

export const TableSpec = object('Makes each record the new value of a row.', {
  key: optional(expression("Names the row, and is the key that steps are handed. The record's key, if left out.")),
  deleteWhen: optional(expression('A record for which it is true removes its row, as a tombstone does.')),
  version: optional(expression("A change whose version is lower than its row's is dropped.")),
  expireAfter: optional(positiveDuration('Forgets a row this long, by the watermark, after its last change.')),
});
export type TableSpec = Static<typeof TableSpec>;

const sourceFields = {
  kafka: optional(WrittenSourceKafka),
  topics: list('The topics to read, as one stream.', topicName('A topic.'), { minItems: 1, uniqueItems: true }),
  format: SourceFormat,
  keyFormat: SourceKeyFormat,
  filter: optional(expression('Keeps the records for which it is true. It runs before their time is read.')),
  flatMap: optional(
    expression('Gives a list. Each item becomes an `event` with a time of its own, and the whole is `parent`.'),
  ),
  table: optional(TableSpec),
  startFrom: text('`Earliest`, `Latest` or an RFC 3339 time. Used only when there is no checkpoint.', {
    default: 'Earliest',
    maxLength: 40,
    pattern: `^(Earliest|Latest|${TIME_PATTERN})$`,
    expects: 'Earliest, Latest or a time such as 2024-01-31T00:00:00Z',
    textKind: 'time',
  }),
  stopAt: optional(
    text(
      '`Latest` (the end as of the first start) or an RFC 3339 time. There every window fires and the flow completes.',
      {
        maxLength: 40,
        pattern: `^(Latest|${TIME_PATTERN})$`,
        expects: 'Latest or a time such as 2024-01-31T00:00:00Z',
        textKind: 'time',
      },
    ),
  ),
  onDataLoss: optional(
    choice(
      'When records are gone before they were read, the flow stalls, or goes on from what is there and records the gap. `Stall` if left out.',
      ['Stall', 'Skip'],
    ),
  ),
  time: TimeSpec,
};

export const SourceSpec = object('The events to read, for a flow with one source. Its name is `source`.', sourceFields);
export type WrittenSource = Static<typeof SourceSpec>;
export type SourceSpec = Omit<WrittenSource, 'kafka'> & { kafka?: SourceKafka };

export const NamedSource = object('Events or a table to read.', {
  name: nodeName('Names the source for steps and sinks.'),
  ...sourceFields,
});
export type NamedSource = SourceSpec & { name: string };

export const SinkSpec = object("Where results go. Its expressions see what its step's `output` sees.", {
  from: optional(nodeName('The step or source whose results it takes. The last step, if left out.')),
  filter: optional(expression('Keeps the results for which it is true.')),
  topic: topicName('Created if it is missing, and never deleted. Read it with `read_committed`.'),
  format: SinkFormat,
  keyFormat: SinkKeyFormat,
  key: optional(expression("Gives the record's key. The step's key, if left out.")),
  headers: optional(map("The record's headers, by name.", expression("Gives the header's value."))),
  tombstoneWhen: optional(expression('Writes a tombstone in place of the result when it is true.')),
});
export type SinkSpec = Static<typeof SinkSpec>;

const AutoscalingSpec = object(
  'Lets the operator choose the number of workers from backlog, input rate and busy time.',
  {
    minReplicas: integer('The fewest workers.', { default: 1, minimum: 1, maximum: 1024 }),
    maxReplicas: integer('The most workers. There are never more than the flow has tasks.', {
      minimum: 1,
      maximum: 1024,
    }),
  },
  {
    rules: [
      {
        rule: 'self.minReplicas <= self.maxReplicas',
        message: 'maxReplicas must be at least minReplicas.',
        fieldPath: '.maxReplicas',
      },
    ],
  },
);

/** It goes into a label's value and into topic names. */
export const MAX_FLOW_NAME = 63;

export const FlowSpec = object(
  'What to read, how to aggregate it and where to write the results.',
  {
    kafka: WrittenKafka,
    source: optional(SourceSpec),
    sources: optional(
      list('Several sources, in place of `source`.', NamedSource, { minItems: 1, maxItems: LIMITS.sources }),
    ),
    steps: list('Each step feeds the next, unless that says otherwise in `from`.', StepSpec, {
      default: [],
      maxItems: LIMITS.steps,
      rules: [
        { rule: 'self.all(a, self.exists_one(b, a.name == b.name))', message: 'Give each step a name of its own.' },
      ],
    }),
    sink: optional(SinkSpec),
    sinks: optional(list('Several sinks, in place of `sink`.', SinkSpec, { minItems: 1, maxItems: LIMITS.sinks })),
    deadLetter: optional(
      object('Where late and unusable records go, with their own bytes and the reason.', {
        topic: optional(topicName('`<resourcePrefix><namespace>.<flowId>.dead-letter` if left out.')),
      }),
    ),
    storeRef: optional(
      object('Where open windows are kept. In compacted topics, if left out.', {
        name: objectName('A WindowStore in the same namespace.'),
      }),
    ),
    flowId: optional(
      objectName(
        "Names the flow's topics, group, transactions and rows. The flow's name, if left out. It cannot change.",
        {
          maxLength: MAX_FLOW_NAME,
        },
      ),
    ),
    stateVersion: integer(
      'Another number starts from empty state and `startFrom`. An earlier number resumes its state, if that was retained.',
      {
        default: 0,
      },
    ),
    deletionPolicy: choice(
      "`Delete` removes the flow's internal topics and rows when the flow or a state version goes.",
      ['Retain', 'Delete'],
      {
        default: 'Retain',
      },
    ),
    restoreFrom: optional(
      object('A state version that has no state yet starts from this snapshot, in place of `startFrom`.', {
        snapshot: objectName('A snapshot in the same namespace, on the same Kafka cluster.'),
      }),
    ),
    adoptFrom: optional(text('Takes over state that this other installation wrote.')),
    shufflePartitions: integer('How many tasks share a keyed step.', { default: 8, minimum: 1, maximum: 1024 }),
    commitInterval: positiveDuration(
      'How often a task commits while it has changes. It commits sooner when a result is waiting, and less often while the flow catches up.',
      { default: '1s' },
    ),
    replicas: integer('How many workers run. With `autoscaling`, only how many start.', { default: 1, maximum: 1024 }),
    autoscaling: optional(AutoscalingSpec),
    suspend: flag('Stops the workers and keeps the state.', { default: false }),
    worker: optional(WorkerSpec),
  },
  {
    rules: [
      exactlyOne('source', 'sources'),
      exactlyOne('sink', 'sinks'),
      {
        rule: 'size(self.steps) > 0 || !has(self.source) || has(self.source.table) || !has(self.sink) || has(self.sink.from)',
        message: "Add at least 1 step, or set sink.from to source to pass the source's events on as they are.",
        fieldPath: '.steps',
      },
      {
        rule: '!has(self.sink) || !has(self.source) || has(self.source.kafka) || !(self.sink.topic in self.source.topics)',
        message: 'The sink is also a source, so the flow would read its own results. Write to another topic.',
        fieldPath: '.sink.topic',
      },
      {
        rule: '!has(self.deadLetter) || !has(self.deadLetter.topic) || (!has(self.source) || has(self.source.kafka) || !(self.deadLetter.topic in self.source.topics)) && (!has(self.sink) || self.deadLetter.topic != self.sink.topic)',
        message: 'Dead letters need a topic of their own, apart from the source and the sink.',
        fieldPath: '.deadLetter.topic',
      },
    ],
  },
);
/** As a manifest has it, where `kafka` may name a KafkaConnection. */
export type WrittenFlowSpec = Static<typeof FlowSpec>;

/** After `resolveFlow`. All code that runs a flow takes this. */
export type FlowSpec = Omit<WrittenFlowSpec, 'kafka' | 'source' | 'sources'> & {
  kafka: KafkaSpec;
  source?: SourceSpec;
  sources?: NamedSource[];
};

export interface AggregationFlow {
  apiVersion: typeof API_VERSION;
  kind: 'AggregationFlow';
  metadata: Metadata;
  spec: FlowSpec;
  status?: FlowStatus;
}

export type WrittenFlow = Omit<AggregationFlow, 'spec'> & { spec: WrittenFlowSpec };
