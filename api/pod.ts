import type { Static } from '@sinclair/typebox';
import { list, map, object, objectName, opaque, optional, quantity, textMap } from './fields.ts';

export const WorkerSpec = object("The workers' pods.", {
  resources: optional(
    object("The worker container's resources.", {
      requests: optional(map('What is reserved.', quantity('An amount.'))),
      limits: optional(map('What may be used. Open windows live within the memory limit.', quantity('An amount.'))),
    }),
  ),
  nodeSelector: optional(textMap('As in a Pod.')),
  affinity: optional(opaque('As in a Pod.')),
  tolerations: optional(list('As in a Pod.', opaque('A toleration.'))),
  topologySpreadConstraints: optional(list('As in a Pod.', opaque('A constraint.'))),
  priorityClassName: optional(objectName('As in a Pod.')),
  podLabels: optional(textMap('More labels for the pods.')),
  podAnnotations: optional(textMap('More annotations for the pods.')),
});
export type WorkerSpec = Static<typeof WorkerSpec>;
