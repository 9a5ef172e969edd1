import { once } from 'node:events';
import grpc from '@grpc/grpc-js';
import type { Log } from '../../../system/log.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { KafkaFault, type KafkaFaultReason } from '../../../kafka/faults.ts';
import type { PublishRequest, SubscribeRequest, SubscribeResponse, TopicRequest } from '../protocol.ts';
import { CallError, checkToken, checkTopic, type AccessRules } from './access.ts';
import type { Topics } from './topics.ts';

type Duplex<Request, Response> = grpc.ServerDuplexStream<Request, Response>;

const STATUS_OF: Partial<Record<KafkaFaultReason, grpc.status>> = {
  TopicMissing: grpc.status.NOT_FOUND,
  AccessDenied: grpc.status.PERMISSION_DENIED,
  RecordTooLarge: grpc.status.INVALID_ARGUMENT,
  Closed: grpc.status.UNAVAILABLE,
};

function statusOf(error: unknown): grpc.status {
  if (error instanceof CallError) return error.code;
  if (error instanceof KafkaFault) return STATUS_OF[error.reason] ?? grpc.status.FAILED_PRECONDITION;
  return error instanceof Refusal ? grpc.status.INVALID_ARGUMENT : grpc.status.UNKNOWN;
}

/** The default iterator would destroy the stream when the requests end, with responses and the status still to go. */
function requestsOf<Request>(call: Duplex<Request, never>): AsyncIterableIterator<Request> {
  return call.iterator({ destroyOnReturn: false }) as AsyncIterableIterator<Request>;
}

async function send<Response>(call: Duplex<unknown, Response>, response: Response, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  if (!call.write(response)) await once(call, 'drain', { signal });
}

/** The calls of mullion.v1.StreamAdapter. */
export class AdapterService {
  private readonly topics: Topics;
  private readonly access: AccessRules;
  private readonly log: Log;

  constructor(topics: Topics, access: AccessRules, log: Log) {
    this.topics = topics;
    this.access = access;
    this.log = log;
  }

  handlers(): grpc.UntypedServiceImplementation {
    return {
      describeTopic: this.unary(({ topic }: TopicRequest) => this.topics.describe(topic)),
      createTopic: this.unary(async ({ topic, partitions }: TopicRequest & { partitions: number }) => {
        const created = await this.topics.create(topic, partitions);
        if (created) this.log.info('Created a topic.', { topic });
        return { created };
      }),
      deleteTopic: this.unary(async ({ topic }: TopicRequest) => {
        await this.topics.delete(topic);
        this.log.info('Deleted a topic.', { topic });
        return {};
      }),
      publish: this.stream<PublishRequest, object>((call, signal) => this.publish(call, signal)),
      subscribe: this.stream<SubscribeRequest, SubscribeResponse>((call, signal) => this.subscribe(call, signal)),
    };
  }

  private async publish(call: Duplex<PublishRequest, object>, signal: AbortSignal): Promise<void> {
    let checked: PublishRequest | undefined;
    for await (const request of requestsOf(call)) {
      if (request.topic !== checked?.topic || request.partition !== checked.partition) {
        checkTopic(this.access, request.topic);
        await this.topics.checkPartition(request.topic, request.partition);
        checked = request;
      }
      await this.topics.publish(request);
      await send(call, {}, signal);
    }
  }

  private async subscribe(call: Duplex<SubscribeRequest, SubscribeResponse>, signal: AbortSignal): Promise<void> {
    const requests = requestsOf(call);
    const nextRequest = async (): Promise<SubscribeRequest> => {
      const next = await requests.next();
      if (next.done) throw new CallError(grpc.status.OUT_OF_RANGE, 'The client stopped granting credits.');
      return next.value;
    };
    const first = await nextRequest();
    const { topic = '', partition = 0, keyPrefix = [] } = first;
    checkTopic(this.access, topic);
    await this.topics.checkPartition(topic, partition);
    let { credits } = first;
    for await (const records of this.topics.read(topic, partition, Buffer.from(keyPrefix), signal)) {
      while (credits === 0) credits += (await nextRequest()).credits;
      credits--;
      await send(call, { records }, signal);
    }
  }

  private unary<Request extends TopicRequest>(
    work: (request: Request) => Promise<object>,
  ): grpc.handleUnaryCall<Request, object> {
    return (call, reply) => {
      checkToken(this.access, call.metadata)
        .then(() => checkTopic(this.access, call.request.topic))
        .then(() => work(call.request))
        .then(
          (response) => reply(null, response),
          (error: unknown) => reply(this.failure(call, error)),
        );
    };
  }

  private stream<Request, Response>(
    work: (call: Duplex<Request, Response>, signal: AbortSignal) => Promise<void>,
  ): grpc.handleBidiStreamingCall<Request, Response> {
    return (call) => {
      const cancelled = new AbortController();
      call.once('cancelled', () => cancelled.abort());
      checkToken(this.access, call.metadata)
        .then(() => work(call, cancelled.signal))
        .then(
          () => call.end(),
          (error: unknown) => call.cancelled || call.emit('error', this.failure(call, error)),
        );
    };
  }

  private failure(call: { getPath(): string; getPeer(): string }, error: unknown): Partial<grpc.StatusObject> {
    const code = statusOf(error);
    const problem = error instanceof Error ? error.message : String(error);
    // Asking after a topic that is not there yet is how provisioning starts.
    if (code !== grpc.status.NOT_FOUND) {
      this.log.warn('A call failed.', {
        call: call.getPath(),
        peer: call.getPeer(),
        status: grpc.status[code],
        problem,
      });
    }
    return { code, details: code === grpc.status.UNKNOWN ? "The adapter's log says why." : problem };
  }
}
