import { join } from 'node:path';
import { findProgram } from './run.ts';
import { condaEnv, debianTree } from './tools.ts';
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
};

/** The path of a program, fetched at its first use. */
export async function tool(name: keyof typeof PACKAGES | 'promtool'): Promise<string> {
  // conda-forge's Prometheus comes without it.
  if (name === 'promtool') {
    return findProgram(name) ?? join((await debianTree('prometheus', ['prometheus'])).root, 'usr/bin/promtool');
  }
  const spec = PACKAGES[name];
  return join(await condaEnv(spec.replace('=', '-'), [spec]), 'bin', name);
}

/** Helm's arguments for these values. */
export function helmValues(values: object): string[] {
  return Object.entries(values).flatMap(([name, value]) => ['--set-json', `${name}=${JSON.stringify(value)}`]);
}
