import { createRequire } from 'node:module';
import type * as Prometheus from 'prom-client';

// The package's index also loads its Pushgateway client, cluster support and summaries, which take 6 MiB.
const require = createRequire(import.meta.url);
const Registry = require('prom-client/lib/registry.js') as typeof Prometheus.Registry;
const collectDefaultMetrics = require('prom-client/lib/defaultMetrics.js') as typeof Prometheus.collectDefaultMetrics;
export const Counter = require('prom-client/lib/counter.js') as typeof Prometheus.Counter;
export const Gauge = require('prom-client/lib/gauge.js') as typeof Prometheus.Gauge;

/** Node measures the event loop's lag with a timer. At the default 10 ms, that alone keeps 0.8% of a core busy. */
const LAG_SAMPLE_MS = 100;

/** A registry that starts with Node's own `process_*` and `nodejs_*` metrics. */
export function processRegistry(): Prometheus.Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: LAG_SAMPLE_MS });
  for (const statistic of ['min', 'max', 'mean', 'p50', 'p90', 'p99'])
    leaveOutSampleInterval(registry.getSingleMetric(`nodejs_eventloop_lag_${statistic}_seconds`) as Prometheus.Gauge);
  // These are gauges with a counter's name, which promtool refuses.
  for (const kind of ['handles', 'requests', 'resources']) registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  return registry;
}

/** A sample is the whole time between two runs of the timer, so an idle process would seem to lag by its interval. */
function leaveOutSampleInterval(gauge: Prometheus.Gauge): void {
  const set = gauge.set.bind(gauge);
  gauge.set = (_labels: unknown, seconds: number = 0) => set(Math.max(0, seconds - LAG_SAMPLE_MS / 1000));
}
