import type { SecretReader, SecretRef } from '../../../api/secrets.ts';
import type { Supervised, Supervisor } from '../supervisor.ts';

/** The one Secret that every `backend()` refers to. */
export const STORE_SECRET = 'store';
export const secretRef = (key: string): SecretRef => ({ name: STORE_SECRET, key });

export type Fields = Record<string, unknown>;

/** A real server on a free loopback port. For pods, pass `port` to the cluster's `offerToPods`. */
export interface StoreServer {
  readonly kind: 'postgres' | 'cassandra' | 'ignite' | 'adapter';
  readonly port: number;
  /** The data of the Secret `STORE_SECRET`. */
  readonly secrets: Record<string, string>;
  readonly secretReader: SecretReader;
  /** A WindowStore's spec for the table or topic of that name, with `fields` laid over its backend. */
  backend(name: string, fields?: Fields): Fields;
  /** The latest process, to pause or to read the log of. */
  process(): Supervised;
  /** SIGKILL. */
  kill(): Promise<void>;
  /** Starts it again on its data and port, after killing it if it runs. */
  restart(): Promise<void>;
  /** Loses every row of that table or topic, behind the back of whoever uses it. */
  wipe(name: string): Promise<void>;
  stop(): Promise<void>;
}

type Lifecycle = Pick<StoreServer, 'secrets' | 'secretReader' | 'process' | 'kill' | 'restart' | 'stop'>;

/** Starts a server's program, and gives the part of `StoreServer` that is the same for all. */
export async function launch(
  supervisor: Supervisor,
  secrets: Record<string, string>,
  start: () => Supervised,
  probe: (program: Supervised) => unknown,
): Promise<Lifecycle> {
  let current = start();
  await current.ready(() => probe(current));
  return {
    secrets,
    secretReader: async ({ name, key }) => {
      const value = name === STORE_SECRET ? secrets[key] : undefined;
      if (value === undefined) throw new Error(`There is no ${key} in the Secret ${name}.`);
      return value;
    },
    process: () => current,
    kill: async () => void (await current.kill()),
    async restart() {
      await current.kill();
      current = start();
      await current.ready(() => probe(current));
    },
    stop: () => supervisor.stop(),
  };
}

export interface JvmOptions {
  /** Keeps the optimising compiler and a larger heap, for a benchmark. */
  fullSpeed?: boolean;
}

/** Cassandra and Ignite both reach into the JDK. */
export function jvmFlags({ fullSpeed }: JvmOptions = {}): string[] {
  const base = [
    ...['jdk.internal.access', 'jdk.internal.misc', 'jdk.internal.ref', 'sun.nio.ch', 'sun.util.calendar'],
    ...['io', 'nio', 'net', 'math', 'time', 'text', 'lang', 'lang.invoke', 'lang.reflect'].map(
      (name) => `java.${name}`,
    ),
    ...['util', 'util.concurrent', 'util.concurrent.atomic', 'util.concurrent.locks'].map((name) => `java.${name}`),
  ];
  const packages = [
    ...base.map((name) => `java.base/${name}`),
    'java.sql/java.sql',
    'java.rmi/sun.rmi.registry',
    'java.management/com.sun.jmx.mbeanserver',
    'java.management/com.sun.jmx.remote.security',
    'java.management/sun.management',
    'jdk.management/com.sun.management.internal',
  ];
  return [
    ...(fullSpeed
      ? ['-Xms2g', '-Xmx2g', '-XX:+UseParallelGC']
      : ['-Xms1g', '-Xmx1g', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC']),
    '-XX:-UsePerfData',
    '-Djava.net.preferIPv4Stack=true',
    '-Duser.timezone=UTC',
    ...packages.map((name) => `--add-opens=${name}=ALL-UNNAMED`),
  ];
}
