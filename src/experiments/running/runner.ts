import { messageOf } from '../../model/errors.ts';
import type { Experiment, Spending, Trial } from '../../model/experiment.ts';
import type { ExperimentStore } from '../../store/contracts/experiments.ts';
import { BackOff } from './back-off.ts';
import { Meter, sampleOf } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import { agentIdOf } from './prepare.ts';
import { runTrial, type TrialContext } from './run-trial.ts';
import { type Job, scheduleOf } from './schedules.ts';
import { type Source, subjectOfSource } from './source.ts';
import type { TrialQueue } from './trial-queue.ts';

export type Ending = Pick<Experiment, 'status' | 'stopReason'>;

export interface RunnerParts extends ExperimentParts {
  records: ExperimentStore;
  queue: TrialQueue;
  /** Called after each save. */
  changed(experimentId: string): void;
}

/** After this many void trials in a row, a variant or a search is given up. */
export const MAX_VOIDS_IN_A_ROW = 10;

const stopped = (stopReason: string): Ending => ({ status: 'stopped', stopReason });

/** Runs one experiment, from its start or from a resume, until its work is done or something stops it. */
export class Runner {
  readonly #parts: RunnerParts;
  readonly #trials: Trial[];
  readonly #context: TrialContext;
  readonly #controller = new AbortController();
  readonly #backOff = new BackOff();
  readonly #underWay = new Set<Promise<void>>();
  /** By variant. A search has one entry. */
  readonly #voidsInARow = new Map<number | undefined, Trial[]>();
  readonly #modelsTried = new Set<string | undefined>();
  /** When it would have begun, had it never paused. */
  readonly #origin: number;
  #experiment: Experiment;
  #ending: Ending | undefined;

  constructor(parts: RunnerParts, experiment: Experiment, source: Source, trials: Trial[]) {
    const usage = source.steps[0]?.after?.usage;
    const sample = usage && sampleOf(source.opening, usage);
    const save = (spending: Spending): Promise<void> =>
      parts.records.saveSpending(experiment.experimentId, spending).catch((error: unknown) => {
        this.#fail(error);
        throw error;
      });
    this.#parts = parts;
    this.#experiment = experiment;
    this.#trials = trials;
    this.#origin = performance.now() - experiment.elapsedMs;
    this.#context = {
      experiment,
      source,
      judgeAs: subjectOfSource(source, agentIdOf(experiment)),
      meter: new Meter(experiment.budget, { spent: experiment.spending, sample, save }),
      signal: this.#controller.signal,
    };
  }

  /** Ends the trials under way, and starts no more. */
  stop(ending: Ending): void {
    this.#ending ??= ending;
    this.#controller.abort();
  }

  /** Never rejects. Resolves once the experiment has its final status. */
  async run(): Promise<void> {
    const { budget, elapsedMs, experimentId } = this.#experiment;
    const timeUp = stopped(`It reached its time limit of ${budget.maxDurationMs / 1000} s.`);
    const timer = setTimeout(() => this.stop(timeUp), budget.maxDurationMs - elapsedMs);
    const ending = await this.#work().catch((error: unknown) => this.#fail(error));
    await Promise.all(this.#underWay);
    clearTimeout(timer);
    await this.#save({ ...ending, endedAt: Date.now() }).catch((error: unknown) => {
      this.#parts.logger.warn(`The experiment ${experimentId} could not be saved: ${messageOf(error)}`);
    });
  }

  async #work(): Promise<Ending> {
    const schedule = await scheduleOf(this.#parts, this.#experiment, this.#context.source);
    for (;;) {
      const { jobs, blame } = schedule(this.#trials, this.#trialsLeft);
      if (blame) await this.#save({ blame });
      if (jobs.length === 0) return { status: 'completed' };
      const ending = this.#ending ?? this.#budgetEnding();
      if (ending) return ending;
      if (jobs.every((job) => this.#isGivenUp(job))) {
        const last = this.#voidsInARow.get(jobs[0]?.variant)?.at(-1);
        return stopped(`${MAX_VOIDS_IN_A_ROW} trials in a row were void. The last: ${last?.reason}`);
      }
      for (const job of jobs) await this.#start(job);
      await Promise.all(this.#underWay);
    }
  }

  get #trialsLeft(): number {
    return this.#experiment.budget.maxTrials - this.#context.meter.spending.trials;
  }

  #budgetEnding(): Ending | undefined {
    const { exhausted } = this.#context.meter;
    if (exhausted) return stopped(exhausted);
    return this.#trialsLeft > 0
      ? undefined
      : stopped(`It reached its budget of ${this.#experiment.budget.maxTrials} trials.`);
  }

  #isGivenUp({ variant }: Job): boolean {
    return (this.#voidsInARow.get(variant)?.length ?? 0) >= MAX_VOIDS_IN_A_ROW;
  }

  /** Resolves once the trial is under way, or has been passed over. */
  async #start(job: Job): Promise<void> {
    const { queue } = this.#parts;
    const { signal } = this.#context;
    const isWanted = (): boolean => !signal.aborted && !this.#budgetEnding() && !this.#isGivenUp(job);
    while (this.#underWay.size >= (this.#backOff.isActive ? 1 : queue.size)) await Promise.race(this.#underWay);
    if (!isWanted()) return;
    await this.#backOff.wait(signal);
    if (!(await queue.enter(signal))) return;
    if (!isWanted()) return queue.leave();
    const trial: Promise<void> = runTrial(this.#parts, this.#context, job)
      .finally(() => queue.leave())
      .then((finished) => this.#keep(finished))
      .catch((error: unknown) => void this.#fail(error))
      .finally(() => this.#underWay.delete(trial));
    this.#underWay.add(trial);
    // A model's first trial goes alone: it fills the provider's cache for the rest, and shows what a call costs.
    const model = job.settings.modelOverride?.ref;
    if (!this.#modelsTried.has(model)) await trial;
    this.#modelsTried.add(model);
  }

  async #keep(trial: Trial): Promise<void> {
    const voids = this.#voidsInARow.get(trial.variant) ?? [];
    this.#voidsInARow.set(trial.variant, trial.outcome === 'void' ? [...voids, trial] : []);
    if (trial.voidCause === 'rate_limit') this.#backOff.limited();
    else this.#backOff.gotThrough();
    await this.#parts.records.addTrial(this.#experiment.experimentId, trial);
    await this.#save({});
    this.#trials.push(trial);
  }

  /** What cannot be stored must not be paid for, so a failure of the store stops the experiment. */
  #fail(error: unknown): Ending {
    const ending: Ending = { status: 'failed', stopReason: messageOf(error) };
    this.stop(ending);
    return ending;
  }

  async #save(changes: Partial<Experiment>): Promise<void> {
    const elapsedMs = Math.round(performance.now() - this.#origin);
    this.#experiment = { ...this.#experiment, ...changes, elapsedMs, spending: this.#context.meter.spending };
    try {
      await this.#parts.records.save(this.#experiment);
    } finally {
      this.#parts.changed(this.#experiment.experimentId);
    }
  }
}
