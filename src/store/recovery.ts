import { messageOf } from '../model/errors.ts';
import type { DebugRun, RunTotals } from '../model/run.ts';
import { createPacer } from '../util/pacer.ts';
import { folderNameOf } from './layout.ts';
import type { RunFiles, RunRecord } from './run-files.ts';
import type { IndexEntry, RunIndex } from './run-index.ts';
import { tally } from './totals.ts';

export const INTERRUPTED = 'The recorder stopped before the run ended.';

export interface RecoveryParts {
  files: RunFiles;
  index: RunIndex;
  /** Gives a sequence number above all that were used, `seen` included. */
  nextSeq(seen: number): number;
  warn(message: string): void;
}

/** Reads a run that no process is recording. One that is still open is closed as `interrupted`. */
export function recoverRun(record: RunRecord, { files, nextSeq }: RecoveryParts): IndexEntry {
  const { runId } = record.run;
  const checkpoints = files.readCheckpoints(runId);
  const last = checkpoints.at(-1);
  let recovered = record;
  // A crash can fall between the checkpoints and run.json, which then lags behind them.
  if (record.run.status === 'running' || (last?.seq ?? 0) > record.seq) {
    files.mend(runId, checkpoints);
    const run: DebugRun = { ...record.run, totals: checkpoints.reduce<RunTotals | undefined>(tally, undefined) };
    if (run.status === 'running') {
      Object.assign(run, { status: 'interrupted', error: INTERRUPTED, endedAt: last?.createdAt ?? run.startedAt });
      if (run.fork) run.fork = { ...run.fork, endReason: 'shutdown' };
    }
    recovered = { run, seq: nextSeq(Math.max(record.seq, last?.seq ?? 0)) };
    files.writeRun(recovered);
  }
  return { ...recovered, checkpoints, bytes: files.bytesOf(runId) };
}

/** Adds to the index every run folder that it lacks, in slices. `entryOf` reads one. */
export async function indexMissingRuns(
  { files, index, warn }: RecoveryParts,
  entryOf: (record: RunRecord) => IndexEntry,
  cancelled: () => boolean,
): Promise<void> {
  const known = new Set(index.query({}).map(folderNameOf));
  const pace = createPacer();
  let entries: IndexEntry[] = [];
  for (const name of files.folderNames()) {
    if (known.has(name)) continue;
    try {
      const record = files.readRunIn(name);
      if (record && folderNameOf(record.run.runId) === name) entries.push(entryOf(record));
    } catch (error) {
      warn(`The run in the folder ${name} cannot be read, so it is left out: ${messageOf(error)}`);
    }
    const pause = pace();
    if (!pause) continue;
    index.put(entries);
    entries = [];
    await pause;
    if (cancelled()) return;
  }
  index.put(entries);
  index.markComplete();
}
