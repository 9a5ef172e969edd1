import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../api/package-root.ts';
import { freePort, type Supervised, type Supervisor } from '../../test/sandbox/index.ts';
import { demoManifests } from './flights.ts';
import type { Narrator } from './narrator.ts';
import type { Venue } from './story.ts';

/** Runs the flow in two `mullion worker` processes. */
export function machineVenue(supervisor: Supervisor, bootstrap: string, narrator: Narrator): Venue {
  const file = join(supervisor.dir, 'manifests.yaml');
  const manifests = demoManifests(bootstrap);
  let workers: Supervised[] = [];

  async function launch(): Promise<{ worker: Supervised; port: number }> {
    const port = await freePort();
    const argv = [process.execPath, packagePath('cli/main.ts'), 'worker', file, `--port=${port}`];
    return { worker: supervisor.start('worker', argv), port };
  }

  async function startWorker(): Promise<Supervised> {
    const { worker, port } = await launch();
    await worker.ready(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok);
    narrator.show(`Worker ${worker.pid} is ready.`);
    return worker;
  }

  return {
    bootstrap,
    start: () =>
      narrator.step('Start mullion worker twice, with a store and a flow', async () => {
        narrator.show(`${manifests}\n`);
        writeFileSync(file, manifests);
        workers = await Promise.all([startWorker(), startWorker()]);
      }),
    async killWorker() {
      narrator.show(`SIGKILL to worker ${workers[0]!.pid}`);
      await workers[0]!.kill();
      workers[0] = await startWorker();
    },
    async stopAt(time) {
      await Promise.all(workers.map((worker) => worker.kill('SIGTERM')));
      writeFileSync(file, manifests.replace('- name: flights\n', `$&      stopAt: '${time}'\n`));
      const { worker } = await launch();
      if ((await worker.exited) !== 0) throw new Error(`The last worker failed:\n${worker.log().slice(-4000)}`);
      narrator.show('The flow completed, and its worker exited with 0.');
    },
  };
}
