import { get } from 'node:http';
import { Type } from '@sinclair/typebox';
import { Ajv } from 'ajv';
import { GAP_CAUSES } from '../../../api/input-gap.ts';
import type { StateRecord } from '../../../api/status.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import { statusPortOf, type Pod } from '../workers/pods.ts';

const DEADLINE_MS = 3000;
const MAX_BYTES = 4 * 1024 * 1024;
/** One missed answer must not flip a condition. */
const KEEP_MS = 30_000;

const Count = Type.Number();
const Time = Type.Union([Type.Number({ minimum: -8.64e15, maximum: 8.64e15 }), Type.Null()]);
const Problem = Type.Optional(Type.Object({ reason: Type.String(), message: Type.String() }));
const Task = Type.Object({
  stage: Count,
  partition: Count,
  phase: Type.String(),
  problem: Problem,
  startedAt: Count,
  openWindows: Count,
  inputs: Type.Array(
    Type.Object({
      topic: Type.String(),
      partition: Count,
      lag: Type.Unknown(),
      watermark: Time,
      watermarkSince: Time,
      state: Type.String(),
      heldBy: Type.Optional(Type.String()),
      gap: Type.Optional(Type.Object({ cause: Type.String({ enum: GAP_CAUSES }), from: Count, to: Count, at: Count })),
    }),
  ),
  counts: Type.Object({
    records: Count,
    tombstones: Count,
    filtered: Count,
    results: Count,
    deadLetters: Type.Record(Type.String(), Count),
  }),
  fieldsNeverSeen: Type.Array(Type.String()),
  neverMatched: Type.Optional(Type.Array(Type.Object({ step: Type.String(), message: Type.String() }))),
  heldBy: Type.Optional(Type.Object({ stage: Count, sources: Type.Array(Type.String()) })),
  awaitedTables: Type.Optional(Type.Array(Type.String())),
  sync: Type.Optional(Type.Object({ problem: Problem })),
});

/** The parts of a report that the operator reads. Anyone who can make a pod can answer, so they are checked. */
const isReport = new Ajv().compile<WorkerReport>(
  Type.Object({
    flowId: Type.String(),
    stateVersion: Count,
    generation: Type.Optional(Count),
    problem: Problem,
    completed: Type.Boolean(),
    flowTasks: Count,
    time: Type.Optional(Type.Object({ upMs: Count, busyMs: Count })),
    tasks: Type.Array(Task),
  }),
);

async function fetchReport(pod: Pod): Promise<WorkerReport | undefined> {
  const { status } = pod;
  const port = statusPortOf(pod);
  if (!status?.podIP || !port) return undefined;
  const options = { host: status.podIP, port, path: '/status', agent: false, signal: AbortSignal.timeout(DEADLINE_MS) };
  try {
    const response = await new Promise<AsyncIterable<Buffer>>((resolve, reject) =>
      get(options, resolve).on('error', reject),
    );
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response) {
      if ((size += chunk.length) > MAX_BYTES) return undefined;
      chunks.push(chunk);
    }
    const report: unknown = JSON.parse(Buffer.concat(chunks).toString());
    return isReport(report) ? report : undefined;
  } catch {
    return undefined;
  }
}

/** Asks one flow's workers how their tasks stand. */
export class ReportPoller {
  private answers = new Map<string, { readonly pod: string; readonly report: WorkerReport; readonly at: number }>();

  /** Every answer of the last poll, with its pod's name. */
  get byPod(): { pod: string; report: WorkerReport }[] {
    return [...this.answers.values()].map(({ pod, report }) => ({ pod, report }));
  }

  /** The reports of those pods that have answered lately, for that life of the flow. */
  async poll(pods: readonly Pod[], flowId: string, { version, generation = 0 }: StateRecord): Promise<WorkerReport[]> {
    const fetched = await Promise.all(pods.map(fetchReport));
    const at = performance.now();
    const before = this.answers;
    this.answers = new Map();
    for (const [index, { metadata }] of pods.entries()) {
      const report = fetched[index];
      const answer = report ? { pod: metadata.name, report, at } : before.get(metadata.uid);
      if (answer && at - answer.at < KEEP_MS) this.answers.set(metadata.uid, answer);
    }
    const reports = [...this.answers.values()].map(({ report }) => report);
    return reports.filter(
      (report) =>
        report.flowId === flowId && report.stateVersion === version && (report.generation ?? 0) === generation,
    );
  }
}
