import { targetOf } from '../../../src/model/call-target.ts';
import type { ModelConfig } from '../../../src/model/checkpoint.ts';
import { canonicalJson, constant, isRecord, jsonOfConstant } from '../../../src/model/json.ts';
import { type Message, type RequestedCall, requestedCalls } from '../../../src/model/message.ts';
import type { AgentEndEvent } from '../../../src/recording/events.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import { messagesIn, type RuntimeResult, type RuntimeStep, type RuntimeTurn } from '../../../src/runtimes/turn.ts';
import type { HookedCall, HookedCalls } from './hooked-calls.ts';

export type Outcome = Pick<AgentEndEvent, 'status' | 'error'>;

export interface LateSetting {
  calls: HookedCalls;
  model: ModelConfig;
  attempt: number;
  /** It explains a last model call that has no answer. */
  outcome: Outcome;
  /** No step lies outside these. */
  startedAt: number;
  endedAt: number;
}

interface Call extends RequestedCall {
  hooked: HookedCall | undefined;
}

/** A session's earlier messages come with each of its turns, and are hashed only once. */
const settled = (message: Message): Message => (jsonOfConstant(message) ? message : constant(message));

const rewrittenNotice = (toolName: string): string =>
  `A hook changed the arguments of a call to ${toolName}. The runtime does not say how, so those shown are the model's.`;

const between = (from: number | undefined, to: number | undefined): number | undefined =>
  from === undefined || to === undefined ? undefined : Math.max(0, to - from);

/** Records a turn that was read after it happened. The transcript has its content, and the hooks add what only they saw. */
export class LateSteps {
  attempt: number;
  lastOutput: Message | undefined;
  readonly #run: LiveRun;
  readonly #setting: LateSetting;
  #clock: number;

  constructor(run: LiveRun, setting: LateSetting) {
    this.#run = run;
    this.#setting = setting;
    this.attempt = setting.attempt;
    this.#clock = setting.startedAt;
  }

  /** The time of the last step. */
  get endedAt(): number {
    return this.#clock;
  }

  record({ steps, prompt, notices }: RuntimeTurn): void {
    for (const notice of notices) this.#run.addNotice(notice);
    for (const [index, step] of steps.entries()) {
      this.#modelCall(step, steps[index - 1], prompt);
      this.#toolCalls(step);
    }
  }

  #modelCall(step: RuntimeStep, previous: RuntimeStep | undefined, prompt: Message): void {
    const { context, newMessages, requestedAt, answeredAt } = step;
    const { model, outcome } = this.#setting;
    const unanswered = { stopReason: outcome.status === 'failed' ? 'error' : 'aborted', errorMessage: outcome.error };
    const output = step.output.stopReason === undefined ? { ...step.output, ...unanswered } : step.output;
    if (context && previous) this.attempt += 1;
    this.#run.modelCall({
      ...model,
      ...(typeof output.model === 'string' && { model: output.model }),
      ...(typeof output.api === 'string' && { api: output.api }),
      at: this.#tick(requestedAt),
      attempt: this.attempt,
      systemPrompt: step.systemPrompt === previous?.systemPrompt ? undefined : step.systemPrompt,
      tools: step.tools === previous?.tools ? undefined : step.tools,
      ...(context ? { prompt, messages: messagesIn(context).map(settled) } : { newMessages }),
    });
    this.#run.modelResult({ at: this.#tick(answeredAt), output, durationMs: between(requestedAt, answeredAt) });
    this.lastOutput = output;
  }

  /** Calls begin in the model's order, and each before the first result that came after its start. */
  #toolCalls({ output, results }: RuntimeStep): void {
    const calls = requestedCalls(output).map((call) => ({ ...call, hooked: this.#setting.calls.match(call) }));
    let begun = 0;
    const beginUpTo = (last: number, latest: number): void => {
      for (const call of calls.slice(begun, last + 1)) {
        const at = this.#tick(Math.min(call.hooked?.beganAt ?? 0, latest));
        this.#run.toolCall({ at, toolCallId: call.id, ...targetOf(call) });
      }
      begun = Math.max(begun, last + 1);
    };
    for (const result of results) {
      const call = calls.find(({ id }) => id === result.message.toolCallId);
      if (!call) continue;
      const at = Math.max(result.at ?? call.hooked?.endedAt ?? this.#clock, this.#earliestEnd(call, result));
      const last = calls.findLastIndex((other) => other === call || (other.hooked?.beganAt ?? at) < at);
      beginUpTo(last, at);
      this.#result(call, result, this.#tick(at));
    }
    beginUpTo(calls.length - 1, Number.POSITIVE_INFINITY);
  }

  /** News of a call's start can come after its end. A result that was timed before that would show the files from before it. */
  #earliestEnd({ hooked }: Call, { nested = [] }: RuntimeResult): number {
    const calls = [hooked, ...nested.map(({ id }) => this.#setting.calls.get(id))];
    return calls.reduce((at, call) => Math.max(at, (call?.beganAt ?? 0) + 1), 0);
  }

  #result(call: Call, { message, nested = [], wasRewritten, executedArgs }: RuntimeResult, at: number): void {
    for (const { id: toolCallId, name: toolName, ...inner } of nested) {
      const { durationMs, pause } =
        this.#setting.calls.match({ id: toolCallId, name: toolName, arguments: inner.args })?.ending ?? {};
      this.#run.toolResult({ at, toolCallId, toolName, parentToolCallId: call.id, ...inner, durationMs, pause });
    }
    const { args, ending } = call.hooked ?? {};
    // The details of an OpenClaw tool's result never reach the runtime. Later turns' history has this same message.
    const details = isRecord(ending?.result) ? ending.result.details : undefined;
    if (details !== undefined) message.details ??= details;
    // The hooks spell the arguments of a runtime's own tools in OpenClaw's way, so those cannot be compared.
    const isComparable = ending !== undefined && call.hooked?.id !== call.id;
    const wasChanged = isComparable
      ? canonicalJson(ending.params) !== canonicalJson(args)
      : ending?.pause?.action === 'changed';
    if (wasRewritten && !wasChanged) this.#run.addNotice(rewrittenNotice(call.name));
    this.#run.toolResult({
      at,
      toolCallId: call.id,
      result: message,
      durationMs: ending?.durationMs,
      pause: ending?.pause,
      executedArgs: wasChanged ? ending?.params : executedArgs,
    });
  }

  #tick(at: number | undefined): number {
    this.#clock = Math.min(Math.max(this.#clock, at ?? 0), this.#setting.endedAt);
    return this.#clock;
  }
}
