import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tool } from './kube-tools.ts';
import { attempt, prerequisite, run } from './run.ts';
import { freePorts, Supervisor, type Supervised } from './supervisor.ts';

/** A client with an administrator's rights. */
export interface KubeClient {
  /** The path of its kubeconfig. */
  kubeconfig: string;
  /** Returns what kubectl printed, and throws with that if it fails. */
  kubectl(args: string[], input?: string): Promise<string>;
  helm(args: string[]): Promise<string>;
  /** Applies YAML text or objects. */
  apply(manifests: string | object | object[], ...args: string[]): Promise<string>;
  /** `kubectl get ... -o json`, parsed. */
  get<T>(...args: string[]): Promise<T>;
  /** `kubectl auth can-i` for that user. It throws if the answer is neither yes nor no. */
  may(user: string, ...what: string[]): Promise<boolean>;
}

export interface ApiServer extends KubeClient {
  port: number;
  /** Writes a kubeconfig with a service account's rights only, optionally for another loopback port, such as a proxy's. */
  kubeconfigFor(namespace: string, serviceAccount: string, port?: number): Promise<string>;
  /** Starts it again on the same etcd and port, after killing it if it runs. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Where a control plane runs, when that is not on this machine's loopback. */
export interface Placement {
  /** Put before each command line. */
  launcher: string[];
  /** The API server's flags for its own address. */
  flags: string[];
  /** More addresses for its certificate. */
  addresses: string[];
}

export function writeKubeconfig(
  file: string,
  server: string,
  caFile: string,
  token: string,
  namespace = 'default',
): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'sandbox', cluster: { server, 'certificate-authority': caFile } }],
    users: [{ name: 'sandbox', user: { token } }],
    contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'sandbox', namespace } }],
    'current-context': 'sandbox',
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}

function kubeClient(kubeconfig: string, dir: string): KubeClient {
  // Neither tool may see the user's own clusters, or leave anything in their home folder.
  const env = { KUBECONFIG: kubeconfig, HOME: dir, KUBECACHEDIR: join(dir, 'kube-cache') };
  const kubectl: KubeClient['kubectl'] = async (args, input) =>
    run(await tool('kubectl'), ['--kubeconfig', kubeconfig, ...args], { env, input });
  return {
    kubeconfig,
    kubectl,
    helm: async (args) => run(await tool('helm'), ['--kubeconfig', kubeconfig, ...args], { env }),
    apply(manifests, ...args) {
      const list = { apiVersion: 'v1', kind: 'List', items: [manifests].flat() };
      return kubectl(['apply', '-f', '-', ...args], typeof manifests === 'string' ? manifests : JSON.stringify(list));
    },
    get: async <T>(...args: string[]) => JSON.parse(await kubectl(['get', ...args, '-o', 'json'])) as T,
    async may(user, ...what) {
      const args = ['--kubeconfig', kubeconfig, 'auth', 'can-i', `--as=${user}`, ...what];
      const { stdout, stderr } = await attempt(await tool('kubectl'), args, { env });
      const answer = /^(yes|no)\b/.exec(stdout.toString());
      if (!answer) throw new Error(`kubectl ${args.join(' ')} gave no answer:\n${stderr}`);
      return answer[1] === 'yes';
    },
  };
}

export interface Credentials {
  caFile: string;
  keyFile: string;
  tokenFile: string;
  token: string;
}

/** One key serves TLS and signs service account tokens. */
async function makeCredentials(dir: string, addresses: string[]): Promise<Credentials> {
  const [caFile, keyFile, tokenFile] = [join(dir, 'api.crt'), join(dir, 'api.key'), join(dir, 'tokens.csv')];
  const names = ['127.0.0.1', ...addresses].map((address) => `IP:${address}`).join();
  await run(prerequisite('openssl', 'Install the openssl package.'), [
    ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '30', '-subj', '/CN=kubernetes'],
    ...['-keyout', keyFile, '-out', caFile, '-addext', `subjectAltName=${names}`],
  ]);
  const token = randomBytes(16).toString('hex');
  writeFileSync(tokenFile, `${token},admin,admin,system:masters\n`);
  return { caFile, keyFile, tokenFile, token };
}

/** Starts etcd and an API server that answers on `port` of the loopback. */
export async function startControlPlane(
  supervisor: Supervisor,
  port: number,
  { launcher, flags, addresses }: Placement,
): Promise<ApiServer & Credentials> {
  const { dir } = supervisor;
  const [etcd, apiserver] = [await tool('etcd'), await tool('kube-apiserver'), await tool('kubectl')];
  const credentials = await makeCredentials(dir, addresses);
  const { caFile, keyFile, tokenFile, token } = credentials;
  const [clients, peers] = (await freePorts(2)).map((free) => `http://127.0.0.1:${free}`);
  supervisor.start('etcd', [
    ...launcher,
    etcd,
    `--data-dir=${join(dir, 'etcd')}`,
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  const launch = (): Supervised =>
    supervisor.start('kube-apiserver', [
      ...launcher,
      apiserver,
      `--etcd-servers=${clients}`,
      `--tls-cert-file=${caFile}`,
      `--tls-private-key-file=${keyFile}`,
      `--token-auth-file=${tokenFile}`,
      '--authorization-mode=RBAC',
      // As on OpenShift, where an owner reference needs the right to update the owner's finalizers.
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      `--service-account-key-file=${caFile}`,
      `--service-account-signing-key-file=${keyFile}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.96.0.0/24',
      ...flags,
    ]);
  const url = `https://127.0.0.1:${port}`;
  const client = kubeClient(writeKubeconfig(join(dir, 'kubeconfig'), url, caFile, token), dir);
  let current = launch();
  const started = async (): Promise<void> => {
    await current.ready(() => current.log().includes('Serving securely'));
    await current.ready(() => client.kubectl(['get', '--raw', '/readyz']));
    await current.ready(() => client.kubectl(['get', '--raw', '/api/v1/namespaces/default']));
  };
  await started();
  return {
    ...client,
    ...credentials,
    port,
    async kubeconfigFor(namespace, serviceAccount, via = port) {
      const own = await client.kubectl(['create', 'token', serviceAccount, '-n', namespace, '--duration=24h']);
      const file = join(dir, `kubeconfig-${namespace}-${serviceAccount}-${via}`);
      return writeKubeconfig(file, `https://127.0.0.1:${via}`, caFile, own.trim(), namespace);
    },
    async restart() {
      await current.kill();
      current = launch();
      await started();
    },
    stop: () => supervisor.stop(),
  };
}

/**
 * A real API server with RBAC, on loopback. It needs no root. There are no controllers and no node, so nothing makes
 * pods, collects garbage or empties a deleted namespace.
 */
export async function startApiServer(options: { flags?: string[] } = {}): Promise<ApiServer> {
  const [port] = (await freePorts(1)) as [number];
  const flags = [
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    // No controller makes the default service account that this plugin would ask of a pod.
    '--disable-admission-plugins=ServiceAccount',
    ...(options.flags ?? []),
  ];
  const supervisor = new Supervisor('api');
  return supervisor.guard(() => startControlPlane(supervisor, port, { launcher: [], flags, addresses: [] }));
}

/** A namespace that admits only pods of the restricted Pod Security profile. */
export function restrictedNamespace(name: string): object {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}
