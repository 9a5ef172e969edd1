import type { AggregationFlow } from '../../api/flow.ts';
import { namesOf } from '../../kafka/layout.ts';
import { Failure } from '../failure.ts';
import type { ConnectionFlags, FlowConnection } from '../kafka/connection.ts';
import { committedRange, readRange } from '../kafka/read.ts';
import { type Letter, LetterJoiner } from './letter.ts';

export interface LetterFlags extends ConnectionFlags {
  readonly reason?: string;
  readonly step?: string;
  readonly topic?: string;
  readonly partition?: number;
  readonly offsets?: { readonly first: number; readonly last: number };
}

export function letterTopicOf(flow: AggregationFlow): string {
  return flow.spec.deadLetter?.topic ?? namesOf(flow).defaultDeadLetterTopic;
}

/** The letters that the flags choose, of those that are committed by now. */
export async function* chosenLetters({ flow, cluster }: FlowConnection, flags: LetterFlags): AsyncGenerator<Letter> {
  const topic = letterTopicOf(flow);
  const found = (await cluster.topics([topic])).get(topic);
  if (found === undefined) {
    const advice = 'It is made when the flow first runs. Check the namespace in the manifest.';
    throw new Failure(`The dead-letter topic ${topic} does not exist. ${advice}`);
  }
  const policy = (await cluster.topicSettings(topic, ['cleanup.policy'])).get('cleanup.policy') ?? '';
  for (let partition = 0; partition < found.partitions; partition++) {
    const joiner = new LetterJoiner(policy.includes('compact'));
    for await (const records of readRange(cluster, await committedRange(cluster, topic, partition))) {
      yield* records.flatMap((record) => joiner.add(record) ?? []).filter((letter) => isChosen(letter, flags));
    }
    yield* joiner.rest().filter((letter) => isChosen(letter, flags));
  }
}

function isChosen({ reason, step, place }: Letter, flags: LetterFlags): boolean {
  const { offsets } = flags;
  const pairs = [
    [flags.reason, reason],
    [flags.step, step],
    [flags.topic, place?.topic],
    [flags.partition, place?.partition],
  ];
  if (pairs.some(([wanted, actual]) => wanted !== undefined && wanted !== actual)) return false;
  return (
    offsets === undefined || (place !== undefined && offsets.first <= place.offset && place.offset <= offsets.last)
  );
}
