import type { WriteSink } from '../../recording/write.ts';
import { isWithin } from '../snapshots/private-paths.ts';
import { type RunSurroundings, TrackedRun } from './tracked-run.ts';

/** Only a first scan of a large workspace comes near this. */
const MAX_HOLD_MS = 10_000;

const shareFiles = ({ dir: a }: TrackedRun, { dir: b }: TrackedRun): boolean =>
  a !== undefined && b !== undefined && (a === b || isWithin(a, b) || isWithin(b, a));

/** Gives live runs their snapshots, and knows which of them work in the same folder. */
export class WorkspaceTracker {
  readonly #runs = new Map<string, TrackedRun>();
  readonly #othersWorkedAt = new WeakMap<TrackedRun, number>();
  readonly #scanning: Pick<RunSurroundings, 'lease' | 'scan'>;
  readonly #maxHoldMs: number;

  constructor(scanning: Pick<RunSurroundings, 'lease' | 'scan'>, maxHoldMs = MAX_HOLD_MS) {
    this.#scanning = scanning;
    this.#maxHoldMs = maxHoldMs;
  }

  /** Gives what the run must write through, in place of `sink`. */
  track(runId: string, sink: Pick<WriteSink, 'write'>): TrackedRun {
    const run: TrackedRun = new TrackedRun(runId, sink, {
      ...this.#scanning,
      maxHoldMs: this.#maxHoldMs,
      othersLastWorkedAt: () =>
        this.#neighboursOf(run).some((other) => other.callsAtWork > 0)
          ? Number.POSITIVE_INFINITY
          : (this.#othersWorkedAt.get(run) ?? 0),
      worked: (at) => {
        for (const other of this.#neighboursOf(run)) this.#othersWorkedAt.set(other, at);
      },
      ended: () => {
        if (this.#runs.get(runId) === run) this.#runs.delete(runId);
      },
    });
    this.#runs.set(runId, run);
    return run;
  }

  #neighboursOf(run: TrackedRun): TrackedRun[] {
    return [...this.#runs.values()].filter((other) => other !== run && shareFiles(run, other));
  }

  /** Resolves once every write so far has been passed on. Undefined if none is held. */
  heldWrites(): Promise<void> | undefined {
    const waits = [...this.#runs.values()].flatMap((run) => run.pending ?? []);
    return waits.length > 0 ? Promise.all(waits).then(() => {}) : undefined;
  }

  stopWaiting(): void {
    for (const run of this.#runs.values()) run.stopWaiting();
  }
}
