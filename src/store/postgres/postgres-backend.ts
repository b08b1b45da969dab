import { INTERRUPTED } from '../../model/run.ts';
import type { WriteSink } from '../../recording/write.ts';
import type { Logger } from '../../util/logger.ts';
import type { Backend } from '../contracts/store.ts';
import { Listeners } from '../listeners.ts';
import { Connector, Pool, type Sql } from './connection.ts';
import { PostgresProblems } from './postgres-problems.ts';
import { PostgresUpkeep } from './postgres-upkeep.ts';
import { Presence } from './presence.ts';
import { PostgresChangeFeed } from './reading/postgres-change-feed.ts';
import { PostgresReader } from './reading/postgres-reader.ts';
import { RUN_COLUMNS, type RunRow, runsOf } from './reading/rows.ts';
import { PostgresSearch } from './search/postgres-search.ts';
import { PostgresWriter } from './writing/postgres-writer.ts';

/** Writing and indexing have connections of their own, so that heavy queries cannot hold them up. */
const CONNECTIONS = { reading: 8, writing: 1, indexing: 1 };

/** Ends the imports and forks of servers that are gone, and forgets their holds. */
async function tidyAfterServers(sql: Sql, writer: WriteSink): Promise<void> {
  const isGone = 'server NOT IN (SELECT server FROM ocdt.live_servers)';
  await sql.all(`DELETE FROM ocdt.holds WHERE ${isGone}`);
  const select = `SELECT ${RUN_COLUMNS} FROM ocdt.runs WHERE status = 'running' AND gateway IS NULL AND ${isGone}`;
  for (const { runId, fork, startedAt } of await runsOf(sql, await sql.all<RunRow>(select))) {
    const ending = { status: 'interrupted', error: INTERRUPTED, endedAt: startedAt } as const;
    writer.write({ runId, patch: { ...ending, fork: fork && { ...fork, endReason: 'shutdown' } } });
  }
  await writer.settled();
}

/** A fleet's recordings in PostgreSQL. Any number of servers can have it open, while gateways copy to it. */
export async function openPostgres(url: string, logger: Logger): Promise<Backend> {
  const listeners = new Listeners(logger);
  const connector = new Connector(url);
  const presence = new Presence(connector, () => listeners.tell());
  await presence.connect();
  const pool = new Pool(connector, CONNECTIONS.reading);
  const writePool = new Pool(connector, CONNECTIONS.writing);
  const indexPool = new Pool(connector, CONNECTIONS.indexing);
  const writer = new PostgresWriter(writePool, presence.server);
  const changes = new PostgresChangeFeed(pool, listeners);
  const textSearch = new PostgresSearch({ pool, indexPool, writer, changes, logger });
  const upkeep = new PostgresUpkeep({ pool, presence, writer, logger });
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    textSearch.close();
    upkeep.close();
    await writer.close();
    presence.close();
    await Promise.all([pool.close(), writePool.close(), indexPool.close()]);
  };
  try {
    await tidyAfterServers(pool, writer);
  } catch (error) {
    await close();
    throw error;
  }
  changes.onChange(() => textSearch.indexSoon());
  textSearch.indexSoon();
  void upkeep.free();
  return {
    writer,
    reader: new PostgresReader(pool),
    changes,
    textSearch,
    upkeep,
    problems: new PostgresProblems(pool),
    close: () => {
      closed ??= close();
      return closed;
    },
  };
}
