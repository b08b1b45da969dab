import PQueue from 'p-queue';
import { LookupCache } from '../../fork/lookup-cache.ts';
import { messageOf } from '../../model/errors.ts';
import type { Experiment, Spending, Trial } from '../../model/experiment.ts';
import type { ExperimentStore } from '../../store/contracts/experiments.ts';
import { reasonToGiveUp } from '../answers.ts';
import { countedTrials } from '../results.ts';
import { STRATEGIES } from '../strategies/index.ts';
import type { Course } from '../strategies/strategy.ts';
import { type Job, Lab } from './lab.ts';
import type { ExperimentParts } from './parts.ts';
import { runTrial } from './run-trial.ts';

export type Ending = Pick<Experiment, 'status' | 'stopReason' | 'isOutOfBudget'>;

export interface RunnerParts extends ExperimentParts {
  records: ExperimentStore;
  /** The places in which the trials of all experiments run. */
  places: PQueue;
  /** Called after each trial and each save. */
  changed(experimentId: string): void;
}

/** After this many invalid trials in a row, a variant or a search is given up. */
const MAX_INVALID_IN_A_ROW = 10;

const stopped = (stopReason: string): Ending => ({ status: 'stopped', stopReason });

/** A trial that was cut short by a rate limit or by the experiment's own end says nothing of the agent, and is run again. */
const isCutShort = ({ invalidCause }: Trial): boolean => invalidCause === 'rate_limit' || invalidCause === 'stopped';

function allInvalidLately(trials: readonly Trial[]): string | undefined {
  const invalid = trials.slice(-MAX_INVALID_IN_A_ROW).filter(({ outcome }) => outcome === 'invalid');
  if (invalid.length < MAX_INVALID_IN_A_ROW) return undefined;
  return `${MAX_INVALID_IN_A_ROW} trials in a row were invalid. The last: ${invalid.at(-1)?.reason}`;
}

/** Runs one experiment, from its start or from a resume, until its work is done or something stops it. */
export class Runner {
  readonly #parts: RunnerParts;
  readonly #lab: Lab;
  readonly #controller = new AbortController();
  /** Holds back the trials for which there is no place, so that one experiment cannot fill the shared queue. */
  readonly #queue: PQueue;
  /** The trials that count, which are all that its strategy is told of. */
  readonly #trials: Trial[];
  /** By series, the trials since its start or resume, and why it was given up. */
  readonly #series = new Map<string | undefined, Trial[]>();
  readonly #givenUp = new Map<string | undefined, string>();
  readonly #modelsTried = new Set<string | undefined>();
  #cutShort: number;
  #experiment: Experiment;
  #ending: Ending | undefined;

  constructor(parts: RunnerParts, experiment: Experiment, trials: Trial[]) {
    this.#parts = parts;
    this.#experiment = experiment;
    const counted = countedTrials(experiment, trials);
    this.#trials = counted.filter((trial) => !isCutShort(trial));
    this.#cutShort = counted.length - this.#trials.length;
    this.#queue = new PQueue({ concurrency: parts.places.concurrency });
    this.#lab = new Lab(parts, experiment, this.#controller.signal, (spending) => this.#saveSpending(spending));
  }

  /** Ends the trials under way, and starts no more. */
  stop(ending: Ending): void {
    this.#ending ??= ending;
    this.#controller.abort();
  }

  /** Never rejects. Resolves once the experiment has its final status. */
  async run(): Promise<void> {
    const { budget, spending, experimentId } = this.#experiment;
    const timeUp = stopped(`It reached its time limit of ${budget.maxDurationMs / 1000} s.`);
    const timer = setTimeout(() => this.stop(timeUp), budget.maxDurationMs - spending.elapsedMs);
    const ending = await this.#work().catch((error: unknown) => this.#fail(error));
    await this.#queue.onIdle();
    clearTimeout(timer);
    await this.#save({ ...ending, endedAt: Date.now() }).catch((error: unknown) => {
      this.#parts.logger.warn(`The experiment ${experimentId} could not be saved: ${messageOf(error)}`);
    });
  }

  async #work(): Promise<Ending> {
    const { records } = this.#parts;
    const { experimentId } = this.#experiment;
    this.#lab.lookupCache = new LookupCache(await records.lookups(experimentId), (lookup) =>
      records.addLookup(experimentId, lookup),
    );
    const course = await STRATEGIES[this.#experiment.design.kind].open(this.#experiment, this.#lab);
    for (;;) {
      const jobs = await course.nextTrials(this.#trials, this.#trialsLeft);
      if (course.explain) await this.#save(await course.explain(this.#trials, this.#trialsLeft, this.#cutShort));
      if (jobs.length === 0) return { status: 'completed' };
      const ending = this.#ending ?? this.#budgetEnding();
      if (ending) return ending;
      if (jobs.every((job) => this.#isGivenUp(job))) return stopped([...new Set(this.#givenUp.values())].join(' '));
      for (const job of jobs) {
        const ended = this.#queue.add(() => this.#runInPlace(course, job));
        // A model's first trial goes alone: it fills the provider's cache for the rest, and shows what a call costs.
        const model = job.settings.modelOverride?.ref;
        if (!this.#modelsTried.has(model)) await ended;
        this.#modelsTried.add(model);
      }
      await this.#queue.onIdle();
    }
  }

  get #trialsLeft(): number {
    return this.#experiment.budget.maxTrials - this.#lab.meter.spending.trials;
  }

  #budgetEnding(): Ending | undefined {
    const { exhausted } = this.#lab.meter;
    if (exhausted) return { ...stopped(exhausted), isOutOfBudget: true };
    return this.#trialsLeft > 0
      ? undefined
      : stopped(`It reached its budget of ${this.#experiment.budget.maxTrials} trials.`);
  }

  #isGivenUp({ series }: Job): boolean {
    return this.#givenUp.has(series);
  }

  /** Never rejects. Resolves once the trial is stored, or has been passed over. */
  async #runInPlace(course: Course, job: Job): Promise<void> {
    const isWanted = (): boolean => !this.#ending && !this.#budgetEnding() && !this.#isGivenUp(job);
    if (!isWanted()) return;
    let running: Promise<void> | undefined;
    const run = (): Promise<void> | undefined => {
      if (!isWanted()) return undefined;
      running = runTrial(this.#lab, course, job)
        .then((trial) => this.#keep(job, trial))
        .catch((error: unknown) => void this.#fail(error));
      return running;
    };
    // An abort ends the wait for a place at once. A trial that has begun is still awaited.
    await this.#parts.places.add(run, { signal: this.#controller.signal }).catch(() => running);
  }

  async #keep({ series }: Job, trial: Trial): Promise<void> {
    const { records, changed } = this.#parts;
    const { experimentId } = this.#experiment;
    if (series !== undefined) {
      const trials = [...(this.#series.get(series) ?? []), trial];
      const reason = reasonToGiveUp(trials) ?? allInvalidLately(trials);
      this.#series.set(series, trials);
      if (reason) this.#givenUp.set(series, reason);
    }
    // The call has been retried for as long as a real turn's would be.
    if (trial.invalidCause === 'rate_limit') this.#ending ??= stopped(`The provider asks for a pause: ${trial.reason}`);
    await records.addTrial(experimentId, trial);
    await this.#saveSpending(this.#lab.meter.spending);
    if (isCutShort(trial)) this.#cutShort += 1;
    else this.#trials.push(trial);
    changed(experimentId);
  }

  /** What cannot be stored must not be paid for, so a failure of the store stops the experiment. */
  #fail(error: unknown): Ending {
    this.stop({ status: 'failed', stopReason: messageOf(error) });
    return this.#ending as Ending;
  }

  async #saveSpending(spending: Spending): Promise<void> {
    try {
      await this.#parts.records.saveSpending(this.#experiment.experimentId, spending);
    } catch (error) {
      this.#fail(error);
      throw error;
    }
  }

  async #save(changes: Partial<Experiment>): Promise<void> {
    this.#experiment = { ...this.#experiment, ...changes, spending: this.#lab.meter.spending };
    try {
      await this.#parts.records.save(this.#experiment);
    } finally {
      this.#parts.changed(this.#experiment.experimentId);
    }
  }
}
