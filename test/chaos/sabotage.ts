// make chaos-sabotage: breaks one safeguard at a time in a copy of the build, and expects the harness to notice.
// An argument picks the safeguards whose names contain it.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../api/package-root.ts';
import { Supervisor } from '../sandbox/index.ts';
import { runRound, startArena } from './round.ts';

/** A fault's timing is not seeded, so one round may never meet the missing safeguard. */
const MOST_ROUNDS = 4;

type Edit = [file: string, sound: string, broken: string];

const SABOTAGE: Record<string, { edits: Edit[]; only: RegExp }> = {
  fencing: {
    edits: [['kafka/names.js', '.task-${stage}-${task}`', '.task-${stage}-${task}-${process.pid}`']],
    only: /SIGSTOP as a commit begins/,
  },
  'the aborted-record filter': {
    edits: [['kafka/records/batches.js', 'new AbortTracker(aborted)', 'new AbortTracker([])']],
    only: /connections cut/,
  },
  "the shuffle's watermark minimum": {
    edits: [['engine/time/watermarks.js', 'watermark: lowest(active', 'watermark: highest(active']],
    only: /connections cut/,
  },
  'a check of the local disk against the log': {
    edits: [
      [
        'worker/state/replica.js',
        'this.stage.state.apply(id, value)',
        'this.fromDisk || this.stage.state.apply(id, value)',
      ],
      ['worker/tasks/restore.js', 'if (!state.matches(checkpoint))', 'if (!fromDisk && !state.matches(checkpoint))'],
    ],
    only: /kill -9 at random/,
  },
};

function sabotagedBuild(folder: string, edits: Edit[]) {
  for (const name of ['dist', 'proto', 'package.json'])
    cpSync(packagePath(name), join(folder, name), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  for (const [file, sound, broken] of edits) {
    const path = join(folder, 'dist', file);
    const code = readFileSync(path, 'utf8');
    if (!code.includes(sound)) throw new Error(`${file} no longer holds "${sound}". Update this script.`);
    writeFileSync(
      path,
      code.replace(sound, () => broken),
    );
  }
  return join(folder, 'dist/cli/main.js');
}

const scratch = new Supervisor('sabotage');
const arena = await startArena();
let unnoticed = 0;
for (const [index, [name, sabotage]] of Object.entries(SABOTAGE).entries()) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  const main = sabotagedBuild(join(scratch.dir, String(index)), sabotage.edits);
  let violations: string[] = [];
  for (let seed = 1; seed <= MOST_ROUNDS && violations.length === 0; seed++) {
    const round = { seed, flows: ['tumbling'], workerFaults: 6 * seed, serverFaults: 0, only: sabotage.only, main };
    ({ violations } = await runRound(arena, round));
  }
  console.log(
    `Without ${name}: ${violations.length} violations. ${violations[0]?.slice(0, 200) ?? 'THE HARNESS SAW NOTHING.'}`,
  );
  if (violations.length === 0) unnoticed++;
}
await Promise.all([arena.stop(), scratch.stop()]);
process.exit(unnoticed === 0 ? 0 : 1);
