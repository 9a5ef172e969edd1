import { extname } from 'node:path';
import { Worker as Thread } from 'node:worker_threads';
import type { AggregationFlow, FlowSpec } from '../../api/flow.ts';
import type { SecretValues } from '../../api/secret-manifests.ts';
import type { WindowStore } from '../../api/store.ts';
import { Failure } from '../failure.ts';

export interface LoadRequest {
  readonly files: readonly string[];
  readonly flowName: string | undefined;
  readonly admitted: boolean;
}

export interface Loaded {
  readonly flow: AggregationFlow;
  readonly store: WindowStore | undefined;
  /** Those of the files that are in the flow's namespace. */
  readonly secrets: SecretValues;
}

/** What the thread says. `checkPlan` is answered with the problems, and either of the last two ends the thread. */
export type LoadMessage =
  | { readonly kind: 'checkPlan'; readonly spec: FlowSpec }
  | { readonly kind: 'warnings'; readonly report: string }
  | { readonly kind: 'failed'; readonly message: string; readonly exitCode: Failure['exitCode'] }
  | { readonly kind: 'loaded'; readonly loaded: Loaded };

const THREAD_URL = new URL(`load-thread${extname(import.meta.url)}`, import.meta.url);

/**
 * Reads and checks a worker's manifests in a thread. A module cannot be unloaded, but a thread's go with it, so the
 * worker does not hold YAML, Ajv and CEL's interpreter for life. Plans are checked here, where the engine is needed anyway.
 */
export async function loadInThread(request: LoadRequest): Promise<Loaded> {
  const readsStdin = request.files.includes('-');
  const thread = new Thread(THREAD_URL, { workerData: request, stdin: readsStdin });
  try {
    return await new Promise<Loaded>((resolve, reject) => {
      if (thread.stdin) process.stdin.on('error', reject).pipe(thread.stdin);
      thread.on('error', reject).on('message', (message: LoadMessage) => {
        if (message.kind === 'checkPlan') answerPlanCheck(thread, message.spec).catch(reject);
        else if (message.kind === 'warnings') console.error(message.report);
        else if (message.kind === 'failed') reject(new Failure(message.message, message.exitCode));
        else resolve(message.loaded);
      });
    });
  } finally {
    // The thread gives up on input that is too long, and the rest must not keep the command alive.
    if (readsStdin) process.stdin.destroy();
    await thread.terminate();
  }
}

async function answerPlanCheck(thread: Thread, spec: FlowSpec): Promise<void> {
  const { checkPlan } = await import('../../engine/plan/check.ts');
  thread.postMessage(checkPlan(spec, { finite: false }));
}
