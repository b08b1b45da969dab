import { targetOf } from '../model/call-target.ts';
import type { ModelConfig } from '../model/checkpoint.ts';
import { isRecord, type JsonObject } from '../model/json.ts';
import { type Loss, lossIn } from '../model/loss.ts';
import { isBrokenOff, type Message, type RequestedCall, requestedCalls, resultMessage } from '../model/message.ts';
import type { RunStatus } from '../model/run.ts';
import type { Content, Context, Conversation } from '../recording/content.ts';
import type { RunWriter } from '../recording/run-writer.ts';
import type { RunClaims, RunSink } from './format.ts';
import { type LossyPart, lossNotice } from './loss.ts';
import { modelIn } from './messages.ts';
import { nameOf, remarkOf, timeOf, usageOf } from './values.ts';

const MAX_NOTICES = 20;

export interface Outcome {
  status: Exclude<RunStatus, 'running'>;
  error?: string;
  at?: number;
}

/** What a trajectory knows of a request beside its messages. */
export interface Setup {
  systemPrompt?: string;
  tools?: unknown[];
  losses: [LossyPart, Loss][];
}

interface OpenCall {
  toolName: string;
  isWrapper: boolean;
  lossy: string[] | undefined;
  innerFailed?: boolean;
}

/** Writes one turn's messages as the steps that a live recording of it would have. */
export class Turn {
  /** Stands in for what an assistant message does not say. */
  model: Partial<ModelConfig> = {};
  /** The ending that the file states. Without one, the last output tells. */
  outcome: Outcome | undefined;
  coarse = false;
  readonly #sink: RunSink;
  readonly #writer: RunWriter;
  readonly #notices = new Set<string>();
  readonly #calls = new Map<string, OpenCall[]>();
  #prompt: { content: Content; lossy: string[] } | undefined;
  #setupLossy: string[] = [];
  #last: { stopReason: unknown; error: string | undefined; asksForTools: boolean } | undefined;
  #attemptIsOver = false;
  #clock: number;
  /** Messages after the last step belong to the next turn's history. */
  #contextAtLastStep: Context | undefined;

  constructor(sink: RunSink, identity: unknown[], claims: RunClaims) {
    this.#sink = sink;
    this.#writer = sink.open(identity, claims);
    this.#clock = claims.startedAt;
  }

  get conversation(): Conversation {
    return this.#writer.context.conversation;
  }

  set conversation(conversation: Conversation) {
    this.#writer.context = { ...this.#writer.context, conversation };
  }

  /** Whether the model has had its last word. */
  get isAnswered(): boolean {
    return this.#last !== undefined && !this.#last.asksForTools && !this.lastCallBrokeOff;
  }

  get lastCallBrokeOff(): boolean {
    return isBrokenOff(this.#last?.stopReason);
  }

  get unansweredCallIds(): string[] {
    return [...this.#calls].flatMap(([id, calls]) => calls.map(() => id));
  }

  notice(text: string): void {
    if (this.#notices.size < MAX_NOTICES) this.#notices.add(text);
  }

  begin(history: Conversation): void {
    this.conversation = history;
    this.#writer.promptBuild({ createdAt: this.#clock });
    this.#contextAtLastStep = this.#writer.context;
  }

  setPrompt(prompt: Message): void {
    this.#prompt = {
      content: this.#writer.setPrompt(prompt),
      lossy: this.#lossy('prompt', lossIn(prompt.content)) ?? [],
    };
  }

  setUp({ systemPrompt, tools, losses }: Setup): void {
    const writer = this.#writer;
    const system = systemPrompt === undefined ? undefined : writer.content(systemPrompt);
    writer.context = { ...writer.context, system, tools: tools && writer.content(tools) };
    this.#setupLossy = losses.flatMap(([part, loss]) => this.#lossy(part, loss) ?? []);
  }

  add(message: Message): void {
    this.#writer.addMessage(message);
  }

  /** The next model call, unless it is the first, begins another attempt. */
  endAttempt(): void {
    this.#attemptIsOver = this.#last !== undefined;
  }

  /** A model call and the start of each tool call that it asked for, unless `started` is known to be false. */
  async output(output: Message, at: number | undefined, started = true): Promise<void> {
    const writer = this.#writer;
    if (this.#attemptIsOver) writer.attempt += 1;
    const prompt = this.#attemptIsOver || !this.#last ? this.#prompt : undefined;
    const { model, ...config } = { ...this.model, ...modelIn(output.provider, output.model, output.api) };
    const requestedAt = timeOf(output.timestamp);
    const lossy = [...this.#setupLossy, ...(prompt?.lossy ?? [])];
    writer.modelCall({
      model: model === undefined ? undefined : { ...config, model },
      prompt: prompt?.content,
      createdAt: this.#tick(requestedAt && Math.min(requestedAt, at ?? requestedAt)),
      lossy: lossy.length > 0 ? lossy : undefined,
    });
    const calls = requestedCalls(output);
    const error = remarkOf(output.errorMessage);
    writer.modelResult({
      ...{ output, error, finishReason: nameOf(output.stopReason), usage: usageOf(output.usage) },
      createdAt: this.#tick(at),
      lossy: this.#lossy('output', lossIn(output.content)),
      ...((this.coarse || at === undefined) && { durationMs: undefined }),
    });
    this.#last = { stopReason: output.stopReason, error, asksForTools: calls.length > 0 };
    this.#attemptIsOver = this.lastCallBrokeOff;
    this.#contextAtLastStep = writer.context;
    this.outcome = undefined;
    this.#calls.clear();
    for (const call of started ? calls : []) {
      this.#startCall(call);
      await this.#sink.pace();
    }
  }

  result(result: Message, at: number | undefined, durationMs?: number): void {
    const toolCallId = typeof result.toolCallId === 'string' ? result.toolCallId : '';
    const call = this.#calls.get(toolCallId)?.shift();
    if (!call) {
      this.notice('The file has a tool result that answers no call of this run. It is not counted as a step.');
      this.add(result);
      return;
    }
    const lossy = [...(call.lossy ?? []), ...(this.#lossy('result', lossIn(result.content)) ?? [])];
    this.#writer.toolResult({
      ...{ toolCallId, result, isError: call.innerFailed, createdAt: this.#tick(at) },
      lossy: lossy.length > 0 ? lossy : undefined,
      ...(durationMs !== undefined && { durationMs }),
    });
    this.#contextAtLastStep = this.#writer.context;
  }

  /** A call that another call made. The one that a Tool Search wrapper stands for is that wrapper's step already. */
  nested(details: JsonObject): void {
    const parentToolCallId = nameOf(details.parentToolCallId) ?? '';
    const parent = this.#calls.get(parentToolCallId)?.[0];
    const call = { id: nameOf(details.toolCallId) ?? '', name: nameOf(details.toolName) ?? '' };
    const isError = details.isError === true;
    if (!parent || call.id === parentToolCallId) return;
    if (parent.isWrapper && parent.toolName === call.name) {
      parent.innerFailed = isError;
      return;
    }
    const [startedAt, endedAt] = [timeOf(details.startedAt), timeOf(details.timestamp)];
    this.#startCall({ ...call, arguments: details.input ?? {} }, startedAt, parentToolCallId);
    const result = { ...resultMessage(call, details.result, isError), timestamp: endedAt };
    this.result(result, endedAt, startedAt && endedAt && Math.max(0, endedAt - startedAt));
  }

  /** Gives the conversation that the next turn starts from. */
  async close(): Promise<Conversation> {
    const { conversation } = this;
    const { status, error, at } = this.#ending();
    this.#writer.context = this.#contextAtLastStep ?? this.#writer.context;
    const patch = {
      ...(this.#notices.size > 0 && { notices: [...this.#notices] }),
      ...(this.coarse && { coarse: true }),
    };
    this.#writer.end(status, { error, createdAt: this.#tick(at) }, patch);
    await this.#sink.close();
    return conversation;
  }

  /** A stated success can hide a provider's error, so the last output is asked first. */
  #ending(): Outcome {
    const { outcome } = this;
    const { stopReason, error = outcome?.error } = this.#last ?? {};
    if (stopReason === 'aborted' || outcome?.status === 'aborted') return { status: 'aborted', error, at: outcome?.at };
    if (stopReason === 'error') return { status: 'failed', error, at: outcome?.at };
    if (outcome) return outcome;
    return this.isAnswered
      ? { status: 'completed' }
      : { status: 'interrupted', error: 'The file has no end for this run.' };
  }

  #startCall(call: RequestedCall, at?: number, parentToolCallId?: string): void {
    const { toolName, args, via } = targetOf(call);
    // A call in an output that broke off was still being written.
    const isCut = !isRecord(call.arguments) || this.lastCallBrokeOff;
    const lossy = this.#lossy('args', isCut ? 'truncated' : lossIn(call.arguments));
    this.#writer.toolCall({
      toolCallId: call.id,
      toolName,
      args,
      via,
      parentToolCallId,
      lossy,
      createdAt: this.#tick(at),
    });
    this.#calls.set(call.id, [
      ...(this.#calls.get(call.id) ?? []),
      { toolName, isWrapper: via === 'tool_search', lossy },
    ]);
  }

  #lossy(part: LossyPart, loss: Loss | undefined): string[] | undefined {
    if (!loss) return undefined;
    this.#notices.add(lossNotice(part, loss));
    return [part];
  }

  /** Time never runs backwards within a run, and stands still where the file has none. */
  #tick(at: number | undefined): number {
    this.#clock = Math.max(this.#clock, at ?? 0);
    return this.#clock;
  }
}
