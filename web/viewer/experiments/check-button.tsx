import { ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  PinnedRunIdsDocument,
  PlanCheckDocument,
  StartCheckDocument,
  type StartCheckInput,
} from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { AgentField } from '../fork/agent-field.tsx';
import { count } from '../format.ts';
import { useRequest } from '../queries.ts';
import { Check, TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { StartForm } from './start-form.tsx';

const TITLE = 'Does it still work?';
const MAX_PINNED = 20;

function CheckForm({ run }: { run: { id: string; mode: string } }): ReactNode {
  const [withPinned, setWithPinned] = useState(false);
  const [model, setModel] = useState('');
  const [agentId, setAgentId] = useState('');
  const pinned = useRequest(PinnedRunIdsDocument, { first: MAX_PINNED }).data?.runs;
  const others = (pinned?.nodes ?? []).map(({ id }) => id).filter((id) => id !== run.id);
  const newest = pinned && pinned.totalCount > MAX_PINNED ? 'newest ' : '';
  return (
    <StartForm<StartCheckInput>
      action="Check"
      inputOf={(common) => ({
        ...common,
        runIds: [run.id, ...(withPinned ? others : [])],
        model: { mode: 'LIVE', ref: model.trim() || undefined },
        agentId: agentId.trim() || undefined,
      })}
      plan={async (input, signal) => (await request(PlanCheckDocument, { input }, signal)).plan}
      start={async (input) => (await request(StartCheckDocument, { input })).started}
    >
      <p className="soft">
        The run is tried again with the agent as it is today. Its calls, their arguments and the facts of its reply are
        compared with the recording, so it needs no expectation.
      </p>
      {others.length > 0 && (
        <Check
          label={`Also check the ${newest}${count(others.length, 'pinned run')}`}
          checked={withPinned}
          onChange={setWithPinned}
        />
      )}
      <TextField label="Model" hint="As recorded, or provider/model" value={model} onChange={setModel} />
      <AgentField runId={run.id} value={agentId} onChange={setAgentId} />
    </StartForm>
  );
}

export function CheckButton({
  run,
}: {
  run: { id: string; status: string; mode: string; modelCallCount: number };
}): ReactNode {
  if (run.status === 'RUNNING' || run.modelCallCount === 0) return null;
  return (
    <DialogButton
      title={TITLE}
      aria-label={TITLE}
      button={
        <>
          <ListChecks /> Check
        </>
      }
    >
      <CheckForm run={run} />
    </DialogButton>
  );
}
