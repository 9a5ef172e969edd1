import type { WorkerProblem } from '../../api/worker-report.ts';
import { keyOf, type ObjectName } from '../kube/objects.ts';

export interface SyncTrouble {
  readonly store: string;
  readonly problem: WorkerProblem;
}

/** Carries what workers say of their store from the flows' reconcilers to the store's. */
export class SyncBoard {
  private readonly troubles = new Map<string, SyncTrouble & { readonly flow: ObjectName }>();
  private readonly wake: (store: ObjectName) => void;

  constructor(wake: (store: ObjectName) => void) {
    this.wake = wake;
  }

  set({ namespace, name }: ObjectName, trouble: SyncTrouble | undefined): void {
    const flow = { namespace, name };
    const before = this.troubles.get(keyOf(flow));
    if (before?.store === trouble?.store && before?.problem.reason === trouble?.problem.reason) return;
    if (trouble) this.troubles.set(keyOf(flow), { ...trouble, flow });
    else this.troubles.delete(keyOf(flow));
    for (const either of [before, trouble]) if (either) this.wake({ namespace, name: either.store });
  }

  /** That of the first flow by name. */
  troubleOf({
    namespace,
    name,
  }: ObjectName): { readonly flow: ObjectName; readonly problem: WorkerProblem } | undefined {
    const troubles = [...this.troubles.values()].filter(
      ({ flow, store }) => flow.namespace === namespace && store === name,
    );
    return troubles.sort((a, b) => a.flow.name.localeCompare(b.flow.name))[0];
  }
}
