import { afterAll, beforeAll } from 'vitest';
import { Postgres } from '../../demo/harness/postgres.ts';

export { query } from '../../demo/harness/postgres.ts';

/** A real PostgreSQL server for the tests of one file. Each test makes a database of its own in it. */
export function usePostgres() {
  const postgres = {} as { server: Postgres };
  beforeAll(async () => {
    postgres.server = await Postgres.start();
  }, 300_000);
  afterAll(() => postgres.server?.dispose(), 60_000);
  return postgres;
}
