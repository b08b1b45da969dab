import type { ReactNode } from 'react';
import { fileExpectation, formatSelector, parseSelectors } from '../../../src/client/selector-text.ts';
import type { ExpectationInput } from '../../generated/graphql.ts';
import { keyed } from '../format.ts';
import { parseAmount } from '../numbers.ts';
import { AMOUNTS } from '../refusals.ts';
import { Check, CloseButton, Select, TextButton } from '../ui/controls.tsx';

interface Condition {
  label: string;
  /** Left out where the condition takes no text. */
  hint?: string;
  inputOf(text: string): ExpectationInput;
}

const atMost = (name: 'maxSteps' | 'maxTokens' | 'maxCost', label: string, hint: string): Condition => ({
  label,
  hint,
  inputOf: (text) => ({ [name]: parseAmount(text, { ...AMOUNTS[name], label }) }),
});

/** Throws, with the cause, for what is not yet one whole selector. */
function toolOf(text: string): ExpectationInput {
  const [first, second] = parseSelectors(text);
  if (!first || second) throw new Error('Name one tool in each row.');
  return { toolUsed: { name: first.tool, args: first.args } };
}

/** Every condition that the service takes. The two on files share a row. */
type Name = Exclude<keyof ExpectationInput, 'not' | 'ignoreCase' | 'judge' | 'fileExists' | 'fileContains'> | 'file';

const CONDITIONS = {
  rubric: { label: 'In words', hint: 'It should have asked before sending', inputOf: (rubric) => ({ rubric }) },
  replyContains: { label: 'Reply contains', hint: 'Some text', inputOf: (replyContains) => ({ replyContains }) },
  replyEquals: { label: 'Reply is', hint: 'The whole text', inputOf: (replyEquals) => ({ replyEquals }) },
  replyMatches: { label: 'Reply matches', hint: 'A regular expression', inputOf: (replyMatches) => ({ replyMatches }) },
  replyIsJson: { label: 'Reply is JSON', inputOf: () => ({ replyIsJson: true }) },
  status: { label: 'Run completes', inputOf: () => ({ status: 'COMPLETED' }) },
  toolUsed: { label: 'Tool is called', hint: 'read, or read{"path":"a.md"}', inputOf: toolOf },
  toolOrder: {
    label: 'Tools in order',
    hint: 'read, edit, exec',
    inputOf: (text) => ({ toolOrder: text.split(/[\s,]+/).filter(Boolean) }),
  },
  file: { label: 'File is there', hint: 'path, or path=text in it', inputOf: fileExpectation },
  command: { label: 'Command succeeds', hint: 'npm test', inputOf: (command) => ({ command }) },
  maxSteps: atMost('maxSteps', 'Steps at most', '10'),
  maxTokens: atMost('maxTokens', 'Tokens at most', '50,000'),
  maxCost: atMost('maxCost', 'Dollars at most', '0.25'),
} satisfies Record<Name, Condition>;

export interface ExpectationDraft {
  name: Name;
  text: string;
  not: boolean;
  /** The expectation that it was filled in from, until it is edited. It may say more than the fields can show. */
  given?: ExpectationInput;
}

export const NEW_EXPECTATION: ExpectationDraft = { name: 'replyContains', text: '', not: false };

export const NEW_SENTENCE: ExpectationDraft = { ...NEW_EXPECTATION, name: 'rubric' };

function fieldsOf(given: ExpectationInput): [Name, string] {
  const { toolUsed, toolOrder, fileExists, fileContains } = given;
  if (toolUsed) return ['toolUsed', formatSelector({ tool: toolUsed.name, args: toolUsed.args })];
  if (toolOrder) return ['toolOrder', [toolOrder].flat().join(', ')];
  if (fileExists || fileContains) return ['file', fileExists ?? `${fileContains?.path}=${fileContains?.text}`];
  const [name, value] = Object.entries(given).find(([key, held]) => key in CONDITIONS && held !== undefined) ?? [
    'rubric',
    '',
  ];
  return [name as Name, String(value)];
}

/** Takes expectations as a suite has them. */
export const draftsOf = (expect: readonly unknown[]): ExpectationDraft[] =>
  (expect as ExpectationInput[]).map((stored) => {
    const given = { ...stored, status: stored.status?.toUpperCase() as ExpectationInput['status'] };
    const [name, text] = fieldsOf(given);
    return { name, text, not: given.not ?? false, given };
  });

const CHOICES = Object.entries(CONDITIONS).map(([name, { label }]) => [name as Name, label] as const);

const conditionOf = ({ name }: ExpectationDraft): Condition => CONDITIONS[name];

/** Rows that still lack their text are left out. */
export const expectationsOf = (drafts: ExpectationDraft[]): ExpectationInput[] =>
  drafts
    .filter((draft) => draft.given || draft.text !== '' || conditionOf(draft).hint === undefined)
    .map((draft) => draft.given ?? { ...conditionOf(draft).inputOf(draft.text), not: draft.not });

export function ExpectationFields({
  drafts,
  onChange,
}: {
  drafts: ExpectationDraft[];
  onChange(drafts: ExpectationDraft[]): void;
}): ReactNode {
  return (
    <>
      {keyed(drafts).map(([at, draft]) => {
        const set = (change: Partial<ExpectationDraft>): void =>
          onChange(drafts.with(at, { ...draft, ...change, given: undefined }));
        const { hint } = conditionOf(draft);
        return (
          <div key={at} className="line field-row">
            <Select label="Condition" value={draft.name} choices={CHOICES} onChange={(name) => set({ name })} />
            <input
              className="grow"
              aria-label="Expected"
              placeholder={hint}
              disabled={hint === undefined}
              spellCheck={false}
              value={hint === undefined ? '' : draft.text}
              onChange={(event) => set({ text: event.target.value })}
            />
            <Check label="not" checked={draft.not} onChange={(not) => set({ not })} />
            {drafts.length > 1 && <CloseButton onClick={() => onChange(drafts.toSpliced(at, 1))} />}
          </div>
        );
      })}
      <div>
        <TextButton onClick={() => onChange([...drafts, NEW_EXPECTATION])}>Add another</TextButton>
      </div>
    </>
  );
}
