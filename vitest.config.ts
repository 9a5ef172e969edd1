import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Tests mostly wait for servers, so two files at a time suit even two cores.
const WORKERS = Math.max(2, Math.floor(availableParallelism() / 2));

const SHARED_KAFKA = 'test/sandbox/shared-kafka.setup.ts';

const SUITES = {
  unit: { testTimeout: 60_000, isolate: false },
  integration: { testTimeout: 180_000, hookTimeout: 300_000, globalSetup: SHARED_KAFKA },
  e2e: { testTimeout: 400_000, hookTimeout: 900_000 },
  moves: { testTimeout: 900_000, hookTimeout: 900_000, globalSetup: SHARED_KAFKA, maxWorkers: 1 },
  upgrade: { testTimeout: 900_000, hookTimeout: 900_000, globalSetup: SHARED_KAFKA, maxWorkers: 1 },
};

export default defineConfig({
  test: {
    projects: Object.entries(SUITES).map(([name, options], groupOrder) => ({
      test: { name, include: [`test/${name}/**/*.test.ts`], maxWorkers: WORKERS, sequence: { groupOrder }, ...options },
    })),
  },
});
