import { join } from 'node:path';
import { condaEnv } from './tools.ts';
import { VERSIONS } from './versions.ts';

const PACKAGES = {
  etcd: `etcd=${VERSIONS.etcd}`,
  kubectl: `kubernetes-client=${VERSIONS.kubernetes}`,
  'kube-apiserver': `kubernetes-server=${VERSIONS.kubernetes}`,
  'kube-controller-manager': `kubernetes-server=${VERSIONS.kubernetes}`,
  'kube-scheduler': `kubernetes-server=${VERSIONS.kubernetes}`,
  kubelet: `kubernetes-node=${VERSIONS.kubernetes}`,
  helm: `kubernetes-helm=${VERSIONS.helm}`,
  argocd: `argocd-cli=${VERSIONS.argocd}`,
  kustomize: `kustomize=${VERSIONS.kustomize}`,
  promtool: `prometheus=${VERSIONS.prometheus}`,
};

/** The path of a pinned program, fetched at its first use. */
export async function tool(name: keyof typeof PACKAGES): Promise<string> {
  const spec = PACKAGES[name];
  return join(await condaEnv(spec.replace('=', '-'), [spec]), 'bin', name);
}

/** Helm's arguments for these values. */
export function helmValues(values: object): string[] {
  return Object.entries(values).flatMap(([name, value]) => ['--set-json', `${name}=${JSON.stringify(value)}`]);
}
