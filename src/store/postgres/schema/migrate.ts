import { UserError } from '../../../model/errors.ts';
import { DatabaseFailure, type Sql } from '../connection.ts';
import { FUNCTIONS } from './functions.ts';
import { MIGRATION_LOCK } from './locks.ts';
import { PROBLEMS_AND_MEASURES } from './problems.ts';
import { TABLES } from './tables.ts';

/** The schema's version is the number of these that have run. Add to the list, and never change a released one. */
const MIGRATIONS = [
  `${TABLES}; ${FUNCTIONS}`,
  // No table changes, but a server of the first version would pass over what a fork's answers rest on.
  "COMMENT ON COLUMN checkpoints.doc IS 'JSON, with its version in v'",
  PROBLEMS_AND_MEASURES,
];
const MIN_POSTGRES = 14;
const NO_PRIVILEGE = '42501';

const STATE = `SELECT current_setting('server_version_num')::int / 10000 AS postgres, current_setting('server_encoding') AS encoding,
  EXISTS (SELECT FROM pg_namespace WHERE nspname = 'ocdt') AS "hasSchema",
  (SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = 'ocdt') AS comment`;

interface State {
  postgres: number;
  encoding: string;
  hasSchema: boolean;
  /** It holds the version, which any role can read there. */
  comment: string | null;
}

async function checkedState(sql: Sql): Promise<{ version: number; hasSchema: boolean }> {
  const [{ postgres, encoding, hasSchema, comment }] = (await sql.all<State>(STATE)) as [State];
  const version = Number(/^ocdt schema (\d+)$/.exec(comment ?? '')?.[1] ?? 0);
  const problem = [
    postgres < MIN_POSTGRES && `is PostgreSQL ${postgres}, and ${MIN_POSTGRES} or later is needed`,
    encoding !== 'UTF8' && `has the encoding ${encoding}, and UTF8 is needed`,
    version > MIGRATIONS.length &&
      `has schema version ${version}, and this version knows up to ${MIGRATIONS.length}. Upgrade @ocdb/plugin`,
  ].find(Boolean);
  if (problem) throw new UserError('UNSUPPORTED', `The database ${problem}.`);
  return { version, hasSchema };
}

/** Makes the schema, or brings it up to date: all or nothing. `session` is one connection; drop it if this throws. */
export async function migrate(session: Sql): Promise<void> {
  if ((await checkedState(session)).version === MIGRATIONS.length) return;
  try {
    // Taken before the transaction, which then sees what another did while this one waited.
    await session.all(`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
    const { version, hasSchema } = await checkedState(session);
    if (version < MIGRATIONS.length) {
      await session.all(`BEGIN;
        ${hasSchema ? '' : 'CREATE SCHEMA ocdt;'} SET LOCAL search_path = ocdt;
        ${MIGRATIONS.slice(version).join(';')};
        REVOKE ALL ON FUNCTION take_seqs, write_batch, release_content, remove_runs, free_garbage,
          join_fleet, missing_content, mirror_batch FROM PUBLIC;
        COMMENT ON SCHEMA ocdt IS 'ocdt schema ${MIGRATIONS.length}';
        COMMIT`);
    }
    await session.all(`SELECT pg_advisory_unlock(${MIGRATION_LOCK})`);
  } catch (error) {
    if (!(error instanceof DatabaseFailure) || error.sqlState !== NO_PRIVILEGE) throw error;
    const remedy = 'Start `ocdt serve --database-url` once, as a role that owns the database.';
    throw new UserError(
      'FORBIDDEN',
      `The schema has to be made or upgraded, and this role may not. ${remedy} (${error.message})`,
    );
  }
}
