import PQueue from 'p-queue';
import { DEFAULT_BUDGET } from '../client/experiments.ts';
import { REVIEW_BUDGET } from '../client/review.ts';
import { Account, Meter, NOTHING_SPENT, requirePrices } from '../experiments/running/meter.ts';
import { completeWithRetries } from '../fork/run/retry.ts';
import type { ModelPort } from '../host/contract.ts';
import { messageOf, noSuchRun, UserError } from '../model/errors.ts';
import { marksOf, type Review } from '../model/mark.ts';
import { isBrokenOff, type Message, textOf } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import { addUsage, NO_USAGE, type Usage } from '../model/usage.ts';
import type { IsExcluded } from '../recording/exclusions.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { RunSource, Store } from '../store/contracts/store.ts';
import { createPacer } from '../util/pacer.ts';
import { markIn, questionAbout } from './question.ts';
import { type Choice, prepareReading, type Reading, wasPaidFor, whyNotReviewable } from './readings.ts';

const CALLS_AT_ONCE = 4;
const CALL_TIME_LIMIT_MS = 45_000;
/** A plan looks among this many of the newest runs that fit its filter. */
const RUNS_LOOKED_AT = 5000;
const RUNS_WITH_KNOWN_FAULTS = 1000;
const MAX_KNOWN_FAULTS = 20;

export interface ReviewParts {
  store: RunSource & Pick<Store, 'updateRun'>;
  /** Left out where there is no gateway. */
  model: ModelPort | undefined;
  isExcluded: IsExcluded;
}

export interface Skipped {
  runId: string;
  reason: string;
}

export interface ReviewPlan {
  readings: Reading[];
  skipped: Skipped[];
}

export interface ReviewRequest extends Choice {
  runIds: string[];
  /** The models that the user was told of. No other is sent a turn. */
  readers: string[];
  budget: { maxTokens: number; maxCost?: number };
}

export interface ReviewOutcome {
  readCount: number;
  marked: DebugRun[];
  /** Marks that did not quote the record. */
  droppedCount: number;
  skipped: Skipped[];
  spent: Usage;
  /** Why the turns that were left were not sent. */
  stoppedBecause?: string;
}

/** `gone` is a run that was deleted, or reviewed by another, in the meantime. */
type Unmarked = 'fine' | 'dropped' | 'unreadable' | 'gone';

/** Has a model read turns, when a user asks for it, and keeps the marks that the record bears out. */
export class ReviewService {
  readonly #parts: ReviewParts;
  readonly #calls = new PQueue({ concurrency: CALLS_AT_ONCE });
  readonly #underWay = new Set<string>();
  readonly #closing = new AbortController();

  constructor(parts: ReviewParts) {
    this.#parts = parts;
  }

  /** Spends nothing. Without `runIds`, it takes the newest turns that have not been paid for. */
  async plan(
    { runIds, filter, limit, ...choice }: Choice & { runIds?: string[]; filter?: RunFilter; limit: number },
    signal: AbortSignal,
  ): Promise<ReviewPlan> {
    const { store, isExcluded } = this.#parts;
    const sources = { port: this.#port, reader: await store.current() };
    const runs = runIds ? await this.#runsNamed(runIds) : await this.#unread(filter);
    const plan: ReviewPlan = { readings: [], skipped: [] };
    const pace = createPacer();
    for (const run of runs) {
      if (plan.readings.length >= limit || plan.skipped.length >= limit + (runIds?.length ?? 0)) break;
      signal.throwIfAborted();
      const reading =
        whyNotReviewable(run, isExcluded) ?? (await prepareReading(sources, run, { ...choice, mayWait: !runIds }));
      if (typeof reading === 'string') plan.skipped.push({ runId: run.runId, reason: reading });
      else plan.readings.push(reading);
      await pace();
    }
    return plan;
  }

  /** Once `gone` aborts no more is sent, but the answers that are paid for are still kept. */
  async review({ readers, budget, ...request }: ReviewRequest, gone: AbortSignal): Promise<ReviewOutcome> {
    const { readings, skipped } = await this.plan({ ...request, limit: request.runIds.length }, gone);
    const { maxTokens, maxCost = REVIEW_BUDGET.maxCost } = budget;
    if (budget.maxCost !== undefined) for (const { metered } of readings) requirePrices(metered, 'maxCost');
    const meter = new Meter({ ...DEFAULT_BUDGET, maxTokens, maxCost }, NOTHING_SPENT);
    const outcome: Omit<ReviewOutcome, 'spent'> = { readCount: 0, marked: [], droppedCount: 0, skipped };
    const [newest = []] = await this.#parts.store.reader.query([{ limit: RUNS_WITH_KNOWN_FAULTS }]);
    const marked = newest.filter((run) => marksOf(run).length > 0);

    const work = async (reading: Reading): Promise<void> => {
      const { runId } = reading.run;
      const skip = (reason: string): void => void skipped.push({ runId, reason });
      if (outcome.stoppedBecause || gone.aborted || this.#closing.signal.aborted) return;
      if (!readers.includes(reading.metered.key)) return skip(`${reading.metered.key} is not among the readers.`);
      if (this.#underWay.has(runId)) return skip('Another review is reading it.');
      this.#underWay.add(runId);
      try {
        const result = await this.#read(reading, meter, knownFaults(marked, reading));
        if (result === 'gone') return skip('It was deleted or reviewed meanwhile.');
        if (result === 'unreadable')
          return skip("The model's answer had no verdict. Name the turn to have it read again.");
        outcome.readCount += 1;
        if (result === 'dropped') outcome.droppedCount += 1;
        if (typeof result === 'string') return;
        outcome.marked.push(result);
        marked.unshift(result);
      } catch (error) {
        outcome.stoppedBecause ??= messageOf(error);
      } finally {
        this.#underWay.delete(runId);
      }
    };
    await this.#calls.addAll(readings.map((reading) => () => work(reading)));
    return { ...outcome, spent: meter.spending.usage };
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('The debugger is stopping.'));
    await this.#calls.onIdle();
  }

  get #port(): ModelPort {
    if (this.#parts.model) return this.#parts.model;
    throw new UserError('UNSUPPORTED', "A review needs a gateway's model. Run it on the gateway that has the turns.");
  }

  #runsNamed(runIds: string[]): Promise<DebugRun[]> {
    const named = async (runId: string): Promise<DebugRun> =>
      (await this.#parts.store.getRun(runId)) ?? Promise.reject(noSuchRun(runId, 'runIds'));
    return Promise.all([...new Set(runIds)].map(named));
  }

  async #unread(filter: RunFilter | undefined): Promise<DebugRun[]> {
    const { store, isExcluded } = this.#parts;
    const turns = { background: false, ...filter, isFork: false, status: 'completed' as const };
    const [runs = []] = await store.reader.query([{ filter: turns, limit: RUNS_LOOKED_AT }]);
    return runs.filter((run) => !wasPaidFor(run) && !whyNotReviewable(run, isExcluded));
  }

  /** Gives the run if it got a mark. Rejects if the budget or the provider refuses. */
  async #read(reading: Reading, meter: Meter, faults: string[]): Promise<DebugRun | Unmarked> {
    const { store } = this.#parts;
    const { runId } = reading.run;
    const current = await store.getRun(runId);
    if (!current || current.review?.state === 'read' || current.review?.at !== reading.run.review?.at) return 'gone';
    const made = { model: reading.metered.key, at: Date.now() };
    const account = new Account(meter);
    const earlier = current.review?.usage ?? NO_USAGE;
    const noted = (state: Review['state'], usage = account.spent) => ({
      review: { ...made, state, usage: addUsage(earlier, usage) },
    });
    let wasSent = false;
    const answer = await this.#ask(reading, faults, account, () => {
      wasSent = true;
      return store.updateRun(runId, noted('asked', reading.estimate));
    }).catch(async (error: unknown) => {
      if (wasSent && (await store.getRun(runId))) await store.updateRun(runId, noted('failed'));
      throw error;
    });

    const mark = markIn(textOf(answer), reading.excerpt, made);
    const run = await store.getRun(runId);
    if (!run) return 'gone';
    const marks = typeof mark === 'string' ? undefined : [...marksOf(run), mark];
    const patch = { ...noted(mark === 'unreadable' ? 'failed' : 'read'), ...(marks && { marks }) };
    await store.updateRun(runId, patch);
    return typeof mark === 'string' ? mark : { ...run, ...patch };
  }

  async #ask(
    reading: Reading,
    faults: string[],
    account: Account,
    beforeSending: () => Promise<void>,
  ): Promise<Message> {
    const { run, excerpt, subject, model, metered } = reading;
    const request = { ...questionAbout(excerpt, faults, run.startedAt), tools: [] };
    const deadline = performance.now() + CALL_TIME_LIMIT_MS;
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(CALL_TIME_LIMIT_MS)]);
    const output = await completeWithRetries(
      this.#port,
      { ...request, forkRunId: `review-${run.runId}`, subject, model, signal },
      {
        // An attempt that may have been billed is the last.
        timeLeftMs: () => (account.spent.total > 0 ? 0 : deadline - performance.now()),
        beforeAttempt: () => account.open(metered, request).then(beforeSending),
        afterAttempt: (attempt) => account.settle(attempt),
      },
    ).finally(() => account.settle());
    if (isBrokenOff(output.stopReason)) throw new Error(`${metered.key} failed: ${output.errorMessage}`);
    return output;
  }
}

/** Titles tell of other conversations, so a model is shown only those that it wrote itself, for the same agent. */
function knownFaults(marked: DebugRun[], { run, metered }: Reading): string[] {
  const marks = marked.filter(({ agentId }) => agentId === run.agentId).flatMap(marksOf);
  const titles = marks.filter(({ model }) => model === metered.key).map(({ title }) => title);
  return [...new Set(titles)].slice(0, MAX_KNOWN_FAULTS);
}
