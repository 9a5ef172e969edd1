export type KafkaFaultReason =
  | 'BrokerUnreachable'
  | 'BrokerUnsupported'
  | 'AuthenticationFailed'
  | 'TlsFailed'
  | 'AccessDenied'
  | 'TopicMissing'
  | 'TopicMisconfigured'
  | 'OffsetOutOfRange'
  | 'RecordTooLarge'
  | 'CorruptBatch'
  | 'Fenced'
  | 'StateLost'
  | 'KafkaUnavailable'
  | 'QuotaExceeded'
  | 'KafkaFailed'
  | 'Closed';

export interface FaultDetails {
  /** The protocol's error code, if a broker gave one. */
  readonly code?: number;
  /** Asking again soon may succeed. */
  readonly transient?: boolean;
  /** The request was sent and no reply came, so it may have taken effect. */
  readonly unanswered?: 'timeout' | 'disconnect';
}

/** Its message names the cause and the fix in our own words, and holds no secret, so it is safe in a status. */
export class KafkaFault extends Error {
  readonly reason: KafkaFaultReason;
  readonly details: FaultDetails;

  constructor(reason: KafkaFaultReason, message: string, details: FaultDetails = {}) {
    super(message);
    this.reason = reason;
    this.details = details;
  }
}

/** A fault's own advice speaks of `kafka`, which for a source on another cluster is that source's. */
export function onOtherCluster(error: unknown, sourcePath: string): unknown {
  if (!(error instanceof KafkaFault)) return error;
  return new KafkaFault(error.reason, saidOfOtherCluster(error.message, sourcePath), error.details);
}

export function saidOfOtherCluster(message: string, sourcePath: string): string {
  return `On the cluster of ${sourcePath}.kafka: ${message}`;
}

export function closedFault(what: string): KafkaFault {
  return new KafkaFault('Closed', `The ${what} was closed.`);
}

/** The protocol's error codes that callers tell apart. */
export const Code = {
  unknownTopic: 3,
  leaderNotAvailable: 5,
  requestTimedOut: 7,
  coordinatorLoading: 14,
  illegalGeneration: 22,
  unknownMember: 25,
  rebalanceInProgress: 27,
  unsupportedMechanism: 33,
  topicExists: 36,
  invalidPartitions: 37,
  invalidConfig: 40,
  invalidRequest: 42,
  policyViolation: 44,
  invalidTransactionTimeout: 50,
  concurrentTransactions: 51,
  notAttempted: 55,
  groupNotFound: 69,
  memberIdRequired: 79,
} as const;

/** What was being done, as in "Kafka refused to <action>", and the ACL that allows it. */
export interface Activity {
  readonly action: string;
  readonly needs: string;
}

interface Meaning {
  readonly codes: readonly number[];
  readonly reason: KafkaFaultReason;
  readonly text: string;
  readonly transient?: true;
}

const CHECK_BROKERS = "If this lasts, check the brokers' health.";

const UNKNOWN_TOPIC_CODES = [3, 100, 103];

const MEANINGS: readonly Meaning[] = [
  {
    codes: [1],
    reason: 'OffsetOutOfRange',
    text: 'the partition does not hold that offset. Retention removed it, or the log was truncated.',
  },
  {
    codes: UNKNOWN_TOPIC_CODES,
    reason: 'TopicMissing',
    text: 'the topic or partition does not exist. Create it, or correct its name.',
    transient: true,
  },
  {
    codes: [5, 6, 8, 9, 56, 72, 74, 75, 78],
    reason: 'KafkaUnavailable',
    text: `the partition has no working leader. ${CHECK_BROKERS}`,
    transient: true,
  },
  {
    codes: [7, 13, 41, 89],
    reason: 'KafkaUnavailable',
    text: `the cluster did not finish the request in time. ${CHECK_BROKERS}`,
    transient: true,
  },
  {
    codes: [14, 15, 16],
    reason: 'KafkaUnavailable',
    text:
      'its coordinator is not available. If this lasts, check that the cluster has as many live brokers as ' +
      'offsets.topic.replication.factor and transaction.state.log.replication.factor ask for.',
    transient: true,
  },
  {
    codes: [19, 20],
    reason: 'KafkaUnavailable',
    text: `fewer replicas are in sync than min.insync.replicas asks for. ${CHECK_BROKERS}`,
    transient: true,
  },
  {
    codes: [51, 88],
    reason: 'KafkaUnavailable',
    text: `the transaction before it is still ending. ${CHECK_BROKERS}`,
    transient: true,
  },
  {
    codes: [22, 25, 27],
    reason: 'KafkaUnavailable',
    text: 'the group is rebalancing. If this lasts, look for a worker that keeps restarting.',
    transient: true,
  },
  {
    codes: [47, 48, 49, 90, 120],
    reason: 'Fenced',
    text: 'another worker has taken the task over, or its transaction timed out.',
  },
  {
    codes: [10, 18],
    reason: 'RecordTooLarge',
    text: "the batch is over the topic's max.message.bytes or segment.bytes. Raise that setting.",
  },
  {
    codes: [2],
    reason: 'CorruptBatch',
    text: "the broker found a batch damaged. If this lasts, check the leader's disk and its log.",
    transient: true,
  },
  {
    codes: [12],
    reason: 'KafkaFailed',
    text: "an offset's metadata is over the brokers' offset.metadata.max.bytes. Raise that setting.",
  },
  {
    codes: [81],
    reason: 'KafkaFailed',
    text: "the group is at the brokers' group.max.size. Raise that setting, or run fewer workers.",
  },
  {
    codes: [87],
    reason: 'KafkaFailed',
    text: 'the broker found a record invalid. A compacted topic takes no record without a key: set sink.key.',
  },
  {
    codes: [32],
    reason: 'KafkaFailed',
    text: "this machine's clock is further from the broker's than the topic allows. Correct the clock.",
  },
  {
    codes: [17],
    reason: 'TopicMisconfigured',
    text: 'the name is not a legal topic name, or differs from another only in "." and "_". Choose another.',
  },
  {
    codes: [37, 38, 39],
    reason: 'TopicMisconfigured',
    text: 'the cluster cannot hold that many replicas or partitions. Lower replicationFactor to the number of live brokers.',
  },
  {
    codes: [40],
    reason: 'TopicMisconfigured',
    text: "a setting has an unknown name or a wrong value. Check kafka.topics.config and the store's topicConfig.",
  },
  {
    codes: [44],
    reason: 'TopicMisconfigured',
    text: "a policy of the cluster forbids it. Ask the cluster's administrator what it allows.",
  },
  { codes: [73], reason: 'KafkaFailed', text: 'the brokers run with delete.topic.enable=false.' },
  { codes: [68], reason: 'KafkaUnavailable', text: 'the group still has members. Stop its workers.' },
  {
    codes: [23],
    reason: 'KafkaFailed',
    text: 'another kind of consumer is in the group. Stop it, or give it a group of its own.',
  },
  {
    codes: [26],
    reason: 'KafkaFailed',
    text: "the session timeout is outside the brokers' group.min.session.timeout.ms and group.max.session.timeout.ms.",
  },
  {
    codes: [50],
    reason: 'KafkaFailed',
    text: "the transaction timeout is over the brokers' transaction.max.timeout.ms. Raise that setting.",
  },
  { codes: [35, 43], reason: 'BrokerUnsupported', text: 'the broker is too old. Mullion needs Kafka 3.0 or later.' },
];

const DENIED = [29, 30, 31, 53];

export function faultForCode(code: number, { action, needs }: Activity): KafkaFault {
  if (DENIED.includes(code)) {
    const fix = `Grant the flow's Kafka user ${needs}; \`mullion describe\` lists every ACL.`;
    return new KafkaFault('AccessDenied', `Kafka denied the right to ${action}. ${fix}`, { code });
  }
  const meaning = MEANINGS.find(({ codes }) => codes.includes(code));
  const text = meaning?.text ?? `the broker gave error code ${code}. Its log has the cause.`;
  return new KafkaFault(meaning?.reason ?? 'KafkaFailed', `Could not ${action}: ${text}`, {
    code,
    transient: meaning?.transient,
  });
}

/** A busy leader may hear of a new topic long after other brokers. If the topic is gone, the next try's lookup says so. */
export function faultOfLeader(code: number, activity: Activity): KafkaFault {
  return faultForCode(UNKNOWN_TOPIC_CODES.includes(code) ? Code.leaderNotAvailable : code, activity);
}
