import type { ReactNode } from 'react';
import { RunAgentDocument } from '../../generated/graphql.ts';
import { useRequest } from '../queries.ts';
import { RERUN_LABEL } from '../refusals.ts';
import { Check, TextField } from '../ui/controls.tsx';

interface Props {
  runId: string;
  value: string;
  /** Only a live model makes a fork a rerun. */
  isLive?: boolean;
  onChange(agentId: string, isRerun?: boolean): void;
}

/** An import borrows a local agent. A run of a runtime with no live forks names its own, to be rerun on the built-in one. */
export function AgentField({ runId, value, isLive = true, onChange }: Props): ReactNode {
  const run = useRequest(RunAgentDocument, { id: runId }).data?.run;
  if (!run) return null;
  const { agentId, agentRuntime, mode, root } = run;
  if (mode === 'IMPORT' || root?.mode === 'IMPORT' || (mode === 'FORK' && !root))
    return <TextField label="Local agent" hint="Whose tools and keys to use" value={value} onChange={onChange} />;
  if (agentRuntime.liveForks) return null;
  return (
    <Check
      label={RERUN_LABEL}
      checked={isLive && value !== ''}
      onChange={(on) => onChange(on ? (agentId ?? 'main') : '', on)}
    />
  );
}
