// The thread that `loadInThread` starts.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { namespaceOf } from '../../api/metadata.ts';
import type { Problem } from '../../api/problem.ts';
import { Failure } from '../failure.ts';
import { loadManifests, oneFlow, storeOf } from '../load.ts';
import type { LoadMessage, LoadRequest } from './load.ts';

const parent = parentPort!;
const { files, flowName, admitted } = workerData as LoadRequest;
const tell = (message: LoadMessage): void => parent.postMessage(message);

try {
  const manifests = await loadManifests(files, {
    admitted,
    warn: (report) => tell({ kind: 'warnings', report }),
    async checkPlan(spec) {
      tell({ kind: 'checkPlan', spec });
      const [problems] = (await once(parent, 'message')) as [Problem[]];
      return problems;
    },
  });
  const flow = oneFlow(manifests, flowName);
  const store = storeOf(manifests, flow);
  tell({ kind: 'loaded', loaded: { flow, store, secrets: manifests.secretsIn(namespaceOf(flow)) } });
} catch (error) {
  // An error that crosses to another thread loses its class.
  if (!(error instanceof Failure)) throw error;
  tell({ kind: 'failed', message: error.message, exitCode: error.exitCode });
}
