import type { FlowContext } from '../context.ts';
import type { LogCache } from '../state/log-cache.ts';
import { Standby } from '../tasks/standby.ts';
import { Task } from '../tasks/task.ts';
import { type Assignment, NO_ASSIGNMENT, parseTaskId, type TaskId } from './assignor.ts';

/** The tasks and standbys that run on this worker. A task that stays through a rebalance is never touched. */
export class Crew {
  private readonly context: FlowContext;
  private readonly confirm: () => Promise<void>;
  private readonly running = new Map<TaskId, Task>();
  private readonly following = new Map<TaskId, Standby>();
  private readonly leaving = new Map<TaskId, Promise<void>>();

  constructor(context: FlowContext, confirm: () => Promise<void>) {
    this.context = context;
    this.confirm = confirm;
  }

  get tasks(): Task[] {
    return [...this.running.values()];
  }

  get standbys(): Standby[] {
    return [...this.following.values()];
  }

  apply({ tasks, standbys }: Assignment): void {
    for (const id of this.running.keys()) if (!tasks.includes(id)) this.dismiss(id);
    for (const id of tasks) if (!this.running.has(id)) this.engage(id);
    for (const id of this.following.keys()) if (!standbys.includes(id)) void this.release(id);
    for (const id of standbys) {
      if (!this.following.has(id)) this.following.set(id, new Standby(this.context, parseTaskId(id)));
    }
  }

  /** Starts the first stage's tasks again, so that they see the source topics as they now are. */
  restartSources(): void {
    for (const [id, task] of [...this.running]) {
      if (task.place.stage > 0) continue;
      this.dismiss(id);
      this.engage(id);
    }
  }

  /** Resolves once every task has made its last commit. */
  async stop(): Promise<void> {
    this.apply(NO_ASSIGNMENT);
    await Promise.all(this.leaving.values());
  }

  private engage(id: TaskId): void {
    const ready = Promise.all([this.release(id), this.leaving.get(id)]).then(([cache]) => cache);
    this.running.set(id, new Task(this.context, parseTaskId(id), { ready, confirm: this.confirm }));
  }

  private dismiss(id: TaskId): void {
    this.leaving.set(id, this.running.get(id)!.stop());
    this.running.delete(id);
  }

  private release(id: TaskId): Promise<LogCache | undefined> | undefined {
    const standby = this.following.get(id);
    this.following.delete(id);
    return standby?.release();
  }
}
