import { type ReactNode, useState } from 'react';
import { type MissAction, ToolCatalogueDocument, type ToolPolicy } from '../../generated/graphql.ts';
import { nodeOf, request } from '../api.ts';
import { count } from '../format.ts';
import type { Step } from '../run/steps.ts';
import { type Choices, Segmented, Select } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { useLoad } from '../use-load.ts';
import { type Draft, type PolicyDraft, REUSED } from './draft.ts';
import { AnswerField, recordedText } from './editor.tsx';

const POLICIES: Choices<ToolPolicy> = [
  ['REUSE_RESULT', 'Reuse'],
  ['MOCK_RESULT', 'Mock'],
  ['FORBID_REPLAY', 'Forbid'],
  ['RE_EXECUTE', 'Execute'],
];

const MISS_ACTIONS: Choices<MissAction> = [
  ['ERROR', 'gets an error'],
  ['STOP', 'stops the fork'],
  ['EXECUTE', 'really executes'],
];

interface Props {
  checkpointId: string;
  cut: number;
  steps: readonly Step[];
  draft: Draft;
  update(change: (draft: Draft) => Partial<Draft>): void;
}

export function Policies({ checkpointId, cut, steps, draft, update }: Props): ReactNode {
  const [added, setAdded] = useState<string[]>([]);
  // The catalogue is first known at a model call.
  const id = steps.find((step) => step.modelCall && step.moments[0].index >= cut)?.moments[0].id ?? checkpointId;
  const { data } = useLoad(id, async (signal) =>
    nodeOf(await request(ToolCatalogueDocument, { id }, signal), 'Checkpoint'),
  );
  const calls = steps.filter((step) => step.toolCall);
  const ahead = Map.groupBy(
    calls.filter((step) => step.open || step.moments.some(({ index }) => index > cut)),
    (step) => step.name,
  );
  const listed = new Set([...ahead.keys(), ...added]);
  const others = new Set([...calls, ...(data?.tools.nodes ?? [])].map(({ name }) => name)).difference(listed);

  const change = (tool: string, next: (entry: PolicyDraft) => Partial<PolicyDraft>): void =>
    update(({ policies }) => {
      const entry = policies.get(tool) ?? REUSED;
      return { policies: new Map(policies).set(tool, { ...entry, ...next(entry) }) };
    });
  const choose = async (tool: string, policy: ToolPolicy): Promise<void> => {
    change(tool, () => ({ policy }));
    const toolCallId = ahead.get(tool)?.[0]?.toolCall?.id;
    if (policy !== 'MOCK_RESULT' || !toolCallId) return;
    const recorded = await recordedText(checkpointId, { kind: 'result', toolCallId });
    change(tool, ({ text }) => ({ text: text || recorded }));
  };

  return (
    <Section
      title="Tools"
      aside={
        others.size > 0 && (
          <Select
            label="Add a tool"
            value=""
            choices={['', ...[...others].sort()].map((name) => [name, name || 'Add a tool…'])}
            onChange={(name) => setAdded([...added, name])}
          />
        )
      }
    >
      {[...listed].map((tool) => {
        const entry = draft.policies.get(tool) ?? REUSED;
        const recorded = ahead.get(tool)?.length;
        return (
          <div key={tool} className={`policy ${entry.policy.toLowerCase()}`}>
            <div className="line">
              <span className="clip mono">{tool}</span>
              <span className="clip grow faint">
                {entry.policy === 'MOCK_RESULT' ? 'every call gets:' : recorded && count(recorded, 'call')}
              </span>
              <Segmented
                label={`Policy for ${tool}`}
                value={entry.policy}
                choices={POLICIES}
                onChange={(policy) => choose(tool, policy).catch(notifyFailure)}
              />
            </div>
            {entry.policy === 'MOCK_RESULT' && (
              <AnswerField
                label={`Mock result of ${tool}`}
                value={entry}
                canFail
                onChange={(answer) => change(tool, () => answer)}
              />
            )}
          </div>
        );
      })}
      <div className="line soft">
        <span className="grow">A reused call with no recorded result</span>
        <Select
          label="On a miss"
          value={draft.onMiss}
          choices={MISS_ACTIONS}
          onChange={(onMiss) => update(() => ({ onMiss }))}
        />
      </div>
    </Section>
  );
}
