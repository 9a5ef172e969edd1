import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { freePort } from '../../sandbox/index.ts';
import type { Ignite } from '../../sandbox/stores/index.ts';
import { connect, fault, restore, row, stored, tableName } from './support.ts';

/** What must hold on both of Ignite's SQL engines, beyond the contract. */
export function igniteCases(server: () => Ignite) {
  it("opens a table of schema version 1, and writes rows that Ignite's JDBC driver reads", async () => {
    await server().sql(readFileSync('test/fixtures/stores/ignite-v1.sql', 'utf8'));
    const { store, admin } = await connect(server(), server().backend('fixture'));
    expect(await admin.verify()).toEqual({ schemaVersion: 1 });
    const task = { job: 'job', task: 3 };
    const rows = [row(0, 9), row(1, 10, { entry: Buffer.alloc(70_000), start: null }), row(2, 11, { closed: true })];
    await store.apply(task, rows);
    const columns = 'job, task, step, aggregation_key, "TIMESTAMP", "RESULT"';
    expect(await server().jdbc(`SELECT ${columns} FROM fixture WHERE NOT closed_window ORDER BY id`)).toEqual([
      'job|3|totals|"k0"|2024-01-01 12:00:00.0|{"n":9}',
      'job|3|totals|"k1"|null|{"n":10}',
    ]);
    await server().sql('DELETE FROM fixture WHERE id = 1');
    expect(await restore(store, task)).toEqual([rows[0]!, rows[2]!].map(stored));
  });

  it("names all that is wrong with someone else's table", async () => {
    const name = tableName();
    await server().sql(`CREATE TABLE ${name} (id INT PRIMARY KEY, job VARCHAR)`);
    const { admin } = await connect(server(), server().backend(name));
    expect(await fault(admin.provision())).toContain(`lacks CACHE_NAME=${name}`);
    await server().sql(`DROP TABLE ${name}`);
    const settings = `CACHE_NAME=${name},WRITE_SYNCHRONIZATION_MODE=PRIMARY_SYNC`;
    await server().sql(`CREATE TABLE ${name} (id INT PRIMARY KEY, job VARCHAR) WITH "${settings}"`);
    const problem = await fault(admin.provision());
    for (const part of ['lacks the column ENTRY', 'column ID', 'FULL_SYNC', 'VALUE_TYPE', 'ATOMICITY=TRANSACTIONAL']) {
      expect(problem).toContain(part);
    }
  });

  it('passes over an endpoint that is down', async () => {
    const endpoints = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${server().port}`];
    for (let attempt = 0; attempt < 6; attempt++) {
      const { admin } = await connect(server(), server().backend('absent', { endpoints }));
      expect(await fault(admin.verify())).toMatch(/^SchemaMismatch/);
    }
  });
}
