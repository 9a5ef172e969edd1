import { hasCode, type KubeClient } from './client.ts';
import { LEASES, type KubeObject, type ObjectName } from './objects.ts';
import { jitter, pause } from '../../system/timing.ts';

interface LeaseSpec {
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}

interface Lease extends KubeObject {
  readonly spec?: LeaseSpec;
}

export interface ElectionOptions extends ObjectName {
  readonly identity: string;
  /** A leader gives up after two thirds of this without a renewal, so it has stopped before another starts. */
  readonly leaseSeconds: number;
  readonly onFailure: (error: unknown) => void;
}

/** Kubernetes' MicroTime has six fractional digits. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

/** Leader election on a Lease. Expiry goes by this process's own clock, so clocks need not agree. */
export class Election {
  private readonly client: KubeClient;
  private readonly options: ElectionOptions;
  private readonly retryMs: number;
  private seen = { version: '', at: 0 };
  private renewedAt = 0;

  constructor(client: KubeClient, options: ElectionOptions) {
    this.client = client;
    this.options = options;
    this.retryMs = (options.leaseSeconds * 1000 * 2) / 15;
  }

  /** Resolves to true as the leader, or to false if `signal` aborts first. */
  async acquire(signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      if ((await this.claim()) === 'ours') return true;
      await pause(jitter(this.retryMs), signal);
    }
    return false;
  }

  /** Renews the lease. Resolves when it is lost, or when `signal` aborts. */
  async hold(signal: AbortSignal): Promise<void> {
    const deadlineMs = (this.options.leaseSeconds * 1000 * 2) / 3;
    for (;;) {
      await pause(this.retryMs, signal);
      const leftMs = this.renewedAt + deadlineMs - performance.now();
      if (signal.aborted || leftMs <= 0) return;
      const answered = new AbortController();
      const result = await Promise.race([this.claim(), pause(leftMs, answered.signal)]);
      answered.abort();
      if (result !== 'ours' && result !== 'unknown') return;
    }
  }

  /** Lets a standby take over at once. All work must have stopped. */
  async release(): Promise<void> {
    try {
      const lease = await this.client.get<Lease>(LEASES, this.options);
      if (lease?.spec?.holderIdentity !== this.options.identity) return;
      const spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1 };
      await this.client.replace(LEASES, { metadata: lease.metadata, spec });
    } catch (error) {
      this.options.onFailure(error);
    }
  }

  private async claim(): Promise<'ours' | 'theirs' | 'unknown'> {
    const { namespace, name } = this.options;
    const started = performance.now();
    try {
      const lease = await this.client.get<Lease>(LEASES, { namespace, name });
      if (lease && this.heldByAnother(lease)) return 'theirs';
      const spec = this.nextSpec(lease?.spec);
      if (lease) await this.client.replace(LEASES, { metadata: lease.metadata, spec });
      else await this.client.create(LEASES, { metadata: { namespace, name }, spec });
      this.renewedAt = started;
      return 'ours';
    } catch (error) {
      if (!hasCode(error, 409)) this.options.onFailure(error);
      return 'unknown';
    }
  }

  private heldByAnother({ metadata, spec }: Lease): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.options.identity) return false;
    if (metadata.resourceVersion !== this.seen.version)
      this.seen = { version: metadata.resourceVersion, at: performance.now() };
    return performance.now() - this.seen.at < (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  private nextSpec(current: LeaseSpec | undefined): LeaseSpec {
    const { identity, leaseSeconds } = this.options;
    const renewal = { holderIdentity: identity, leaseDurationSeconds: leaseSeconds, renewTime: microTime() };
    if (current?.holderIdentity === identity) return { ...current, ...renewal };
    return {
      ...renewal,
      acquireTime: renewal.renewTime,
      leaseTransitions: current ? (current.leaseTransitions ?? 0) + 1 : 0,
    };
  }
}
