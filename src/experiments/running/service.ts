import { messageOf, UserError } from '../../model/errors.ts';
import type { Expectation, ExpectationResult } from '../../model/expectation.ts';
import { type Budget, type Experiment, newExperimentId, SERVICE_STOPPED, type Trial } from '../../model/experiment.ts';
import { defined } from '../../model/json.ts';
import type { Usage } from '../../model/usage.ts';
import type { ExperimentStore } from '../../store/contracts/experiments.ts';
import { confinementObstacle } from '../../workspace/confinement/self-test.ts';
import { evaluate, evidenceOf } from '../expectations/evaluate.ts';
import { type Estimate, estimateOf } from './estimate.ts';
import { inspectorOf } from './inspector.ts';
import { Account, Meter, NOTHING_SPENT } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import { checkSourceFails, giveWay, type Prepared, prepareBlame, prepareComparison } from './prepare.ts';
import { type BlameRequest, type ComparisonRequest, DEFAULT_BUDGET } from './request.ts';
import { Runner } from './runner.ts';
import { readRecording, readSource, type Source, subjectOfSource } from './source.ts';
import { withTodaysPrompt } from './todays-prompt.ts';
import { TrialQueue } from './trial-queue.ts';

export type Request = ComparisonRequest | BlameRequest;

export const TRIALS_AT_ONCE = 4;
/** Each holds its source in memory. */
const MAX_RUNNING = 16;
/** Past this, the oldest that have ended are deleted. */
const MAX_KEPT = 1000;

/** Starts, stops and keeps experiments. Nothing runs unless a caller asks: not after a restart either. */
export class ExperimentService {
  readonly #parts: ExperimentParts;
  readonly #queue = new TrialQueue(TRIALS_AT_ONCE);
  readonly #running = new Map<string, { runner: Runner; ended: Promise<void> }>();
  readonly #listeners = new Set<(experimentId: string) => void>();
  /** Starts, resumes and deletions take turns, so that each sees what the one before did. */
  #turn: Promise<unknown> = Promise.resolve();
  #isOpen = false;
  #closed = false;

  constructor(parts: ExperimentParts) {
    this.#parts = parts;
  }

  get #records(): ExperimentStore {
    this.open();
    return this.#parts.store.experiments;
  }

  /** From now on an experiment goes with its source, whose text its trials hold. Any use of the service does this too. */
  open(): void {
    const { store } = this.#parts;
    if (this.#isOpen || this.#closed || !store.isOpen) return;
    this.#isOpen = true;
    store.experiments.onRunsDeleted = (runIds) => this.#tidy(new Set(runIds));
    this.#tidy();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#turn;
    for (const { runner } of this.#running.values())
      runner.stop({ status: 'interrupted', stopReason: SERVICE_STOPPED });
    await Promise.all(this.#running.values().map(({ ended }) => ended));
  }

  /** Newest first. */
  list(): Promise<Experiment[]> {
    return this.#records.list();
  }

  get(experimentId: string): Promise<Experiment | undefined> {
    return this.#records.get(experimentId);
  }

  trials(experimentId: string): Promise<Trial[]> {
    return this.#records.trials(experimentId);
  }

  /** Gives the function that ends the listening. */
  onChange(listener: (experimentId: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Spends nothing, and throws what `start` would. */
  async estimate(request: Request, signal: AbortSignal): Promise<Estimate> {
    const prepared = await this.#prepare(request, signal);
    if ('runId' in request) await checkSourceFails(this.#parts, prepared, { mayJudge: false, signal });
    const estimate = estimateOf(prepared, prepared.source);
    const obstacle = estimate.isolated ? await confinementObstacle() : undefined;
    if (obstacle) estimate.notes.push(`The shell cannot be isolated, so its results are reused: ${obstacle}`);
    return estimate;
  }

  async start(request: Request, signal: AbortSignal): Promise<Experiment> {
    this.#checkRoom();
    const prepared = await this.#prepare(request, signal);
    const { source, design, expect, budget } = prepared;
    const spending =
      'runId' in request ? await checkSourceFails(this.#parts, prepared, { mayJudge: true, signal }) : NOTHING_SPENT;
    const draft: Experiment = {
      experimentId: newExperimentId(),
      sourceRunId: source.run.runId,
      design,
      expect,
      budget,
      status: 'running',
      createdAt: Date.now(),
      elapsedMs: 0,
      spending,
    };
    const experiment = await withTodaysPrompt(this.#parts, draft, source, signal);
    await this.#inTurn(() => this.#launch(experiment, source, []));
    this.#tidy(new Set());
    return experiment;
  }

  /** Resolves once the trials under way have ended. */
  async cancel(experimentId: string): Promise<Experiment> {
    const { status } = await this.#require(experimentId);
    if (status !== 'running') throw new UserError('CONFLICT', `That experiment has ended already, as ${status}.`, 'id');
    await this.#stop(experimentId);
    return this.#require(experimentId);
  }

  /** The limits are of the whole experiment, with what it has spent already. */
  resume(experimentId: string, raised: Partial<Budget>): Promise<Experiment> {
    return this.#inTurn(async () => {
      const before = await this.#require(experimentId);
      if (before.status === 'running' || before.status === 'completed') {
        const state = before.status === 'running' ? 'is running' : 'has done all its work';
        throw new UserError('CONFLICT', `That experiment ${state}.`, 'id');
      }
      const budget = { ...before.budget, ...defined(raised) };
      const trials = await this.trials(experimentId);
      const { total, cost = 0 } = before.spending.usage;
      const used: Budget = {
        maxTrials: before.spending.trials,
        maxTokens: total,
        maxCost: cost,
        maxDurationMs: before.elapsedMs,
      };
      for (const limit of Object.keys(used) as (keyof Budget)[]) {
        if (used[limit] < budget[limit]) continue;
        const field = `budget.${limit}`;
        throw new UserError(
          'INVALID_INPUT',
          `${field}: the experiment has used ${used[limit]} already; give more than that`,
          field,
        );
      }
      const experiment: Experiment = {
        ...before,
        budget,
        status: 'running',
        stopReason: undefined,
        endedAt: undefined,
      };
      await this.#launch(experiment, await readSource(this.#parts.store, before.sourceRunId), trials);
      return experiment;
    });
  }

  /** Cancels it if it is running. Its trials go too, but for those that are pinned. */
  delete(experimentId: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.#require(experimentId);
      await this.#delete(experimentId);
    });
  }

  /** Evaluates each expectation on a stored run. `agentId` lends an imported run its credentials, for a judge. */
  async evaluate(
    { runId, expect, agentId }: { runId: string; expect: Expectation[]; agentId?: string },
    signal: AbortSignal,
  ): Promise<{ results: ExpectationResult[]; spent: Usage }> {
    const recording = await readRecording(this.#parts.store, runId, 'runId');
    const account = new Account(new Meter(DEFAULT_BUDGET));
    const inspector = inspectorOf(this.#parts, {
      recording,
      judgeAs: subjectOfSource(recording, agentId),
      account,
      signal,
    });
    const results: ExpectationResult[] = [];
    for (const expectation of expect) {
      await giveWay(signal);
      results.push(await evaluate(expectation, evidenceOf(recording, inspector)));
    }
    return { results, spent: account.spent };
  }

  #prepare(request: Request, signal: AbortSignal): Promise<Prepared> {
    return 'runId' in request
      ? prepareBlame(this.#parts, request, signal)
      : prepareComparison(this.#parts, request, signal);
  }

  #checkRoom(): void {
    if (this.#closed) throw new UserError('UNAVAILABLE', 'The service is stopping.');
    if (this.#running.size >= MAX_RUNNING) {
      throw new UserError('BUSY', `${MAX_RUNNING} experiments are running already. Wait, or cancel one.`);
    }
  }

  async #require(experimentId: string): Promise<Experiment> {
    const experiment = await this.get(experimentId);
    if (!experiment) throw new UserError('NOT_FOUND', `id: there is no experiment "${experimentId}"`, 'id');
    return experiment;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  #changed(experimentId: string): void {
    for (const listener of this.#listeners) listener(experimentId);
  }

  async #launch(experiment: Experiment, source: Source, trials: Trial[]): Promise<void> {
    const { experimentId, sourceRunId } = experiment;
    await this.#running.get(experimentId)?.ended;
    this.#checkRoom();
    const records = this.#records;
    await records.save(experiment);
    const release = this.#parts.store.upkeep.hold(sourceRunId);
    const parts = { ...this.#parts, records, queue: this.#queue, changed: (id: string) => this.#changed(id) };
    const runner = new Runner(parts, experiment, source, trials);
    const ended = runner.run().finally(() => {
      this.#running.delete(experimentId);
      release();
    });
    this.#running.set(experimentId, { runner, ended });
    this.#changed(experimentId);
  }

  async #stop(experimentId: string): Promise<void> {
    const running = this.#running.get(experimentId);
    running?.runner.stop({ status: 'cancelled', stopReason: 'It was cancelled.' });
    await running?.ended;
  }

  /** The trials go first, so that a kill in between leaves none that nothing lists. */
  async #delete(experimentId: string): Promise<void> {
    const { store } = this.#parts;
    await this.#stop(experimentId);
    const [runs = []] = await (await store.current()).query([{ filter: { experimentId } }]);
    await store.upkeep.deleteRuns(runs.map(({ runId }) => runId));
    await this.#records.delete(experimentId);
    this.#changed(experimentId);
  }

  /** Deletes those that are too old, and those whose source is gone: of `deletedRunIds`, or with none given, any. */
  #tidy(deletedRunIds?: ReadonlySet<string>): void {
    const { store, logger } = this.#parts;
    this.#inTurn(async () => {
      for (const [age, { experimentId, sourceRunId, status }] of (this.#closed ? [] : await this.list()).entries()) {
        if (this.#closed) return;
        const isOrphan = (deletedRunIds?.has(sourceRunId) ?? true) && !(await store.getRun(sourceRunId));
        if (isOrphan || (age >= MAX_KEPT && status !== 'running')) await this.#delete(experimentId);
      }
    }).catch((error: unknown) => logger.warn(`Old experiments could not be deleted: ${messageOf(error)}`));
  }
}
