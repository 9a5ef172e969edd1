import type { MethodDefinition } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { packagePath } from '../../api/package-root.ts';

export interface TopicRequest {
  topic: string;
}

export interface TopicDescription {
  partitions: number;
  cleanupPolicy: string;
}

export interface StreamRecord {
  key: Buffer;
  value?: Buffer;
  tombstone?: boolean;
}

export interface PublishRequest extends TopicRequest {
  partition: number;
  records: readonly StreamRecord[];
}

export interface SubscribeRequest {
  topic?: string;
  partition?: number;
  keyPrefix?: Buffer;
  credits: number;
}

export interface SubscribeResponse {
  records: StreamRecord[];
}

/** Well above a Kafka batch of the usual size, and bounds what one call can make the other side hold. */
export const MESSAGE_LIMITS = {
  'grpc.max_receive_message_length': 16 << 20,
  'grpc.max_send_message_length': 16 << 20,
};

export const ADAPTER_PROTO = protobuf.loadSync(packagePath('proto/mullion/v1/adapter.proto')).resolveAll();

/** What grpc-js needs to know of one method of a .proto file. */
export function methodOf<Request, Response>(
  service: protobuf.Service,
  name: string,
): MethodDefinition<Request, Response> {
  const method = service.methods[name] as protobuf.Method;
  const request = service.lookupType(method.requestType);
  const response = service.lookupType(method.responseType);
  const encoder = (type: protobuf.Type) => (message: unknown) => type.encode(message as object).finish() as Buffer;
  return {
    path: `/${service.fullName.slice(1)}/${name}`,
    requestStream: Boolean(method.requestStream),
    responseStream: Boolean(method.responseStream),
    requestSerialize: encoder(request),
    requestDeserialize: (bytes) => request.decode(bytes) as Request,
    responseSerialize: encoder(response),
    responseDeserialize: (bytes) => response.decode(bytes) as Response,
  };
}

const service = ADAPTER_PROTO.lookupService('mullion.v1.StreamAdapter');

export const STREAM_ADAPTER = {
  describeTopic: methodOf<TopicRequest, TopicDescription>(service, 'DescribeTopic'),
  createTopic: methodOf<TopicRequest & { partitions: number }, { created: boolean }>(service, 'CreateTopic'),
  deleteTopic: methodOf<TopicRequest, object>(service, 'DeleteTopic'),
  publish: methodOf<PublishRequest, object>(service, 'Publish'),
  subscribe: methodOf<SubscribeRequest, SubscribeResponse>(service, 'Subscribe'),
};
