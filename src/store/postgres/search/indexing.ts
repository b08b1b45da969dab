import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import { piecesOf, type Searched, searchedIn, systemPromptKey, textUnder } from '../../search-text.ts';
import { labelOf } from '../columns.ts';
import type { Sql } from '../connection.ts';
import { PostgresReader } from '../reading/postgres-reader.ts';
import { CHECKPOINT_COLUMNS, type CheckpointRow, storedHeaderOf } from '../reading/rows.ts';
import { CONTENT_LOCK } from '../schema/locks.ts';

const PAGE = 200;

const NEXT = `SELECT run, ${CHECKPOINT_COLUMNS},
    (SELECT doc FROM ocdt.checkpoints AS earlier WHERE run = checkpoints.run AND position = checkpoints.position - 1) AS previous
  FROM ocdt.checkpoints WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT ${PAGE}`;

/** What is searched in a checkpoint. Without the one before it, what merely goes on from there is included too. */
export function textsOf(header: CheckpointHeader, previous?: CheckpointHeader): Searched[] {
  const pair = previous ? [previous] : [];
  // A call's arguments count once, at its start.
  const texts = searchedIn({ ...header, index: pair.length }, pair).filter(
    ({ field }) => field !== 'args' || header.boundary !== 'after_tool_call',
  );
  const system = header.context?.system;
  const startsPrompt = typeof system === 'string' && system !== previous?.context?.system;
  return startsPrompt ? [...texts, { field: 'systemPrompt', key: systemPromptKey(system) }] : texts;
}

/** The text under each key, or '' where its content is gone. */
export async function readTexts(sql: Sql, keys: readonly string[], signal?: AbortSignal): Promise<string[]> {
  const jsons = await new PostgresReader(sql).contents(
    keys.map((key) => key.slice(1)),
    signal,
  );
  return Promise.all(keys.map(async (key, at) => (await textUnder(key, async () => jsons[at])) ?? ''));
}

/** Indexes the next checkpoints, and gives how far the index has come. Call it in a transaction; servers take turns. */
export async function indexPage(sql: Sql, end: number): Promise<number> {
  const [{ seq: start = 0 } = {}] = await sql.all<{ seq?: number }>('SELECT seq FROM ocdt.search_progress FOR UPDATE');
  if (start >= end) return start;
  await sql.all(`SELECT pg_advisory_xact_lock_shared(${CONTENT_LOCK})`);
  const rows = await sql.all<CheckpointRow & { run: number; previous: string | null }>(NEXT, [start, end]);
  const places = rows.flatMap((row) => {
    const header = storedHeaderOf(row);
    const repeated = header.origin === 'INHERITED' || header.origin === 'REPLAYED';
    const previous = row.previous === null ? undefined : storedHeaderOf({ ...row, doc: row.previous });
    return textsOf(header, previous).map(({ field, key }) => ({ run: row.run, seq: row.seq, field, key, repeated }));
  });
  const keys = [...new Set(places.map((place) => place.key))];
  const select = 'SELECT key FROM ocdt.texts WHERE key = ANY ($1) AND piece = 0';
  const known = new Set((await sql.all<{ key: string }>(select, [keys.map(labelOf)])).map((row) => row.key));
  const unknown = keys.filter((key) => !known.has(labelOf(key)));
  const pieces = (await readTexts(sql, unknown)).flatMap((text, at) => [...piecesOf(labelOf(unknown[at] ?? ''), text)]);
  await sql.all('INSERT INTO ocdt.texts SELECT * FROM unnest($1::text[], $2::int[], $3::text[])', [
    pieces.map((piece) => piece.key),
    pieces.map((piece) => piece.n),
    pieces.map((piece) => piece.text),
  ]);
  await sql.all('INSERT INTO ocdt.places SELECT * FROM jsonb_populate_recordset(NULL::ocdt.places, $1)', [
    JSON.stringify(places.map((place) => ({ ...place, key: labelOf(place.key) }))),
  ]);
  const reached = rows[PAGE - 1]?.seq ?? end;
  await sql.all('UPDATE ocdt.search_progress SET seq = $1', [reached]);
  return reached;
}
