import type { ForkSubject } from '../host/contract.ts';
import type { ForkConfig } from '../model/fork-config.ts';
import { defined } from '../model/json.ts';
import { toolNameOf } from '../model/openclaw-tools.ts';
import { type DebugRun, factsOf, type RunFacts } from '../model/run.ts';
import type { ForkPoint } from './prepare/fork-point.ts';

export const isImported = (run: DebugRun): boolean => run.mode === 'import' || run.fork?.ofImport === true;

/** An import's own word on its agent and authority counts for nothing: a file can say anything. */
export function forkFactsOf(source: DebugRun, config: ForkConfig): RunFacts {
  if (!isImported(source)) return defined({ ...factsOf(source), spawnedByRunId: undefined, background: undefined });
  const agentId = config.agentId ?? (source.mode === 'fork' ? source.agentId : undefined);
  // The host named this folder when the file was imported, and only for that agent.
  const owner = source.mode === 'fork' ? source.agentId : source.import?.forAgentId;
  const workspaceDir = agentId !== undefined && agentId === owner ? source.workspaceDir : undefined;
  return defined({ agentId, workspaceDir, senderIsOwner: false, thinkingLevel: source.thinkingLevel });
}

export function subjectOf({ source, model, tools }: ForkPoint, config: ForkConfig): ForkSubject {
  const imported = isImported(source);
  return { facts: forkFactsOf(source, config), imported, model, toolNames: imported ? [] : tools.map(toolNameOf) };
}
