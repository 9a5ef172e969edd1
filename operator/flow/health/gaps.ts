import { describeGap } from '../../../api/input-gap.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import { digestOf } from '../../digest.ts';
import type { Notice } from '../../kube/events.ts';
import { tasksOf } from './reports.ts';

/** Kubernetes keeps an Event for an hour. Within that, its name keeps a new operator from recording it again. */
const NEWS_MS = 50 * 60_000;

/** Gives one Event for each gap that a source has skipped. */
export class GapNotices {
  private told = new Set<string | undefined>();

  take(reports: readonly WorkerReport[]): Notice[] {
    const inputs = tasksOf(reports).flatMap(({ stage, inputs }) => inputs.map((input) => ({ ...input, stage })));
    const notices = inputs.flatMap(({ stage, topic, partition, gap }): Notice[] => {
      if (!gap || Date.now() - gap.at > NEWS_MS) return [];
      const id = digestOf([stage, topic, partition, gap]).slice(0, 16);
      return [{ id, type: 'Warning', reason: 'InputSkipped', message: describeGap(topic, partition, gap) }];
    });
    const news = notices.filter(({ id }) => !this.told.has(id));
    this.told = new Set(notices.map(({ id }) => id));
    return news;
  }
}
