import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../api/package-root.ts';
import { KubeClient } from '../../../operator/kube/client.ts';
import { loadKubeConfig } from '../../../operator/kube/config.ts';
import {
  freePort,
  helmValues,
  MULLION_MAIN,
  restrictedNamespace,
  startApiServer,
  Supervisor,
} from '../../sandbox/index.ts';
import type { ApiServer, Supervised } from '../../sandbox/index.ts';

export const SYSTEM = 'mullion-system';
export const WORKER_IMAGE = 'example.test/mullion:1';
export const MULLION = [process.execPath, MULLION_MAIN];
const ACCOUNT = `system:serviceaccount:${SYSTEM}:mullion-operator`;

export interface Operator {
  readonly process: Supervised;
  get(path: string): Promise<string>;
}

interface OperatorOptions {
  flags?: string[];
  /** The port of a proxy in front of the API server. */
  via?: number;
}

/** A real API server with the chart installed. Nothing runs the chart's pod: operators are processes with its rights. */
export class World {
  readonly api: ApiServer;
  readonly client: KubeClient;
  readonly supervisor: Supervisor;
  private readonly operators: Operator[] = [];

  private constructor(api: ApiServer, supervisor: Supervisor) {
    this.api = api;
    this.supervisor = supervisor;
    this.client = new KubeClient(loadKubeConfig(api.kubeconfig), 60_000);
  }

  static async start(): Promise<World> {
    const supervisor = new Supervisor('operator');
    const policy = join(supervisor.dir, 'audit.json');
    const rules = [{ level: 'Metadata', users: [ACCOUNT], verbs: ['create', 'update', 'patch', 'delete'] }];
    writeFileSync(
      policy,
      JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['ResponseComplete'], rules }),
    );
    const api = await startApiServer({
      flags: [`--audit-policy-file=${policy}`, `--audit-log-path=${join(supervisor.dir, 'audit.log')}`],
    });
    const world = new World(api, supervisor);
    await api.apply(restrictedNamespace(SYSTEM));
    await world.installChart({});
    await api.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
    return world;
  }

  async installChart(values: object): Promise<void> {
    await this.api.helm([
      'upgrade',
      '--install',
      'mullion',
      packagePath('charts/mullion'),
      '-n',
      SYSTEM,
      ...helmValues(values),
    ]);
  }

  async startOperator({ flags = [], via }: OperatorOptions = {}): Promise<Operator> {
    const port = await freePort();
    const env = { KUBECONFIG: await this.api.kubeconfigFor(SYSTEM, 'mullion-operator', via) };
    const command = [...MULLION, 'operator', '--port', `${port}`];
    // A busy machine must not cost it the lease.
    const settings = ['--worker-image', WORKER_IMAGE, '--poll', '500ms', '--lease-duration', '120s', ...flags];
    const process = this.supervisor.start('operator', [...command, ...settings], { env });
    const get = async (path: string): Promise<string> => (await fetch(`http://127.0.0.1:${port}${path}`)).text();
    await process.ready(async () => (await get('/readyz')) === 'ok\n');
    this.operators.push({ process, get });
    return { process, get };
  }

  /** What every operator has logged. */
  log(): string {
    return this.operators.map(({ process }) => process.log()).join('');
  }

  /** Every write that an operator has asked for in that namespace, from the API server's audit log. */
  writesIn(namespace: string): string[] {
    const lines = readFileSync(join(this.supervisor.dir, 'audit.log'), 'utf8').split('\n').slice(0, -1);
    const requests = lines.map((line) => JSON.parse(line) as { verb: string; requestURI: string });
    return requests
      .filter(({ requestURI }) => requestURI.includes(`/namespaces/${namespace}/`))
      .map(({ verb, requestURI }) => `${verb} ${requestURI}`);
  }

  async stop(): Promise<void> {
    this.client.close();
    await this.supervisor.stop();
    await this.api.stop();
  }
}

/** The sum of a metric's samples whose labels include `labels`. */
export async function metric(operator: Operator, name: string, labels = ''): Promise<number> {
  const lines = (await operator.get('/metrics'))
    .split('\n')
    .filter((line) => line.split(/[{ ]/)[0] === name && line.includes(labels));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
