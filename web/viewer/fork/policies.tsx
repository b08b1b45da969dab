import { type ReactNode, useState } from 'react';
import { ToolCatalogueDocument, type ToolPolicy } from '../../generated/graphql.ts';
import { count } from '../format.ts';
import { useNode } from '../queries.ts';
import type { Step } from '../run/steps.ts';
import { Segmented, Select } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import type { Draft, PolicyDraft } from './draft.ts';
import { AnswerField, recordedText } from './editor.tsx';
import { LookupField } from './lookups.tsx';
import { MISS_ACTIONS, POLICIES } from './rules.tsx';

const DEFAULT_HINTS: Record<Draft['defaultPolicy'], string> = {
  REUSE_RESULT: 'Each call gets its recorded result.',
  ISOLATE: 'File tools and the shell act on a private copy of the files. Other tools are reused.',
  FORBID_REPLAY: 'Each call gets an error.',
  RE_EXECUTE: 'Each call really runs.',
};

const entryFor = ({ policies, defaultPolicy }: Draft, tool: string): PolicyDraft =>
  policies.find((entry) => entry.tool === tool) ?? { tool, policy: defaultPolicy, text: '', isError: false };

interface Props {
  checkpointId: string;
  forkPoint: number;
  steps: readonly Step[];
  draft: Draft;
  update(change: (draft: Draft) => Partial<Draft>): void;
}

export function Policies({ checkpointId, forkPoint, steps, draft, update }: Props): ReactNode {
  const [added, setAdded] = useState<string[]>([]);
  // The catalogue is first known at a model call.
  const id = steps.find((step) => step.modelCall && step.moments[0].index >= forkPoint)?.moments[0].id ?? checkpointId;
  const { data } = useNode(ToolCatalogueDocument, { id }, 'Checkpoint');
  const calls = steps.filter((step) => step.toolCall);
  const ahead = Map.groupBy(
    calls.filter((step) => step.open || step.moments.some(({ index }) => index > forkPoint)),
    (step) => step.name,
  );
  const listed = new Set([...ahead.keys(), ...added, ...draft.policies.map(({ tool }) => tool)]);
  const others = new Set([...calls, ...(data?.tools.nodes ?? [])].map(({ name }) => name)).difference(listed);

  const change = (tool: string, next: (entry: PolicyDraft) => Partial<PolicyDraft>): void =>
    update((last) => {
      const entry = entryFor(last, tool);
      const at = last.policies.indexOf(entry);
      const changed = { ...entry, ...next(entry) };
      return { policies: at < 0 ? [...last.policies, changed] : last.policies.with(at, changed) };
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
      <div className={`policy ${draft.defaultPolicy.toLowerCase()}`}>
        <div className="line">
          <span className="grow">Default</span>
          <Segmented
            label="Default policy"
            value={draft.defaultPolicy}
            choices={POLICIES.flatMap(([policy, name]) => (policy === 'MOCK_RESULT' ? [] : [[policy, name] as const]))}
            onChange={(defaultPolicy) => update(() => ({ defaultPolicy }))}
          />
        </div>
        <p className="soft">{DEFAULT_HINTS[draft.defaultPolicy]}</p>
      </div>
      {[...listed].map((tool) => {
        const entry = entryFor(draft, tool);
        const recorded = ahead.get(tool)?.length;
        return (
          <div key={tool} className={`policy ${entry.policy.toLowerCase()}`}>
            <div className="line">
              <span className="clip mono">{tool}</span>
              <span className="clip grow faint">
                {entry.policy === 'MOCK_RESULT' ? 'gets:' : recorded && count(recorded, 'call')}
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
        <span className="grow">A call that the recording lacks</span>
        <Select
          label="On a miss"
          value={draft.onMiss}
          choices={MISS_ACTIONS}
          onChange={(onMiss) => update(() => ({ onMiss }))}
        />
      </div>
      <LookupField value={draft.lookups} onChange={(lookups) => update(() => ({ lookups }))} />
    </Section>
  );
}
