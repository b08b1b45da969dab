import { CliError } from '../errors.ts';
import type { Report } from '../experiments/service.ts';
import type { BudgetInput } from '../generated/graphql.ts';
import type { PlannedCase } from './cases.ts';

const LIMITS = ['maxTrials', 'maxTokens', 'maxCost'] as const;

export type Amounts = Record<(typeof LIMITS)[number], number>;

/** What a run's first trials are estimated to take. */
export const needOf = ({ estimate }: PlannedCase): Amounts => ({
  maxTrials: estimate.trials,
  maxTokens: estimate.tokens,
  maxCost: estimate.cost ?? 0,
});

/** Spreads the limits that were given for a whole check over its experiments. Any other is each experiment's default. */
export class SharedBudget {
  readonly #left: BudgetInput;
  readonly #deadline: number | undefined;
  /** How many more experiments may start before one ends. */
  #openPlaces: number;

  /** The needs of the runs that have not started, which are set aside for them. */
  readonly #owed: Amounts = { maxTrials: 0, maxTokens: 0, maxCost: 0 };

  constructor(budget: BudgetInput, atOnce: number, needs: readonly Amounts[]) {
    for (const need of needs) for (const limit of LIMITS) this.#owed[limit] += need[limit];
    this.#left = { ...budget };
    this.#deadline = budget.maxDurationMs == null ? undefined : performance.now() + budget.maxDurationMs;
    this.#openPlaces = atOnce;
  }

  /** Tells it that one of the runs that were checked at once has no successor. */
  closePlace(): void {
    this.#openPlaces -= 1;
  }

  /** Lends `experiment` its `need` and a share of what is spare, and takes back what it did not spend. */
  async spend(experiment: (share: BudgetInput) => Promise<Report>, need?: Amounts): Promise<Report> {
    const share: BudgetInput = {};
    if (this.#deadline !== undefined) share.maxDurationMs = Math.floor(this.#deadline - performance.now());
    for (const limit of LIMITS) {
      const left = this.#left[limit];
      if (left == null) continue;
      const own = need?.[limit] ?? 0;
      const amount = Math.min(left, own + Math.max(0, left - this.#owed[limit]) / this.#openPlaces);
      share[limit] = limit === 'maxCost' ? amount : Math.ceil(amount);
      this.#owed[limit] -= own;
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
