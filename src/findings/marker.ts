import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { hasFailed } from '../model/checkpoint.ts';
import { isUserError, messageOf } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { canonicalJson } from '../model/json.ts';
import { problemsOf } from '../model/problem.ts';
import type { DebugRun, RunTotals } from '../model/run.ts';
import type { WriteSink } from '../recording/write.ts';
import { readTurn, type Turn, turnOf } from '../sessions/turn.ts';
import type { ChangeFeed } from '../store/contracts/change-feed.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import type { Store } from '../store/contracts/store.ts';
import type { Logger } from '../util/logger.ts';
import { createPacer } from '../util/pacer.ts';
import { OWNER_ONLY_FOLDER, replaceFile } from '../util/private-files.ts';
import { findLoops, MAX_CYCLE_LENGTH, WAITING_ROUNDS } from './detectors/loops.ts';
import { DETECTORS_VERSION, findingsOf, nothingIfLost, summaryOf } from './find.ts';
import { thumbsDownBefore } from './reactions.ts';

/** Changes are gathered for this long, so that a busy run is not looked at after each step. */
const GATHER_MS = 250;
const RUNS_AT_ONCE = 100;
const REMEMBERED_RUNS = 2000;
/** The cursor is saved after this many changes, and at the end. After a crash a few runs are only looked at twice. */
const SAVE_EVERY = 5000;
const CHECKPOINTS_A_CALL = 4;
/** A loop that ends among a run's new checkpoints can have begun this far before them. */
const LOOP_REACH = MAX_CYCLE_LENGTH * (WAITING_ROUNDS + 1) * CHECKPOINTS_A_CALL;

export interface MarkerParts {
  reader: StoreReader;
  changes: ChangeFeed;
  writer: Pick<WriteSink, 'write' | 'settled'>;
  /** Holds how far the change feed has been read. */
  cursorFile: string;
  logger: Logger;
  /** A fleet's server marks only what no gateway does: its own imports and forks, and what an earlier release copied. */
  isFleet?: boolean;
  /** Is shown each run that has changed. */
  observe?(run: DebugRun): Promise<void>;
}

function savedCursor(file: string): number {
  try {
    const { version, seq } = JSON.parse(readFileSync(file, 'utf8'));
    return version === DETECTORS_VERSION && Number.isSafeInteger(seq) ? seq : 0;
  } catch {
    return 0;
  }
}

const keyOf = ({ findingKinds = [], causes = [] }: Pick<DebugRun, 'findingKinds' | 'causes'>): string =>
  canonicalJson([findingKinds, causes]);

/** Set if the run's totals leave out commands that exited with an error, as those of earlier releases do. */
function recounted({ run: { totals }, checkpoints, toolCalls }: Turn): RunTotals | undefined {
  const failedToolCalls = toolCalls.filter(({ after }) => hasFailed(after)).length;
  const isShort = totals?.checkpoints === checkpoints.length && totals.failedToolCalls < failedToolCalls;
  return isShort ? { ...totals, failedToolCalls } : undefined;
}

/**
 * Keeps each run's `findingKinds` and `causes` up to date, for lists, filters and problems. It follows the change feed,
 * so live runs, forks, imports and runs that an earlier version stored all come to it in the same way.
 */
export class FindingMarker {
  readonly #parts: MarkerParts;
  readonly #stopListening: () => void;
  /** How each run stood when it was last looked at. Marking or pinning a run changes it, but not what is found in it. */
  readonly #seen = new LRUCache<string, { status: string; checkpoints: number; summary: string }>({
    max: REMEMBERED_RUNS,
  });
  #cursor: number | undefined;
  #savedCursor: number;
  #timer: NodeJS.Timeout | undefined;
  readonly #passes = new PQueue({ concurrency: 1 });
  #lastProblem: string | undefined;
  #closed = false;
  /** The fleet's database was out of reach, so the runs of this stretch are looked at again. */
  #mustRetry = false;

  constructor(parts: MarkerParts) {
    this.#parts = parts;
    this.#savedCursor = savedCursor(parts.cursorFile);
    this.#stopListening = parts.changes.onChange(() => this.#schedule());
    this.#schedule();
  }

  /** Resolves once every run that can be read now is marked, and the marks can be read. */
  caughtUp(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#passes.add(() => this.#readFeed().catch((error) => this.#report(error)));
  }

  /** What is left is done at the next start. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#stopListening();
    clearTimeout(this.#timer);
    await this.#passes.onIdle();
    this.#save();
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => void this.caughtUp(), GATHER_MS).unref();
  }

  async #readFeed(): Promise<void> {
    const { changes, writer } = this.#parts;
    if (this.#closed) return;
    const latest = await changes.latestSeq();
    // A cursor from the future belongs to a store that was since replaced.
    this.#cursor ??= this.#savedCursor <= latest ? this.#savedCursor : 0;
    const pace = createPacer();
    while (this.#cursor < latest) {
      const { items, scannedTo } = await changes.runsChangedAfter(this.#cursor, {}, RUNS_AT_ONCE);
      let marked = false;
      this.#mustRetry = false;
      for (const { item: run } of items) {
        if (this.#closed) return;
        marked = (await this.#mark(run).catch((error) => this.#report(error))) === true || marked;
        await this.#parts.observe?.(run).catch((error) => this.#report(error));
        await pace();
      }
      if (marked) await writer.settled();
      if (scannedTo <= this.#cursor || this.#mustRetry) return;
      this.#cursor = scannedTo;
      if (scannedTo - this.#savedCursor >= SAVE_EVERY) this.#save();
    }
  }

  /** Says whether the run's summary changed. */
  async #mark(run: DebugRun): Promise<boolean> {
    const { runId, status } = run;
    const { isFleet, writer } = this.#parts;
    if (isFleet && (status === 'running' || (run.markedWith ?? 0) >= DETECTORS_VERSION)) return false;
    const checkpoints = run.totals?.checkpoints ?? 0;
    const [seen, known] = [this.#seen.get(runId), keyOf(run)];
    if (seen?.status === status && seen.checkpoints === checkpoints && seen.summary === known) return false;
    if (status === 'running' && run.findingKinds?.includes('loop')) return false;
    const turn = status === 'running' ? undefined : await readTurn(this.#parts.reader, run);
    const summary = summaryOf(await (turn ? findingsOf(turn) : this.#whileRunning(run, seen?.checkpoints ?? 0)));
    const totals = turn && recounted(turn);
    // In a fleet, marks come from the gateways.
    const disliked = turn && !isFleet && (await thumbsDownBefore(this.#parts.reader, turn).catch(nothingIfLost));
    if (disliked) writer.write({ runId: disliked.runId, patch: { marks: disliked.marks } });
    this.#seen.set(runId, { status, checkpoints, summary: keyOf(summary) });
    // A row that an earlier release wrote to a fleet lists no problems until it is written again.
    if (keyOf(summary) === known && !totals && !(isFleet && problemsOf(run).length > 0)) return false;
    const patch = { ...summary, ...(totals && { totals }) };
    if (!isFleet) writer.write({ runId, patch });
    // A failed write that nobody waits for would have the run called incomplete.
    else
      writer.write({
        runId,
        patch: { ...patch, markedWith: DETECTORS_VERSION },
        done: (error) => this.#written(runId, error),
      });
    return true;
  }

  #written(runId: string, error: unknown): void {
    if (error === undefined || (isUserError(error) && error.code === 'NOT_FOUND')) return;
    this.#seen.delete(runId);
    this.#report(error);
  }

  /** Looks only at the run's end, so that following a run costs no more than its length. */
  async #whileRunning(run: DebugRun, alreadySeen: number): Promise<Finding[]> {
    const { reader } = this.#parts;
    const [headers = []] = await reader.headers([run.runId]);
    return findLoops(turnOf(reader, run, headers.slice(Math.max(0, alreadySeen - LOOP_REACH))));
  }

  #save(): void {
    if (this.#cursor === undefined || this.#cursor === this.#savedCursor) return;
    try {
      if (this.#parts.isFleet) mkdirSync(dirname(this.#parts.cursorFile), { recursive: true, mode: OWNER_ONLY_FOLDER });
      replaceFile(this.#parts.cursorFile, JSON.stringify({ version: DETECTORS_VERSION, seq: this.#cursor }));
      this.#savedCursor = this.#cursor;
    } catch (error) {
      this.#report(error);
    }
  }

  #report(error: unknown): void {
    if (this.#parts.isFleet && isUserError(error) && error.code === 'UNAVAILABLE') this.#mustRetry = true;
    const problem = `Findings could not be worked out for some runs: ${messageOf(error)}`;
    if (problem !== this.#lastProblem) this.#parts.logger.warn(problem);
    this.#lastProblem = problem;
  }
}

/** Starts marking the runs of an open store. Close the marker before the store. */
export function startFindings(
  { reader, changes, writer, storeDir, isFleet }: Pick<Store, 'reader' | 'changes' | 'writer' | 'storeDir' | 'isFleet'>,
  logger: Logger,
  observe?: MarkerParts['observe'],
): FindingMarker {
  // A fleet's server can be given a folder that also holds a store.
  const cursorFile = join(storeDir, '.store', isFleet ? 'fleet-findings.json' : 'findings.json');
  return new FindingMarker({ reader, changes, writer, logger, cursorFile, isFleet, observe });
}
