import { globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import cassandra from 'cassandra-driver';
import { freePorts, isListening, Supervisor } from '../supervisor.ts';
import { java, mavenJars } from '../tools.ts';
import { VERSIONS } from '../versions.ts';
import { KEYSTORE_PASSWORD, makeCertificate } from './certificates.ts';
import { jvmFlags, launch, secretRef, type JvmOptions, type StoreServer } from './server.ts';

const LOGIN = { username: 'cassandra', password: 'cassandra' };
const DATA_CENTRE = 'datacenter1';
const LOGBACK = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%level %msg%n</pattern></encoder></appender>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>`;

export interface Cassandra extends StoreServer {
  /** Runs statements as the superuser, through DataStax's driver alone, and gives the rows of the last. */
  cql(...statements: string[]): Promise<Record<string, unknown>[]>;
}

function configuration(port: number, storagePort: number, keystore: string): object {
  const seeds = `127.0.0.1:${storagePort}`;
  return {
    cluster_name: 'sandbox',
    num_tokens: 1,
    partitioner: 'org.apache.cassandra.dht.Murmur3Partitioner',
    endpoint_snitch: 'SimpleSnitch',
    seed_provider: [{ class_name: 'org.apache.cassandra.locator.SimpleSeedProvider', parameters: [{ seeds }] }],
    listen_address: '127.0.0.1',
    rpc_address: '127.0.0.1',
    storage_port: storagePort,
    native_transport_port: port,
    // With one node, only a write that is on disk before its answer outlives a kill.
    commitlog_sync: 'batch',
    auto_snapshot: false,
    write_request_timeout: '30s',
    read_request_timeout: '30s',
    authenticator: 'PasswordAuthenticator',
    authorizer: 'CassandraAuthorizer',
    client_encryption_options: {
      enabled: true,
      optional: true,
      keystore,
      keystore_password: KEYSTORE_PASSWORD,
      store_type: 'PKCS12',
    },
  };
}

/** One Cassandra node with passwords and grants, and TLS for those who ask. Tables go in the keyspace `mullion`. */
export async function startCassandra(options: JvmOptions = {}): Promise<Cassandra> {
  const jars = await mavenJars('cassandra', [`org.apache.cassandra:cassandra-all:${VERSIONS.cassandra}`]);
  const supervisor = new Supervisor('cassandra');
  return supervisor.guard(async () => {
    const { dir } = supervisor;
    const [port, storagePort] = (await freePorts(2)) as [number, number];
    const { cert, keystoreFile } = await makeCertificate(dir, 'store');
    writeFileSync(join(dir, 'cassandra.yaml'), JSON.stringify(configuration(port, storagePort, keystoreFile)));
    writeFileSync(join(dir, 'logback.xml'), LOGBACK);
    const properties = {
      config: `file://${dir}/cassandra.yaml`,
      storagedir: join(dir, 'data'),
      skip_wait_for_gossip_to_settle: 0,
      ring_delay_ms: 0,
      superuser_setup_delay_ms: 0,
      auth_bcrypt_gensalt_log2_rounds: 4,
    };
    const argv = [
      ...[await java(), ...jvmFlags(options), `-javaagent:${globSync(`${jars}/jamm-*.jar`)[0]}`],
      ...Object.entries(properties).map(([name, value]) => `-Dcassandra.${name}=${value}`),
      ...['-Dcassandra-foreground=yes', `-Dlogback.configurationFile=${dir}/logback.xml`],
      ...['-cp', `${jars}/*`, 'org.apache.cassandra.service.CassandraDaemon'],
    ];
    const contactPoints = [`127.0.0.1:${port}`];
    const cql: Cassandra['cql'] = async (...statements) => {
      const client = new cassandra.Client({
        contactPoints,
        localDataCenter: DATA_CENTRE,
        credentials: LOGIN,
        isMetadataSyncEnabled: false,
        socketOptions: { readTimeout: 60_000 },
      });
      try {
        let rows: Record<string, unknown>[] = [];
        for (const statement of statements) ({ rows } = await client.execute(statement));
        return (rows ?? []).map((row) => ({ ...row }));
      } finally {
        await client.shutdown();
      }
    };
    const server = await launch(
      supervisor,
      { ...LOGIN, ca: cert },
      () => supervisor.start('cassandra', argv),
      async () => (await isListening(port)) && cql('SELECT key FROM system.local'),
    );
    const access = {
      contactPoints,
      localDataCenter: DATA_CENTRE,
      usernameSecretRef: secretRef('username'),
      passwordSecretRef: secretRef('password'),
      driver: { connectTimeout: '20s', readTimeout: '40s' },
    };
    return {
      ...server,
      kind: 'cassandra',
      port,
      backend: (table, fields) => ({ cassandra: { ...access, table, windowTable: `open_${table}`, ...fields } }),
      async wipe(table) {
        await cql(...[table, `${table}_ranges`, `open_${table}`].map((name) => `TRUNCATE mullion.${name}`));
      },
      cql,
    };
  });
}
