import { noSuchRun, UserError } from '../../../model/errors.ts';
import type { DebugRun } from '../../../model/run.ts';
import { type Content, type UnstoredLink, unstoredLinks } from '../../../recording/content.ts';
import type { Write } from '../../../recording/write.ts';
import { sanitizeCheckpoint, sanitizeRun } from '../../sanitize.ts';
import { tally } from '../../totals.ts';
import { changesRun, hashesNamedBy, repeatedCheckpoint } from '../../writes.ts';
import { labelOf } from '../columns.ts';
import type { Sql } from '../connection.ts';
import { RUN_COLUMNS, type RunRow, runsOf } from '../reading/rows.ts';
import { Batch, missingContent } from './batch.ts';

const STORED = `SELECT id, seq, ${RUN_COLUMNS},
    (SELECT coalesce(max(position) + 1, 0) FROM ocdt.checkpoints WHERE run = runs.key) AS length,
    ARRAY(SELECT id FROM ocdt.checkpoints WHERE id = ANY ($2) AND run = runs.key) AS taken
  FROM ocdt.runs WHERE id = ANY ($1)`;

interface RunState {
  run: DebugRun | undefined;
  revision?: number;
  length: number;
  /** Of the ids that this batch gives to checkpoints. */
  takenIds: Set<string>;
  pinnedHere?: boolean;
  changed?: boolean;
}

async function readStates(sql: Sql, writes: readonly Write[]): Promise<Map<string, RunState>> {
  const runIds = [...new Set(writes.map((write) => write.runId))];
  const checkpointIds = writes.flatMap(({ checkpoint, done }) => (checkpoint && done ? [checkpoint.checkpointId] : []));
  type Row = RunRow & { id: string; seq: number; length: number; taken: string[] };
  const rows = await sql.all<Row>(STORED, [runIds.map(labelOf), checkpointIds.map(labelOf)]);
  const runs = await runsOf(sql, rows);
  const byId = new Map(rows.map((row, at) => [row.id, { ...row, run: runs[at] }]));
  return new Map(
    runIds.map((runId) => {
      const row = byId.get(labelOf(runId));
      return [runId, { run: row?.run, revision: row?.seq, length: row?.length ?? 0, takenIds: new Set(row?.taken) }];
    }),
  );
}

/** Gives the reason if the write cannot be made. */
function applyTo(state: RunState, write: Write, batch: Batch): UserError | undefined {
  const { runId, checkpoint, patch } = write;
  const totals = state.run?.totals;
  const base = write.run ? { ...write.run, ...(totals && { totals }) } : state.run;
  if (!base) return noSuchRun(runId, 'runId');
  if (state.run?.gateway !== undefined && (write.run || checkpoint)) {
    return new UserError('CONFLICT', `The run "${runId}" is written by its gateway alone.`, 'runId');
  }
  if (checkpoint && state.takenIds.has(labelOf(checkpoint.checkpointId))) return repeatedCheckpoint(checkpoint);
  state.run = sanitizeRun({ ...base, ...patch });
  state.changed = true;
  if (patch && 'pinned' in patch) state.pinnedHere = patch.pinned === true;
  if (checkpoint) {
    state.takenIds.add(labelOf(checkpoint.checkpointId));
    state.run.totals = tally(totals, checkpoint);
    batch.addCheckpoint(sanitizeCheckpoint({ ...checkpoint, runId, index: state.length++ }));
  } else batch.touch(runId);
  return undefined;
}

async function addContent(sql: Sql, writes: readonly Write[], batch: Batch): Promise<void> {
  const values: { runId: string; content: Content }[] = [];
  const links = new Map<string, UnstoredLink>();
  for (const write of writes) {
    const { runId } = write;
    batch.use(runId, hashesNamedBy(write));
    for (const content of write.contents ?? []) values.push({ runId, content });
    for (const link of unstoredLinks(write.conversation)) {
      if (links.has(link.hash)) break;
      links.set(link.hash, link);
      values.push({ runId, content: link.message });
    }
  }
  const unstored = values.filter(({ content }) => content.json !== undefined);
  const missing = await missingContent(sql, new Set(unstored.map(({ content }) => content.hash)));
  for (const { runId, content } of unstored) {
    if (missing.has(content.hash)) batch.addValue(runId, content.hash, content.json ?? 'null');
    else batch.needed.add(content.hash);
  }
  for (const { hash, parent, message } of links.values()) batch.addLink(hash, parent.hash, message.hash);
}

/** Makes a server's writes in one transaction, and gives the reason for each that was refused. */
export async function commit(sql: Sql, writes: readonly Write[], server: number): Promise<Map<Write, UserError>> {
  const states = await readStates(sql, writes);
  const batch = new Batch();
  const refusals = new Map<Write, UserError>();
  for (const write of writes) {
    const refusal = changesRun(write) ? applyTo(states.get(write.runId) as RunState, write, batch) : undefined;
    if (refusal) refusals.set(write, refusal);
  }
  await addContent(
    sql,
    writes.filter((write) => !refusals.has(write)),
    batch,
  );
  for (const { run, changed, revision, pinnedHere } of states.values()) {
    if (run && changed) batch.addRun(run, { server, revision, pinnedHere });
  }
  await sql.all('SELECT ocdt.write_batch(NULL, $1, $2, $3, $4, $5, $6, $7)', batch.parameters);
  return refusals;
}
