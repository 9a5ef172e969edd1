// Where a flow's sources and sinks are under `spec`, which depends on whether they are written as a list.
import type { FlowSpec, WrittenFlowSpec } from './flow.ts';
import { type FieldPath, formatPath } from './problem.ts';

export function sourceField({ sources }: WrittenFlowSpec, index: number): FieldPath {
  return sources ? ['sources', index] : ['source'];
}

export function sinkField({ sinks }: FlowSpec, index: number): FieldPath {
  return sinks ? ['sinks', index] : ['sink'];
}

/** `source` or `sources[1]`. */
export function sourcePath(spec: FlowSpec, index: number): string {
  return formatPath(sourceField(spec, index));
}

/** `sink` or `sinks[1]`. */
export function sinkPath(spec: FlowSpec, index: number): string {
  return formatPath(sinkField(spec, index));
}
