import type { RunFilter } from '../../contracts/filter.ts';
import type { SessionRow } from '../../contracts/reader.ts';
import { paceReading } from '../background.ts';
import { conditionsOf } from './run-filter.ts';
import type { RunIndex } from './run-index.ts';

const RUNS_AT_ONCE = 2000;

/** All sessions that have a matching run, the latest first. The runs are read in slices. */
export async function sessionsOf(index: RunIndex, filter: RunFilter, signal?: AbortSignal): Promise<SessionRow[]> {
  const { sql, values } = conditionsOf(filter);
  const select = `SELECT session AS key, mode, max(started) AS lastStartedAt FROM runs INDEXED BY runs_by_session
    WHERE session >= ? AND session <= ? AND mode <> 'fork' AND parent IS NULL AND ${sql.join(' AND ')}
    GROUP BY session, mode`;
  const bounds = `SELECT min(session) AS first, max(session) AS last FROM (
    SELECT session FROM runs INDEXED BY runs_by_session WHERE session > ? ORDER BY session LIMIT ${RUNS_AT_ONCE})`;
  const sessions: SessionRow[] = [];
  const only = filter.sessionKey;
  for (let after = ''; ; ) {
    await paceReading();
    signal?.throwIfAborted();
    const { first = null, last = null } =
      only === undefined
        ? (index.db.get<Record<'first' | 'last', string | null>>(bounds, after) ?? {})
        : { first: only, last: only };
    if (first === null || last === null) break;
    for (const row of index.db.all<SessionRow>(select, first, last, ...values)) sessions.push({ ...row });
    if (only !== undefined) break;
    after = last;
  }
  return sessions.sort((a, b) => b.lastStartedAt - a.lastStartedAt);
}
