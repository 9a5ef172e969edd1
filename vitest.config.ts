import { defineConfig } from 'vitest/config';

const suite = (name: string, options: object) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], ...options },
});

export default defineConfig({
  test: {
    projects: [
      suite('unit', { testTimeout: 60_000, isolate: false }),
      suite('integration', {
        testTimeout: 180_000,
        hookTimeout: 300_000,
        globalSetup: 'test/sandbox/shared-kafka.setup.ts',
      }),
      suite('e2e', { testTimeout: 300_000, hookTimeout: 600_000, fileParallelism: false }),
    ],
  },
});
