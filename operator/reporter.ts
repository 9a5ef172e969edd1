import { isReadyReason, READY_REASONS, type EventReason, type ReadyReason } from '../api/reasons.ts';
import type { Condition } from '../api/status.ts';
import type { Context } from './context.ts';
import { canonicalJson } from './digest.ts';
import { errorText } from './faults.ts';
import { hasCode } from './kube/client.ts';
import { conditionOf } from './kube/conditions.ts';
import { recordEvent, type Notice } from './kube/events.ts';
import type { Informer } from './kube/informer.ts';
import { keyOf, type KubeObject } from './kube/objects.ts';

const FINALIZER = 'mullion.dev/cleanup';
const TROUBLED_PRODUCTION = ['AllFiltered', 'AllDeadLettered', 'FieldNeverSeen', 'NeverMatched', 'WatermarkHeld'];

interface Status {
  readonly conditions?: readonly Condition[];
  readonly warnings?: readonly string[];
}

/** The Events that tell how `after` differs from `before`. */
function noticesFor(before: Status | undefined, after: Status): Notice[] {
  const notices: Notice[] = [];
  for (const { type, reason, message } of after.conditions ?? []) {
    const old = conditionOf(before?.conditions, type);
    const severity = isReadyReason(reason) ? READY_REASONS[reason] : undefined;
    if (old?.reason === reason && (old.message === message || severity !== 'stall')) continue;
    if (type === 'Ready')
      notices.push({ type: severity === 'retry' || severity === 'stall' ? 'Warning' : 'Normal', reason, message });
    else if (reason === 'SyncFailing' || TROUBLED_PRODUCTION.includes(reason))
      notices.push({ type: 'Warning', reason, message });
  }
  const warnings = after.warnings?.filter((warning) => !before?.warnings?.includes(warning)) ?? [];
  return [...notices, ...warnings.map((message): Notice => ({ type: 'Warning', reason: 'SpecWarning', message }))];
}

/** The one place that writes to an object of Mullion's kinds: its status, its Events and its finalizer. Never its spec. */
export class Reporter<T extends KubeObject & { readonly status?: Status }> {
  private readonly context: Context;
  private readonly cache: Informer<T>;
  private object: T;

  constructor(context: Context, cache: Informer<T>, object: T) {
    this.context = context;
    this.cache = cache;
    this.object = object;
  }

  get status(): T['status'] {
    return this.object.status;
  }

  get holdsFinalizer(): boolean {
    return this.object.metadata.finalizers?.includes(FINALIZER) ?? false;
  }

  async setFinalizer(wanted: boolean): Promise<void> {
    if (wanted === this.holdsFinalizer) return;
    const { metadata } = this.object;
    const others = metadata.finalizers?.filter((name) => name !== FINALIZER) ?? [];
    const fields = { '/metadata/finalizers': wanted ? [...others, FINALIZER] : others };
    this.wrote(await this.context.client.overwrite<T>(this.cache.resource, metadata, fields));
  }

  /** Writes nothing if nothing has changed. */
  async publish(status: NonNullable<T['status']>): Promise<void> {
    const { metadata, status: before } = this.object;
    if (canonicalJson(status) === canonicalJson(before ?? {})) return;
    // A write to the status ignores the uid. Without the version, it could land on a new object of the same name.
    const { namespace, name, resourceVersion } = metadata;
    try {
      this.wrote(
        await this.context.client.apply<T>(
          this.cache.resource,
          { metadata: { namespace, name, resourceVersion }, status },
          'status',
        ),
      );
    } catch (error) {
      if (hasCode(error, 404)) return;
      throw error;
    }
    for (const notice of noticesFor(before, status)) await this.record(notice);
  }

  notify(type: Notice['type'], reason: EventReason | ReadyReason, message: string): Promise<void> {
    return this.record({ type, reason, message });
  }

  private wrote(object: T): void {
    this.object = object;
    this.cache.updated(object);
  }

  async record(notice: Notice): Promise<void> {
    const { client, log } = this.context;
    const { resource } = this.cache;
    const subject = { kind: resource.kind, object: keyOf(this.object.metadata) };
    log[notice.type === 'Warning' ? 'warn' : 'info'](notice.message, { ...subject, reason: notice.reason });
    await recordEvent(client, resource, this.object, notice).catch((error: unknown) => {
      log.warn('An Event could not be recorded.', { ...subject, error: errorText(error) });
    });
  }
}
