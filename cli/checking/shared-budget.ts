import { CliError } from '../errors.ts';
import type { Report } from '../experiments/service.ts';
import type { BudgetInput } from '../generated/graphql.ts';

const LIMITS = ['maxTrials', 'maxTokens', 'maxCost'] as const;

/** Spreads the limits that were given for a whole check over its experiments. Any other is each experiment's default. */
export class SharedBudget {
  readonly #left: BudgetInput;
  readonly #deadline: number | undefined;
  /** How many more experiments may start before one ends. */
  #openPlaces: number;

  constructor(budget: BudgetInput, atOnce: number) {
    this.#left = { ...budget };
    this.#deadline = budget.maxDurationMs == null ? undefined : performance.now() + budget.maxDurationMs;
    this.#openPlaces = atOnce;
  }

  /** Tells it that one of the runs that were checked at once has no successor. */
  closePlace(): void {
    this.#openPlaces -= 1;
  }

  /** Lends `experiment` a share, and takes back what it did not spend. */
  async spend(experiment: (share: BudgetInput) => Promise<Report>): Promise<Report> {
    const share: BudgetInput = {};
    if (this.#deadline !== undefined) share.maxDurationMs = Math.floor(this.#deadline - performance.now());
    for (const limit of LIMITS) {
      const left = this.#left[limit];
      if (left != null)
        share[limit] = limit === 'maxCost' ? left / this.#openPlaces : Math.ceil(left / this.#openPlaces);
    }
    if (Object.values(share).some((amount) => Number(amount) <= 0)) {
      throw new CliError('BUDGET', 'The budget ran out before this run was decided.');
    }
    this.#take(share, 1);
    this.#openPlaces -= 1;
    try {
      const report = await experiment(share);
      const { total, cost } = report.spentUsage;
      this.#take({ maxTrials: report.trialCount, maxTokens: total, maxCost: cost }, 1);
      return report;
    } finally {
      this.#take(share, -1);
      this.#openPlaces += 1;
    }
  }

  #take(amounts: BudgetInput, times: 1 | -1): void {
    for (const limit of LIMITS) {
      const left = this.#left[limit];
      if (left != null) this.#left[limit] = left - times * (amounts[limit] ?? 0);
    }
  }
}
