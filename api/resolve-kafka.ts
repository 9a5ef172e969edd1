// The one place where a `connectionRef` becomes settings. It loads no schema, so any process can afford it.
import type { FlowSpec, SourceSpec, WrittenFlowSpec, WrittenSource } from './flow.ts';
import type { KafkaConnectionSpec, KafkaSpec, WrittenKafka } from './kafka.ts';
import { sourceField } from './paths.ts';
import type { FieldPath } from './problem.ts';

export const DEFAULT_RESOURCE_PREFIX = 'mullion.';

/** Finds a KafkaConnection of the flow's namespace by its name. */
export type ConnectionLookup = (name: string) => KafkaConnectionSpec | undefined;

export interface ConnectionUse {
  readonly name: string;
  /** Of the `connectionRef`, from the manifest's root. */
  readonly path: FieldPath;
}

/** Each place where a flow names a KafkaConnection. */
export function connectionsOf(spec: WrittenFlowSpec): ConnectionUse[] {
  const sources = spec.sources ?? (spec.source ? [spec.source] : []);
  const places = [
    { kafka: spec.kafka, path: [] },
    ...sources.map(({ kafka }, index) => ({ kafka, path: sourceField(spec, index) })),
  ];
  return places.flatMap(({ kafka, path }) =>
    kafka?.connectionRef ? { name: kafka.connectionRef.name, path: ['spec', ...path, 'kafka', 'connectionRef'] } : [],
  );
}

/**
 * The flow as if its connections' settings were written in it. A connection that is not found adds nothing, which is
 * enough to check the flow or run it over files. Whoever connects must first see that all of `connectionsOf` exist.
 */
export function resolveFlow<T extends { readonly spec: WrittenFlowSpec }>(
  flow: T,
  find: ConnectionLookup,
): Omit<T, 'spec'> & { spec: FlowSpec } {
  const { kafka, source, sources, ...rest } = flow.spec;
  const spec: FlowSpec = {
    ...rest,
    kafka: resolveKafka(kafka, find),
    ...(source && { source: resolveSource(source, find) }),
    ...(sources && { sources: sources.map((each) => ({ ...resolveSource(each, find), name: each.name })) }),
  };
  return { ...flow, spec };
}

/** `tls` and `sasl` are replaced whole, since half of one login and half of another would be neither. */
export function resolveKafka({ connectionRef, ...own }: WrittenKafka, find?: ConnectionLookup): KafkaSpec {
  const shared = connectionRef && find?.(connectionRef.name);
  const config = { ...shared?.topics?.config, ...own.topics?.config };
  return {
    bootstrapServers: [],
    resourcePrefix: DEFAULT_RESOURCE_PREFIX,
    ...shared,
    ...own,
    topics: {
      provisioning: 'Create',
      ...shared?.topics,
      ...own.topics,
      ...(Object.keys(config).length > 0 && { config }),
    },
  };
}

/** A source only reads, so it takes only the connection's address and login. */
function resolveSource({ kafka, ...source }: WrittenSource, find: ConnectionLookup): SourceSpec {
  if (kafka === undefined) return source;
  const { bootstrapServers, tls, sasl, clientId } = resolveKafka(kafka, find);
  return {
    ...source,
    kafka: { bootstrapServers, ...(tls && { tls }), ...(sasl && { sasl }), ...(clientId && { clientId }) },
  };
}
