#!/usr/bin/env node
// Nothing is imported until the version is known, since an old Node would fail on that with a puzzling error.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`mullion needs Node.js 20.19 or later, and this is ${process.version}. Install Node.js 24.`);
  process.exitCode = 1;
} else {
  void start();
}

async function start(): Promise<void> {
  // This starts the process again, so whatever were loaded before it would be loaded twice.
  if (process.argv[2] === 'worker') (await import('../worker/heap.ts')).sizeHeap();
  await (await import('./program.ts')).main(process.argv);
}
