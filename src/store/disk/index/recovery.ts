import { messageOf } from '../../../model/errors.ts';
import type { DebugRun, RunTotals } from '../../../model/run.ts';
import { INTERRUPTED } from '../../../model/run.ts';
import { createPacer } from '../../../util/pacer.ts';
import { tally } from '../../totals.ts';
import type { ContentDb } from '../content/content-db.ts';
import { folderNameOf } from '../layout.ts';
import type { RunFiles, RunRecord } from '../runs/run-files.ts';
import { sizesOf } from '../runs/run-size.ts';
import type { IndexEntry } from './index-rows.ts';
import type { RunIndex } from './run-index.ts';

export interface RecoveryParts {
  content: ContentDb;
  files: RunFiles;
  index: RunIndex;
  /** Gives a sequence number above all that were used, `seen` included. */
  nextSeq(seen: number): number;
  warn(message: string): void;
}

/** Reads a run that no process is recording. One that is still open is closed as `interrupted`. */
export function recoverRun(record: RunRecord, { content, files, nextSeq }: RecoveryParts): IndexEntry {
  const { runId } = record.run;
  const checkpoints = files.readCheckpoints(runId);
  const last = checkpoints.at(-1);
  let recovered = record;
  // A crash can fall between the checkpoints and run.json, which then lags behind them.
  if (record.run.status === 'running' || (last?.seq ?? 0) > record.seq) {
    const run: DebugRun = { ...record.run, totals: checkpoints.reduce<RunTotals | undefined>(tally, undefined) };
    if (run.status === 'running') {
      Object.assign(run, { status: 'interrupted', error: INTERRUPTED, endedAt: last?.createdAt ?? run.startedAt });
      if (run.fork) run.fork = { ...run.fork, endReason: 'shutdown' };
    }
    recovered = { run, seq: nextSeq(Math.max(record.seq, last?.seq ?? 0)) };
    files.completeLedger(runId, checkpoints);
    files.writeRun(recovered);
  }
  return { ...recovered, checkpoints, ...sizesOf(recovered.run, { files, content }) };
}

/** Makes the index agree with the folders, in slices. `entryOf` reads one. Gives whether it lacked any. */
export async function indexMissingRuns(
  { content, files, index, warn }: RecoveryParts,
  entryOf: (record: RunRecord) => IndexEntry,
  cancelled: () => boolean,
): Promise<boolean> {
  const pace = createPacer();
  const known = new Map<string, string>();
  for (const page of index.pages({ includeTrials: true })) {
    for (const { runId } of page) known.set(folderNameOf(runId), runId);
    await pace();
  }
  let lackedAny = false;
  let entries: IndexEntry[] = [];
  for (const name of await files.folderNames()) {
    if (known.delete(name)) continue;
    try {
      const record = files.readRunIn(name);
      if (record && folderNameOf(record.run.runId) === name) entries.push(entryOf(record));
    } catch (error) {
      warn(`The run in the folder ${name} cannot be read, so it is left out: ${messageOf(error)}`);
    }
    // A folder that the index did not know may come from a backup, and name content that is not noted as its own.
    if (!lackedAny && entries.length > 0) content.askRecount();
    lackedAny ||= entries.length > 0;
    const pause = pace();
    if (!pause) continue;
    index.put(entries);
    entries = [];
    await pause;
    if (cancelled()) return lackedAny;
  }
  index.put(entries);
  for (const runId of known.values()) {
    if (!files.has(runId)) {
      index.remove(runId);
      content.askRecount();
    }
    await pace();
  }
  index.markComplete();
  return lackedAny;
}
