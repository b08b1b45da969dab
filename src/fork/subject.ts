import type { ForkSubject } from '../host/contract.ts';
import type { ForkConfig } from '../model/fork-config.ts';
import { defined } from '../model/json.ts';
import { CATALOGUE_TOOLS, FILE_TOOLS, SHELL_TOOLS, toolNameOf } from '../model/openclaw-tools.ts';
import { type DebugRun, factsOf, type RunFacts } from '../model/run.ts';
import { BUILT_IN_RUNTIME, hasLiveForks, runtimeOf } from '../model/runtimes.ts';
import type { ForkPoint } from './prepare/fork-point.ts';

export const isImported = (run: DebugRun): boolean => run.mode === 'import' || run.fork?.ofImport === true;

type Asked = Pick<ForkConfig, 'agentId' | 'modelOverride'>;

/** Whether the fork runs on the built-in runtime, though its source ran on another. Naming an agent asks for that. */
export function isRerunOf(source: DebugRun, { agentId, modelOverride: { mode } = { mode: 'live' } }: Asked): boolean {
  const { id } = runtimeOf(source.runtime);
  if (id === BUILT_IN_RUNTIME || agentId === undefined) return false;
  return isImported(source) ? mode !== 'captured' : mode === 'live' && !hasLiveForks(source);
}

/** The runtime that the fork, or an ancestor of it, left. */
export const rerunFromOf = (source: DebugRun, asked: Asked): string | undefined =>
  isRerunOf(source, asked) ? source.runtime : source.fork?.rerunFrom;

/** An import's own word on its agent and authority counts for nothing: a file can say anything. */
export function forkFactsOf(source: DebugRun, config: Asked): RunFacts {
  if (!isImported(source)) {
    const moved = isRerunOf(source, config) && {
      agentId: config.agentId,
      runtime: BUILT_IN_RUNTIME,
      coarse: undefined,
    };
    return defined({ ...factsOf(source), spawnedByRunId: undefined, background: undefined, ...moved });
  }
  const agentId = config.agentId ?? (source.mode === 'fork' ? source.agentId : undefined);
  // The host named this folder when the file was imported, and only for that agent.
  const owner = source.mode === 'fork' ? source.agentId : source.import?.forAgentId;
  const workspaceDir = agentId !== undefined && agentId === owner ? source.workspaceDir : undefined;
  return defined({ agentId, workspaceDir, senderIsOwner: false, thinkingLevel: source.thinkingLevel });
}

export function subjectOf(
  { source, model, tools }: Pick<ForkPoint, 'source' | 'model' | 'tools'>,
  config: Asked,
): ForkSubject {
  const imported = isImported(source);
  // These stand in for the tools that the other runtime brought itself.
  const builtIn = isRerunOf(source, config) ? [...FILE_TOOLS, ...SHELL_TOOLS, ...CATALOGUE_TOOLS] : [];
  const toolNames = imported ? [] : [...new Set([...tools.map(toolNameOf), ...builtIn])];
  return { facts: forkFactsOf(source, config), imported, rerunFrom: rerunFromOf(source, config), model, toolNames };
}
