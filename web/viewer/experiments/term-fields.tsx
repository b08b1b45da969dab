import type { ReactNode } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import { formatSelector, parseSelectors } from '../../../src/client/selector-text.ts';
import type { BudgetInput, ToolPolicyInput } from '../../generated/graphql.ts';
import { lookupsIn } from '../fork/draft.ts';
import type { ForkConfig } from '../fork/fork-config.ts';
import { LookupField } from '../fork/lookups.tsx';
import { keyed } from '../format.ts';
import { type AmountField, parseAmount } from '../numbers.ts';
import { AMOUNTS } from '../refusals.ts';
import { RemoveButton, Select, TextButton } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import type { Report } from './format.ts';

type Limit = keyof BudgetInput;

type BudgetDraft = Partial<Record<Limit, string>>;

const LIMITS: Limit[] = ['maxTrials', 'maxTokens', 'maxCost', 'maxDurationMs'];

/** An empty field leaves its limit as it is. */
const budgetOf = (draft: BudgetDraft): BudgetInput =>
  Object.fromEntries(LIMITS.map((limit) => [limit, parseAmount(draft[limit] ?? '', AMOUNTS[limit])]));

function BudgetFields({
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
      {LIMITS.map((limit) => {
        const { label, unit = 1 }: AmountField = AMOUNTS[limit];
        return (
          <label key={limit}>
            <span className="soft">{label}</span>
            <input
              inputMode="decimal"
              value={draft[limit] ?? ''}
              placeholder={standing && figure(standing[limit] / unit)}
              onChange={(event) => onChange({ ...draft, [limit]: event.target.value })}
            />
          </label>
        );
      })}
    </div>
  );
}

const POLICIES = [
  ['MOCK_RESULT', 'answers'],
  ['FORBID_REPLAY', 'is forbidden'],
  ['REUSE_RESULT', 'is reused'],
] as const;

interface ToolDraft {
  selector: string;
  policy: (typeof POLICIES)[number][0];
  result: string;
}

/** What every kind of experiment takes, at its start and at a resume. */
export interface TermsDraft {
  budget: BudgetDraft;
  tools: ToolDraft[];
  /** Names and patterns, joined by commas. */
  lookups: string;
}

export interface Terms {
  budget: BudgetInput;
  toolPolicies: ToolPolicyInput[];
  lookups?: string[];
}

export const NO_TERMS: TermsDraft = { budget: {}, tools: [], lookups: '' };

/** Takes an experiment's `tools`. */
export function termsDraftOf(stored: unknown): TermsDraft {
  const {
    toolPolicyMap = {},
    mockResults = {},
    mocks = [],
    rules = [],
    lookups = [],
  } = (stored ?? {}) as Partial<ForkConfig>;
  const rows = [
    ...Object.entries(toolPolicyMap).map(([tool, policy]) => ({ tool, policy, result: mockResults[tool] })),
    ...mocks.flatMap((mock) => (mock.isError ? [] : { ...mock, policy: 'mock_result' })),
    ...rules,
  ] as { tool: string; args?: object; policy?: string; result?: unknown }[];
  const tools = rows.flatMap(({ tool, args, policy: name, result }): ToolDraft[] => {
    const [policy] = POLICIES.find(([each]) => each === name?.toUpperCase()) ?? [];
    if (!policy || (policy === 'MOCK_RESULT' && result === undefined)) return [];
    const text = typeof result === 'string' ? result : (JSON.stringify(result) ?? '');
    return [{ selector: formatSelector({ tool, args }), policy, result: text }];
  });
  return { budget: {}, tools, lookups: lookups.join(', ') };
}

/** Throws, with the cause, for a tool that is not yet a whole selector. Rows with none are left out. */
export function termsOf({ budget, tools, lookups }: TermsDraft): Terms {
  const toolPolicies = tools
    .filter(({ selector }) => selector.trim() !== '')
    .flatMap(({ selector, policy, result }) =>
      parseSelectors(selector).map((each) => ({
        ...each,
        policy,
        result: policy === 'MOCK_RESULT' ? result : undefined,
      })),
    );
  return { budget: budgetOf(budget), toolPolicies, lookups: lookupsIn(lookups) };
}

export function TermFields({
  draft,
  standing,
  onChange,
}: {
  draft: TermsDraft;
  standing: Report['budget'] | undefined;
  onChange(draft: TermsDraft): void;
}): ReactNode {
  const { budget, tools } = draft;
  const setTools = (changed: ToolDraft[]): void => onChange({ ...draft, tools: changed });
  return (
    <>
      <Section title="In every trial">
        {keyed(tools).map(([at, row]) => {
          const set = (change: Partial<ToolDraft>): void => setTools(tools.with(at, { ...row, ...change }));
          return (
            <div key={at} className="line field-row">
              <input
                aria-label="Tool"
                placeholder="web_search, or tickets__*"
                spellCheck={false}
                value={row.selector}
                onChange={(event) => set({ selector: event.target.value })}
              />
              <Select label="Policy" value={row.policy} choices={POLICIES} onChange={(policy) => set({ policy })} />
              <input
                className="grow"
                aria-label="Result"
                disabled={row.policy !== 'MOCK_RESULT'}
                value={row.result}
                onChange={(event) => set({ result: event.target.value })}
              />
              <RemoveButton label="Remove this tool" onClick={() => setTools(tools.toSpliced(at, 1))} />
            </div>
          );
        })}
        <div>
          <TextButton onClick={() => setTools([...tools, { selector: '', policy: 'MOCK_RESULT', result: '' }])}>
            Mock or forbid a tool
          </TextButton>
        </div>
        <LookupField value={draft.lookups} onChange={(lookups) => onChange({ ...draft, lookups })} />
      </Section>
      <Section title="Spend in all at most">
        <BudgetFields
          draft={budget}
          standing={standing}
          onChange={(changed) => onChange({ ...draft, budget: changed })}
        />
      </Section>
    </>
  );
}
