import { hasFailed } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';
import { occurrencesOf } from '../../problem-tables.ts';
import { MEASURES } from '../../run-order.ts';
import { spentBy } from '../../totals.ts';
import type { Database } from '../database.ts';
import type { CheckpointLine } from '../runs/lines.ts';
import type { RunRecord } from '../runs/run-files.ts';
import type { RunSizes } from '../runs/run-size.ts';
import { UPDATE_FIGURES, UPSERT_RUN } from './index-schema.ts';

export interface IndexEntry extends RunRecord, RunSizes {
  checkpoints: readonly CheckpointLine[];
}

// Runs can come from outside with anything in their fields, and a row that cannot be bound would stop all recording.
const text = (value: unknown): string | null => (typeof value === 'string' ? value : null);
const figure = (value: unknown): number | null => (Number.isFinite(value) ? (value as number) : null);

/** In the order of the schema's labels. */
function labelsOf(run: DebugRun): (string | number | null)[] {
  const names = [
    run.agentId,
    run.sessionKey ?? run.sessionId,
    run.sessionId,
    run.trigger,
    run.channel,
    run.model,
    run.parentRunId,
    run.fork?.rootRunId,
    run.spawnedByRunId,
    run.experimentId,
  ];
  const kinds = Array.isArray(run.findingKinds) ? [...new Set(run.findingKinds.filter(text))] : [];
  return [
    run.runId,
    figure(run.startedAt) ?? 0,
    figure(run.review?.at),
    text(run.status) ?? '',
    text(run.mode) ?? '',
    ...names.map(text),
    kinds.length > 0 ? JSON.stringify(kinds) : null,
    ...[run.pinned === true, run.background === true, typeof run.experimentId === 'string'].map(Number),
  ];
}

export function putEntry(db: Database, { run, seq, checkpoints, bytes, forkBytes }: IndexEntry): void {
  const spent = spentBy(run);
  const tokens = [spent.input, spent.output, spent.cacheRead, spent.cacheWrite, spent.total, spent.cost];
  const measures = [...tokens, MEASURES.duration.of(run), run.review?.usage?.total, run.review?.usage?.cost];
  const values = [...[seq, bytes, forkBytes, run.import?.bytes, ...measures].map(figure), ...labelsOf(run)];
  const row =
    db.get<{ key: number; system_prompt: string | null }>(UPDATE_FIGURES, ...values) ??
    db.get<{ key: number; system_prompt: string | null }>(UPSERT_RUN, ...values, checkpoints[0]?.seq ?? seq);
  const key = row?.key ?? 0;
  putOccurrences(db, key, run);
  let systemPrompt = row?.system_prompt;
  for (const checkpoint of checkpoints) {
    const hash = text(checkpoint.context?.system);
    if (hash !== null && hash !== systemPrompt) {
      systemPrompt = hash;
      db.run('INSERT OR IGNORE INTO system_prompts VALUES (?, ?, ?)', checkpoint.seq, key, hash);
      db.run('UPDATE runs SET system_prompt = ? WHERE key = ?', hash, key);
    }
    const id = text(checkpoint.checkpointId) ?? '';
    db.run('INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)', checkpoint.seq, key, id);
    if (checkpoint.boundary.endsWith('_tool_call')) putCall(db, key, checkpoint);
  }
}

function putOccurrences(db: Database, key: number, run: DebugRun): void {
  db.run('DELETE FROM occurrences WHERE run = ?', key);
  for (const { problem, kind, harm, at, day, tokens, nanodollars } of occurrencesOf(run)) {
    const values = [key, problem, kind, harm, at, day, text(run.agentId) ?? '', tokens, nanodollars];
    db.run("INSERT INTO occurrences VALUES (?, ?, ?, ?, ?, ?, '', ?, ?, ?)", ...values);
  }
}

function putCall(db: Database, key: number, checkpoint: CheckpointLine): void {
  const finished = checkpoint.boundary === 'after_tool_call';
  const failed = hasFailed(checkpoint);
  const live = checkpoint.origin === 'LIVE';
  // Statistics need each finished live call. For the rest, a row for each tool and outcome is enough to find the run.
  const place = finished && live ? checkpoint.seq : -Number(failed);
  db.run(
    'INSERT OR IGNORE INTO tool_calls VALUES (?, ?, ?, ?, ?, ?, ?)',
    key,
    text(checkpoint.toolName) ?? '',
    place,
    ...[failed, live, finished].map(Number),
    figure(checkpoint.durationMs),
  );
  if (failed) db.run('UPDATE runs SET tool_failed = 1 WHERE key = ? AND tool_failed = 0', key);
}
