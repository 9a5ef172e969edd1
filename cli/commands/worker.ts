import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../../api/duration.ts';
import { namespaceOf } from '../../api/metadata.ts';
import { EXIT_FAILED, requireNode } from '../failure.ts';

interface Flags {
  readonly flow?: string;
  readonly secretsDir?: string;
  readonly installation: string;
  readonly managed: boolean;
  readonly host: string;
  readonly port: number;
  readonly windowsPort?: number;
  readonly sessionTimeout: string;
  readonly transactionTimeout: string;
}

const MANAGED_WINDOWS_PORT = 8081;

export function register(program: Command): void {
  program
    .command('worker')
    .summary('run a flow against Kafka, without Kubernetes')
    .description(
      'Runs a flow against Kafka and its store. It makes the topics and tables that are missing, shares the work with ' +
        'other workers of the same flow, and exits 0 when a flow with source.stopAt completes. It logs JSON lines to standard error.',
    )
    .argument('<file...>', 'manifests: the flow, its WindowStore and their Secrets')
    .option('--flow <name>', 'which flow, if the files hold several')
    .option('--secrets-dir <dir>', "read a Secret's key from the file <dir>/<name>/<key>")
    .option('--installation <id>', 'whose state this is; another installation needs adoptFrom', 'local')
    .option('--host <address>', 'where to serve /healthz, /readyz, /status and /metrics', '127.0.0.1')
    .option('--port <port>', 'their port; 0 takes a free one and logs it', port, 0)
    .option('--windows-port <port>', 'the loopback port of /windows (default: 0, or 8081 if managed)', port)
    .option('--session-timeout <duration>', "how soon a silent worker's tasks move", duration, '10s')
    .option('--transaction-timeout <duration>', 'how soon the broker aborts an unfinished commit', duration, '30s')
    .option('--managed', 'an operator runs this worker: provision nothing, and stay up when complete', false)
    .action(work);
}

async function work(files: string[], flags: Flags): Promise<void> {
  requireNode(24, 'worker');
  (await import('../../worker/heap.ts')).sizeHeap();
  const { loadManifests, oneFlow, storeOf } = await import('../load.ts');
  const manifests = await loadManifests(files);
  const flow = oneFlow(manifests, flags.flow);
  const store = storeOf(manifests, flow);
  const [{ runWorker }, { secretFiles }] = await Promise.all([
    import('../../worker/main.ts'),
    import('../../worker/secret-files.ts'),
  ]);
  const ended = await runWorker({
    ...flags,
    flow,
    store,
    secrets: flags.secretsDir === undefined ? manifests.secretReader(namespaceOf(flow)) : secretFiles(flags.secretsDir),
    windowsPort: flags.windowsPort ?? (flags.managed ? MANAGED_WINDOWS_PORT : 0),
    sessionTimeout: parseDuration(flags.sessionTimeout),
    transactionTimeout: parseDuration(flags.transactionTimeout),
  });
  // A driver that is still retrying must not keep a stopped worker alive.
  process.exit(ended ? 0 : EXIT_FAILED);
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function duration(text: string): string {
  if (/^(\d+(d|h|ms|m|s))+$/.test(text) && parseDuration(text) > 0) return text;
  throw new InvalidArgumentError('Give a duration such as 10s or 1m30s.');
}
