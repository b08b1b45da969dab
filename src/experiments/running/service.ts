import PQueue from 'p-queue';
import { withChanges } from '../../model/change.ts';
import { invalidInput, messageOf, UserError } from '../../model/errors.ts';
import type { Expectation, ExpectationResult } from '../../model/expectation.ts';
import {
  type Answer,
  type Budget,
  type Experiment,
  newExperimentId,
  SERVICE_STOPPED,
  type ToolOptions,
  type Trial,
} from '../../model/experiment.ts';
import { canonicalJson, defined } from '../../model/json.ts';
import type { Usage } from '../../model/usage.ts';
import type { ExperimentStore } from '../../store/contracts/experiments.ts';
import { evaluate } from '../expectations/evaluate.ts';
import { type Kind, STRATEGIES } from '../strategies/index.ts';
import type { Forecast, Plan } from '../strategies/strategy.ts';
import { checkBudget, checkPrices, type Estimate, estimateOf } from './estimate.ts';
import { giveWay, Lab } from './lab.ts';
import { NOTHING_SPENT } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import { type CommonRequest, defaultBudgetFor, type Terms, TRIALS_AT_ONCE } from './request.ts';
import { Runner } from './runner.ts';
import { readRecording } from './source.ts';

/** Each holds sources in memory. */
const MAX_RUNNING = 16;
/** Past this, the oldest that have ended are deleted. */
const MAX_KEPT = 1000;

const limitsCost = ({ budget }: Terms): true | undefined => budget.maxCost !== undefined || undefined;

function requireRoom(budget: Budget, { trials, usage, elapsedMs }: Experiment['spending']): void {
  const used: Budget = {
    maxTrials: trials,
    maxTokens: usage.total,
    maxCost: usage.cost ?? 0,
    maxDurationMs: elapsedMs,
  };
  for (const limit of Object.keys(used) as (keyof Budget)[]) {
    if (used[limit] < budget[limit]) continue;
    throw invalidInput(`budget.${limit}`, `the experiment has used ${used[limit]} already; give more than that`);
  }
}

/** Starts, stops and keeps experiments. Nothing runs unless a caller asks: not after a restart either. */
export class ExperimentService {
  readonly #parts: ExperimentParts;
  readonly #places = new PQueue({ concurrency: TRIALS_AT_ONCE });
  readonly #running = new Map<string, { runner: Runner; ended: Promise<void> }>();
  readonly #listeners = new Set<(experimentId: string) => void>();
  /** Starts, resumes and deletions take turns, so that each sees what the one before did. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #isOpen = false;
  #closed = false;

  constructor(parts: ExperimentParts) {
    this.#parts = parts;
  }

  get #records(): ExperimentStore {
    this.open();
    return this.#parts.store.experiments;
  }

  /** From now on an experiment goes with any of its sources, whose text its trials hold. Any use of the service does this too. */
  open(): void {
    const { store } = this.#parts;
    if (this.#isOpen || this.#closed || !store.isOpen) return;
    this.#isOpen = true;
    store.experiments.onRunsDeleted((runIds) => this.#tidy(new Set(runIds)));
    this.#tidy();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#turns.onIdle();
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
  async estimate(kind: Kind, request: CommonRequest, signal: AbortSignal): Promise<Estimate> {
    const { forecast, lab } = await this.#prepare(kind, request, signal);
    return estimateOf(forecast, lab);
  }

  async start(kind: Kind, request: CommonRequest, signal: AbortSignal): Promise<Experiment> {
    this.#checkRoom();
    const { plan, lab, tools } = await this.#prepare(kind, request, signal);
    const experiment: Experiment = {
      experimentId: lab.experimentId,
      ...plan,
      design: await STRATEGIES[kind].begin(plan, lab),
      tools,
      budget: lab.budget,
      limitsCost: limitsCost(request),
      spending: { ...lab.meter.spending, elapsedMs: 0 },
      status: 'running',
      createdAt: Date.now(),
    };
    await this.#turns.add(() => this.#launch(experiment, []));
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

  /**
   * The limits are of the whole experiment, with what it has spent already. Tool options are laid over those that it had.
   * Its trials so far then measured something else, so it starts its count afresh, even if it had completed.
   */
  resume(experimentId: string, terms: Terms, signal: AbortSignal): Promise<Experiment> {
    return this.#turns.add(async () => {
      const before = await this.#require(experimentId);
      const tools = withChanges(before.tools, terms.tools);
      const hasOtherTools = canonicalJson(tools) !== canonicalJson(before.tools);
      if (before.status === 'running' || (before.status === 'completed' && !hasOtherTools)) {
        const state = before.status === 'running' ? 'is running' : 'has done all its work';
        throw new UserError('CONFLICT', `That experiment ${state}.`, 'id');
      }
      if (before.fix?.appliedAt !== undefined)
        throw new UserError('CONFLICT', 'That fix is applied. Undo it first.', 'id');
      const budget = { ...before.budget, ...defined(terms.budget) };
      requireRoom(budget, before.spending);
      const isRaised = budget.maxTokens > before.budget.maxTokens || budget.maxCost > before.budget.maxCost;
      if (before.isOutOfBudget && !isRaised)
        throw new UserError('INVALID_INPUT', `${before.stopReason} Raise it to go on.`, 'budget');
      const trials = await this.trials(experimentId);
      const experiment: Experiment = {
        ...before,
        tools,
        budget,
        limitsCost: before.limitsCost ?? limitsCost(terms),
        status: 'running',
        stopReason: undefined,
        isOutOfBudget: undefined,
        endedAt: undefined,
      };
      const lab = new Lab(this.#parts, experiment, signal);
      if (experiment.limitsCost || hasOtherTools) {
        const forecast = await STRATEGIES[before.design.kind].estimate(experiment, lab);
        if (experiment.limitsCost) await checkPrices(forecast, lab);
        if (hasOtherTools) for (const { job } of forecast.minimum.batches) await lab.vet(job);
      }
      if (hasOtherTools) experiment.supersededTrials = trials.length;
      await this.#launch(experiment, trials);
      return experiment;
    });
  }

  /** Cancels it if it is running. Its trials go too, but for those that are pinned. */
  delete(experimentId: string): Promise<void> {
    return this.#turns.add(async () => {
      await this.#require(experimentId);
      await this.#delete(experimentId);
    });
  }

  /** Lets `work` change what is stored of an experiment that has ended, while nothing else can. */
  amend(
    experimentId: string,
    work: (experiment: Experiment, save: (answer: Answer) => Promise<void>) => Promise<void>,
  ): Promise<Experiment> {
    return this.#turns.add(async () => {
      const experiment = await this.#require(experimentId);
      if (experiment.status === 'running') throw new UserError('CONFLICT', 'That experiment is still running.');
      await work(experiment, (answer) => this.#records.save({ ...experiment, ...answer }));
      this.#changed(experimentId);
      return this.#require(experimentId);
    });
  }

  /** Evaluates each expectation on a stored run. `agentId` lends an imported run its credentials, for a judge. */
  async evaluate(
    { runId, expect, agentId }: { runId: string; expect: Expectation[]; agentId?: string },
    signal: AbortSignal,
  ): Promise<{ results: ExpectationResult[]; spent: Usage }> {
    const recording = await readRecording(this.#parts.store, runId, 'runId');
    const lab = this.#newLab({ budget: {}, tools: {} }, defaultBudgetFor(1), signal);
    const evidence = lab.evidence(recording, recording, agentId);
    const results: ExpectationResult[] = [];
    for (const expectation of expect) {
      await giveWay(signal);
      results.push(await evaluate(expectation, evidence));
    }
    return { results, spent: lab.meter.spending.usage };
  }

  #newLab(terms: Terms, usual: Budget, signal: AbortSignal): Lab {
    const given = { budget: { ...usual, ...defined(terms.budget) }, limitsCost: limitsCost(terms), tools: terms.tools };
    return new Lab(this.#parts, { experimentId: newExperimentId(), ...given, spending: NOTHING_SPENT }, signal);
  }

  async #prepare(
    kind: Kind,
    request: CommonRequest,
    signal: AbortSignal,
  ): Promise<{ plan: Plan; forecast: Forecast; lab: Lab; tools: ToolOptions }> {
    const strategy = STRATEGIES[kind];
    const earlier = await strategy.earlierTools?.(request, this.#parts.store);
    const tools = earlier ? withChanges(earlier, request.tools) : request.tools;
    const lab = this.#newLab(
      { ...request, tools },
      defaultBudgetFor(strategy.runsIn?.(request) ?? 1, strategy.extraTrials),
      signal,
    );
    const plan = await strategy.prepare(request, lab);
    const forecast = await strategy.estimate(plan, lab);
    if (limitsCost(request)) await checkPrices(forecast, lab);
    await checkBudget(forecast, lab);
    return { plan, forecast, lab, tools };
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

  #changed(experimentId: string): void {
    for (const listener of this.#listeners) listener(experimentId);
  }

  async #launch(experiment: Experiment, trials: Trial[]): Promise<void> {
    const { experimentId, sourceRunIds } = experiment;
    await this.#running.get(experimentId)?.ended;
    this.#checkRoom();
    const records = this.#records;
    await records.save(experiment);
    const releases = sourceRunIds.map((runId) => this.#parts.store.upkeep.hold(runId));
    const parts = { ...this.#parts, records, places: this.#places, changed: (id: string) => this.#changed(id) };
    const runner = new Runner(parts, experiment, trials);
    const ended = runner.run().finally(() => {
      this.#running.delete(experimentId);
      for (const release of releases) release();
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

  /** Deletes those that are too old, and those that lack a source: of `deletedRunIds`, or with none given, any. */
  #tidy(deletedRunIds?: ReadonlySet<string>): void {
    const { store, logger } = this.#parts;
    this.#turns
      .add(async () => {
        for (const [age, { experimentId, sourceRunIds, status }] of (this.#closed ? [] : await this.list()).entries()) {
          if (this.#closed) return;
          const suspects = sourceRunIds.filter((runId) => deletedRunIds?.has(runId) ?? true);
          const isOrphan = (await Promise.all(suspects.map((runId) => store.getRun(runId)))).includes(undefined);
          if (isOrphan || (age >= MAX_KEPT && status !== 'running')) await this.#delete(experimentId);
        }
      })
      .catch((error: unknown) => logger.warn(`Old experiments could not be deleted: ${messageOf(error)}`));
  }
}
