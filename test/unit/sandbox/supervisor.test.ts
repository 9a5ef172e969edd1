import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { freePort, isListening, prerequisite, run, Supervisor, waitFor } from '../../sandbox/index.ts';

const supervisor = new Supervisor('test');
afterAll(() => supervisor.stop());

const script = (imports, file, body) => [
  '--input-type=module',
  '-e',
  `import { ${imports} } from ${JSON.stringify(packagePath('test/sandbox', file))}; ${body}`,
];

describe.concurrent('the supervisor', () => {
  test.for(['SIGINT', 'SIGKILL'] as const)('leaves no server and no folder after its owner gets %s', async (signal) => {
    const port = await freePort();
    // The server is a grandchild, as a database's backends are.
    const server = ['sh', '-c', `"$0" -e "require('net').createServer().listen(${port}, '127.0.0.1')"; :`];
    const body = `const own = new Supervisor('test');
      own.start('server', [...${JSON.stringify(server)}, process.execPath]);
      console.log(own.dir);`;
    const owner = supervisor.start('owner', [process.execPath, ...script('Supervisor', 'supervisor.ts', body)]);
    await owner.ready(() => isListening(port));
    const dir = owner.log().trim();
    expect(existsSync(dir)).toBe(true);

    await owner.kill(signal);

    await waitFor('the clean-up', async () => !existsSync(dir) && !(await isListening(port)));
  });

  test('reports a server that exits at start with its own words', async () => {
    const server = supervisor.start('broken', ['sh', '-c', 'echo bad setting; exit 3']);
    await expect(server.ready(() => false)).rejects.toThrow(/broken: it exited\.\nbad setting/);
    expect(await server.exited).toBe(3);
  });
});

describe.concurrent('the cache', () => {
  const fill = (cache, work) =>
    run(
      process.execPath,
      script(
        'cached',
        'cache.ts',
        `const fs = await import('node:fs'); process.stdout.write(await cached('tool', 1, async (dir) => { ${work} }));`,
      ),
      { env: { MULLION_CACHE: join(supervisor.dir, cache) } },
    );

  test('is filled once when several processes ask at the same time', async () => {
    const tally = join(supervisor.dir, 'tally');
    writeFileSync(tally, '');
    const work = `fs.appendFileSync(${JSON.stringify(tally)}, 'x'); await new Promise((done) => setTimeout(done, 500));`;
    const dirs = await Promise.all([1, 2, 3].map(() => fill('shared', work)));
    expect(new Set(dirs).size).toBe(1);
    expect(readFileSync(tally, 'utf8')).toBe('x');
  });

  test('starts afresh after a process was killed while filling it', async () => {
    await expect(
      fill('crashed', `fs.writeFileSync(dir + '/half', ''); process.kill(process.pid, 9);`),
    ).rejects.toThrow();
    const dir = await fill('crashed', `fs.writeFileSync(dir + '/whole', '');`);
    expect([existsSync(join(dir, 'half')), existsSync(join(dir, 'whole'))]).toEqual([false, true]);
  });
});

test('a missing prerequisite is named, with the way to get it', () => {
  expect(() => prerequisite('no-such-program', 'Install it.')).toThrow(
    'The sandbox needs no-such-program, which is not on PATH. Install it.',
  );
});
