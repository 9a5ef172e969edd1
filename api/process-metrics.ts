import { createRequire } from 'node:module';
import type * as Prometheus from 'prom-client';

// The package's index also loads its Pushgateway client, cluster support and summaries, which take 6 MiB.
const require = createRequire(import.meta.url);
const Registry = require('prom-client/lib/registry.js') as typeof Prometheus.Registry;
const collectDefaultMetrics = require('prom-client/lib/defaultMetrics.js') as typeof Prometheus.collectDefaultMetrics;
export const Counter = require('prom-client/lib/counter.js') as typeof Prometheus.Counter;
export const Gauge = require('prom-client/lib/gauge.js') as typeof Prometheus.Gauge;

/** A registry that starts with Node's own `process_*` and `nodejs_*` metrics. */
export function processRegistry(): Prometheus.Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  // These are gauges with a counter's name, which promtool refuses.
  for (const kind of ['handles', 'requests', 'resources']) registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  return registry;
}
