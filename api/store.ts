import type { Static, TObject, TString } from '@sinclair/typebox';
import {
  atMostOne,
  choice,
  duration,
  exactlyOne,
  hostPort,
  integer,
  list,
  map,
  needs,
  object,
  optional,
  positiveDuration,
  secretRef,
  text,
  topicName,
} from './fields.ts';
import type { API_VERSION } from './fields.ts';
import { topicConfig } from './kafka.ts';
import type { Metadata } from './metadata.ts';
import type { StoreStatus } from './status.ts';
import { TlsSpec } from './tls.ts';

/** A name that needs no quoting in a user's own queries, unless it is a reserved word. */
function identifier(description: string, byDefault: string): TString {
  const expects = 'lower-case letters, digits and "_", starting with a letter';
  return text(description, { default: byDefault, maxLength: 40, pattern: '^[a-z][a-z0-9_]*$', expects });
}

/** PostgreSQL cuts a name at 63 bytes, and the view's is longer than the table's. */
function postgresName(description: string, byDefault: string): TString {
  return text(description, { default: byDefault, maxLength: 58, pattern: '^[ -~]+$', expects: 'printable ASCII' });
}

const login = {
  username: optional(text('The user.')),
  usernameSecretRef: optional(secretRef('The user, from a Secret.')),
  passwordSecretRef: optional(secretRef("The user's password.")),
};
export type StoreLogin = Static<TObject<typeof login>>;

const ONE_USERNAME = atMostOne('username', 'usernameSecretRef');
const WHOLE_LOGIN = {
  rule: 'has(self.passwordSecretRef) == (has(self.username) || has(self.usernameSecretRef))',
  message: 'Set both a username and passwordSecretRef, or neither.',
};

const KafkaStore = object("Compacted topics, on each flow's own cluster.", {
  replicationFactor: optional(integer("The state topics' replication factor.", { minimum: 1, maximum: 32767 })),
  topicConfig: optional(topicConfig('More settings for the state topics.')),
  standbyReplicas: integer('How many other workers keep a warm copy of each task.', { default: 0, maximum: 8 }),
});

const PostgresStore = object(
  'A PostgreSQL table, with a view of its open windows.',
  {
    host: optional(
      text('The primary, or a pooler.', { pattern: '^[-A-Za-z0-9_.:]+$', expects: 'a host name or address' }),
    ),
    port: optional(integer('Its port: 5432 if left out.', { minimum: 1, maximum: 65535 })),
    database: optional(text("The database: the user's name if left out.")),
    uriSecretRef: optional(secretRef('A postgresql:// URI, in place of host, port, database and credentials.')),
    schema: postgresName('The schema.', 'mullion'),
    table: postgresName('The table. Its view is named `open_<table>`.', 'windows'),
    ...login,
    tls: optional(TlsSpec),
  },
  {
    rules: [
      exactlyOne('host', 'uriSecretRef'),
      needs('port', 'host'),
      needs('database', 'host'),
      ONE_USERNAME,
      {
        rule: '!has(self.host) || has(self.username) || has(self.usernameSecretRef)',
        message: 'host needs username or usernameSecretRef.',
      },
    ],
  },
);
export type PostgresStore = Static<typeof PostgresStore>;

const CassandraDriver = object(
  "The driver's settings.",
  {
    protocolVersion: optional(integer('The native protocol: negotiated if left out.', { minimum: 3, maximum: 4 })),
    connectTimeout: positiveDuration('How long connecting to a node may take.', { default: '5s' }),
    readTimeout: positiveDuration("How long a node's answer may take.", { default: '12s' }),
    consistency: choice(
      'For reads and writes. Weaker levels could lose state.',
      ['LOCAL_QUORUM', 'QUORUM', 'EACH_QUORUM', 'ALL'],
      { default: 'LOCAL_QUORUM' },
    ),
  },
  { default: {} },
);

const CassandraStore = object(
  'Cassandra tables.',
  {
    contactPoints: list('The nodes to ask first.', hostPort('A node.'), { minItems: 1 }),
    localDataCenter: text('The data centre to read and write in.'),
    keyspace: identifier('The keyspace.', 'mullion'),
    replication: optional(
      map(
        'Copies by data centre, for a keyspace that the operator makes. Left out: 3 in the local one, or as many as it has nodes.',
        integer('How many copies.', { minimum: 1, maximum: 16 }),
        { minProperties: 1 },
      ),
    ),
    table: identifier('The table of entries. `<table>_ranges` lists its partitions.', 'windows'),
    windowTable: identifier("The table that tells when each key's open windows started.", 'open_windows'),
    driver: CassandraDriver,
    ...login,
    tls: optional(TlsSpec),
  },
  {
    rules: [
      ONE_USERNAME,
      WHOLE_LOGIN,
      {
        rule: "self.windowTable != self.table && self.windowTable != self.table + '_ranges'",
        message: 'windowTable needs a name of its own.',
        fieldPath: '.windowTable',
      },
    ],
  },
);
export type CassandraStore = Static<typeof CassandraStore>;

const IgniteStore = object(
  'An SQL table of Ignite 2.',
  {
    endpoints: list('Thin client endpoints.', hostPort('A node.'), { minItems: 1 }),
    table: identifier("The table, and the cache's name.", 'windows'),
    backups: integer('How many more copies of each row a table that the operator makes has.', {
      default: 1,
      maximum: 16,
    }),
    ...login,
    tls: optional(TlsSpec),
  },
  { rules: [ONE_USERNAME, WHOLE_LOGIN] },
);
export type IgniteStore = Static<typeof IgniteStore>;

const AdapterStore = object('A gRPC stream adapter in front of Kafka.', {
  endpoint: hostPort('The adapter.'),
  topic: topicName("The compacted topic behind it. It must be on the adapter's allow-list."),
  tokenSecretRef: optional(secretRef("The adapter's token.")),
  tls: optional(TlsSpec),
});
export type AdapterStore = Static<typeof AdapterStore>;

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
