import { randomUUID } from 'node:crypto';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import { runDetachedWebhookWork } from 'openclaw/plugin-sdk/webhook-request-guards';
import { isRecord, snapshot } from '../../../src/model/json.ts';
import type { Message, RequestedCall } from '../../../src/model/message.ts';
import type { EmbeddedRunParams, Runtime } from '../host.ts';
import { EXECUTOR, live } from '../live.ts';
import { type LlmSdk, loadLlmSdk, type ModelTraits } from '../private-sdk.ts';
import { CallQueue } from './call-queue.ts';
import { ADMIT_NOTHING, Gate, type GateRules } from './gate.ts';

/** The fork's own time limit ends a run, through its signal. This one only has to be longer. */
const TIMEOUT_MS = 24 * 60 * 60_000;
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export type RunLimits = Partial<EmbeddedRunParams> & { config: OpenClawConfig; agentId: string; workspaceDir: string };

interface ExecutorOptions {
  /** Runs that share one share their background commands and MCP servers. By default a run has its own. */
  sessionId?: string;
  traits?: ModelTraits;
  calls?: RequestedCall[];
  rules?: GateRules;
}

interface AgentInput {
  systemPrompt?: string;
  tools?: unknown[];
}

export function sessionKeyOf(agentId: string, sessionId: string): string {
  return `agent:${agentId}:${sessionId}`;
}

/**
 * One detached agent run that borrows the host's tool pipeline, with its policies, sandbox, approvals and hooks.
 * With no calls, it only shows the system prompt and tools that the agent gets.
 */
export class Executor {
  readonly runId = `${EXECUTOR}-${randomUUID()}`;
  readonly sessionId: string;
  readonly gate: Gate;
  readonly traits: ModelTraits | undefined;
  /** The system prompt and the whole tool catalogue. */
  input: AgentInput | undefined;
  /** The tools as a model is sent them. */
  visibleTools: unknown[] | undefined;
  readonly queue: CallQueue;
  #sdk: LlmSdk | undefined;

  constructor({ sessionId, traits, calls = [], rules = ADMIT_NOTHING }: ExecutorOptions) {
    this.sessionId = sessionId ?? this.runId;
    this.traits = traits;
    this.queue = new CallQueue(calls);
    this.gate = new Gate(this.queue.asked, rules);
  }

  /** Rejects if the host never came to ask the "model", as when a sandbox cannot be had. */
  async run(runtime: Runtime, limits: RunLimits, signal: AbortSignal): Promise<void> {
    this.#sdk = await loadLlmSdk();
    signal.throwIfAborted();
    // Some hooks name the run, and others only its session.
    const ids = [this.runId, this.sessionId];
    for (const id of ids) live.executors.set(id, this);
    const params: EmbeddedRunParams = {
      cleanupBundleMcpOnRunEnd: true,
      ...limits,
      runId: this.runId,
      sessionId: this.sessionId,
      sessionKey: sessionKeyOf(limits.agentId, this.sessionId),
      sessionPersistence: 'detached',
      // In the main lane, forks would take the places of the user's turns. The host drops a nested lane once it is idle.
      lane: `nested:${this.sessionId}`,
      provider: EXECUTOR,
      model: this.runId,
      modelFallbacksOverride: [],
      agentHarnessRuntimeOverride: 'openclaw',
      disableTrajectory: true,
      // Words could match one of the user's standing intents, which would then count as fired.
      prompt: '...',
      timeoutMs: TIMEOUT_MS,
      abortSignal: signal,
    };
    try {
      // Without this, the run counts as work of the request that loaded the plugin, which a reload has drained.
      const { meta, payloads } = await runDetachedWebhookWork(() => runtime.agent.runEmbeddedAgent(params));
      signal.throwIfAborted();
      if (!this.visibleTools) throw new Error(meta.error?.message ?? payloads?.[0]?.text ?? 'The run did not start.');
    } finally {
      for (const id of ids) if (live.executors.get(id) === this) live.executors.delete(id);
    }
  }

  sawInput(input: AgentInput): void {
    this.input = input;
  }

  sawWritten(message: unknown): void {
    if (isRecord(message) && message.role === 'toolResult') {
      this.queue.answered(snapshot(message as Message));
    }
  }

  /** One turn of the "model". */
  answer(context: { tools?: unknown[] }): unknown {
    const calls = this.queue.next();
    this.visibleTools ??= context.tools ?? [];
    const stopReason = calls.length > 0 ? 'toolUse' : 'stop';
    const message = {
      role: 'assistant',
      content:
        calls.length > 0 ? calls.map((call) => ({ type: 'toolCall', ...call })) : [{ type: 'text', text: 'Done.' }],
      api: 'openai-completions',
      provider: EXECUTOR,
      model: this.runId,
      usage: { ...NOTHING, totalTokens: 0, cost: { ...NOTHING, total: 0 } },
      stopReason,
      timestamp: Date.now(),
    };
    const stream = this.#sdk?.createAssistantMessageEventStream();
    stream?.push({ type: 'start', partial: message });
    stream?.push({ type: 'done', reason: stopReason, message });
    return stream;
  }
}
