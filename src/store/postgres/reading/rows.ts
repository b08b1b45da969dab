import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { DebugRun } from '../../../model/run.ts';
import { isCurrent, upgradeCheckpoint, upgradeRun, withFetchedValues } from '../../upgrade.ts';
import { labelOf } from '../columns.ts';
import type { Sql } from '../connection.ts';

export const RUN_COLUMNS = 'runs.doc, runs.pinned_here';
export const CHECKPOINT_COLUMNS = 'checkpoints.doc, checkpoints.seq, checkpoints.position';

export interface RunRow {
  doc: string;
  pinned_here: boolean | null;
}

export interface CheckpointRow {
  doc: string;
  seq: number;
  position: number;
}

function parseDoc<Stored>(doc: string): { record: Stored; isOld: boolean } {
  const { v: version, ...record } = JSON.parse(doc) as JsonObject;
  return { record: record as Stored, isOld: !isCurrent(version) };
}

/** The rows for each key, in the keys' order. The statement takes their labels, and gives each row's as `asked`. */
export async function lookUp<Row>(
  sql: Sql,
  select: string,
  keys: readonly string[],
  signal?: AbortSignal,
): Promise<Row[][]> {
  if (keys.length === 0) return [];
  const labels = keys.map(labelOf);
  const rows = Map.groupBy(await sql.all<Row & { asked: string }>(select, [labels], signal), (row) => row.asked);
  return labels.map((label) => rows.get(label) ?? []);
}

export async function readContents(
  sql: Sql,
  hashes: readonly string[],
  signal?: AbortSignal,
): Promise<(string | undefined)[]> {
  const select = 'SELECT hash AS asked, json FROM ocdt.content WHERE hash = ANY ($1) AND json IS NOT NULL';
  return (await lookUp<{ json: string }>(sql, select, hashes, signal)).map(([row]) => row?.json);
}

export async function readValues(sql: Sql, hashes: readonly string[], signal?: AbortSignal): Promise<unknown[]> {
  return (await readContents(sql, hashes, signal)).map((json): unknown =>
    json === undefined ? undefined : JSON.parse(json),
  );
}

export async function readRuns(
  sql: Sql,
  runIds: readonly string[],
  signal?: AbortSignal,
): Promise<(DebugRun | undefined)[]> {
  const select = `SELECT id AS asked, ${RUN_COLUMNS} FROM ocdt.runs WHERE id = ANY ($1)`;
  const rows = (await lookUp<RunRow>(sql, select, [...new Set(runIds)], signal)).flat();
  const runs = new Map((await runsOf(sql, rows)).map((run) => [run.runId, run]));
  return runIds.map((runId) => runs.get(runId));
}

/** Old rows are upgraded as they are read, because a gateway of an earlier release may go on writing them. */
export function runsOf(sql: Sql, rows: readonly RunRow[]): Promise<DebugRun[]> {
  const parsed = rows.map(({ doc, pinned_here: pinned }) => {
    const { record, isOld } = parseDoc<DebugRun>(doc);
    return { run: pinned === null ? record : { ...record, pinned }, isOld };
  });
  return withFetchedValues(
    (read) => parsed.map(({ run, isOld }) => (isOld ? upgradeRun(run, read) : run)),
    (hashes) => readValues(sql, hashes),
  );
}

function parseCheckpoint({ doc, seq, position }: CheckpointRow): { header: CheckpointHeader; isOld: boolean } {
  const { record, isOld } = parseDoc<CheckpointHeader>(doc);
  return { header: Object.assign(record, { seq, index: position }), isOld };
}

/** Not upgraded, so only for what every release stored alike: ids and hashes. */
export const storedHeaderOf = (row: CheckpointRow): CheckpointHeader => parseCheckpoint(row).header;

export async function headersOf(sql: Sql, rows: readonly CheckpointRow[]): Promise<CheckpointHeader[]> {
  const parsed = rows.map(parseCheckpoint);
  const runs = await readRuns(
    sql,
    parsed.filter(({ isOld }) => isOld).map(({ header }) => header.runId),
  );
  const runsById = new Map(runs.map((run) => [run?.runId, run]));
  return withFetchedValues(
    (read) =>
      parsed.map(({ header, isOld }) => {
        const run = isOld && runsById.get(header.runId);
        return run ? { ...upgradeCheckpoint(header, { run, read }), index: header.index } : header;
      }),
    (hashes) => readValues(sql, hashes),
  );
}
