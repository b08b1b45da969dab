import type { ReactNode } from 'react';
import type { MissAction, ToolPolicy } from '../../generated/graphql.ts';
import { keyed } from '../format.ts';
import { type Choices, RemoveButton, Select, TextButton, TextField } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import type { RuleDraft } from './draft.ts';
import { AnswerField } from './editor.tsx';
import type { FormProps } from './fields.tsx';

export const POLICIES: Choices<ToolPolicy> = [
  ['REUSE_RESULT', 'Reuse'],
  ['ISOLATE', 'Isolate'],
  ['MOCK_RESULT', 'Mock'],
  ['FORBID_REPLAY', 'Forbid'],
  ['RE_EXECUTE', 'Execute'],
];

export const MISS_ACTIONS: Choices<MissAction> = [
  ['APPROXIMATE', 'gets a similar result or a dry run'],
  ['ERROR', 'gets an error'],
  ['STOP', 'stops the fork'],
  ['EXECUTE', 'really executes'],
];

const NEW_RULE: RuleDraft = { tool: '', args: '', policy: 'REUSE_RESULT', onMiss: '', text: '', isError: false };

/** Policies for a pattern of tools, or for the calls with given arguments. */
export function Rules({ draft: { rules }, set }: FormProps): ReactNode {
  return (
    <Section
      title="Rules"
      aside={<TextButton onClick={() => set({ rules: [...rules, NEW_RULE] })}>Add a rule</TextButton>}
    >
      {rules.length === 0 && <p className="faint">A rule sets a policy by a pattern of names, or by arguments.</p>}
      {keyed(rules).map(([at, rule]) => {
        const change = (fields: Partial<RuleDraft>): void => set({ rules: rules.with(at, { ...rule, ...fields }) });
        return (
          <fieldset key={at} className="rule" aria-label={`Rule ${at + 1}`}>
            <TextField
              label="Tool or pattern"
              hint="exec, or tickets__*"
              value={rule.tool}
              onChange={(tool) => change({ tool })}
            />
            <TextField
              label="With arguments"
              hint='Any, or {"command": "curl *"}'
              value={rule.args}
              onChange={(args) => change({ args })}
            />
            <div className="line">
              <Select label="Policy" value={rule.policy} choices={POLICIES} onChange={(policy) => change({ policy })} />
              <Select<RuleDraft['onMiss']>
                label="A miss of these calls"
                value={rule.onMiss}
                choices={[
                  ['', 'A miss: as above'],
                  ...MISS_ACTIONS.map(([action, text]) => [action, `A miss ${text}`] as const),
                ]}
                onChange={(onMiss) => change({ onMiss })}
              />
              <span className="grow" />
              <RemoveButton label="Remove this rule" onClick={() => set({ rules: rules.toSpliced(at, 1) })} />
            </div>
            {rule.policy === 'MOCK_RESULT' && (
              <AnswerField label="Mock result" value={rule} canFail onChange={change} />
            )}
          </fieldset>
        );
      })}
    </Section>
  );
}
