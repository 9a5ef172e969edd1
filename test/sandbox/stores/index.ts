export * from './adapter.ts';
export * from './cassandra.ts';
export * from './certificates.ts';
export * from './ignite.ts';
export * from './postgres.ts';
export * from './server.ts';
