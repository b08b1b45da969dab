import type { ReactNode } from 'react';
import type { BudgetInput } from '../../generated/graphql.ts';
import type { Report } from './format.ts';

type Limit = keyof BudgetInput;

export type BudgetDraft = Partial<Record<Limit, string>>;

const LARGEST_INT = 2 ** 31 - 1;

const LIMITS: { limit: Limit; label: string; unit: number }[] = [
  { limit: 'maxTrials', label: 'Trials', unit: 1 },
  { limit: 'maxTokens', label: 'Tokens', unit: 1 },
  { limit: 'maxCost', label: 'Dollars', unit: 1 },
  { limit: 'maxDurationMs', label: 'Minutes', unit: 60_000 },
];

/** An empty field leaves its limit as it is. */
export function budgetOf(draft: BudgetDraft): BudgetInput {
  const budget: BudgetInput = {};
  for (const { limit, unit } of LIMITS) {
    const amount = Math.min(LARGEST_INT, Number(draft[limit]) * unit);
    if (draft[limit]) budget[limit] = limit === 'maxCost' ? amount : Math.floor(amount);
  }
  return budget;
}

export function BudgetFields({
  draft,
  standing,
  onChange,
}: {
  draft: BudgetDraft;
  /** The limits that hold where a field is empty. */
  standing: Report['budget'] | undefined;
  onChange(draft: BudgetDraft): void;
}): ReactNode {
  return (
    <div className="budget">
      {LIMITS.map(({ limit, label, unit }) => (
        <label key={limit}>
          <span className="soft">{label}</span>
          <input
            type="number"
            min={0}
            step="any"
            value={draft[limit] ?? ''}
            placeholder={standing && String(standing[limit] / unit)}
            onChange={(event) => onChange({ ...draft, [limit]: event.target.value })}
          />
        </label>
      ))}
    </div>
  );
}
