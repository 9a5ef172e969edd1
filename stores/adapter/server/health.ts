import grpc from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { packagePath } from '../../../api/package-root.ts';
import { methodOf } from '../protocol.ts';

interface Request {
  service: string;
}

interface Response {
  status: number;
}

const STATUS = { serving: 1, notServing: 2, serviceUnknown: 3 };
const SERVICES = ['', 'mullion.v1.StreamAdapter'];

const service = protobuf
  .loadSync(packagePath('proto/grpc/health/v1/health.proto'))
  .resolveAll()
  .lookupService('Health');

const HEALTH = {
  check: methodOf<Request, Response>(service, 'Check'),
  watch: methodOf<Request, Response>(service, 'Watch'),
};

/**
 * Serves health checks, and gives the function that says goodbye to watchers. It speaks for the adapter alone:
 * restarting the adapter would not mend Kafka, and clients learn of Kafka's trouble from their own calls.
 */
export function serveHealth(server: grpc.Server): () => void {
  const watchers = new Set<grpc.ServerWritableStream<Request, Response>>();
  server.addService(HEALTH, {
    check({ request }: grpc.ServerUnaryCall<Request, Response>, reply: grpc.sendUnaryData<Response>) {
      if (SERVICES.includes(request.service)) reply(null, { status: STATUS.serving });
      else reply({ code: grpc.status.NOT_FOUND, details: 'There is no such service.' });
    },
    watch(call: grpc.ServerWritableStream<Request, Response>) {
      watchers.add(call.once('cancelled', () => watchers.delete(call)));
      call.write({ status: SERVICES.includes(call.request.service) ? STATUS.serving : STATUS.serviceUnknown });
    },
  });
  return () => {
    for (const call of watchers) {
      call.write({ status: STATUS.notServing });
      call.end();
    }
  };
}
