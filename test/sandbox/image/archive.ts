import { createHash } from 'node:crypto';
import { createReadStream, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from '../run.ts';
import { Supervisor } from '../supervisor.ts';

// The same files give the same bytes, and any user can read them, whatever the umask was.
const TAR_FLAGS = ['--sort=name', '--mtime=@0', '--owner=0', '--group=0', '--numeric-owner', '--mode=a+rX,go-w'];

/** What a layer holds: each path in the image, with the file or folder of this machine that goes there. */
export type Contents = Record<string, string>;

/** Writes a tar file of `contents`, following links, and of `texts`, which are files given by their text. */
export async function writeTar(file: string, contents: Contents, texts: Record<string, string> = {}): Promise<string> {
  const scratch = new Supervisor('image');
  try {
    const root = join(scratch.dir, 'root');
    const place = (path: string): string => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      return join(root, path);
    };
    for (const [path, source] of Object.entries(contents)) symlinkSync(source, place(path));
    for (const [path, text] of Object.entries(texts)) writeFileSync(place(path), text);
    const tops = new Set([...Object.keys(contents), ...Object.keys(texts)].map((path) => path.match(/[^/]+/)![0]));
    await run('tar', [...TAR_FLAGS, '--dereference', '--hard-dereference', '-cf', file, '-C', root, ...tops]);
    return file;
  } finally {
    await scratch.stop();
  }
}

async function sha256(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Writes an image in the form of `docker save`, which Docker, Podman, containerd, kind and skopeo all load. */
export async function writeImage(file: string, name: string, layers: string[], config: object): Promise<string> {
  const digests = await Promise.all(layers.map(sha256));
  const paths = digests.map((digest) => `${digest}.tar`);
  const image = {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config,
    rootfs: { type: 'layers', diff_ids: digests.map((digest) => `sha256:${digest}`) },
  };
  return writeTar(file, Object.fromEntries(paths.map((path, index) => [path, layers[index]!])), {
    'config.json': JSON.stringify(image),
    'manifest.json': JSON.stringify([{ Config: 'config.json', RepoTags: [name], Layers: paths }]),
  });
}
