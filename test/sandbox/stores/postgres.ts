import { chownSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheRoot } from '../cache.ts';
import { findProgram, run } from '../run.ts';
import { freePort, isListening, Supervisor, type StartOptions } from '../supervisor.ts';
import { condaEnv, debianTree } from '../tools.ts';
import { VERSIONS } from '../versions.ts';
import { makeCertificate } from './certificates.ts';
import { launch, secretRef, type StoreServer } from './server.ts';

const NOBODY = 65534;
/** With everything that a URI has to escape. */
const PASSWORD = 'p@ss/w:rd %#?é';

export interface Postgres extends StoreServer {
  /** Runs psql in the database `app` and as its owner `app`, unless told otherwise. Gives rows with `|` between fields. */
  psql(sql: string, user?: 'app' | 'postgres', database?: string): Promise<string[]>;
  /** Counts the rows of a table in the schema `mullion`. */
  rowsIn(table: string): Promise<number>;
  /** Starts PgBouncer in front, pooling by transaction over two server connections, and gives its port. */
  startPooler(): Promise<number>;
}

/** Neither PostgreSQL nor PgBouncer runs as root. */
function unprivileged(): StartOptions {
  return process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
}

/** Root's cache is closed to other users, and a conda environment cannot be moved, so it is cloned. */
async function withinReach(environment: string, to: string): Promise<string> {
  if (!unprivileged().uid) return environment;
  await run('micromamba', [
    'create',
    '-yq',
    '--offline',
    '-r',
    join(cacheRoot(), 'conda'),
    '-p',
    to,
    '--clone',
    environment,
  ]);
  return to;
}

function handOver(dir: string): void {
  if (!unprivileged().uid) return;
  const files = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const path of [dir, ...files.map(({ name }) => join(dir, name))]) chownSync(path, NOBODY, NOBODY);
}

async function startPooler(supervisor: Supervisor, serverPort: number): Promise<number> {
  const { dir } = supervisor;
  const port = await freePort();
  const own = findProgram('pgbouncer');
  const tree = own ? undefined : await debianTree('pgbouncer', ['pgbouncer']);
  const root = join(dir, 'pooler');
  if (tree) await run('cp', ['-a', tree.root, root]);
  const settings = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    pool_mode: 'transaction',
    default_pool_size: 2,
    server_round_robin: 1,
    auth_type: 'scram-sha-256',
    auth_file: join(dir, 'users.txt'),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  writeFileSync(join(dir, 'users.txt'), `"app" "${PASSWORD}"\n`);
  writeFileSync(
    join(dir, 'pooler.ini'),
    ['[databases]', `app = host=127.0.0.1 port=${serverPort}`, '[pgbouncer]', ...lines].join('\n'),
  );
  const env = tree && { LD_LIBRARY_PATH: tree.env.LD_LIBRARY_PATH.replaceAll(tree.root, root) };
  const argv = [own ?? join(root, 'usr/sbin/pgbouncer'), join(dir, 'pooler.ini')];
  await supervisor.start('pgbouncer', argv, { env, ...unprivileged() }).ready(() => isListening(port));
  return port;
}

/** PostgreSQL with passwords, and TLS for those who ask. `secrets.uri` is as CloudNativePG writes it. */
export async function startPostgres(): Promise<Postgres> {
  const environment = await condaEnv('postgres', [`postgresql=${VERSIONS.postgres}`]);
  const supervisor = new Supervisor('postgres');
  return supervisor.guard(async () => {
    const { dir } = supervisor;
    const port = await freePort();
    const bin = join(await withinReach(environment, join(dir, 'programs')), 'bin');
    const { cert, certFile, keyFile } = await makeCertificate(dir, 'store');
    writeFileSync(join(dir, 'password'), PASSWORD);
    handOver(dir);
    const data = ['-D', join(dir, 'data')];
    const init = [
      '-U',
      'postgres',
      '-A',
      'scram-sha-256',
      '--pwfile=password',
      '-E',
      'UTF8',
      '--no-locale',
      '--no-sync',
    ];
    const initdb = supervisor.start('initdb', [join(bin, 'initdb'), ...data, ...init], unprivileged());
    if ((await initdb.exited) !== 0) throw new Error(`initdb failed:\n${initdb.log()}`);

    const settings = {
      port,
      listen_addresses: '127.0.0.1',
      unix_socket_directories: '',
      timezone: 'UTC',
      // A killed server leaves POSIX shared memory behind, but these files go with its folder.
      dynamic_shared_memory_type: 'mmap',
      ssl: 'on',
      ssl_cert_file: certFile,
      ssl_key_file: keyFile,
    };
    const argv = [
      join(bin, 'postgres'),
      ...data,
      ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    ];
    const psql = async (sql: string, user = 'app', database = 'app'): Promise<string[]> => {
      const args = ['-XAtq', '-v', 'ON_ERROR_STOP=1', '-h', '127.0.0.1', '-p', String(port), '-U', user, database];
      const env = { PGPASSWORD: PASSWORD, PGCLIENTENCODING: 'UTF8' };
      return (await run(join(bin, 'psql'), args, { env, input: sql })).split('\n').filter(Boolean);
    };
    const uri = `postgresql://app:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/app`;
    const server = await launch(
      supervisor,
      { password: PASSWORD, uri, ca: cert },
      () => supervisor.start('postgres', argv, unprivileged()),
      () => psql('SELECT 1', 'postgres', 'postgres'),
    );
    await psql(`CREATE USER app PASSWORD '${PASSWORD}'; CREATE DATABASE app OWNER app;`, 'postgres', 'postgres');
    // An immediate shutdown is a crash too, but it ends the backends, which are process groups of their own.
    const kill = async (): Promise<void> => void (await server.process().kill('SIGQUIT'));
    const access = {
      host: '127.0.0.1',
      port,
      database: 'app',
      username: 'app',
      passwordSecretRef: secretRef('password'),
    };
    return {
      ...server,
      kind: 'postgres',
      port,
      backend: (table, fields) => ({ postgres: { ...access, table, ...fields } }),
      kill,
      restart: () => kill().then(server.restart),
      stop: () => kill().then(server.stop),
      wipe: async (table) => void (await psql(`TRUNCATE mullion."${table}"`)),
      psql,
      rowsIn: async (table) => Number((await psql(`SELECT count(*) FROM mullion.${table}`))[0]),
      startPooler: () => startPooler(supervisor, port),
    };
  });
}
