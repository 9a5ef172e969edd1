import type { Static, TString } from '@sinclair/typebox';
import {
  choice,
  duration,
  exactlyOne,
  hostPort,
  integer,
  list,
  object,
  optional,
  positiveDuration,
  secretRef,
  text,
  textMap,
  topicName,
} from './fields.ts';
import type { API_VERSION } from './fields.ts';
import type { Metadata } from './metadata.ts';
import type { StoreStatus } from './status.ts';
import { TlsSpec } from './tls.ts';

function identifier(description: string, byDefault: string): TString {
  const expects = 'lower-case letters, digits and "_", starting with a letter';
  return text(description, { default: byDefault, maxLength: 40, pattern: '^[a-z][a-z0-9_]*$', expects });
}

const access = {
  tls: optional(TlsSpec),
  username: optional(text('The user.')),
  passwordSecretRef: optional(secretRef("The user's password.")),
};

const KafkaStore = object("Compacted topics, on each flow's own cluster.", {
  replicationFactor: optional(integer("The state topics' replication factor.", { minimum: 1, maximum: 32767 })),
  topicConfig: optional(textMap('More settings for the state topics.')),
  standbyReplicas: integer('How many other workers keep a warm copy of each task.', { default: 0, maximum: 8 }),
});

const PostgresStore = object(
  'A PostgreSQL table.',
  {
    host: optional(text('The server.')),
    port: integer('Its port.', { default: 5432, minimum: 1, maximum: 65535 }),
    database: optional(text('The database.')),
    uriSecretRef: optional(secretRef('A connection URI, in place of host, port, database and credentials.')),
    schema: identifier('The schema.', 'public'),
    table: identifier('The table.', 'mullion_windows'),
    ...access,
  },
  { rules: [exactlyOne('host', 'uriSecretRef')] },
);

const CassandraStore = object('Cassandra tables.', {
  contactPoints: list('The nodes to ask first.', hostPort('A node.'), { minItems: 1 }),
  localDataCenter: text('The data centre to read and write in.'),
  keyspace: identifier('The keyspace.', 'mullion'),
  replication: optional(textMap("The keyspace's replication, if the operator makes it.")),
  table: identifier('The table of entries.', 'entries'),
  windowTable: identifier("The table that tells when each key's windows opened.", 'windows'),
  ...access,
});

const IgniteStore = object('An Ignite table.', {
  endpoints: list('Thin client endpoints.', hostPort('A node.'), { minItems: 1 }),
  table: identifier("The table, and the cache's name.", 'mullion_windows'),
  backups: integer('How many more copies of each row the cluster keeps.', { default: 1, maximum: 16 }),
  ...access,
});

const AdapterStore = object('A gRPC stream adapter in front of Kafka.', {
  endpoint: hostPort('The adapter.'),
  topic: topicName('The compacted topic behind it.'),
  tls: optional(TlsSpec),
});

export const StoreSpec = object(
  'Where flows keep their open windows. Set exactly one backend.',
  {
    provisioning: choice('`Verify` only checks tables that an administrator has made.', ['Create', 'Verify'], {
      default: 'Create',
    }),
    deletionPolicy: choice(
      '`Delete` drops the tables that the operator made when the store goes.',
      ['Retain', 'Delete'],
      { default: 'Retain' },
    ),
    syncInterval: positiveDuration("How often the tables, or a Kafka store's standby caches, catch up.", {
      default: '5s',
    }),
    keepClosed: duration("A closed window's row stays at least this long.", { default: '1h' }),
    kafka: optional(KafkaStore),
    postgres: optional(PostgresStore),
    cassandra: optional(CassandraStore),
    ignite: optional(IgniteStore),
    adapter: optional(AdapterStore),
  },
  { rules: [exactlyOne('kafka', 'postgres', 'cassandra', 'ignite', 'adapter')] },
);
export type StoreSpec = Static<typeof StoreSpec>;

export interface WindowStore {
  apiVersion: typeof API_VERSION;
  kind: 'WindowStore';
  metadata: Metadata;
  spec: StoreSpec;
  status?: StoreStatus;
}
