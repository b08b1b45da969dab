import type { ForkSubject } from '../../../src/fork/ports.ts';
import { type ModelConfig, modelRefOf } from '../../../src/model/checkpoint.ts';
import { UserError } from '../../../src/model/errors.ts';
import { snapshot } from '../../../src/model/json.ts';
import type { Runtime } from '../host.ts';
import { EXECUTOR } from '../live.ts';
import { Executor } from '../tools/executor.ts';
import { runLimitsFor, toolNameOf, usedCodeMode } from '../tools/run-limits.ts';
import type { HostModels } from './host-models.ts';

/** What the source's agent would be given if it ran now. */
export interface AgentToday {
  /** Undefined without conversation access. */
  systemPrompt: string | undefined;
  catalogue: unknown[];
  /** The part of the catalogue that a request carries, and the controls of Tool Search or Code Mode. */
  visibleTools: unknown[];
}

const CODE_MODE_CONTROLS = ['exec', 'wait'];

/** Has the host prepare a run that calls no tool and no model. */
export async function lookAtAgent(
  runtime: Runtime,
  models: HostModels,
  { subject, model, signal }: { subject: ForkSubject; model: ModelConfig | undefined; signal: AbortSignal },
): Promise<AgentToday> {
  const limits = runLimitsFor(runtime, subject);
  const executor = new Executor(await models.traitsOf(subject, model));
  await executor.run(runtime, limits, signal);

  const { sessionKey, sessionId } = subject.facts;
  const { runId, input, visibleTools = [] } = executor;
  // The prompt names the run that it was made for.
  const systemPrompt = input?.systemPrompt
    ?.replaceAll(`${EXECUTOR}/${runId}`, () => (model ? modelRefOf(model) : 'unknown'))
    .replaceAll(executor.sessionKeyFor(limits.agentId), (own) => sessionKey ?? own)
    .replaceAll(`sessionId=${runId}`, (own) => (sessionId ? `sessionId=${sessionId}` : own));
  const sourceHad = new Set(subject.tools.map(toolNameOf));
  const catalogue = (input?.tools ?? []).filter((tool) => subject.imported || sourceHad.has(toolNameOf(tool)));
  return snapshot({ systemPrompt, catalogue, visibleTools });
}

export function describedAgent({ systemPrompt, catalogue }: AgentToday): { systemPrompt: string; tools: unknown[] } {
  if (systemPrompt !== undefined) return { systemPrompt, tools: catalogue };
  throw new UserError('UNAVAILABLE', "Today's system prompt cannot be read without hooks.allowConversationAccess.");
}

/**
 * The hooks show the whole catalogue, not the few tools that a request carries. Which those are is taken from the
 * host today, and their definitions from the recording.
 */
export function toolsToSend(today: AgentToday, subject: ForkSubject, recorded: unknown[]): unknown[] {
  const byName = new Map(recorded.map((tool) => [toolNameOf(tool), tool]));
  return today.visibleTools.flatMap((tool) => {
    const name = toolNameOf(tool);
    if (usedCodeMode(subject) && CODE_MODE_CONTROLS.includes(name)) return [tool];
    return byName.has(name) ? [byName.get(name)] : [];
  });
}
