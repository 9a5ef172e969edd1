// node bench/operator.ts [FLOWS]: how long that many new flows take to settle, and what the operator then holds.
import { cpus, loadavg } from 'node:os';
import type { Flow } from '../operator/context.ts';
import { FLOWS, NAMESPACES } from '../operator/kube/objects.ts';
import { startProxy } from '../test/integration/operator/proxy.ts';
import { metric, World } from '../test/integration/operator/world.ts';
import { createTopic, restrictedNamespace, startKafka, waitFor } from '../test/sandbox/index.ts';
import { flowManifest } from '../test/support/flows.ts';
import { memoryMib } from './harness/usage.ts';

const NAMESPACE = 'bench';
const STEP = { key: 'event.team', window: { tumbling: { size: '1m' } }, aggregates: { total: 'sum(event.score)' } };
const count = Number(process.argv[2] ?? 200);

function usage(pid: number): string {
  return `${memoryMib(pid, 'VmRSS')} MiB resident, ${memoryMib(pid, 'VmHWM')} MiB at the peak`;
}

const [world, kafka, silent] = await Promise.all([World.start(), startKafka(), startProxy()]);
try {
  await world.client.create(NAMESPACES, restrictedNamespace(NAMESPACE) as never);
  await createTopic(kafka.bootstrap, 'in');
  const operator = await world.startOperator({ flags: ['--poll', '5s'] });
  const apply = (name: string, server: string): Promise<Flow> => {
    const spec = { kafka: { bootstrapServers: [server] }, steps: [STEP], sink: { topic: `${name}-out` } };
    return world.client.apply(FLOWS, flowManifest(spec, { namespace: NAMESPACE, name }) as never);
  };
  const ready = (reason: string): Promise<number> =>
    metric(operator, 'mullion_flow_condition', `type="Ready",status="False",reason="${reason}"`);
  const cpuSeconds = (): Promise<number> => metric(operator, 'process_cpu_seconds_total');
  console.log(
    `${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}; idle operator: ${usage(operator.process.pid)}`,
  );

  const [started, cpuBefore] = [performance.now(), await cpuSeconds()];
  await apply('stuck', `127.0.0.1:${silent.port}`);
  await Promise.all(Array.from({ length: count }, (_, index) => apply(`flow-${index}`, kafka.bootstrap)));
  // With no kubelet, a flow has settled once its topics and children exist and it waits for its pods.
  await waitFor('the flows', async () => (await ready('WorkersStarting')) === count, {
    timeoutMs: 600_000,
    intervalMs: 1000,
  });
  const seconds = (performance.now() - started) / 1000;
  const cpu = (await cpuSeconds()) - cpuBefore;
  await waitFor('the stuck flow', () => ready('BrokerUnreachable'));
  console.log(`${count} flows settled in ${seconds.toFixed(1)} s, on ${cpu.toFixed(1)} s of the operator's CPU`);
  console.log(`operator: ${usage(operator.process.pid)}; load ${loadavg()[0]?.toFixed(1)}`);
} finally {
  silent.close();
  await Promise.all([world.stop(), kafka.stop()]);
}
