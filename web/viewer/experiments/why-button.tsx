import { SearchCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { PlanBlameDocument, StartBlameDocument, type StartBlameInput } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { StartForm } from './start-form.tsx';

const TITLE = 'Why did this happen?';

export function WhyButton({
  run,
  label = TITLE,
  className,
}: {
  label?: string;
  className?: string;
  run: { id: string; status: string; mode: string; modelCallCount: number };
}): ReactNode {
  const [agentId, setAgentId] = useState('');
  if (run.status === 'RUNNING' || run.modelCallCount === 0) return null;
  return (
    <DialogButton
      title={TITLE}
      className={className}
      button={
        <>
          <SearchCheck /> {label}
        </>
      }
    >
      <StartForm<StartBlameInput>
        action="Find the cause"
        inputOf={(common) =>
          common.expect.length > 0 ? { ...common, runId: run.id, agentId: agentId.trim() || undefined } : undefined
        }
        plan={async (input, signal) => (await request(PlanBlameDocument, { input }, signal)).plan}
        start={async (input) => (await request(StartBlameDocument, { input })).started}
      >
        <p className="soft">
          The run is tried again from chosen steps, and with parts of its context blanked, until one cause stands out.
        </p>
        {run.mode === 'IMPORT' && (
          <TextField label="Local agent" hint="Whose tools and keys to use" value={agentId} onChange={setAgentId} />
        )}
      </StartForm>
    </DialogButton>
  );
}
