import { Repeat } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { splitPolicies } from '../../../src/client/variants.ts';
import {
  type ForkRunInput,
  PlanExperimentDocument,
  RunQuestionDocument,
  StartExperimentDocument,
  type StartExperimentInput,
  type ToolPolicyInput,
  type VariantInput,
} from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { parseAmount } from '../numbers.ts';
import { useRequest } from '../queries.ts';
import { AMOUNTS } from '../refusals.ts';
import { Check, TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { draftsOf } from './expectation-fields.tsx';
import { earlierQuestion } from './format.ts';
import { StartForm } from './start-form.tsx';

const TITLE = 'Run it N times';

/** The model is always live: a replayed one would give the same answer each time. */
function sidesOf(fork: ForkRunInput, withBaseline: boolean): { variants: VariantInput[]; shared: ToolPolicyInput[] } {
  const { model, edits, toolPolicies, agentId, maxSteps, timeoutMs, laterTurns, promptVersion } = fork;
  const common = { agentId, maxSteps, timeoutMs, laterTurns };
  const { systemPrompt, ...otherEdits } = edits ?? {};
  const isEdited =
    Object.values(otherEdits).flat().some(Boolean) || (systemPrompt?.source ?? 'RECORDED') !== 'RECORDED';
  const { shared, changed } = splitPolicies([toolPolicies ?? []].flat(), isEdited || Boolean(model?.ref));
  const variant: VariantInput = {
    ...common,
    label: promptVersion ?? 'this fork',
    model: { mode: 'LIVE', ref: model?.ref },
    edits,
    toolPolicies: changed,
  };
  return { variants: withBaseline ? [{ ...common, label: 'as recorded' }, variant] : [variant], shared };
}

/** `fork` is what the fork form holds, or undefined while that cannot be sent. */
export function RepeatButton({ runId, fork }: { runId: string; fork: ForkRunInput | undefined }): ReactNode {
  const asked = useRequest(RunQuestionDocument, { id: runId }).data?.run?.experiments.nodes;
  const earlier = earlierQuestion(asked ?? []);
  const [times, setTimes] = useState('10');
  const [withBaseline, setWithBaseline] = useState(false);
  // The run as recorded was never asked a new message, so it cannot be compared with a fork that is.
  const canCompare = !fork?.edits?.userMessage;
  return (
    <DialogButton
      title={TITLE}
      disabled={!fork}
      button={
        <>
          <Repeat /> {TITLE}
        </>
      }
    >
      <StartForm<StartExperimentInput>
        key={String(asked !== undefined)}
        drafts={earlier && draftsOf(earlier.expect)}
        action={`Run it ${times.trim() || 'N'} times`}
        inputOf={({ toolPolicies, ...common }) => {
          const repeat = parseAmount(times, AMOUNTS.repeat);
          // With no expectation, the very run that went wrong would pass every time.
          if (!fork || repeat === undefined || common.expect.length === 0) return undefined;
          const { variants, shared } = sidesOf(fork, withBaseline && canCompare);
          const isReplaced = ({ tool, args }: ToolPolicyInput): boolean =>
            !args && toolPolicies.some((own) => own.tool === tool && !own.args);
          const all = [...toolPolicies, ...shared.filter((entry) => !isReplaced(entry))];
          return { ...common, checkpointId: fork.checkpointId, repeat, variants, toolPolicies: all };
        }}
        plan={async (input, signal) => (await request(PlanExperimentDocument, { input }, signal)).plan}
        start={async (input) => (await request(StartExperimentDocument, { input })).started}
      >
        <p className="soft">
          Models are random, so one fork proves little. This measures how often it does what you say below.
        </p>
        <TextField label="Times" inputMode="decimal" value={times} onChange={setTimes} />
        {canCompare && (
          <Check label="Compare it with the run as recorded" checked={withBaseline} onChange={setWithBaseline} />
        )}
      </StartForm>
    </DialogButton>
  );
}
