import { existsSync, globSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { packagePath } from '../../../api/package-root.ts';
import { attempt, prerequisite } from '../run.ts';
import { writeImage, writeTar, type Contents } from './archive.ts';

const LIBRARIES = '/usr/local/lib';
const CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';

/** What the Dockerfile says too. A test keeps the two alike. */
export const IMAGE_CONFIG = {
  Entrypoint: ['node', '/app/dist/cli/main.js'],
  User: '65532:65532',
  WorkingDir: '/app',
};

function readJson<T>(path: string): T {
  return JSON.parse(readFileSync(packagePath(path), 'utf8')) as T;
}

/** The shared libraries that these programs load, and the loader, which must stay at the path that they name. */
async function sharedLibraries(programs: string[]): Promise<Contents> {
  const ldd = prerequisite('ldd', 'An image can be packed without Docker only on Linux.');
  const { stdout } = await attempt(ldd, programs);
  const found = [...stdout.toString().matchAll(/^\s+(?:(\S+) => )?(\/\S+) \(0x/gm)];
  return Object.fromEntries(
    found.map(([, name, path]) => [
      name && !name.startsWith('/') ? join(LIBRARIES, basename(name)) : (name ?? path),
      path,
    ]),
  ) as Contents;
}

/** The packages that `npm ci --omit=dev` would install, as paths from the root. */
function runtimePackages(): string[] {
  const { packages } = readJson<{ packages: Record<string, { dev?: boolean }> }>('package-lock.json');
  return Object.entries(packages)
    .filter(([path, { dev }]) => !dev && path.lastIndexOf('node_modules/') === 0)
    .map(([path]) => path)
    .filter((path) => existsSync(packagePath(path)));
}

/** What goes in /app beside node_modules, as paths from the root. */
export function packageFiles(): string[] {
  const { files } = readJson<{ files: string[] }>('package.json');
  return ['package.json', 'LICENSE', ...files.filter((pattern) => !pattern.startsWith('!'))];
}

function underApp(paths: string[]): Contents {
  return Object.fromEntries(paths.map((path) => [join('/app', path), packagePath(path)]));
}

async function pack(file: string, name: string, contents: Contents, config: object): Promise<string> {
  const layer = await writeTar(`${file}.layer`, contents, { [CERTIFICATES]: rootCertificates.join('\n') });
  const Env = [
    'PATH=/usr/local/bin',
    `LD_LIBRARY_PATH=${LIBRARIES}`,
    `SSL_CERT_FILE=${CERTIFICATES}`,
    'NODE_ENV=production',
  ];
  try {
    return await writeImage(file, name, [layer], { ...config, Env });
  } finally {
    await rm(layer);
  }
}

/** Packs the built package, with the Node that runs this and its libraries, as the Dockerfile would lay it out. */
export async function packImage(name: string, file: string): Promise<string> {
  if (!existsSync(packagePath('dist/cli/main.js'))) throw new Error('dist/ is missing. Run make build.');
  const node = realpathSync(process.execPath);
  const packages = runtimePackages();
  const addons = globSync(packages.map((path) => packagePath(path, '*.node')));
  const built = readdirSync(packagePath('dist')).filter((entry) => !entry.startsWith('.'));
  const own = packageFiles().flatMap((path) => (path === 'dist' ? built.map((entry) => join(path, entry)) : path));
  const contents = {
    '/usr/local/bin/node': node,
    ...(await sharedLibraries([...addons, node])),
    ...underApp([...packages, ...own]),
  };
  return pack(file, name, contents, IMAGE_CONFIG);
}

/** The image that holds a pod's namespaces open. Any program that waits will do. */
export async function packPauseImage(name: string, file: string): Promise<string> {
  const sleep = prerequisite('sleep', 'It is in the package coreutils.');
  const contents = { '/usr/local/bin/sleep': sleep, ...(await sharedLibraries([sleep])) };
  return pack(file, name, contents, { Entrypoint: ['sleep', 'infinity'], User: '65535' });
}
