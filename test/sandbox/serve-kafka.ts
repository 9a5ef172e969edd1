// Keeps a broker running until Ctrl-C, so that repeated test runs need not each start one.
import { startKafka } from './kafka.ts';

const kafka = await startKafka();
console.log(`export MULLION_TEST_KAFKA=${kafka.bootstrap}`);
