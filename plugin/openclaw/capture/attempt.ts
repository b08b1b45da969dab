import type { CaptureHooks } from '../../../src/capture/events.ts';
import type { ModelConfig } from '../../../src/model/checkpoint.ts';
import { isRecord } from '../../../src/model/json.ts';
import { blocksOf, isBrokenOff, type Message, requestedCalls } from '../../../src/model/message.ts';
import { isRuntimeContext } from '../runtime-context.ts';
import type { LlmInput, LlmOutput } from './host-events.ts';
import { ToolBatch } from './tool-batch.ts';

/** The provider named on assistant messages that OpenClaw writes itself, such as the copy of a delivered reply. */
const HOST_AUTHORED = 'openclaw';

export const isMessage = (value: unknown): value is Message => isRecord(value) && typeof value.role === 'string';

/**
 * One try at a run: a fallback, a retry or a compaction starts another. OpenClaw reports an attempt's input once, so
 * each model call is put together from its start and end events and the message that is written after them.
 */
export class Attempt {
  tools: ToolBatch | undefined;
  lastOutput: Message | undefined;
  readonly #runId: string;
  readonly #hooks: CaptureHooks;
  readonly #number: number;
  #model: ModelConfig;
  /** Held back until the first call, which knows the wire format. */
  #input: LlmInput | undefined;
  #images: unknown[] = [];
  #steering: Message[] = [];
  #call: { durationMs?: number } | undefined;
  #announcedCalls = 0;
  #openedCalls = 0;

  constructor(runId: string, hooks: CaptureHooks, number: number, input: LlmInput) {
    this.#runId = runId;
    this.#hooks = hooks;
    this.#number = number;
    this.#input = input;
    this.#model = { provider: input.provider, model: input.model };
  }

  /** False for a runtime that reports whole turns only. */
  get reportsCalls(): boolean {
    return this.#announcedCalls > 0;
  }

  callStarted(model: ModelConfig): void {
    this.#model = model;
    this.#announcedCalls += 1;
    if (this.#announcedCalls <= this.#openedCalls) return;
    this.#breakOff('error', 'The call gave no answer, and was made again.');
    this.#openCall();
  }

  callEnded(durationMs: number): void {
    if (this.#call) this.#call.durationMs = durationMs;
  }

  written(message: Message): void {
    if (message.role === 'user') this.#userWrote(message);
    else if (message.role === 'toolResult') this.tools?.answered(message);
    else if (message.role === 'assistant' && message.provider !== HOST_AUTHORED && this.#call) this.#closeCall(message);
  }

  /** Works the steps out afterwards, from the transcript's last turn or else from the output alone. */
  reconstruct(transcript: unknown[], { lastAssistant, assistantTexts, usage }: LlmOutput): void {
    const messages = transcript.filter(isMessage);
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
    if (!turn.some(({ role }) => role === 'assistant')) {
      const content = assistantTexts.map((text) => ({ type: 'text', text }));
      if (isMessage(lastAssistant)) turn.push(lastAssistant);
      else if (content.length > 0) turn.push({ role: 'assistant', content, usage, stopReason: 'stop' });
    }
    if (turn.length > 0) this.#hooks.runFacts({ runId: this.#runId, coarse: true });
    for (const message of turn) {
      if (message.role === 'toolResult') this.tools?.answered(message);
      if (message.role !== 'assistant') continue;
      this.#openCall();
      this.#closeCall(message);
    }
  }

  close(stopReason: 'error' | 'aborted', errorMessage?: string): void {
    this.tools?.close();
    this.#breakOff(stopReason, errorMessage);
  }

  #userWrote(message: Message): void {
    if (this.#input) this.#images = blocksOf(message).filter(({ type }) => type === 'image');
    // At any other moment the message belongs to a turn that waits for this one.
    else if (!this.#call && this.tools?.isAnswered) this.#steering.push(message);
  }

  #openCall(): void {
    this.tools?.close();
    this.#call = {};
    this.#openedCalls += 1;
    const context = this.#input ? this.#firstContext(this.#input) : { newMessages: this.#steering.splice(0) };
    this.#input = undefined;
    this.#hooks.llmInput({ runId: this.#runId, ...this.#model, attempt: this.#number, ...context });
  }

  #firstContext({ systemPrompt, tools, historyMessages, prompt: text }: LlmInput) {
    const content = this.#images.length > 0 ? [{ type: 'text', text }, ...this.#images] : text;
    const prompt: Message = { role: 'user', content };
    const history = historyMessages.filter(isMessage);
    // The hook lists this turn's runtime context before the prompt, but no model gets it there.
    const runtimeContext = isRuntimeContext(history.at(-1)) ? history.splice(-1) : [];
    return { systemPrompt, tools, prompt, messages: [...history, prompt, ...runtimeContext] };
  }

  #closeCall(output: Message): void {
    this.#hooks.llmOutput({ runId: this.#runId, output, durationMs: this.#call?.durationMs });
    this.#call = undefined;
    this.lastOutput = output;
    this.tools = new ToolBatch(this.#runId, this.#hooks, isBrokenOff(output.stopReason) ? [] : requestedCalls(output));
  }

  #breakOff(stopReason: string, errorMessage: string | undefined): void {
    if (this.#call) this.#closeCall({ role: 'assistant', content: [], ...this.#model, stopReason, errorMessage });
  }
}
