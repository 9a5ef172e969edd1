import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { toAccepted } from '../../../operator/flow/accepted.ts';
import { workerObjects } from '../../../operator/flow/workers/manifests.ts';

const DEFAULTS = {
  image: 'example.test/mullion:1',
  imagePullSecrets: ['pull'],
  allowImageOverride: false,
  installation: 'one',
};

// Written out, so that a new default in the schema does not move the snapshot.
const SPEC = {
  kafka: { bootstrapServers: ['kafka:9092'], sasl: { passwordSecretRef: { name: 'login', key: 'password' } } },
  stateVersion: 0,
  replicas: 2,
  worker: { resources: { limits: { memory: '1Gi' } }, image: 'example.test/other' },
};

function templateOf(spec: object) {
  const flow = { metadata: { namespace: 'games', name: 'scores', uid: 'u' }, spec } as never;
  return workerObjects(flow, toAccepted(flow, undefined, 'digest'), DEFAULTS).deployment.spec.template;
}

test("the pod template is as it was: a change here restarts every user's workers at their next upgrade", async () => {
  await expect(stringify(templateOf(SPEC), { aliasDuplicateObjects: false })).toMatchFileSnapshot('pod-template.snap');
});

test("the order of a spec's fields does not change the template", () => {
  expect(templateOf(Object.fromEntries(Object.entries(SPEC).reverse()))).toEqual(templateOf(SPEC));
});
