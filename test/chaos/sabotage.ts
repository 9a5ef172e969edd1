// make chaos-sabotage: breaks one safeguard at a time in a copy of the build, and expects the harness to notice.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../api/package-root.ts';
import { Supervisor } from '../sandbox/index.ts';
import { runRound, startArena } from './round.ts';

const SABOTAGE = {
  fencing: {
    file: 'kafka/names.js',
    sound: '.task-${stage}-${task}`',
    broken: '.task-${stage}-${task}-${process.pid}`',
    only: /SIGSTOP as a commit begins/,
  },
  'the aborted-record filter': {
    file: 'kafka/records/batches.js',
    sound: 'new AbortTracker(aborted)',
    broken: 'new AbortTracker([])',
    only: /connections cut/,
  },
  "the shuffle's watermark minimum": {
    file: 'engine/time/watermarks.js',
    sound: 'watermark: lowest(active',
    broken: 'watermark: highest(active',
    only: /connections cut/,
  },
};

function sabotagedBuild(folder: string, { file, sound, broken }: (typeof SABOTAGE)['fencing']) {
  for (const name of ['dist', 'proto', 'package.json'])
    cpSync(packagePath(name), join(folder, name), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  const path = join(folder, 'dist', file);
  const code = readFileSync(path, 'utf8');
  if (!code.includes(sound)) throw new Error(`${file} no longer holds "${sound}". Update this script.`);
  writeFileSync(
    path,
    code.replace(sound, () => broken),
  );
  return join(folder, 'dist/cli/main.js');
}

const scratch = new Supervisor('sabotage');
const arena = await startArena();
let unnoticed = 0;
for (const [index, [name, sabotage]] of Object.entries(SABOTAGE).entries()) {
  const main = sabotagedBuild(join(scratch.dir, String(index)), sabotage);
  const { violations } = await runRound(arena, {
    seed: 1,
    flows: ['tumbling'],
    workerFaults: 4,
    serverFaults: 0,
    only: sabotage.only,
    main,
  });
  console.log(
    `Without ${name}: ${violations.length} violations. ${violations[0]?.slice(0, 200) ?? 'THE HARNESS SAW NOTHING.'}`,
  );
  if (violations.length === 0) unnoticed++;
}
await Promise.all([arena.stop(), scratch.stop()]);
process.exit(unnoticed === 0 ? 0 : 1);
