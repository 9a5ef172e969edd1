import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached, cacheRoot, withLock } from './cache.ts';
import { attempt, findProgram, prerequisite, run } from './run.ts';
import { VERSIONS } from './versions.ts';

/** A conda-forge environment of specs such as `etcd=3.4.16`. Its programs are in `bin/`. */
export function condaEnv(name: string, specs: string[]): Promise<string> {
  return cached(name, specs, async (dir) => {
    const micromamba = prerequisite('micromamba', 'It is a single file: see docs/contributing.md.');
    rmSync(dir, { recursive: true });
    const args = ['create', '-y', '-q', '-r', join(cacheRoot(), 'conda'), '-p', dir];
    await withLock('conda', () => run(micromamba, [...args, '--override-channels', '-c', 'conda-forge', ...specs]));
  });
}

function isJava17(java: string): Promise<boolean> {
  return attempt(java, ['-Xshare:auto', '-Xint', '-version']).then(({ stderr }) =>
    stderr.includes(`version "${VERSIONS.java}`),
  );
}

/** Java 17, the one release that runs Kafka, Cassandra and Ignite alike: the machine's, or else conda-forge's. */
export async function java(): Promise<string> {
  const own = findProgram('java');
  if (own && (await isJava17(own))) return own;
  return join(await condaEnv('java', [`openjdk=${VERSIONS.java}`]), 'bin/java');
}

async function maven(args: string[], cwd: string): Promise<void> {
  const own = findProgram('mvn');
  const mvn = own ?? join(await condaEnv('maven', [`maven=${VERSIONS.maven}`, `openjdk=${VERSIONS.java}`]), 'bin/mvn');
  const env = {
    MAVEN_OPTS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${process.env.MAVEN_OPTS ?? ''}`,
    ...(own ? {} : { JAVA_HOME: join(dirname(mvn), '../lib/jvm') }),
  };
  const repository = `-Dmaven.repo.local=${join(cacheRoot(), 'maven')}`;
  await withLock('maven', () => run(mvn, ['-B', '-q', repository, ...args], { cwd, env }));
}

/** A folder of the jars of `group:artifact:version` coordinates and all that they need. The class path is `DIR/*`. */
export function mavenJars(name: string, coordinates: string[]): Promise<string> {
  return cached(name, coordinates, async (dir) => {
    const dependencies = coordinates.map((coordinate) => {
      const [group, artifact, version] = coordinate.split(':');
      return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;
    });
    writeFileSync(
      join(dir, 'pom.xml'),
      `<project><modelVersion>4.0.0</modelVersion><groupId>sandbox</groupId><artifactId>jars</artifactId>
       <version>1</version><dependencies>${dependencies.join('')}</dependencies></project>`,
    );
    await maven(['dependency:copy-dependencies', '-DincludeScope=runtime', `-DoutputDirectory=${dir}`], dir);
  });
}

export interface DebianTree {
  /** Stands for `/`: programs are under `usr/bin`. */
  root: string;
  /** Lets those programs find their libraries. */
  env: { LD_LIBRARY_PATH: string };
}

async function downloadDebs(packages: string[], into: string, aptOptions: string[]): Promise<void> {
  const apt = prerequisite('apt-get', `Outside Debian and Ubuntu, install these yourself: ${packages.join(', ')}.`);
  const plan = await run(apt, [...aptOptions, 'install', '--simulate', '--no-install-recommends', ...packages]);
  const missing = [...plan.matchAll(/^Inst (\S+)/gm)].map((match) => match[1]!);
  await run(apt, [...aptOptions, 'download', ...new Set([...packages, ...missing])], { cwd: into });
}

/** Debian packages, and whatever they need that the machine lacks, unpacked rather than installed. */
export async function debianTree(name: string, packages: string[]): Promise<DebianTree> {
  const release = process.platform === 'linux' ? readFileSync('/etc/os-release', 'utf8') : '';
  const root = await cached(name, [packages, release], async (dir) => {
    const debs = join(dir, 'debs');
    mkdirSync(join(debs, 'lists/partial'), { recursive: true });
    await downloadDebs(packages, debs, []).catch(async (error: unknown) => {
      if (!findProgram('apt-get')) throw error;
      // The machine's package lists are missing or stale, and not ours to refresh.
      const ownLists = ['-o', `Dir::State::lists=${join(debs, 'lists')}`, '-o', `Dir::Cache=${debs}`];
      await attempt('apt-get', [...ownLists, 'update']);
      await downloadDebs(packages, debs, ownLists);
    });
    for (const file of readdirSync(debs).filter((file) => file.endsWith('.deb'))) {
      await run('dpkg-deb', ['-x', join(debs, file), dir]);
    }
    rmSync(debs, { recursive: true });
  });
  const triplet = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
  return { root, env: { LD_LIBRARY_PATH: `${join(root, 'usr/lib', triplet)}:${join(root, 'lib', triplet)}` } };
}
