import { randomUUID } from 'node:crypto';
import { runDetachedWebhookWork } from 'openclaw/plugin-sdk/webhook-request-guards';
import { isRecord, snapshot } from '../../../src/model/json.ts';
import type { Message, RequestedCall } from '../../../src/model/message.ts';
import type { LlmInput } from '../capture/host-events.ts';
import type { EmbeddedRunParams, Runtime } from '../host.ts';
import { EXECUTOR, live } from '../live.ts';
import { type LlmSdk, loadLlmSdk, type ModelTraits } from '../private-sdk.ts';
import { ADMIT_NOTHING, Gate, type GateRules } from './gate.ts';

/** The fork's own time limit ends a run, through its signal. This one only has to be longer. */
const TIMEOUT_MS = 24 * 60 * 60_000;
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export type RunLimits = Partial<EmbeddedRunParams> & { agentId: string; workspaceDir: string };

/**
 * One detached agent run that borrows the host's tool pipeline, with its policies, sandbox, approvals and hooks.
 * With no calls, it only shows the system prompt and tools that the agent gets.
 */
export class Executor {
  readonly runId = `${EXECUTOR}-${randomUUID()}`;
  readonly gate: Gate;
  readonly traits: ModelTraits | undefined;
  /** The system prompt and the whole tool catalogue. */
  input: LlmInput | undefined;
  /** The tools as a model is sent them. */
  visibleTools: unknown[] | undefined;
  /** By the id that the host sees, which is plain and unique where a model's may be neither. */
  readonly #calls: Map<string, RequestedCall>;
  readonly #results = new Map<unknown, Message>();
  #sdk: LlmSdk | undefined;

  constructor(traits: ModelTraits | undefined, calls: RequestedCall[] = [], rules: GateRules = ADMIT_NOTHING) {
    this.traits = traits;
    this.#calls = new Map(calls.map((call) => [`call${randomUUID().replaceAll('-', '')}`, call]));
    this.gate = new Gate(this.#calls, rules);
  }

  sessionKeyFor(agentId: string): string {
    return `agent:${agentId}:${this.runId}`;
  }

  /** Rejects if the host never came to ask the "model", as when a sandbox cannot be had. */
  async run(runtime: Runtime, limits: RunLimits, signal: AbortSignal): Promise<void> {
    this.#sdk = await loadLlmSdk();
    live.executors.set(this.runId, this);
    const params: EmbeddedRunParams = {
      ...limits,
      runId: this.runId,
      sessionId: this.runId,
      sessionKey: this.sessionKeyFor(limits.agentId),
      sessionPersistence: 'detached',
      provider: EXECUTOR,
      model: this.runId,
      modelFallbacksOverride: [],
      agentHarnessRuntimeOverride: 'openclaw',
      disableTrajectory: true,
      cleanupBundleMcpOnRunEnd: true,
      prompt: 'Run the tool calls of a debugger fork.',
      timeoutMs: TIMEOUT_MS,
      abortSignal: signal,
    };
    try {
      // Without this, the run counts as work of the request that loaded the plugin, which a reload has drained.
      const { meta, payloads } = await runDetachedWebhookWork(() => runtime.agent.runEmbeddedAgent(params));
      signal.throwIfAborted();
      if (!this.visibleTools) throw new Error(meta.error?.message ?? payloads?.[0]?.text ?? 'The run did not start.');
    } finally {
      live.executors.delete(this.runId);
    }
  }

  /** In the order of the calls. A call that the host left unanswered has no result. */
  outcomes(): { result?: Message; durationMs?: number }[] {
    return [...this.#calls.keys()].map((id) => ({
      result: this.#results.get(id),
      durationMs: this.gate.durations.get(id),
    }));
  }

  sawInput(input: LlmInput): void {
    this.input = input;
  }

  sawWritten(message: unknown): void {
    if (isRecord(message) && message.role === 'toolResult') {
      this.#results.set(message.toolCallId, snapshot(message as Message));
    }
  }

  /** Asks for the calls once only, even if the host starts the attempt again. */
  answer(context: { tools?: unknown[] }): unknown {
    const calls = this.visibleTools ? [] : [...this.#calls].map(([id, call]) => ({ ...snapshot(call), id }));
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
