import type { ForkConfig } from '../model/fork-config.ts';
import type { Message } from '../model/message.ts';

export interface AssembledContext {
  messages: Message[];
  systemPromptAddition?: string;
}

function debugBlockOf({ sourceRunId, sourceCheckpointId, promptVersion, toolPolicyMap }: ForkConfig): string {
  return [
    '[DEBUG REPLAY CONTEXT]',
    `sourceRunId: ${sourceRunId}`,
    `sourceCheckpointId: ${sourceCheckpointId}`,
    'mode: fork',
    ...(promptVersion ? [`promptVersion: ${promptVersion}`] : []),
    `toolPolicies: ${JSON.stringify(toolPolicyMap ?? {})}`,
  ].join('\n');
}

/** Gives a fork the conversation that it starts from. */
export class DebugContextEngine {
  readonly #forks = new Map<string, AssembledContext>();

  registerFork(forkRunId: string, historicMessages: Message[], forkConfig: ForkConfig): void {
    const addition = forkConfig.debugContext !== false && { systemPromptAddition: debugBlockOf(forkConfig) };
    this.#forks.set(forkRunId, { messages: historicMessages, ...addition });
  }

  deregisterFork(forkRunId: string): void {
    this.#forks.delete(forkRunId);
  }

  /** In a fork, the historic messages and the debug block. Otherwise the current messages, as they are. */
  assemble(runId: string, currentMessages: Message[]): AssembledContext {
    return this.#forks.get(runId) ?? { messages: currentMessages };
  }
}
