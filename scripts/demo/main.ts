// With --local, runs without a cluster even where pods can run.
import { isDeepStrictEqual } from 'node:util';
import { whyNoPods } from '../../test/sandbox/cluster/cluster.ts';
import { startInstallation } from '../../test/sandbox/cluster/installation.ts';
import { startKafka, Supervisor } from '../../test/sandbox/index.ts';
import { terminalNarrator } from './narrator.ts';
import { clusterVenue } from './on-cluster.ts';
import { machineVenue } from './on-machine.ts';
import { tellStory, type Venue } from './story.ts';

const narrator = terminalNarrator(process.stdout);
const servers: { stop(): Promise<void> }[] = [];

async function setUpCluster(): Promise<Venue> {
  const installation = await narrator.step(
    'Pack the image, and start Kafka and a one-node Kubernetes',
    startInstallation,
  );
  servers.push(installation);
  await narrator.step('helm install mullion charts/mullion', async () => {
    await installation.install();
    narrator.show(await installation.cluster.kubectl(['get', 'pods', '-A']));
  });
  return clusterVenue(installation, narrator);
}

async function setUpMachine(why: string): Promise<Venue> {
  narrator.show(`No cluster this time: ${why}. The same flow runs with mullion worker and a local broker.`);
  const kafka = await narrator.step('Start Kafka', startKafka);
  const supervisor = new Supervisor('demo');
  servers.push(supervisor, kafka);
  return machineVenue(supervisor, kafka.bootstrap, narrator);
}

try {
  const obstacle = process.argv.includes('--local') ? '--local was given' : await whyNoPods();
  const { got, expected } = await tellStory(await (obstacle ? setUpMachine(obstacle) : setUpCluster()), narrator);
  await narrator.step('Compare the sink with totals worked out without Mullion', async () => {
    if (!isDeepStrictEqual(got, expected)) {
      const missing = new Set(expected).difference(new Set(got));
      throw new Error(
        `Got ${got.length} results for ${expected.length} expected; ${missing.size} are missing or wrong.`,
      );
    }
    narrator.show(`All ${got.length} results are exact: none lost, none repeated.`);
  });
} catch (error) {
  console.error(`\nThe demo failed. ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  await Promise.all(servers.map((server) => server.stop()));
}
