import type { Static, TUnsafe } from '@sinclair/typebox';
import {
  atLeastOne,
  atMostOne,
  choice,
  hostPort,
  httpUrl,
  integer,
  list,
  object,
  objectName,
  optional,
  secretRef,
  text,
  textMap,
} from './fields.ts';
import type { API_VERSION } from './fields.ts';
import type { Metadata } from './metadata.ts';
import { DEFAULT_RESOURCE_PREFIX } from './resolve-kafka.ts';
import type { ConnectionStatus } from './status.ts';
import { TlsSpec } from './tls.ts';

const OAuthSpec = object('The client credentials grant, for OAUTHBEARER.', {
  tokenUrl: httpUrl('The token endpoint.'),
  clientId: text('The OAuth client.'),
  clientSecretRef: secretRef("The OAuth client's secret."),
  scope: optional(text('The scope to ask for.', { maxLength: 1024 })),
  audience: optional(text('The audience to ask for.', { maxLength: 1024 })),
  extensions: optional(
    textMap('SASL extensions to send with the token, such as logicalCluster.', {
      rules: [
        {
          rule: "self.all(name, name.matches('^[A-Za-z]+$') && name != 'auth')",
          message: 'A name must be letters only, and not auth.',
        },
      ],
    }),
  ),
  tls: optional(TlsSpec),
});
export type OAuthSpec = Static<typeof OAuthSpec>;

const SaslSpec = object(
  'Logs in with SASL.',
  {
    mechanism: choice('The SASL mechanism.', ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER']),
    username: optional(text('The user.')),
    usernameSecretRef: optional(secretRef('The user, from a Secret.')),
    passwordSecretRef: optional(secretRef("The user's password.")),
    oauth: optional(OAuthSpec),
  },
  {
    rules: [
      atMostOne('username', 'usernameSecretRef'),
      {
        rule: "self.mechanism == 'OAUTHBEARER' ? has(self.oauth) && !has(self.passwordSecretRef) : !has(self.oauth) && has(self.passwordSecretRef) && (has(self.username) || has(self.usernameSecretRef))",
        message: 'OAUTHBEARER takes oauth. The other mechanisms take a username and passwordSecretRef.',
      },
    ],
  },
);

/** Settings that could make a broker drop state or shuffled events. */
const RESERVED_TOPIC_SETTINGS = ['cleanup.policy', 'retention.ms', 'retention.bytes', 'unclean.leader.election.enable'];

/** Topic settings that a user may add to Mullion's own. */
export function topicConfig(description: string): TUnsafe<Record<string, string>> {
  return textMap(description, {
    rules: [
      {
        rule: RESERVED_TOPIC_SETTINGS.map((name) => `!('${name}' in self)`).join(' && '),
        message: `Exact results depend on ${RESERVED_TOPIC_SETTINGS.join(', ')}, so Mullion sets them. To choose them for the sink or dead letters, create that topic yourself.`,
      },
      {
        rule: "!('max.message.bytes' in self) || self['max.message.bytes'].matches('^[1-9][0-9]{6,9}$')",
        message: 'max.message.bytes must be at least 1000000, to hold a state entry.',
      },
    ],
  });
}

const TopicsSpec = object('How the topics that a flow needs are made.', {
  replicationFactor: optional(integer("The broker's default if left out.", { minimum: 1, maximum: 32767 })),
  config: optional(topicConfig('More settings for the topics that Mullion creates, such as min.insync.replicas.')),
  provisioning: optional(
    choice('`Verify` only checks topics that an administrator has made. `Create` if left out.', ['Create', 'Verify']),
  ),
});
type TopicsSpec = Static<typeof TopicsSpec>;

const bootstrapServers = list('The brokers to ask first.', hostPort('A broker.'), { minItems: 1 });

const loginFields = {
  tls: optional(TlsSpec),
  sasl: optional(SaslSpec),
  clientId: optional(text('The client id that brokers see, for quotas and logs.')),
};

// No schema default here: the API server would write it into a flow, where it would override the flow's connection.
const writingFields = {
  compression: optional(
    choice('Compresses all that workers write: results, dead letters, shuffles and state. `None` if left out.', [
      'None',
      'Gzip',
      'Zstd',
    ]),
  ),
  resourcePrefix: optional(
    text(
      `Starts the name of every internal topic, group and transaction, so that one prefixed ACL covers them. \`${DEFAULT_RESOURCE_PREFIX}\` if left out.`,
      { maxLength: 64, pattern: '^[-A-Za-z0-9_.]+$', expects: 'letters, digits, ".", "_" and "-"' },
    ),
  ),
  topics: optional(TopicsSpec),
};

const addressFields = {
  connectionRef: optional(
    object('Takes each setting that is left out here from a KafkaConnection.', {
      name: objectName('A KafkaConnection in the same namespace.'),
    }),
  ),
  bootstrapServers: optional(bootstrapServers),
};
const hasAddress = { rules: [atLeastOne('bootstrapServers', 'connectionRef')] };

export const WrittenKafka = object(
  'The one cluster that holds the source, the sink and the internal topics.',
  { ...addressFields, ...loginFields, ...writingFields },
  hasAddress,
);
export type WrittenKafka = Static<typeof WrittenKafka>;

export const WrittenSourceKafka = object(
  'Another cluster to read from. Sinks and state stay on `spec.kafka`.',
  { ...addressFields, ...loginFields },
  hasAddress,
);

export const KafkaConnectionSpec = object('How to reach a Kafka cluster, and how flows make their topics on it.', {
  bootstrapServers,
  ...loginFields,
  ...writingFields,
});
export type KafkaConnectionSpec = Static<typeof KafkaConnectionSpec>;

export interface KafkaConnection {
  apiVersion: typeof API_VERSION;
  kind: 'KafkaConnection';
  metadata: Metadata;
  spec: KafkaConnectionSpec;
  status?: ConnectionStatus;
}

/** A flow's `kafka`, with its connection's settings and the defaults filled in by `resolveFlow`. */
export interface KafkaSpec extends KafkaConnectionSpec {
  resourcePrefix: string;
  topics: TopicsSpec & Required<Pick<TopicsSpec, 'provisioning'>>;
}

/** The same for a source's own `kafka`. */
export type SourceKafka = Pick<KafkaSpec, 'bootstrapServers' | keyof typeof loginFields>;
