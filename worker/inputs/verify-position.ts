import type { InputGap } from '../../api/input-gap.ts';
import { KafkaFault } from '../../kafka/faults.ts';
import { canResume, divergenceOf, leaderEpochBefore } from '../../kafka/reader.ts';
import type { FlowContext } from '../context.ts';
import { START_AFRESH, Stall } from '../problems.ts';
import type { OpenSource } from '../sources.ts';
import type { InputPosition } from '../state/records.ts';

/**
 * Checks that a task can read on from a position, and fills in its leader epoch if that is missing. A truncation is
 * marked instead of thrown, so that the task's first checkpoint keeps it: the log may grow back and hide it.
 */
export async function verifyPosition(
  { topics, cluster, spec }: OpenSource | FlowContext,
  position: InputPosition,
): Promise<InputPosition> {
  const { topic, topicId, partition, offset, epoch, watermark } = position;
  if (watermark === Infinity) return position;
  // Only a source can be told to skip. What a shuffle has lost is state.
  const skips = 'onDataLoss' in spec && spec.onDataLoss === 'Skip';
  const { id, partitions } = topics.get(topic);
  if (id !== topicId) {
    if (skips && partition < partitions)
      return skipped({ ...position, topicId: id }, 'Recreated', await cluster.offset(topic, partition, 'earliest'));
    const [narrower, fix] = skips
      ? [` without a partition ${partition}`, 'Give it as many partitions as it had. ']
      : ['', ''];
    throw new Stall(
      'InputLost',
      `The topic ${topic} was deleted and made again${narrower}, so the flow's place in it is gone. ${fix}${START_AFRESH}`,
    );
  }
  if (!skips) refuseTruncated(position);
  const resumable = await canResume(cluster, position, epoch).catch(leaveToFeed);
  const earliest = await cluster.offset(topic, partition, 'earliest');
  if (offset < earliest) {
    if (skips) return skipped(position, 'Retention', earliest);
    throw inputLost('Retention removed records before they were read', position);
  }
  if (resumable === false || position.truncated === true) {
    if (!skips) return { ...position, truncated: true };
    return skipped(position, 'Truncated', Math.max(earliest, await divergenceOf(cluster, position, epoch)));
  }
  if (epoch !== undefined || offset === earliest || resumable === undefined) return position;
  return { ...position, epoch: await leaderEpochBefore(cluster, position).catch(leaveToFeed) };
}

export function refuseTruncated(position: InputPosition): void {
  if (position.truncated === true)
    throw inputLost('The partition was truncated, and lost records that had been read', position);
}

function skipped(position: InputPosition, cause: InputGap['cause'], to: number): InputPosition {
  const { offset: from, stopOffset, rewoundFrom = 0 } = position;
  const rewinds = cause !== 'Retention';
  return {
    ...position,
    offset: to,
    epoch: undefined,
    truncated: undefined,
    gap: { cause, from, to, at: Date.now() },
    // What now lies from there on was written after a `stopAt: Latest` was fixed.
    ...(rewinds && { stopOffset: Math.min(stopOffset, to), rewoundFrom: Math.max(rewoundFrom, from) }),
  };
}

function inputLost(cause: string, { topic, partition, offset }: InputPosition): Stall {
  return new Stall(
    'InputLost',
    `${cause}: the flow is at offset ${offset} of ${topic}, partition ${partition}. ${START_AFRESH}`,
  );
}

/** The feed makes the same check with each fetch, and reports such a fault while the task's other partitions go on. */
function leaveToFeed(error: unknown): undefined {
  if (!(error instanceof KafkaFault)) throw error;
  return undefined;
}
