import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IgniteClient } from '../../../stores/ignite/client.ts';
import { IgniteConnection } from '../../../stores/ignite/connection.ts';
import { javaHash } from '../../../stores/ignite/wire.ts';
import { run } from '../run.ts';
import { freePorts, Supervisor } from '../supervisor.ts';
import { java, mavenJars } from '../tools.ts';
import { VERSIONS } from '../versions.ts';
import { KEYSTORE_PASSWORD, makeCertificate } from './certificates.ts';
import { jvmFlags, launch, secretRef, type JvmOptions, type StoreServer } from './server.ts';

const LOGIN = { username: 'ignite', password: 'ignite' };
const OP = { removeAll: 1019, changeState: 5001 };
const ACTIVE = 1;

export interface IgniteOptions extends JvmOptions {
  engine?: 'calcite' | 'h2';
  /** A node has one client port, so then it takes nothing but TLS. */
  tls?: boolean;
}

export interface Ignite extends StoreServer {
  /** Runs a statement through our own client. */
  sql(statement: string): Promise<unknown[][]>;
  /** Runs a query through Ignite's JDBC driver, and gives rows with `|` between fields. */
  jdbc(query: string): Promise<string[]>;
}

function bean(type: string, properties: Record<string, string | number | boolean | undefined>): string {
  const inner = Object.entries(properties).map(([name, value]) => {
    if (value === undefined) return '';
    const text = String(value);
    return text.startsWith('<')
      ? `<property name="${name}">${text}</property>`
      : `<property name="${name}" value="${text}"/>`;
  });
  return `<bean class="org.apache.ignite.${type}">${inner.join('\n')}</bean>`;
}

function configuration({ engine, tls }: IgniteOptions, ports: number[], keystore: string): string {
  const [port, discovery, communication] = ports;
  const calcite = bean('calcite.CalciteQueryEngineConfiguration', { default: true });
  const keys = bean('ssl.SslContextFactory', {
    keyStoreFilePath: keystore,
    keyStorePassword: KEYSTORE_PASSWORD,
    trustStoreFilePath: keystore,
    trustStorePassword: KEYSTORE_PASSWORD,
  });
  const node = bean('configuration.IgniteConfiguration', {
    localHost: '127.0.0.1',
    consistentId: 'sandbox',
    authenticationEnabled: true,
    connectorConfiguration: '<null/>',
    metricsLogFrequency: 0,
    sqlConfiguration:
      engine === 'h2'
        ? undefined
        : bean('configuration.SqlConfiguration', { queryEnginesConfiguration: `<list>${calcite}</list>` }),
    dataStorageConfiguration: bean('configuration.DataStorageConfiguration', {
      walSegments: 2,
      walSegmentSize: 32 << 20,
      defaultDataRegionConfiguration: bean('configuration.DataRegionConfiguration', {
        persistenceEnabled: true,
        maxSize: 2 ** 31,
      }),
    }),
    // The default of 1024 partitions would make as many files for each table.
    cacheConfiguration: `<list>${bean('configuration.CacheConfiguration', {
      name: 'PARTITIONED*',
      affinity: bean('cache.affinity.rendezvous.RendezvousAffinityFunction', { partitions: 16 }),
    })}</list>`,
    clientConnectorConfiguration: bean('configuration.ClientConnectorConfiguration', {
      host: '127.0.0.1',
      port,
      portRange: 0,
      handshakeTimeout: 60_000,
      ...(tls && { sslEnabled: true, useIgniteSslContextFactory: false, sslContextFactory: keys }),
    }),
    communicationSpi: bean('spi.communication.tcp.TcpCommunicationSpi', { localPort: communication }),
    discoverySpi: bean('spi.discovery.tcp.TcpDiscoverySpi', {
      localPort: discovery,
      ipFinder: bean('spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder', {
        addresses: `<list><value>127.0.0.1:${discovery}</value></list>`,
      }),
    }),
  });
  const beans = 'http://www.springframework.org/schema/beans';
  return `<beans xmlns="${beans}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="${beans} ${beans}/spring-beans.xsd">${node}</beans>`;
}

function igniteJars({ engine = 'calcite' }: IgniteOptions): Promise<string> {
  const [module, version] = engine === 'h2' ? ['indexing', VERSIONS.igniteH2] : ['calcite', VERSIONS.igniteCalcite];
  const coordinates = ['core', module, 'spring'].map((name) => `org.apache.ignite:ignite-${name}:${version}`);
  return mavenJars(`ignite-${engine}`, coordinates);
}

/** One Ignite node with persistence and passwords. */
export async function startIgnite(options: IgniteOptions = {}): Promise<Ignite> {
  const jars = await igniteJars(options);
  const supervisor = new Supervisor('ignite');
  return supervisor.guard(async () => {
    const { dir } = supervisor;
    const ports = await freePorts(3);
    const port = ports[0]!;
    const { cert, keystoreFile } = await makeCertificate(dir, 'store');
    writeFileSync(join(dir, 'ignite.xml'), configuration(options, ports, keystoreFile));
    const jvm = await java();
    const argv = [
      ...[jvm, ...jvmFlags(options), `-DIGNITE_HOME=${dir}`, '-DIGNITE_UPDATE_NOTIFIER=false'],
      ...['-DIGNITE_MBEANS_DISABLED=true', '-cp', `${jars}/*`],
      ...['org.apache.ignite.startup.cmdline.CommandLineStartup', join(dir, 'ignite.xml')],
    ];
    async function connected<T>(work: (connection: IgniteConnection) => Promise<T>): Promise<T> {
      const tls = options.tls ? { ca: cert } : undefined;
      const connection = await IgniteConnection.open({ host: '127.0.0.1', port, tls, timeoutMs: 60_000, ...LOGIN });
      return work(connection).finally(() => connection.close());
    }
    const server = await launch(
      supervisor,
      { ...LOGIN, ca: cert },
      () => supervisor.start('ignite', argv),
      (node) =>
        node.log().includes('Ignite node started OK') &&
        connected((c) => c.request(OP.changeState, (out) => out.byte(ACTIVE))),
    );
    const access = {
      endpoints: [`127.0.0.1:${port}`],
      usernameSecretRef: secretRef('username'),
      passwordSecretRef: secretRef('password'),
      ...(options.tls && { tls: { caSecretRef: secretRef('ca') } }),
    };
    return {
      ...server,
      kind: 'ignite',
      port,
      backend: (table, fields) => ({ ignite: { ...access, table, ...fields } }),
      wipe: async (table) =>
        void (await connected((c) => c.request(OP.removeAll, (out) => out.int(javaHash(table)).byte(0)))),
      sql: (statement) => connected((connection) => new IgniteClient(connection, '').sql(statement)),
      async jdbc(query) {
        const keystore = (use: string): string =>
          `ssl${use}CertificateKeyStoreUrl=${keystoreFile}&ssl${use}CertificateKeyStorePassword=${KEYSTORE_PASSWORD}`;
        const tls = options.tls ? `&sslMode=require&${keystore('Trust')}&${keystore('Client')}` : '';
        const url = `jdbc:ignite:thin://127.0.0.1:${port}?user=${LOGIN.username}&password=${LOGIN.password}${tls}`;
        const program = [
          ...jvmFlags(),
          '-Dfile.encoding=UTF-8',
          '-cp',
          `${jars}/*`,
          join(import.meta.dirname, 'Query.java'),
        ];
        return (await run(jvm, [...program, url, query])).split('\n').filter(Boolean);
      },
    };
  });
}
