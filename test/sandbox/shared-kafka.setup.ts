import type { TestProject } from 'vitest/node';
import { startKafka } from './kafka.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    /** The bootstrap address of the broker that the integration tests share. */
    kafka: string;
  }
}

export default async function setup(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  const running = process.env.MULLION_TEST_KAFKA;
  const kafka = running ? undefined : await startKafka();
  project.provide('kafka', running || kafka!.bootstrap);
  return kafka?.stop;
}
