import { packagePath } from '../../../api/package-root.ts';

export const CHART = packagePath('charts/mullion');

const secret = (key: string) => ({ name: 'adapter', key });

/** Turns on all that the API server can check without other projects' CRDs. */
export const EVERYTHING = {
  replicas: 2,
  imagePullSecrets: [{ name: 'registry' }],
  worker: { image: 'example.test/mullion:held', imagePullSecrets: [{ name: 'tenant' }], allowImageOverride: true },
  installation: 'blue',
  podLabels: { team: 'data' },
  podAnnotations: { note: 'a: "b"' },
  nodeSelector: { pool: 'system' },
  tolerations: [{ key: 'system', operator: 'Exists' }],
  networkPolicy: { enabled: true, workerNamespaces: ['default'], metricsFrom: [{ namespaceSelector: {} }] },
  adapter: {
    enabled: true,
    allowTopics: ['state.*'],
    tokenSecretRef: secret('token'),
    tls: { certSecretRef: secret('cert'), keySecretRef: secret('key'), clientCaSecretRef: secret('ca') },
    kafka: {
      bootstrapServers: ['a.test:9092', 'b.test:9092'],
      tls: { enabled: true, caSecretRef: secret('ca'), certSecretRef: secret('cert'), keySecretRef: secret('key') },
      sasl: { mechanism: 'SCRAM-SHA-512', usernameSecretRef: secret('user'), passwordSecretRef: secret('password') },
    },
  },
};
