import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { OpenWindow } from './open-window.ts';
import { KeySpan, SpanTrees } from './span-tree.ts';
import { TimedWindows } from './timed.ts';
import type { Trigger } from './trigger.ts';
import { late, type WindowHost } from './windows.ts';

/** Tumbling windows with `align: FirstEvent`. */
export class FirstEventWindows extends TimedWindows<KeySpan> {
  private readonly size: number;
  private readonly spans = new SpanTrees<KeySpan>();

  constructor(size: number, trigger: Trigger, host: WindowHost) {
    super(trigger, host);
    this.size = size;
  }

  add(event: FlowEvent, inputs: Inputs): void {
    const { panes } = this;
    const { keyId, eventTime: time } = event;
    const next = this.spans.firstEndingAfter(keyId, time);
    const window = next !== undefined && next.start <= time ? next.window : undefined;
    const end = window?.span.end ?? Math.min(time + this.size, next?.start ?? Infinity);
    if (panes.hasExpired(end)) throw late(time, this.host.time);
    const answer = panes.asks ? panes.ask(window ? [window] : [], end, event, inputs) : 0;
    panes.add(window ?? this.open(keyId, time, end), event, inputs, answer);
  }

  protected insert(stored: StoredEntry): OpenWindow {
    const span = new KeySpan(this.host, stored.start!, stored.end!);
    span.window = OpenWindow.restore(stored, span);
    this.spans.insert(span);
    return span.window;
  }

  protected release(span: KeySpan): void {
    this.spans.remove(span);
  }

  private open(keyId: KeyId, start: number, end: number): OpenWindow {
    const span = new KeySpan(this.host, start, end);
    span.window = this.panes.open(keyId, span);
    this.spans.insert(span);
    this.watch(span);
    return span.window;
  }
}
