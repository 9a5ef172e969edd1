import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { Log } from '../../system/log.ts';
import type { WorkerPodDefaults } from '../../api/pod.ts';
import { formatProblem } from '../../api/problem.ts';
import { EXIT_FAILED, EXIT_USAGE, Failure, requireNode } from '../failure.ts';
import { durationOption, portNumber, wholeNumber } from '../flags.ts';

interface Flags {
  readonly workerImage: string;
  readonly workerImagePullPolicy?: string;
  readonly workerImagePullSecret?: string[];
  readonly allowWorkerImage?: boolean;
  readonly workerDefaults?: string;
  readonly namespace?: string[];
  readonly leaseNamespace?: string;
  readonly leaseName: string;
  readonly leaseDuration: number;
  readonly installation?: string;
  readonly host: string;
  readonly port: number;
  readonly resync: number;
  readonly poll: number;
  readonly watchTimeout: number;
  readonly cleanupTimeout: number;
  readonly autoscalingWindow: number;
  readonly upgradeConcurrency: number;
  readonly upgradeTimeout: number;
  readonly reportInterval: number;
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, value])];
}

function matching(pattern: RegExp, expects: string): (value: string) => string {
  return (value) => {
    if (!pattern.test(value)) throw new InvalidArgumentError(`It must be ${expects}.`);
    return value;
  };
}

export function register(program: Command): void {
  const namespace = matching(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, "one namespace's name");
  program
    .command('operator')
    .description("Run the Kubernetes operator, on the cluster of $KUBECONFIG or of the pod's service account.")
    .requiredOption('--worker-image <image>', "the workers' image")
    .addOption(
      new Option('--worker-image-pull-policy <policy>', 'its pull policy').choices(['Always', 'IfNotPresent', 'Never']),
    )
    .option('--worker-image-pull-secret <name>', "a pull secret in each flow's namespace; may be repeated", collect)
    .option('--allow-worker-image', 'let a flow set spec.worker.image')
    .option('--worker-defaults <json>', 'resources, storage and scheduling, as in spec.worker, for flows that set none')
    .option('--namespace <name>', 'watch only this namespace; may be repeated', (name, earlier?: string[]) =>
      collect(namespace(name), earlier),
    )
    .addOption(
      new Option('--lease-namespace <name>', "the operator's own namespace").env('POD_NAMESPACE').argParser(namespace),
    )
    .option('--lease-name <name>', 'the Lease that elects the leader', 'mullion-operator')
    .addOption(durationOption('--lease-duration', 'how long a dead leader is waited for', '15s', '1s'))
    .option(
      '--installation <id>',
      "this installation's id, in place of a namespace's UID",
      matching(/^\w[-.\w]{0,252}$/, 'letters, digits, ".", "_" and "-"'),
    )
    .option('--host <address>', 'where probes and metrics are served', '127.0.0.1')
    .option('--port <number>', 'their port', portNumber, 8080)
    .addOption(durationOption('--resync', 'how often topics and tables are checked', '5m'))
    .addOption(durationOption('--poll', 'how often workers are asked how they stand', '5s'))
    .addOption(
      durationOption('--watch-timeout', 'how long a watch may be silent before it counts as stalled', '150s', '1s'),
    )
    .addOption(durationOption('--cleanup-timeout', 'how long a deletion waits for a cleanup that fails', '15m'))
    .addOption(durationOption('--autoscaling-window', 'how long the autoscaler measures; its other times follow', '1m'))
    .option('--upgrade-concurrency <count>', 'how many flows an upgrade rolls at a time', wholeNumber(1, 100_000), 3)
    .addOption(durationOption('--upgrade-timeout', 'how long a flow has to come back from an upgrade', '10m'))
    .addOption(
      durationOption('--report-interval', 'how often reports are copied for the view role; 0s for never', '30s', '0s'),
    )
    .action(operate);
}

async function podDefaults(json: string): Promise<WorkerPodDefaults> {
  const [{ checker }, { WorkerPodDefaults }] = await Promise.all([
    import('../../api/check.ts'),
    import('../../api/pod.ts'),
  ]);
  let written: unknown;
  try {
    written = JSON.parse(json);
  } catch {
    throw new Failure('--worker-defaults must be a JSON object.', EXIT_USAGE);
  }
  const checked = checker<WorkerPodDefaults>(WorkerPodDefaults)(written);
  if (!Array.isArray(checked)) return checked;
  throw new Failure(`--worker-defaults: ${checked.map(formatProblem).join(' ')}`, EXIT_USAGE);
}

async function operate(flags: Flags): Promise<never> {
  requireNode(24, 'operator');
  // An operator mostly waits, so it collects garbage early. V8 would otherwise size its heap for throughput.
  for (const flag of ['--semi-space-growth-factor=1', '--heap-growing-percent=20']) setFlagsFromString(flag);
  const log = new Log();
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  const { runOperator } = await import('../../operator/operator.ts');
  const options = {
    namespaces: flags.namespace ?? [],
    installation: flags.installation,
    workers: {
      image: flags.workerImage,
      imagePullPolicy: flags.workerImagePullPolicy,
      imagePullSecrets: flags.workerImagePullSecret ?? [],
      allowImageOverride: flags.allowWorkerImage ?? false,
      pod: flags.workerDefaults === undefined ? undefined : await podDefaults(flags.workerDefaults),
    },
    lease: {
      namespace: flags.leaseNamespace,
      name: flags.leaseName,
      seconds: Math.ceil(flags.leaseDuration / 1000),
      podName: process.env.POD_NAME,
    },
    host: flags.host,
    port: flags.port,
    watchSilenceMs: flags.watchTimeout,
    upgradeConcurrency: flags.upgradeConcurrency,
    timing: {
      resyncMs: flags.resync,
      pollMs: flags.poll,
      cleanupTimeoutMs: flags.cleanupTimeout,
      autoscalingWindowMs: flags.autoscalingWindow,
      upgradeTimeoutMs: flags.upgradeTimeout,
      reportMs: flags.reportInterval,
    },
    log,
  };
  // Calls to outside servers may still be under way, and must not outlive the lease.
  try {
    await runOperator(options, stop.signal);
    process.exit(0);
  } catch (error) {
    log.error(error instanceof Error ? error.message : String(error));
    process.exit(EXIT_FAILED);
  }
}
