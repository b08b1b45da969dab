import { InvalidArgumentError, Option } from 'commander';
import { DEFAULT_BUDGET, MAX_TRIALS } from '../../src/client/experiments.ts';
import { type LookupOptions, lookupOptions, lookupsOf } from '../forking/lookups.ts';
import { type PolicyOptions, policiesOf, policyOptions } from '../forking/policies.ts';
import type { BudgetInput, ToolPolicyInput } from '../generated/graphql.ts';
import { timeLimit, wholeNumber } from '../options.ts';
import { number } from '../output/format.ts';

/** A trial has no real effects, so it takes no option that could cause one. */
const TOOL_OPTIONS = ['reuse', 'mock', 'mockError', 'forbid'] as const;

/** What every kind of experiment takes, at its start and at a resume. */
export interface TermOptions extends LookupOptions, Pick<PolicyOptions, (typeof TOOL_OPTIONS)[number]> {
  maxTrials?: number;
  maxTokens?: number;
  maxCost?: number;
  maxTime?: number;
}

function dollars(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text) && Number(text.replace('$', '')) > 0) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give an amount of US dollars above 0, such as 2.50.');
}

export const spendOptions = ({ maxTokens, maxCost }: { maxTokens: number; maxCost: number }): Option[] => [
  new Option('--max-tokens <count>', `the most tokens (default: ${number(maxTokens)})`).argParser(wholeNumber(1)),
  new Option('--max-cost <dollars>', `the most cost (default: ${maxCost})`).argParser(dollars),
];

function budgetOptions(heading: string): Option[] {
  const { maxTrials, maxDurationMs } = DEFAULT_BUDGET;
  return [
    new Option('--max-trials <count>', `the most trials (default: ${maxTrials})`).argParser(wholeNumber(1, MAX_TRIALS)),
    ...spendOptions(DEFAULT_BUDGET),
    new Option('--max-time <time>', `the most time (default: ${maxDurationMs / 60_000}m)`).argParser(timeLimit),
  ].map((option) => option.helpGroup(heading));
}

export const termOptions = (budgetHeading = 'Budget (hard limits):'): Option[] => [
  ...budgetOptions(budgetHeading),
  ...policyOptions().filter((option) => TOOL_OPTIONS.some((name) => name === option.attributeName())),
  ...lookupOptions(),
];

export function termsOf(options: TermOptions): {
  budget: BudgetInput;
  toolPolicies: ToolPolicyInput[];
  lookups?: string[];
} {
  const { maxTrials, maxTokens, maxCost, maxTime } = options;
  return {
    budget: { maxTrials, maxTokens, maxCost, maxDurationMs: maxTime },
    toolPolicies: policiesOf(options),
    lookups: lookupsOf(options),
  };
}
