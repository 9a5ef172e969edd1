import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskReport, WindowsReport, WorkerReport } from '../../api/worker-report.ts';
import { MULLION_MAIN } from '../sandbox/mullion.ts';
import { type Supervised, Supervisor } from '../sandbox/supervisor.ts';
import { waitFor } from '../sandbox/wait.ts';

/** The least that a broker allows by default, so that a killed worker's tasks move soon. */
const QUICK_FLAGS = ['--session-timeout', '6s'];

/** Spares each worker the restart that sizes its heap. */
export const SIZED_HEAP = { NODE_OPTIONS: '--max-old-space-size=512' };

export interface WorkerStart {
  flags?: string[];
  env?: NodeJS.ProcessEnv;
  /** Another build of the command than the other workers run. */
  main?: string;
}

/** A `mullion worker` process. */
export class WorkerProcess {
  readonly process: Supervised;

  constructor(process: Supervised) {
    this.process = process;
  }

  /** Its log lines, parsed. */
  lines(): Record<string, unknown>[] {
    const text = this.process.log();
    const complete = text.slice(0, text.lastIndexOf('\n') + 1).split('\n');
    return complete.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  async get(path: string): Promise<Response> {
    const started = () => this.lines().find(({ message }) => message === 'Started');
    await this.process.ready(started);
    const port = started()![path.startsWith('/windows') ? 'windowsPort' : 'port'];
    return fetch(`http://127.0.0.1:${port}${path}`, { signal: AbortSignal.timeout(30_000) });
  }

  async status() {
    return (await (await this.get('/status')).json()) as WorkerReport;
  }

  async windows(query = '') {
    return (await (await this.get(`/windows${query}`)).json()) as WindowsReport;
  }

  /** Waits until the report passes `test`, and gives it. Fails with the log if the worker exits first. */
  async until(what: string, test: (report: WorkerReport) => unknown, timeoutMs = 120_000) {
    let last: WorkerReport | undefined;
    await waitFor(what, async () => test((last = await this.status())), {
      timeoutMs,
      giveUp: () => (this.process.running ? undefined : 'the worker exited'),
      explain: () => `${JSON.stringify(last)}\n${this.process.log().slice(-4000)}`,
    });
    return last!;
  }

  /** Waits until it has tasks and all of them run. */
  running() {
    return this.until(
      'its tasks to run',
      ({ tasks }) => tasks.length > 0 && tasks.every(({ phase }) => phase === 'Running'),
    );
  }

  /** Waits for a problem with this reason, of the worker or a task, and gives its message. */
  async problem(reason: string) {
    const find = (report: WorkerReport) => [report, ...report.tasks].find(({ problem }) => problem?.reason === reason);
    return find(await this.until(reason, find))!.problem!.message;
  }

  /** Waits for a flow with `stopAt` to complete, and fails with the log unless the worker then exits 0. */
  async completion(timeoutMs = 150_000) {
    const explain = () => this.process.log().slice(-4000);
    await waitFor('the worker to exit', () => !this.process.running, { timeoutMs, explain });
    const code = await this.process.exited;
    if (code !== 0) throw new Error(`The worker exited with ${code}:\n${explain()}`);
  }

  /** SIGTERM, which commits and leaves the group. */
  stop() {
    return this.process.kill('SIGTERM');
  }

  kill() {
    return this.process.kill('SIGKILL');
  }
}

/** Starts workers, and ends them all at `stop()`. */
export class Workers {
  private readonly supervisor = new Supervisor('workers');
  private readonly main: string;
  private started = 0;

  constructor(main = MULLION_MAIN) {
    this.main = main;
  }

  /** `manifests` are objects: a flow, and its store and Secrets if it has any. */
  start(manifests: object[], { flags = [], env, main = this.main }: WorkerStart = {}) {
    const file = join(this.supervisor.dir, `manifests-${this.started++}.yaml`);
    writeFileSync(file, manifests.map((manifest) => JSON.stringify(manifest)).join('\n---\n'));
    const argv = [process.execPath, main, 'worker', file, ...QUICK_FLAGS, ...flags];
    return new WorkerProcess(this.supervisor.start('worker', argv, { env }));
  }

  stop() {
    return this.supervisor.stop();
  }
}

export function total(tasks: readonly TaskReport[], count: (task: TaskReport) => number) {
  return tasks.reduce((sum, task) => sum + count(task), 0);
}
