import type { Static } from '@sinclair/typebox';
import { list, map, object, objectName, opaque, optional, quantity, text, textMap } from './fields.ts';

const notOurs = {
  rules: [
    {
      rule: "self.all(k, !k.startsWith('mullion.dev/') && k != 'app.kubernetes.io/name' && k != 'app.kubernetes.io/managed-by')",
      message:
        'The operator sets app.kubernetes.io/name, app.kubernetes.io/managed-by and the keys under mullion.dev/. Use other keys.',
    },
  ],
};

export const WorkerSpec = object("The workers' pods.", {
  image: optional(
    text("Pins the workers' image. Only where the operator was installed to allow it.", {
      maxLength: 512,
      pattern: '^\\S+$',
      expects: 'an image reference',
    }),
  ),
  resources: optional(
    object("The worker container's resources. They replace the default requests whole.", {
      requests: optional(map('What is reserved.', quantity('An amount.'))),
      limits: optional(
        map('What may be used. State that outgrows the memory limit goes to the local disk.', quantity('An amount.')),
      ),
    }),
  ),
  storage: optional(
    object("Each pod's local disk, for state that is not in memory. Losing it loses no state.", {
      size: optional(
        text('How much it may hold. By default 10Gi.', {
          maxLength: 16,
          pattern: '^[1-9][0-9]*([.][0-9]+)?[MGT]i?$',
          expects: 'a size, such as 500Mi or 50Gi',
        }),
      ),
      storageClassName: optional(objectName('Makes it an ephemeral claim of this class, in place of an emptyDir.')),
    }),
  ),
  serviceAccountName: optional(
    objectName("The pods' service account, for a mesh or a cloud identity. Its token is not mounted."),
  ),
  nodeSelector: optional(textMap('As in a Pod.')),
  affinity: optional(opaque('As in a Pod.')),
  tolerations: optional(list('As in a Pod.', opaque('A toleration.'))),
  topologySpreadConstraints: optional(list('As in a Pod.', opaque('A constraint.'))),
  priorityClassName: optional(objectName('As in a Pod.')),
  podLabels: optional(textMap('More labels for the pods.', notOurs)),
  podAnnotations: optional(textMap('More annotations for the pods.', notOurs)),
});
export type WorkerSpec = Static<typeof WorkerSpec>;

const { resources, storage, nodeSelector, affinity, tolerations, topologySpreadConstraints, priorityClassName } =
  WorkerSpec.properties;

export const WorkerPodDefaults = object('What an installation gives the workers of a flow that does not say.', {
  resources,
  storage,
  nodeSelector,
  affinity,
  tolerations,
  topologySpreadConstraints,
  priorityClassName,
});
export type WorkerPodDefaults = Static<typeof WorkerPodDefaults>;
