import { isDeepStrictEqual } from 'node:util';
import type { GroupOffset } from '../../kafka/group.ts';
import type { Wakeup } from '../waiting.ts';
import { type ResultsNote, ResultsWatermark } from './results-watermark.ts';

/** What a task says of one input partition, in the metadata of its group offset. */
export interface Note {
  readonly installation: string;
  /** Absent for generation 0. */
  readonly generation?: number | undefined;
  /** Source partitions only. Null before the first event. */
  readonly watermark: number | null;
  /** Whether events are waiting to be read. */
  readonly backlog: boolean;
  /** Whether it holds the flow's watermark back, being neither idle nor stopped. The first release does not say. */
  readonly holds?: boolean;
  /** In a note for several partitions: the lowest watermark of those that hold the flow's back. */
  readonly heldAt?: number | null | undefined;
  /** A table with no time that has not been read to where it ended when its task started. */
  readonly loading?: boolean | undefined;
  /** A shuffle partition whose task waits for word from a table. */
  readonly awaitsTable?: boolean | undefined;
  /** On the first input of a task that writes results: how far they have come, over all of the flow's sinks. */
  readonly results?: ResultsNote | undefined;
  /** The same for each sink topic that the task writes, by `topicTag`, if the flow has several. */
  readonly sinks?: Readonly<Record<string, ResultsNote>> | undefined;
  /** The `stopAt` of its sources, once the task has committed its last result under it. */
  readonly doneAt?: string;
  /** A source's first task only: its topics' partitions at the flow's first start, by sorted name. A note has 4 KiB. */
  readonly firstPartitions?: readonly number[];
}

export interface Posting {
  readonly topic: string;
  readonly partition: number;
  /** As committed. */
  readonly offset: number;
  readonly note: Note | undefined;
}

/** Allows for the clocks of other workers. */
const SKEW_MS = 2000;
const URGENT_FIELDS = ['backlog', 'holds', 'loading', 'doneAt'] as const;

export interface GroupOffsets {
  fetch(): Promise<readonly GroupOffset[]>;
  commit(offsets: readonly GroupOffset[]): Promise<void>;
}

/**
 * What the tasks of a flow know of each other, passed through the group's offsets. It paces the reading, and tells
 * how far the results have come. It may be stale, so it only ever proves that a task has come at least so far.
 */
export class Peers {
  /** When this worker last learned that a source partition's watermark had moved, or that a task waits for a table. */
  movedAt = -Infinity;
  private readonly offsets: GroupOffsets;
  private readonly generation: number;
  private remote: ReadonlyMap<string, Posting> = new Map();
  private readonly local = new Map<string, Posting>();
  /** Where this worker's former tasks stood at their last commits, which they had no time to send. */
  private readonly withdrawn = new Map<string, Posting>();
  private readonly results = new Map<string, ResultsWatermark>();
  private readonly unsent = new Set<string>();
  private readonly waiting = new Set<Wakeup>();
  private hurrying = false;
  private readonly onHurry: () => void;
  /** Commits go one at a time, so that an older note never lands after a newer. */
  private sending: Promise<unknown> = Promise.resolve();

  constructor(offsets: GroupOffsets, onHurry: () => void, generation = 0) {
    this.generation = generation;
    this.offsets = offsets;
    this.onHurry = onHurry;
  }

  /** Whether this worker waits for others, or others may be waiting for it. */
  get hurried(): boolean {
    return this.hurrying || [...this.unsent].some((key) => this.local.get(key)?.note?.backlog);
  }

  /** The lowest watermark among this worker's partitions of these topics that have a backlog. */
  slowestHere(topics: ReadonlySet<string>): number {
    let lowest = Infinity;
    for (const { topic, note } of this.local.values())
      if (note?.backlog && topics.has(topic)) lowest = Math.min(lowest, note.watermark ?? -Infinity);
    return lowest;
  }

  /** How far all tasks have committed their results to a sink topic. */
  resultsWatermark(topic: string): ResultsWatermark {
    if (!this.results.has(topic)) this.results.set(topic, new ResultsWatermark(() => this.notes(), topic));
    return this.results.get(topic)!;
  }

  /** Whether a watermark may have moved since an idle task spoke of this time, so that it must confirm its idleness. */
  hasMovedSince(settled: number): boolean {
    return settled < this.movedAt + SKEW_MS;
  }

  /** Whether the partition's task has committed its last result. */
  isDone(topic: string, partition: number): boolean {
    return this.get(topic, partition)?.note?.doneAt !== undefined;
  }

  /** Whether the broker has an offset of this generation for the partition. */
  isStored(topic: string, partition: number): boolean {
    return this.remote.has(keyOf(topic, partition));
  }

  /** An offset that the partition's task is known to have committed. */
  lastCommitted(topic: string, partition: number): number {
    const key = keyOf(topic, partition);
    const posting = this.remote.get(key);
    return Math.max(this.withdrawn.get(key)?.offset ?? 0, posting?.note === undefined ? 0 : posting.offset);
  }

  /** This worker's own word where it has one, which is fresher. */
  get(topic: string, partition: number): Posting | undefined {
    const key = keyOf(topic, partition);
    return this.local.get(key) ?? this.remote.get(key);
  }

  post(posting: Posting): void {
    const key = keyOf(posting.topic, posting.partition);
    const old = this.local.get(key);
    if (samePosting(old, posting)) return;
    this.local.set(key, posting);
    this.noteMove(old, posting);
    this.unsent.add(key);
    if (URGENT_FIELDS.some((field) => old?.note?.[field] !== posting.note?.[field])) this.onHurry();
    this.announce();
  }

  withdraw(topic: string, partition: number, offset: number): void {
    const key = keyOf(topic, partition);
    const posting = this.local.get(key);
    if (posting !== undefined) this.withdrawn.set(key, { ...posting, offset });
    this.local.delete(key);
  }

  /** Wakes it at the next news. Unless that is expected `soon`, the worker asks for it at its usual pace. */
  notify(wakeup: Wakeup, soon = true): void {
    if (soon && !this.hurrying) this.onHurry();
    this.hurrying ||= soon;
    this.waiting.add(wakeup);
  }

  /** Resolves once everything posted so far is with the broker. */
  send(): Promise<void> {
    return this.inTurn(() => this.sendUnsent());
  }

  /** For a worker that leaves: no next owner may come to say where its tasks ended. */
  sendWithdrawn(): Promise<void> {
    const news = [...this.withdrawn].filter(([key, { offset }]) => offset > (this.remote.get(key)?.offset ?? 0));
    return this.inTurn(() => this.commit(news.map(([, posting]) => posting)));
  }

  /** Gives what the broker holds now. Only the caller learns of what earlier generations posted. */
  async refresh(): Promise<Posting[]> {
    const offsets = await this.offsets.fetch();
    const before = this.remote;
    const all = offsets.map(({ metadata, ...place }) => ({ ...place, note: parseNote(metadata) }));
    this.remote = new Map(
      all
        .filter(({ note }) => (note?.generation ?? 0) >= this.generation)
        .map((posting) => [keyOf(posting.topic, posting.partition), posting]),
    );
    for (const [key, posting] of this.remote) if (!this.local.has(key)) this.noteMove(before.get(key), posting);
    // A former owner's last commit may have landed after ours.
    for (const [key, posting] of this.local) if (!samePosting(this.remote.get(key), posting)) this.unsent.add(key);
    this.announce();
    return all;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const sent = this.sending.then(work);
    this.sending = sent.catch(() => undefined);
    return sent;
  }

  private async commit(postings: readonly Posting[]): Promise<void> {
    if (postings.length === 0) return;
    await this.offsets.commit(postings.map(({ note, ...place }) => ({ ...place, metadata: JSON.stringify(note) })));
  }

  private async sendUnsent(): Promise<void> {
    const postings = [...this.unsent].flatMap((key) => this.local.get(key) ?? []);
    await this.commit(postings);
    const sent = new Set(postings);
    for (const key of this.unsent) {
      const posting = this.local.get(key);
      if (posting === undefined || sent.has(posting)) this.unsent.delete(key);
    }
  }

  private noteMove(old: Posting | undefined, { note }: Posting): void {
    if (old?.note?.watermark !== note?.watermark || note?.awaitsTable === true) this.movedAt = Date.now();
  }

  private notes(): (Note | undefined)[] {
    return Array.from(new Map([...this.remote, ...this.local]).values(), ({ note }) => note);
  }

  private announce(): void {
    for (const watermark of this.results.values()) watermark.invalidate();
    this.hurrying = false;
    for (const wakeup of this.waiting) wakeup.wake();
    this.waiting.clear();
  }
}

function keyOf(topic: string, partition: number): string {
  return `${partition} ${topic}`;
}

function samePosting(other: Posting | undefined, { offset, note }: Posting): boolean {
  const fields = ['installation', 'watermark', 'heldAt', 'awaitsTable', ...URGENT_FIELDS] as const;
  return (
    other?.offset === offset &&
    fields.every((field) => other.note?.[field] === note?.[field]) &&
    isDeepStrictEqual(other.note?.results, note?.results) &&
    isDeepStrictEqual(other.note?.sinks, note?.sinks)
  );
}

/** Offsets that someone reset by hand have no note. */
export function parseNote(metadata: string): Note | undefined {
  try {
    const note = JSON.parse(metadata) as Note | null;
    return typeof note?.installation === 'string' ? note : undefined;
  } catch {
    return undefined;
  }
}
