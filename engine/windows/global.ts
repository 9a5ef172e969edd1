import type { PartialResult } from '../shuffle/partial.ts';
import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { OpenWindow, Span } from './open-window.ts';
import { TimedWindows } from './timed.ts';
import type { Trigger } from './trigger.ts';
import { late, type WindowHost } from './windows.ts';

/** It starts at its earliest event, and ends `expireAfter` past its latest, or with the input. */
class Lifetime extends Span {
  window!: OpenWindow;
  latest = -Infinity;

  override get bounded(): boolean {
    return false;
  }

  override get resultTime(): number {
    return Math.max(this.latest, this.host.time.finiteWatermark);
  }

  collect(into: OpenWindow[]): void {
    into.push(this.window);
  }

  override describe(entry: StoredEntry): void {
    entry.times = [this.start, this.latest];
  }
}

export class GlobalWindows extends TimedWindows<Lifetime> {
  private readonly expireAfter: number;
  private readonly lifetimes = new Map<KeyId, Lifetime>();

  constructor(expireAfter: number, trigger: Trigger, host: WindowHost) {
    super(trigger, host);
    this.expireAfter = expireAfter;
  }

  add(event: FlowEvent, inputs: Inputs): void {
    const { panes } = this;
    const { keyId, eventTime: time } = event;
    const found = this.find(keyId, time);
    const answer = panes.asks ? panes.ask(found ? [found.window] : [], Infinity, event, inputs) : 0;
    panes.add(this.cover(found ?? this.open(keyId), time, time), event, inputs, answer);
  }

  addPartial(partial: PartialResult): void {
    const { keyId, start, end } = partial;
    this.panes.addPartial(this.cover(this.find(keyId, end - 1) ?? this.open(keyId), start, end - 1), partial);
  }

  protected insert(stored: StoredEntry): OpenWindow {
    const lifetime = new Lifetime(this.host, Infinity, Infinity);
    lifetime.window = OpenWindow.restore(stored, lifetime);
    this.lifetimes.set(lifetime.window.keyId, lifetime);
    return this.cover(lifetime, stored.times[0]!, stored.times[1]!);
  }

  protected release(lifetime: Lifetime): void {
    this.lifetimes.delete(lifetime.window.keyId);
  }

  private find(keyId: KeyId, time: number): Lifetime | undefined {
    const found = this.lifetimes.get(keyId);
    if (found === undefined && this.panes.hasExpired(time + this.expireAfter)) throw late(time, this.host.time);
    return found;
  }

  private open(keyId: KeyId): Lifetime {
    const lifetime = new Lifetime(this.host, Infinity, Infinity);
    lifetime.window = this.panes.open(keyId, lifetime);
    this.lifetimes.set(keyId, lifetime);
    return lifetime;
  }

  private cover(lifetime: Lifetime, earliest: number, latest: number): OpenWindow {
    lifetime.start = Math.min(lifetime.start, earliest);
    lifetime.latest = Math.max(lifetime.latest, latest);
    lifetime.end = lifetime.latest + this.expireAfter;
    this.watch(lifetime);
    return lifetime.window;
  }
}
