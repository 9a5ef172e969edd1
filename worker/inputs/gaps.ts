import { describeGap } from '../../api/input-gap.ts';
import type { DeadLetter } from '../../engine/stage.ts';
import type { InputCheckpoint } from '../state/records.ts';

/**
 * A letter for each gap that `inputs` has and the checkpoint before it had not. The task's first commit holds both the
 * letters and the new positions, so each gap is recorded exactly once.
 */
export function gapLetters({ inputs }: InputCheckpoint, saved: InputCheckpoint | undefined): DeadLetter[] {
  const recorded = new Set(saved?.inputs.map(({ gap }) => gap));
  return inputs.flatMap(({ topic, partition, gap }) => {
    if (gap === undefined || recorded.has(gap)) return [];
    const { cause, from, to } = gap;
    return {
      reason: 'DataLoss',
      message: describeGap(topic, partition, gap),
      place: { topic, partition, offset: from, timestamp: null },
      key: null,
      value: Buffer.from(JSON.stringify({ cause, from, to })),
      headers: [],
    };
  });
}

/** With each input at the highest offset that it has had. After a skip backwards, the group may still hold that one. */
export function atFurthest(checkpoint: InputCheckpoint): InputCheckpoint {
  const inputs = checkpoint.inputs.map((input) => ({
    ...input,
    offset: Math.max(input.offset, input.rewoundFrom ?? 0),
  }));
  return { ...checkpoint, inputs };
}
