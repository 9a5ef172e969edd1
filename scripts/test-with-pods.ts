// Runs the end-to-end tests, or says loudly that this machine cannot. In CI that is a failure.
import { spawnSync } from 'node:child_process';
import { whyNoPods } from '../test/sandbox/cluster/cluster.ts';

const obstacle = await whyNoPods();
if (obstacle) {
  const bar = '!'.repeat(100);
  console.error(`\n${bar}\nTHE END-TO-END TESTS DID NOT RUN: they need pods, and ${obstacle}.\n${bar}\n`);
  process.exitCode = process.env.CI ? 1 : 0;
} else {
  process.exitCode = spawnSync('vitest', ['run', '--project', 'e2e'], { stdio: 'inherit' }).status ?? 1;
}
