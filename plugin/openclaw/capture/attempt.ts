import type { ModelConfig } from '../../../src/model/checkpoint.ts';
import { blocksOf, type Message, requestedCalls, textOf } from '../../../src/model/message.ts';
import { isHostAuthored, isRuntimeContext } from '../../../src/model/openclaw-prompts.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import { isNestedId } from '../nested-id.ts';
import { isMessage, type LlmInput, type ToolEvent } from './host-events.ts';
import { OutputCalls } from './output-calls.ts';

const HOLD = 'transcript';
/** How long steps wait for the attempt's transcript to settle a doubt, before they are recorded as they seemed. */
const TRANSCRIPT_WAIT_MS = 30_000;

export interface FirstContext extends Pick<LlmInput, 'systemPrompt' | 'tools'> {
  prompt: Message;
  messages: Message[];
}

/**
 * One try at a run: a fallback, a retry or a compaction starts another. OpenClaw reports an attempt's input once, so
 * each model call is put together from its start and end events and the message that is written after them.
 */
export class Attempt {
  lastOutput: Message | undefined;
  /** Whether the host stopped the attempt while no model call was under way. It then writes an empty, aborted output. */
  stoppedBetweenCalls = false;
  /** Whether the model was told of an error by the calls of the last output that had any. */
  lastCallsFailed = false;
  readonly #run: LiveRun;
  readonly #number: number;
  readonly #corrections: ((transcript: Message[]) => void)[] = [];
  #model: ModelConfig;
  /** Kept until the first call, which knows the wire format. */
  #input: LlmInput | undefined;
  #images: unknown[] = [];
  #arrivals: Message[] = [];
  #call: { endedAfterMs?: number } | undefined;
  #tools: OutputCalls | undefined;

  constructor(run: LiveRun, number: number, input: LlmInput) {
    this.#run = run;
    this.#number = number;
    this.#input = input;
    this.#model = { provider: input.provider, model: input.model };
  }

  /** What the hooks said that the model was given, while they have reported no model call. Other runtimes never do. */
  get unreportedContext(): FirstContext | undefined {
    return this.#input && this.#firstContext(this.#input);
  }

  callStarted(model: ModelConfig): void {
    this.#breakOff('error', 'The call gave no answer, and was made again.');
    this.#model = model;
    this.#openCall();
  }

  callEnded(durationMs: number): void {
    if (this.#call) this.#call.endedAfterMs = durationMs;
  }

  written(message: Message): void {
    if (message.role === 'toolResult') this.#answered(message);
    if (message.role === 'assistant' && !this.#call && message.stopReason === 'aborted')
      this.stoppedBetweenCalls = true;
    if (message.role === 'assistant' && !isHostAuthored(message) && this.#call) this.#closeCall(message);
    if (message.role !== 'user') return;
    if (this.#input) this.#images = blocksOf(message).filter(({ type }) => type === 'image');
    else this.#arrivals.push(message);
  }

  toolBegan(event: ToolEvent): void {
    this.#tools?.began(event);
  }

  toolEnded(event: ToolEvent): void {
    const { toolCallId = '' } = event;
    const isOfUnwrittenOutput = this.#call?.endedAfterMs !== undefined && !isNestedId(toolCallId);
    if (isOfUnwrittenOutput && event.error !== undefined) this.#closeUnwrittenCall(toolCallId);
    this.#tools?.ended(event);
  }

  /** Takes the messages of `agent_end`. */
  sawTranscript(transcript: unknown[]): void {
    for (const correct of this.#corrections.splice(0)) correct(transcript.filter(isMessage));
    this.#run.release(HOLD);
  }

  close(stopReason: 'error' | 'aborted', errorMessage?: string): void {
    this.#breakOff(stopReason, errorMessage);
    this.flush();
  }

  /** Lets go of the steps that are being held back. */
  flush(): void {
    this.#tools?.close();
    this.#run.release(HOLD);
  }

  #answered(result: Message): void {
    this.#tools?.answered(result);
    this.lastCallsFailed ||= result.isError === true;
  }

  #openCall(): void {
    this.#tools?.close();
    this.#call = {};
    const context = this.#input ? this.#firstContext(this.#input) : { newMessages: this.#takeSteering() };
    this.#input = undefined;
    this.#run.modelCall({ ...this.#model, attempt: this.#number, ...context });
  }

  #firstContext({ systemPrompt, tools, historyMessages, prompt: text }: LlmInput): FirstContext {
    const content = this.#images.length > 0 ? [{ type: 'text', text }, ...this.#images] : text;
    const prompt: Message = { role: 'user', content };
    const history = historyMessages.filter(isMessage);
    // The hook lists this turn's runtime context before the prompt, but no model gets it there.
    const runtimeContext = isRuntimeContext(history.at(-1)) ? history.splice(-1) : [];
    return { systemPrompt, tools, prompt, messages: [...history, prompt, ...runtimeContext] };
  }

  /** A message that arrives in mid-turn either steers this run or waits for the next. Only the transcript says which. */
  #takeSteering(): Message[] {
    const steering = this.#arrivals.splice(0);
    if (steering.length === 0) return steering;
    const previous = this.lastOutput;
    this.#correctLater((transcript) => {
      const at = transcript.findLastIndex(
        ({ role, timestamp }) => role === 'assistant' && timestamp === previous?.timestamp,
      );
      if (at < 0) return;
      const seen = transcript
        .slice(at)
        .filter(({ role }) => role === 'user')
        .map(textOf);
      steering.splice(
        0,
        steering.length,
        ...steering.filter((message) => seen.some((text) => text.includes(textOf(message)))),
      );
    });
    return steering;
  }

  /** An output that asks only for unknown tools is never written. Its token counts are in the transcript alone. */
  #closeUnwrittenCall(toolCallId: string): void {
    const output = this.#closeCall({ role: 'assistant', content: [], ...this.#model, stopReason: 'toolUse' });
    this.#correctLater((transcript) => {
      Object.assign(
        output,
        transcript.findLast((message) => requestedCalls(message).some(({ id }) => id === toolCallId)),
      );
    });
  }

  #correctLater(correct: (transcript: Message[]) => void): void {
    this.#corrections.push(correct);
    if (!this.#run.holds(HOLD)) this.#run.hold(HOLD, TRANSCRIPT_WAIT_MS);
  }

  /** Gives the copy that will be recorded. */
  #closeCall(message: Message): Message {
    const output = { ...message };
    if (output.stopReason === 'toolUse') this.lastCallsFailed = false;
    this.#tools = new OutputCalls(this.#run, output);
    this.#run.modelResult({ output, durationMs: this.#call?.endedAfterMs });
    this.#call = undefined;
    this.lastOutput = output;
    return output;
  }

  #breakOff(stopReason: string, errorMessage: string | undefined): void {
    if (this.#call) this.#closeCall({ role: 'assistant', content: [], ...this.#model, stopReason, errorMessage });
  }
}
