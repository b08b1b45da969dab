import { messageOf } from '../../model/errors.ts';
import { requestedCalls } from '../../model/message.ts';
import { mayChangeFiles } from '../../model/openclaw-tools.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { CallWatch } from '../../recording/live-run.ts';
import type { NewCheckpoint, Write, WriteSink } from '../../recording/write.ts';
import type { ObjectLease } from '../../store/file-store.ts';
import { NotRecorded, realPathOf } from '../snapshots/private-paths.ts';
import { clockTickMs } from '../snapshots/scan-node.ts';
import type { ScanResult } from '../snapshots/scanner.ts';
import { EarlyScans } from './early-scans.ts';

const CHANGED_DURING_SCAN = 'Files changed after this step, before the scan had seen them.';
const WITHIN_BATCH = 'Other calls of the same model output were under way.';
const OTHER_RUN = 'Another run was at work in the same folder.';
const SCAN_TOO_SLOW = 'Some checkpoints have no snapshot of the workspace, because its scan took too long.';
/** Times of steps are rounded down to the millisecond, and those of files are not. */
const ROUNDING_MS = 2;

/** What a tracked run needs from its surroundings. */
export interface RunSurroundings {
  /** How long a checkpoint may wait for its scan. After that it is written without a snapshot. */
  maxHoldMs: number;
  lease(): ObjectLease;
  scan(dir: string, lease: ObjectLease): Promise<ScanResult>;
  /** The last time at which another run had a call under way that could change this folder. */
  othersLastWorkedAt(): number;
  /** The run has begun or ended such a call. */
  worked(at: number): void;
  ended(): void;
}

interface Scan {
  /** The time of the step whose files it is to show. */
  moment: number;
  /** A later call has run meanwhile. */
  isOvertaken: boolean;
  isWaitedFor: boolean;
  /** Resolves once it is no longer waited for. */
  waited: Promise<void>;
  stopWaiting(): void;
  snapshot?: Snapshot;
}

interface HeldWrite {
  write: Write;
  waitsFor?: Scan;
  snapshot?: () => Snapshot | undefined;
}

const doubted = (snapshot: Snapshot, reason: string): Snapshot => ({ inexact: reason, ...snapshot });

/** Follows a run's writes, to tell when the calls of one model output have all ended. */
class ToolBatchProgress {
  #openCalls = 0;
  #unanswered = 0;

  get isOver(): boolean {
    return this.#openCalls <= 0 && this.#unanswered <= 0;
  }

  follow({ checkpoint, contents }: Write): void {
    if (checkpoint?.boundary === 'before_tool_call') {
      this.#openCalls += 1;
    } else if (checkpoint?.boundary === 'after_tool_call') {
      this.#openCalls -= 1;
      if (checkpoint.parentToolCallId === undefined) this.#unanswered -= 1;
    } else if (checkpoint) {
      const output = contents?.find(({ hash }) => hash === checkpoint.refs?.output)?.json;
      this.#openCalls = 0;
      this.#unanswered = output === undefined ? 0 : requestedCalls(JSON.parse(output)).length;
    }
  }
}

/**
 * Stamps one live run's checkpoints with snapshots. A checkpoint cannot be amended, so the run's writes wait here, in
 * order, while a scan is under way.
 */
export class TrackedRun implements CallWatch {
  /** The workspace's real path. */
  dir: string | undefined;
  /** Calls under way that may change files. */
  callsAtWork = 0;
  readonly #runId: string;
  readonly #sink: Pick<WriteSink, 'write'>;
  readonly #around: RunSurroundings;
  readonly #progress = new ToolBatchProgress();
  readonly #held: HeldWrite[] = [];
  readonly #pending = new Set<Scan>();
  #early = new EarlyScans<Scan>();
  #workspaceDir: string | undefined;
  #lease: ObjectLease | undefined;
  #latest: Scan | undefined;
  /** Set while a batch of calls is under way. */
  #beforeBatch: Scan | undefined;
  #hasFailed = false;
  #hasEnded = false;

  constructor(runId: string, sink: Pick<WriteSink, 'write'>, around: RunSurroundings) {
    this.#runId = runId;
    this.#sink = sink;
    this.#around = around;
  }

  setWorkspaceDir(workspaceDir: string): void {
    if (workspaceDir === this.#workspaceDir || typeof workspaceDir !== 'string') return;
    this.#workspaceDir = workspaceDir;
    this.dir = realPathOf(workspaceDir);
    this.#latest = undefined;
    this.#beforeBatch = undefined;
  }

  /** Resolves once the scans so far have ended, and what waited for them is written. Undefined if there are none. */
  get pending(): Promise<void> | undefined {
    if (this.#pending.size === 0) return undefined;
    return Promise.all(this.#pending.values().map((scan) => scan.waited)).then(() => {});
  }

  write(write: Write): void {
    const { checkpoint } = write;
    this.#progress.follow(write);
    if (checkpoint && !this.#early.covers(checkpoint.createdAt)) this.#noteWork(checkpoint);
    this.#held.push(checkpoint && this.#isScanned ? { write, ...this.#planStamp(checkpoint) } : { write });
    // An interrupted run has no last checkpoint, so its status has to tell.
    if ((write.patch?.status ?? 'running') !== 'running') this.#hasEnded = true;
    this.#release();
  }

  callsChanged(at: number, underWay: readonly string[], isLast = false): void {
    const before = this.callsAtWork;
    this.callsAtWork = underWay.filter(mayChangeFiles).length;
    if (this.callsAtWork !== before) this.#around.worked(at);
    if (!this.#isScanned) return;
    const scan = (): Scan => {
      for (const earlier of this.#pending) earlier.isOvertaken = true;
      return this.#startScan(at);
    };
    const moment = { at, isBusy: underWay.length > 0, othersWorkedAt: this.#around.othersLastWorkedAt() };
    this.#early.add(moment, isLast, scan, this.#latest);
  }

  shareScansOf(other: CallWatch): void {
    if (other instanceof TrackedRun) this.#early = other.#early;
  }

  get #isScanned(): boolean {
    return this.#workspaceDir !== undefined && !this.#hasFailed;
  }

  /** Writes what is held, without the snapshots that are not ready. */
  stopWaiting(): void {
    for (const scan of this.#pending) scan.stopWaiting();
  }

  #noteWork({ boundary, toolName = '', createdAt }: NewCheckpoint): void {
    const before = this.callsAtWork;
    if (boundary !== 'before_tool_call' && boundary !== 'after_tool_call') this.callsAtWork = 0;
    else if (mayChangeFiles(toolName)) this.callsAtWork += boundary === 'before_tool_call' ? 1 : -1;
    if (this.callsAtWork !== before) this.#around.worked(createdAt);
  }

  #planStamp({ boundary, createdAt }: NewCheckpoint): Omit<HeldWrite, 'write'> {
    if (boundary === 'after_tool_call') return this.#planAfterCall(createdAt);
    // A batch that was broken off may have changed files all the same.
    if (!this.#latest || (this.#beforeBatch && boundary !== 'before_tool_call')) {
      this.#latest = this.#scanOf(createdAt);
      this.#beforeBatch = undefined;
    }
    const latest = this.#latest;
    if (boundary === 'before_tool_call') this.#beforeBatch ??= latest;
    const shown = this.#beforeBatch ?? latest;
    const snapshot = (): Snapshot | undefined => {
      if (!shown.snapshot) return undefined;
      if (latest.snapshot?.tree !== shown.snapshot.tree) return doubted(shown.snapshot, WITHIN_BATCH);
      return this.#othersWorkedSince(shown, createdAt) ? doubted(shown.snapshot, OTHER_RUN) : shown.snapshot;
    };
    return { waitsFor: latest, snapshot };
  }

  #planAfterCall(moment: number): Omit<HeldWrite, 'write'> {
    if (!this.#early.covers(moment)) for (const earlier of this.#pending) earlier.isOvertaken = true;
    const before = this.#beforeBatch;
    const scan = this.#scanOf(moment);
    const endsBatch = this.#progress.isOver;
    this.#latest = scan;
    if (endsBatch) this.#beforeBatch = undefined;
    const snapshot = (): Snapshot | undefined => {
      if (!scan.snapshot) return undefined;
      const isUnchanged = scan.snapshot.tree === before?.snapshot?.tree;
      if (!endsBatch) return isUnchanged ? before?.snapshot : doubted(scan.snapshot, WITHIN_BATCH);
      // What the other run changed would pass for this batch's work.
      return !isUnchanged && this.#othersWorkedSince(before ?? scan, moment)
        ? doubted(scan.snapshot, OTHER_RUN)
        : scan.snapshot;
    };
    return { waitsFor: scan, snapshot };
  }

  #othersWorkedSince(scan: Scan, stepAt: number): boolean {
    return (this.#early.around(stepAt)?.othersWorkedAt ?? this.#around.othersLastWorkedAt()) > scan.moment;
  }

  #scanOf(moment: number): Scan {
    const scan = this.#early.around(moment)?.scan;
    // It may be another run's, which lets go only of its own writes.
    if (scan?.isWaitedFor) void scan.waited.then(() => this.#release());
    return scan ?? this.#startScan(moment);
  }

  #startScan(moment: number): Scan {
    const { promise: waited, resolve } = Promise.withResolvers<void>();
    const stopWaiting = (): void => {
      clearTimeout(timer);
      scan.isWaitedFor = false;
      this.#pending.delete(scan);
      this.#release();
      resolve();
    };
    const timer = setTimeout(() => {
      this.#sink.write({ runId: this.#runId, patch: { noWorkspace: SCAN_TOO_SLOW } });
      stopWaiting();
    }, this.#around.maxHoldMs).unref();
    const scan: Scan = { moment, isOvertaken: false, isWaitedFor: true, waited, stopWaiting };
    this.#pending.add(scan);
    void this.#runScan(scan).then(stopWaiting);
    return scan;
  }

  async #runScan(scan: Scan): Promise<void> {
    try {
      this.#lease ??= this.#around.lease();
      const { tree, newestChange } = await this.#around.scan(this.#workspaceDir ?? '', this.#lease);
      // Change times lag a little, so a call that followed at once may have left one from before the step.
      const lastSafeChange = scan.moment + (scan.isOvertaken ? -clockTickMs(newestChange) : ROUNDING_MS);
      scan.snapshot = newestChange > lastSafeChange ? { tree, inexact: CHANGED_DURING_SCAN } : { tree };
    } catch (error) {
      if (this.#hasFailed || !scan.isWaitedFor) return;
      this.#hasFailed = true;
      const noWorkspace =
        error instanceof NotRecorded ? error.message : `The workspace could not be scanned: ${messageOf(error)}`;
      this.#sink.write({ runId: this.#runId, patch: { noWorkspace } });
    }
  }

  #release(): void {
    const blocked = this.#held.findIndex(({ waitsFor }) => waitsFor?.isWaitedFor);
    for (const { write, snapshot } of this.#held.splice(0, blocked < 0 ? this.#held.length : blocked)) {
      const workspace = snapshot?.();
      if (write.checkpoint && workspace) write.checkpoint.workspace = workspace;
      this.#sink.write(write);
    }
    if (!this.#hasEnded || this.#held.length > 0) return;
    this.#lease?.release();
    this.#around.ended();
  }
}
