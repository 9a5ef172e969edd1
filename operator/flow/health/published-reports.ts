// The workers' reports, copied into a ConfigMap. The view role may read that, but may not reach a pod.
import { gunzipSync, gzipSync } from 'node:zlib';
import type { WorkerReport } from '../../../api/worker-report.ts';
import type { Context, Flow } from '../../context.ts';
import { digestOf } from '../../digest.ts';
import { errorText } from '../../faults.ts';
import type { KubeClient } from '../../kube/client.ts';
import { CONFIG_MAPS, controlledBy, FLOWS, keyOf, type KubeObject, type ObjectName } from '../../kube/objects.ts';
import { MANAGED_BY_LABEL } from '../workers/pods.ts';

/** Not the label of the flow's other children: the operator has no use for a cache of these. */
const REPORT_LABEL = 'mullion.dev/report-of';
const SUBSTANCE_ANNOTATION = 'mullion.dev/substance';
const KEY = 'reports.json.gz';
const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;

export interface PublishedReports {
  /** When the operator had them, in epoch milliseconds. */
  readonly at: number;
  readonly workers: readonly { readonly pod: string; readonly report: WorkerReport }[];
}

interface ReportMap extends KubeObject {
  readonly binaryData?: Readonly<Record<string, string>>;
}

function reportName({ namespace, name }: ObjectName): ObjectName {
  return { namespace, name: `${name}-worker-report` };
}

export async function readPublishedReports(
  client: KubeClient,
  flow: ObjectName,
): Promise<PublishedReports | undefined> {
  const packed = (await client.get<ReportMap>(CONFIG_MAPS, reportName(flow)))?.binaryData?.[KEY];
  if (packed === undefined) return undefined;
  const json = gunzipSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_UNPACKED_BYTES });
  return JSON.parse(json.toString()) as PublishedReports;
}

/** What moves only when the flow does, so that a quiet flow causes no write. */
function substanceOf(workers: PublishedReports['workers']): string {
  return digestOf(
    workers.map(({ pod, report: { problem, tasks } }) => [
      pod,
      problem?.reason,
      tasks.map(({ stage, partition, phase, problem, watermark, counts, inputs }) => [
        [stage, partition, phase, problem?.reason, watermark, counts.records, counts.results],
        inputs.map(({ lag, state }) => [lag, state]),
      ]),
    ]),
  );
}

/** Writes one flow's reports when they have changed, and no more often than `timing.reportMs`. */
export class ReportPublisher {
  private readonly context: Context;
  private published: string | undefined;
  private triedAt = -Infinity;

  constructor(context: Context) {
    this.context = context;
  }

  /** A failure is only logged, since the flow does not depend on it. */
  async publish(flow: Flow, workers: PublishedReports['workers']): Promise<void> {
    const { timing, log } = this.context;
    const isDue = timing.reportMs > 0 && performance.now() - this.triedAt >= timing.reportMs;
    if (!isDue || workers.length === 0) return;
    const substance = substanceOf(workers);
    if (substance === this.published) return;
    this.triedAt = performance.now();
    try {
      await this.write(flow, { at: Date.now(), workers }, substance);
      this.published = substance;
    } catch (error) {
      log.warn("The workers' reports could not be published.", {
        object: keyOf(flow.metadata),
        error: errorText(error),
      });
    }
  }

  private async write(flow: Flow, reports: PublishedReports, substance: string): Promise<void> {
    const { client } = this.context;
    const name = reportName(flow.metadata);
    const live = this.published === undefined ? await client.get<ReportMap>(CONFIG_MAPS, name) : undefined;
    if (live && live.metadata.labels?.[REPORT_LABEL] !== flow.metadata.name)
      throw new Error(`A ConfigMap named ${name.name} exists and is not this flow's.`);
    if (live?.metadata.annotations?.[SUBSTANCE_ANNOTATION] === substance) return;
    const annotations = { [SUBSTANCE_ANNOTATION]: substance };
    const labels = { [MANAGED_BY_LABEL]: 'mullion', [REPORT_LABEL]: flow.metadata.name };
    await client.apply(CONFIG_MAPS, {
      metadata: { ...name, labels, annotations, ownerReferences: [controlledBy(FLOWS, flow)] },
      binaryData: { [KEY]: gzipSync(JSON.stringify(reports)).toString('base64') },
    });
  }
}
