import type { Patience, Receiver } from '../../client/otlp/receiver.ts';
import { messageOf } from '../../model/errors.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Store } from '../../store/contracts/store.ts';
import type { Logger } from '../../util/logger.ts';
import { CursorFile, type Destination } from '../follower.ts';
import { type RequestOptions, traceRequestsOf } from './requests.ts';

export type TracedStore = Pick<Store, 'storeDir' | 'reader' | 'changes' | 'writer' | 'upkeep'>;

const RUNS_AT_ONCE = 100;
/** A run's own mark keeps it from being sent twice, so the cursor only saves reading, and is seldom written. */
const SAVE_EVERY = 1000;

interface Parts {
  store: TracedStore;
  receiver: Receiver;
  options(): RequestOptions;
  logger: Logger;
}

/** Takes finished runs to an OTLP receiver. The feed brings a run again at each change, such as a pin, so each is marked once sent. */
export class TraceDestination implements Destination {
  /** Why the request under way has to be tried again. */
  holdUp: string | undefined;
  readonly #parts: Parts;
  /** Where the feed stood when traces were first asked for. */
  readonly #start: number;
  readonly #cursorFile: CursorFile;
  #savedCursor = 0;
  #lostRuns = 0;
  #lastLoss: string | undefined;

  private constructor(parts: Parts, start: number) {
    this.#parts = parts;
    this.#start = start;
    this.#cursorFile = new CursorFile(parts.store.storeDir, 'otlp');
  }

  static async open(parts: Parts): Promise<TraceDestination> {
    const startFile = new CursorFile(parts.store.storeDir, 'otlp-start');
    const latest = await parts.store.changes.latestSeq();
    const saved = startFile.read();
    if (saved !== undefined && saved <= latest) return new TraceDestination(parts, saved);
    startFile.write(latest);
    return new TraceDestination(parts, latest);
  }

  /** What the receiver did not take since the service started, as a sentence. */
  get lost(): string | undefined {
    const runs = this.#lostRuns === 1 ? '1 run was' : `${this.#lostRuns} runs were`;
    return this.#lastLoss && `${runs} not sent whole as traces. The last: ${this.#lastLoss}`;
  }

  async resume(): Promise<number> {
    const saved = this.#cursorFile.read() ?? 0;
    // A cursor from the future belongs to a store that was since replaced.
    this.#savedCursor =
      saved <= (await this.#parts.store.changes.latestSeq()) ? Math.max(saved, this.#start) : this.#start;
    return this.#savedCursor;
  }

  async advance(cursor: number, signal: AbortSignal): Promise<number> {
    const { changes, writer } = this.#parts.store;
    const { items, scannedTo } = await changes.runsChangedAfter(cursor, {}, RUNS_AT_ONCE);
    for (const { item: run } of items) {
      if (!(await this.#isDue(run))) continue;
      await this.#send(run, signal);
      writer.write({ runId: run.runId, patch: { tracedCheckpoints: run.totals?.checkpoints } });
      await writer.settled();
    }
    if (scannedTo - this.#savedCursor >= SAVE_EVERY) {
      this.#cursorFile.write(scannedTo);
      this.#savedCursor = scannedTo;
    }
    return scannedTo;
  }

  async #isDue({ runId, status, totals, tracedCheckpoints = 0 }: DebugRun): Promise<boolean> {
    if (status === 'running' || tracedCheckpoints >= (totals?.checkpoints ?? 0)) return false;
    const { items } = await this.#parts.store.changes.checkpointsAfter(this.#start, { runId }, 1);
    return items.length > 0;
  }

  /** One run that cannot be read or is refused must not hold up those behind it. */
  async #send(run: DebugRun, signal: AbortSignal): Promise<void> {
    const { store, receiver, options, logger } = this.#parts;
    const patience: Patience = {
      signal,
      onRetry: (problem) => this.#noteHoldUp(problem),
      // An outage can last for hours, and a run that was deleted in it must not leave the machine after all.
      isWanted: async () => (await store.reader.runs([run.runId]))[0] !== undefined,
    };
    let problem: string | undefined;
    try {
      for await (const request of traceRequestsOf(
        store,
        run,
        { ...options(), sentCheckpoints: run.tracedCheckpoints },
        signal,
      )) {
        const receipt = await receiver.send(request, patience);
        problem ??= receipt.problem;
      }
    } catch (error) {
      signal.throwIfAborted();
      problem = messageOf(error);
    }
    this.#noteHoldUp(undefined);
    if (problem === undefined) return;
    if (problem !== this.#lastLoss) logger.warn(`The trace of the run ${run.runId} was not sent whole: ${problem}`);
    this.#lostRuns += 1;
    this.#lastLoss = problem;
  }

  #noteHoldUp(problem: string | undefined): void {
    if (problem !== undefined && problem !== this.holdUp) {
      this.#parts.logger.warn(`Sending traces is held up, and will try again: ${problem}`);
    }
    this.holdUp = problem;
  }
}
