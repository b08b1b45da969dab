import type { AgentToday, ModelPort } from '../../host/contract.ts';
import type { ModelConfig } from '../../model/checkpoint.ts';
import { shapesAgent } from '../../model/openclaw-workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { textFilesOf } from './text-files.ts';

/**
 * The local agent's system prompt and tools, for a source whose own cannot be used. A rerun's prompt has the
 * instruction files and skills as they were when its source ran.
 */
export async function borrowAgent(
  port: ModelPort,
  workspaces: Workspaces | undefined,
  { subject, forkPoint, isRerun }: PreparedFork,
  { model, signal }: { model: ModelConfig | undefined; signal: AbortSignal },
): Promise<AgentToday> {
  const today = await port.describeAgent({ subject, model, signal });
  const { workspace } = forkPoint.at;
  const { workspaceDir } = subject.facts;
  if (!isRerun || !workspace || workspaceDir === undefined) return today;
  const changes = (await workspaces?.changedSince(workspace, workspaceDir)) ?? [];
  const recorded = textFilesOf(workspaces, workspace);
  const files = await Promise.all(
    changes
      .filter(({ path }) => shapesAgent(path))
      .map(async ({ path }) => ({ path, text: await recorded.text(path) })),
  );
  const systemPrompt = files.length > 0 ? await port.withFiles?.(subject, today.systemPrompt, files) : undefined;
  return { ...today, systemPrompt: systemPrompt ?? today.systemPrompt };
}
