import type { ReactNode } from 'react';
import { RunAgentDocument } from '../../generated/graphql.ts';
import { useRequest } from '../queries.ts';
import { RERUN_LABEL } from '../refusals.ts';
import { Check, TextField } from '../ui/controls.tsx';

interface Props {
  runId: string;
  value: string;
  onChange(agentId: string): void;
}

/** An import borrows a local agent. A run of a runtime with no live forks names its own, to be rerun on the built-in one. */
export function AgentField({ runId, value, onChange }: Props): ReactNode {
  const run = useRequest(RunAgentDocument, { id: runId }).data?.run;
  if (!run) return null;
  const { agentId, agentRuntime, mode, root } = run;
  if (mode === 'IMPORT' || root?.mode === 'IMPORT' || (mode === 'FORK' && !root))
    return <TextField label="Local agent" hint="Whose tools and keys to use" value={value} onChange={onChange} />;
  if (agentRuntime.liveForks) return null;
  return (
    <Check label={RERUN_LABEL} checked={value !== ''} onChange={(on) => onChange(on ? (agentId ?? 'main') : '')} />
  );
}
