import { SearchCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { PlanBlameDocument, StartBlameDocument, type StartBlameInput } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { StartForm } from './start-form.tsx';

const TITLE = 'Why did this happen?';

export function WhyButton({
  run,
}: {
  run: { id: string; status: string; mode: string; modelCallCount: number };
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [agentId, setAgentId] = useState('');
  if (run.status === 'RUNNING' || run.modelCallCount === 0) return null;
  return (
    <>
      <button type="button" className="button" onClick={() => setOpen(true)}>
        <SearchCheck /> {TITLE}
      </button>
      {isOpen && (
        <Dialog title={TITLE} onClose={() => setOpen(false)}>
          <StartForm<StartBlameInput>
            action="Find the cause"
            inputOf={(common) =>
              common.expect.length > 0 ? { ...common, runId: run.id, agentId: agentId.trim() || undefined } : undefined
            }
            plan={async (input, signal) => (await request(PlanBlameDocument, { input }, signal)).plan}
            start={async (input) => (await request(StartBlameDocument, { input })).started}
          >
            <p className="soft">
              The run is tried again from chosen steps, and with parts of its context blanked, until one cause stands
              out.
            </p>
            {run.mode === 'IMPORT' && (
              <label className="field">
                <span>Local agent</span>
                <input
                  value={agentId}
                  placeholder="Whose tools and keys to use"
                  onChange={(event) => setAgentId(event.target.value)}
                />
              </label>
            )}
          </StartForm>
        </Dialog>
      )}
    </>
  );
}
