import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { waitFor } from '../../sandbox/wait.ts';
import { flowManifest } from '../../support/flows.ts';
import { parseLines, PATIENT, workspace } from './mullion.ts';

const { file, mullion, start } = workspace();

const silentBroker = createServer((socket) => socket.on('error', () => {}).resume());
await once(silentBroker.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void silentBroker.close());
const kafka = { bootstrapServers: [`127.0.0.1:${(silentBroker.address() as AddressInfo).port}`] };

/** Prints, as the process exits, what its main thread has loaded. */
const LIST_MODULES = `
import { registerHooks } from 'node:module';
import { isMainThread } from 'node:worker_threads';
const urls = [];
registerHooks({ load: (url, context, next) => (urls.push(url), next(url, context)) });
if (isMainThread) process.on('exit', () => console.log(JSON.stringify([...urls, ...process.moduleLoadList])));
`;

/** Each costs every worker memory for as long as it runs. Load any other only when a flow needs it. */
const WORKER_PACKAGES = [
  '@bufbuild/cel',
  '@node-rs/crc32',
  '@platformatic/dynamic-buffer',
  '@platformatic/kafka',
  'commander',
  'decimal.js',
  'long',
  'protobufjs',
];

describe('mullion worker', PATIENT, () => {
  it.each([[[]], [['--managed', '--windows-port', '0']]])('holds only the modules that it needs: %j', async (flags) => {
    const step = { key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { total: 'sum(event.n)' } };
    const args = ['worker', file(flowManifest({ kafka, steps: [step] })), ...flags];
    const { child, output, ended } = start(args, ['--import', `./${file(LIST_MODULES, '.mjs')}`]);
    onTestFinished(() => void child.kill('SIGKILL'));
    const giveUp = () => (child.exitCode === null ? undefined : output.stderr);
    await waitFor('the worker to start', () => output.stderr.includes('"Started"'), { timeoutMs: 200_000, giveUp });
    child.kill('SIGTERM');
    const { code, stdout } = await ended;
    const modules: string[] = JSON.parse(stdout);

    const packages = modules.flatMap((url) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []);
    const withoutPlatform = packages.map((name) => name.replace(/(?<=crc32)-.*/, ''));
    expect([code, [...new Set(withoutPlatform)].sort()]).toEqual([0, WORKER_PACKAGES]);
    const heavy = /undici|(cel\/dist\/\w+|kafka\/dist)\/index\.js|\/api\/fields\.ts|\/cli\/(input|plot)\//;
    expect(modules.filter((name) => heavy.test(name))).toEqual([]);
  });

  it('reports the faults of its manifests as validate does', async () => {
    const files = [
      file(flowManifest({ kafka, steps: [{ filter: 'evnt.a' }] })),
      file(flowManifest({ kafka, replicas: -1 })),
      'missing.yaml',
    ];
    const [worker, validate] = await Promise.all([mullion(['worker', ...files]), mullion(['validate', ...files])]);
    expect(worker).toEqual(validate);
    expect(worker).toMatchObject({ code: 2, stderr: expect.stringContaining('event') });
  });

  it('reads standard input, prints warnings first, and uses the Secrets among its manifests', async () => {
    const sasl = { mechanism: 'PLAIN', username: 'ann', passwordSecretRef: { name: 'login', key: 'pasword' } };
    const flow = flowManifest({ kafka: { ...kafka, sasl }, steps: [{ prePartitioned: true }] });
    const secret = { kind: 'Secret', metadata: { name: 'login' }, stringData: { password: 'hunter2' } };
    const { code, stderr } = await mullion(['worker', '-'], JSON.stringify([flow, secret]));
    const [warning, ...log] = stderr.split('\n');
    expect([code, warning]).toEqual([1, expect.stringContaining('warning: spec.steps[0].prePartitioned')]);
    expect(parseLines(log.join('\n')).at(-1).cause).toContain('Did you mean "password"?');
    expect(stderr).not.toContain('hunter2');
  });

  it('gives up on standard input that is too long, without waiting for its end', async () => {
    const { child, ended } = start(['worker', '-']);
    child.stdin.write(Buffer.alloc(65 * 1024 * 1024, '#'));
    expect(await ended).toMatchObject({ code: 2, stderr: expect.stringContaining('over 64 MiB') });
  });
});
