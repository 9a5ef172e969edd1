import { createRequire } from 'node:module';
import { expect, it, onTestFinished, vi } from 'vitest';
import { processRegistry } from '../../../system/process-metrics.ts';

it("reports the event loop's lag without the interval at which it is sampled", async () => {
  const histogram = { enable() {}, reset() {}, min: 99e6, max: 350e6, mean: 1e8, stddev: 0, percentile: () => 1e8 };
  const spy = vi.spyOn(createRequire(import.meta.url)('node:perf_hooks'), 'monitorEventLoopDelay');
  onTestFinished(() => spy.mockRestore());
  spy.mockReturnValue(histogram);
  const text = await processRegistry().metrics();
  const lag = (statistic: string) =>
    Number(new RegExp(`^nodejs_eventloop_lag_${statistic}_seconds (.*)`, 'm').exec(text)?.[1]);
  expect(['min', 'p99', 'max'].map(lag)).toEqual([0, 0, expect.closeTo(0.25)]);
});
