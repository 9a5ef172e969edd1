import { connectionsOf, resolveFlow } from '../../api/resolve-kafka.ts';
import { formatPath } from '../../api/problem.ts';
import type { Connection, Context, Flow, ResolvedFlow } from '../context.ts';
import { waiting, type Outcome } from '../outcome.ts';

type Connections = Context['connections'];

export function usesConnection({ spec }: Flow, name: string): boolean {
  return connectionsOf(spec).some((use) => use.name === name);
}

/** The names of the flows, of those in its namespace, that use the connection. */
export function usersOf({ metadata }: Connection, flows: readonly Flow[]): string[] {
  const users = flows.filter((flow) => usesConnection(flow, metadata.name));
  return users.map((flow) => flow.metadata.name).sort();
}

export function withConnections(flow: Flow, connections: Connections): ResolvedFlow {
  const { namespace } = flow.metadata;
  const missing = connectionsOf(flow.spec).find(({ name }) => !connections.get({ namespace, name }));
  return {
    ...resolveFlow(flow, (name) => connections.get({ namespace, name })?.spec),
    unresolved: missing && notFound(missing.name, namespace, formatPath(missing.path)),
  };
}

function notFound(name: string, namespace: string, field: string): Outcome {
  return waiting(
    'ConnectionNotFound',
    `The KafkaConnection ${name} does not exist. Create it in the namespace ${namespace}, or correct ${field}.`,
  );
}
