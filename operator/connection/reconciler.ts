import type { ConnectionStatus } from '../../api/status.ts';
import type { Connection, Context } from '../context.ts';
import type { Reconciler, Result } from '../controller.ts';
import { faultOf } from '../faults.ts';
import { withCluster } from '../kafka-access.ts';
import { stamp } from '../kube/conditions.ts';
import { done, findingsOf, waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import { Reporter } from '../reporter.ts';
import { secretRefsOf } from '../secrets.ts';
import { usersOf } from './users.ts';

/** Says whether the operator can log in with a KafkaConnection, and keeps it while a flow names it. */
export class ConnectionReconciler implements Reconciler<Connection> {
  private readonly context: Context;
  private readonly loginCheck: Recheck;

  constructor(context: Context) {
    this.context = context;
    this.loginCheck = new Recheck(context.timing.resyncMs);
  }

  async reconcile(connection: Connection): Promise<Result> {
    const { flows, connections } = this.context;
    const reporter = new Reporter(this.context, connections, connection);
    const users = usersOf(connection, flows.list(connection.metadata.namespace));
    const outcome = await this.act(connection, reporter, users);
    if (!outcome) return { kind: 'done', againInMs: Infinity };
    await reporter.publish(statusOf(connection, users.length, outcome));
    return { kind: outcome.kind, againInMs: outcome.reason === 'Provisioning' ? 0 : this.loginCheck.dueInMs };
  }

  /** Gives nothing once a deleted connection may go. */
  private async act(
    connection: Connection,
    reporter: Reporter<Connection>,
    users: readonly string[],
  ): Promise<Outcome | undefined> {
    if (!connection.metadata.deletionTimestamp) {
      await reporter.setFinalizer(users.length > 0);
      // A broker that does not answer must not keep a new connection without conditions.
      if (!connection.status?.conditions) return waiting('Provisioning', 'The connection is being checked.');
      return (await this.checkLogin(connection)) ?? done('Available', 'The operator can log in to the brokers.');
    }
    if (users.length > 0 && reporter.holdsFinalizer) {
      return waiting(
        'InUse',
        `The connection cannot go while flows use it: ${users.slice(0, 10).join(', ')}. Delete them, or give them another.`,
      );
    }
    await reporter.setFinalizer(false);
    return undefined;
  }

  private async checkLogin({ metadata: { namespace }, spec }: Connection): Promise<Outcome | undefined> {
    const { secrets, servers } = this.context;
    let digest = '';
    const missing = await faultOf(async () => (digest = await secrets.digest(namespace, secretRefsOf(spec))));
    // Metadata of no topic needs a login and no ACL.
    const logIn = (): Promise<unknown> =>
      withCluster(servers, { kafka: spec, secrets: secrets.reader(namespace) }, (cluster) => cluster.topics([]));
    return missing ?? this.loginCheck.run([spec, digest], () => faultOf(logIn));
  }
}

function statusOf({ metadata: { generation }, status }: Connection, flows: number, outcome: Outcome): ConnectionStatus {
  return {
    observedGeneration: generation,
    conditions: stamp(findingsOf(outcome), status?.conditions, generation),
    flows,
  };
}
