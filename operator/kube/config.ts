import { KubeConfig } from '@kubernetes/client-node';

/** Where the library points when it has found no configuration at all. */
const NO_CLUSTER = 'http://localhost:8080';

/** Reads `file`, or else `$KUBECONFIG`, `~/.kube/config` or the pod's service account. */
export function loadKubeConfig(file?: string, context?: string): KubeConfig {
  const config = new KubeConfig();
  try {
    if (file === undefined) config.loadFromDefault();
    else config.loadFromFile(file);
  } catch (error) {
    throw withoutExcerpt(error);
  }
  if (context !== undefined) {
    if (!config.getContextObject(context)) throw new Error(`The kubeconfig has no context "${context}".`);
    config.setCurrentContext(context);
  }
  const cluster = config.getCurrentCluster();
  if (!cluster || (cluster.server === NO_CLUSTER && !cluster.skipTLSVerify)) {
    throw new Error('No Kubernetes cluster is configured. Set KUBECONFIG, or run in a pod with a service account.');
  }
  return config;
}

/** The YAML parser's message quotes the lines around the fault, which may hold a token or a key. */
function withoutExcerpt(error: unknown): unknown {
  const { mark } = error as { mark?: { line: number } };
  return mark ? new Error(`The kubeconfig is not valid YAML, near line ${mark.line + 1}. Correct it.`) : error;
}

export function defaultNamespace(config: KubeConfig): string {
  return config.getContextObject(config.getCurrentContext())?.namespace ?? 'default';
}
