// Decides what one reconcile of a snapshot does. It reads nothing and writes nothing.
import type { KafkaSpec } from '../../api/kafka.ts';
import { flowIdOf } from '../../api/metadata.ts';
import type { SecretRef } from '../../api/secrets.ts';
import type { SnapshotOrigin } from '../../api/status.ts';
import type { Flow, Snapshot } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import { acceptedOf } from '../flow/accepted.ts';
import { shareABroker } from '../kafka-access.ts';
import { conditionOf } from '../kube/conditions.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { secretRefsOf } from '../secrets.ts';

export type SnapshotPlan =
  | { readonly kind: 'wait'; readonly outcome: Outcome }
  /** Looks whether the topic is there already. Otherwise it records the origin, unless `hindrance` says why not yet. */
  | { readonly kind: 'begin'; readonly origin: SnapshotOrigin; readonly hindrance: Outcome | undefined }
  | { readonly kind: 'take' | 'giveUp' | 'verify'; readonly origin: SnapshotOrigin };

export function kafkaOf(origin: SnapshotOrigin): KafkaSpec {
  return JSON.parse(origin.kafka) as KafkaSpec;
}

export function secretRefsOfSnapshot({ status }: Snapshot): SecretRef[] {
  return status?.origin ? secretRefsOf(kafkaOf(status.origin)) : [];
}

/** `flow` is the one that the snapshot names, if it exists. */
export function planSnapshot(snapshot: Snapshot, flow: Flow | undefined): SnapshotPlan {
  const { origin, time } = snapshot.status ?? {};
  const live = flow && originIn(flow);
  if (!origin) {
    const hindrance = flowHindrance(snapshot, flow);
    return live ? { kind: 'begin', origin: live, hindrance } : { kind: 'wait', outcome: hindrance! };
  }
  const reachable = live && leadsToSameTopics(origin, live) ? { ...origin, kafka: live.kafka } : origin;
  if (time !== undefined) return { kind: 'verify', origin: reachable };
  const isSameState = live?.flowId === origin.flowId && live.stateVersion === origin.stateVersion;
  const goesOn = isSameState && !flow?.metadata.deletionTimestamp && readyReasonOf(flow) !== 'Completed';
  return { kind: goesOn ? 'take' : 'giveUp', origin: reachable };
}

/** From the spec that the workers run, which an edit that is refused or under way has not changed. */
function originIn(flow: Flow): SnapshotOrigin | undefined {
  const active = flow.status?.states?.find(({ phase }) => phase === 'Active');
  if (!active) return undefined;
  return { flowId: flowIdOf(flow), stateVersion: active.version, kafka: canonicalJson(acceptedOf(active).spec.kafka) };
}

/** Then the flow's login of today serves better than the recorded one. */
function leadsToSameTopics(recorded: SnapshotOrigin, live: SnapshotOrigin): boolean {
  const [before, now] = [kafkaOf(recorded), kafkaOf(live)];
  return before.resourcePrefix === now.resourcePrefix && shareABroker(before, now);
}

function readyReasonOf(flow: Flow | undefined): string | undefined {
  return conditionOf(flow?.status?.conditions, 'Ready')?.reason;
}

function flowHindrance({ metadata, spec }: Snapshot, flow: Flow | undefined): Outcome | undefined {
  const { name } = spec.flowRef;
  if (!flow) {
    return waiting(
      'FlowNotFound',
      `The AggregationFlow ${name} does not exist. Create it in the namespace ${metadata.namespace}, or delete this snapshot.`,
    );
  }
  // A flow whose edit is refused is not Ready, but its tasks run, and that is just when a snapshot is wanted.
  const producing = conditionOf(flow.status?.conditions, 'Producing')?.reason ?? 'NotRunning';
  if (producing !== 'NotRunning' && !flow.metadata.deletionTimestamp) return undefined;
  return waiting(
    'FlowNotRunning',
    `A flow's workers take its snapshots, and not every task of ${name} is running. Its Ready condition says why.`,
  );
}
