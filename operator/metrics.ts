import { Counter, Gauge, Histogram } from 'prom-client';
import { processRegistry } from '../system/process-metrics.ts';
import type { Condition } from '../api/status.ts';
import type { ObjectName } from './kube/objects.ts';

interface Conditioned {
  readonly metadata: ObjectName;
  readonly status?: { readonly conditions?: readonly Condition[] };
}

export class OperatorMetrics {
  readonly registry = processRegistry();
  private readonly registers = [this.registry];

  readonly reconciles = new Counter({
    name: 'mullion_operator_reconciles_total',
    help: 'Reconciles, by how they ended: done, waiting, stalled or error.',
    labelNames: ['kind', 'outcome'],
    registers: this.registers,
  });

  readonly duration = new Histogram({
    name: 'mullion_operator_reconcile_duration_seconds',
    help: 'How long a reconcile took, waits for outside servers included.',
    labelNames: ['kind'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: this.registers,
  });

  readonly watchRestarts = new Counter({
    name: 'mullion_operator_watch_restarts_total',
    help: 'Watches that failed, stalled or expired, and began again with a list.',
    labelNames: ['resource'],
    registers: this.registers,
  });

  readonly leader = new Gauge({
    name: 'mullion_operator_leader',
    help: '1 while this replica holds the lease.',
    registers: this.registers,
  });

  observeQueues(queues: Readonly<Record<string, { readonly depth: number }>>): void {
    new Gauge({
      name: 'mullion_operator_queue_depth',
      help: 'Objects that are being reconciled or are due to be.',
      labelNames: ['kind'],
      registers: this.registers,
      collect() {
        for (const [kind, { depth }] of Object.entries(queues)) this.set({ kind }, depth);
      },
    });
  }

  observeConditions(noun: 'flow' | 'store' | 'connection' | 'snapshot', objects: () => readonly Conditioned[]): void {
    new Gauge({
      name: `mullion_${noun}_condition`,
      help: `1 for each condition of each ${noun}, as it now stands.`,
      labelNames: ['namespace', noun, 'type', 'status', 'reason'],
      registers: this.registers,
      collect() {
        this.reset();
        for (const { metadata, status: { conditions = [] } = {} } of objects()) {
          const owner = { namespace: metadata.namespace, [noun]: metadata.name };
          for (const { type, status, reason } of conditions) this.set({ ...owner, type, status, reason }, 1);
        }
      },
    });
  }
}
