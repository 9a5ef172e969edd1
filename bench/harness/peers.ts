import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../api/package-root.ts';
import { cached, java, mavenJars, run, Supervisor, VERSIONS } from '../../test/sandbox/index.ts';
import type { Started } from './engines.ts';

export interface Libraries {
  readonly name: string;
  readonly coordinates: string[];
}

const FLINK_VERSION = '2.2.1';
const JACKSON = 'com.fasterxml.jackson.core:jackson-core:2.20.0';
const LOGGING = `org.slf4j:slf4j-simple:${VERSIONS.slf4j}`;
const FLINK_PARTS = [
  'clients',
  'streaming-java',
  'connector-base',
  'json',
  'table-api-java-bridge',
  'table-runtime',
  'table-planner-loader',
  'connector-files',
];

export const FLINK: Libraries = {
  name: 'flink',
  coordinates: [
    ...FLINK_PARTS.map((part) => `org.apache.flink:flink-${part}:${FLINK_VERSION}`),
    'org.apache.flink:flink-connector-kafka:5.0.0-2.2',
    'org.apache.avro:avro:1.12.1',
    JACKSON,
    LOGGING,
  ],
};

export const KAFKA_STREAMS: Libraries = {
  name: 'kafka-streams',
  coordinates: [`org.apache.kafka:kafka-streams:${VERSIONS.kafka}`, JACKSON, LOGGING],
};

const JVM_FLAGS = [
  '-Xmx2g',
  '-XX:+UseParallelGC',
  '-XX:-UsePerfData',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=error',
  '--add-opens=java.base/java.util=ALL-UNNAMED',
  '--add-opens=java.base/java.lang=ALL-UNNAMED',
];

/** Compiles a class of `bench/peers/` and what it uses, and runs it with each setting as the property `job.<name>`. */
export async function startPeer(
  libraries: Libraries,
  mainClass: string,
  settings: { readonly name: string; readonly [setting: string]: string | number | boolean },
): Promise<Started> {
  const [jvm, jars] = [await java(), await mavenJars(libraries.name, libraries.coordinates)];
  const folder = packagePath('bench/peers');
  const sources = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
  const classes = await cached(`bench-${mainClass}`, [jars, sources], (dir) => {
    const args = [
      '-proc:none',
      '-cp',
      `${jars}/*`,
      '-sourcepath',
      folder,
      '-d',
      dir,
      join(folder, `${mainClass}.java`),
    ];
    return run(join(dirname(realpathSync(jvm)), 'javac'), args);
  });
  const supervisor = new Supervisor('peer');
  const properties = Object.entries(settings).map(([name, value]) => `-Djob.${name}=${value}`);
  const flags = [...JVM_FLAGS, `-Djava.io.tmpdir=${supervisor.dir}`, ...properties];
  const process = supervisor.start(mainClass, [jvm, ...flags, '-cp', `${classes}:${jars}/*`, mainClass]);
  return { processes: [process], group: settings.name, stop: () => supervisor.stop() };
}
