import { targetOf } from '../model/call-target.ts';
import type { ModelConfig } from '../model/checkpoint.ts';
import { defined, isRecord, type JsonObject, recordOf } from '../model/json.ts';
import {
  isBrokenOff,
  isFailedResult,
  type Message,
  type RequestedCall,
  requestedCalls,
  resultMessage,
  textOf,
} from '../model/message.ts';
import { type Loss, lossIn } from '../model/openclaw-losses.ts';
import { senderOfPrompt, triggerOfPrompt } from '../model/openclaw-prompts.ts';
import { announcerOf, isBackgroundSession } from '../model/openclaw-sessions.ts';
import type { DebugRun, TextRef } from '../model/run.ts';
import type { Content, Context, Conversation } from '../recording/content.ts';
import { type RunWriter, textRef } from '../recording/run-writer.ts';
import type { Identity, RunClaims, RunSink } from './format.ts';
import { HostMessages } from './host-messages.ts';
import { isHostAuthored, isInContext, type LossyPart, lossNotice, modelIn, NESTED_CALL } from './messages.ts';
import { type Ending, endingOf, type LastOutput, type Outcome } from './turn-ending.ts';
import { nameOf, remarkOf, timeOf, usageOf } from './values.ts';

const MAX_NOTICES = 20;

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
  readonly #host = new HostMessages();
  readonly #calls = new Map<string, OpenCall[]>();
  #prompt: { content: Content; lossy: string[] } | undefined;
  #setupLossy: string[] = [];
  #last: LastOutput | undefined;
  #hasYielded = false;
  #attemptIsOver = false;
  #clock: number;
  #checkpoints = 0;
  /** Messages after the last step belong to the next turn's history. */
  #contextAtLastStep: Context | undefined;

  constructor(sink: RunSink, identity: Identity, claims: RunClaims) {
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

  /** How and when the last attempt broke off, unless the user has been told so. */
  get breakOff(): { status: 'failed' | 'aborted'; at: number } | undefined {
    const { status, at = this.#clock } = this.#ending();
    return (status === 'failed' || status === 'aborted') && !this.#host.afterLastOutput ? { status, at } : undefined;
  }

  get unansweredCallIds(): string[] {
    return [...this.#calls].flatMap(([id, calls]) => calls.map(() => id));
  }

  notice(text: string): void {
    if (this.#notices.size < MAX_NOTICES) this.#notices.add(text);
  }

  begin(history: Conversation): void {
    this.conversation = history;
    this.#writer.promptBuild({ createdAt: this.#tick(undefined) });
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

  /** For content that many turns share. Each part stays as it was when left out. */
  setUpWith(system = this.#writer.context.system, tools = this.#writer.context.tools): void {
    this.#writer.context = { ...this.#writer.context, system, tools };
  }

  add(message: Message): void {
    this.#writer.addMessage(message);
  }

  /** A message that is no step of its own. */
  aside(message: Message, at: number | undefined): void {
    if (isInContext(message)) this.add(message);
    if (message.customType === NESTED_CALL) this.nested(recordOf(message.details));
    if (message.customType === 'openclaw.sessions_yield') this.#hasYielded = true;
    if (!isHostAuthored(message)) return;
    const lastStep = { at: this.#clock, index: this.#checkpoints - 1, isPrompt: !this.#last };
    this.#host.add(message, at ?? this.#clock, lastStep);
  }

  /** The next model call, unless it is the first, begins another attempt. */
  endAttempt(): void {
    this.#attemptIsOver = this.#last !== undefined;
  }

  /** A model call and the start of each tool call that it asked for, unless `started` is known to be false. */
  async output(output: Message, at: number | undefined, started = true): Promise<void> {
    if (output.api === 'cli' && this.#last?.isFromCli === false && !this.#attemptIsOver) return this.#echo(output);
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
      output,
      error,
      finishReason: nameOf(output.stopReason),
      usage: usageOf(output.usage),
      createdAt: this.#tick(at),
      lossy: this.#lossy('output', lossIn(output.content)),
      ...((this.coarse || at === undefined) && { durationMs: undefined }),
    });
    this.#last = {
      stopReason: output.stopReason,
      error,
      asksForTools: calls.length > 0,
      isFromCli: output.api === 'cli',
    };
    this.#attemptIsOver = this.lastCallBrokeOff;
    this.#contextAtLastStep = writer.context;
    this.outcome = undefined;
    this.#host.afterLastOutput = undefined;
    // A yield stops the agent by aborting its next call.
    this.#hasYielded &&= output.stopReason === 'aborted';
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
    if (call.toolName === 'sessions_yield' && !call.innerFailed && !isFailedResult(result)) this.#hasYielded = true;
    const lossy = [...(call.lossy ?? []), ...(this.#lossy('result', lossIn(result.content)) ?? [])];
    this.#writer.toolResult({
      toolCallId,
      result,
      isError: call.innerFailed,
      createdAt: this.#tick(at),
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
    const { status, error, at, reply, notice } = this.#ending();
    const { deliveries } = this.#host;
    if (notice) this.notice(notice);
    this.#writer.context = this.#contextAtLastStep ?? this.#writer.context;
    const patch: Partial<DebugRun> = defined({
      reply: reply && this.#storedText(reply),
      notices: this.#notices.size > 0 ? [...this.#notices] : undefined,
      deliveries: deliveries.length > 0 ? deliveries : undefined,
      coarse: this.coarse || undefined,
    });
    this.#writer.end(status, { error, createdAt: this.#tick(at) }, patch);
    await this.#sink.close();
    return conversation;
  }

  #ending(): Ending {
    return endingOf({ stated: this.outcome, last: this.#last, hasYielded: this.#hasYielded, host: this.#host });
  }

  #storedText(message: Message): TextRef {
    const content = this.#writer.content(message);
    this.#sink.keep({ contents: [content] });
    return textRef(content, textOf(message));
  }

  /** The command line's copy of a turn's answer, whose usage is the sum of the turn's calls. */
  #echo(copy: Message): void {
    this.add(copy);
    if (this.#last && !this.isAnswered) this.#last.echo = copy;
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

  /** Counts a checkpoint, and gives its time. That never runs backwards, and stands still where the file has none. */
  #tick(at: number | undefined): number {
    this.#checkpoints += 1;
    this.#clock = Math.max(this.#clock, at ?? 0);
    return this.#clock;
  }
}

/** Adds what started the run. Most files do not say so, but the prompts that OpenClaw writes itself do. */
export function withTrigger(claims: RunClaims, prompt: unknown): RunClaims {
  const trigger = claims.trigger ?? triggerOfPrompt(textOf(prompt));
  const background = trigger === 'memory' || isBackgroundSession(claims.sessionKey ?? '');
  const sessionKey = nameOf(recordOf(recordOf(prompt).provenance).sourceSessionKey);
  const named = sessionKey === undefined ? senderOfPrompt(textOf(prompt)) : { sessionKey };
  const sender = named ?? announcerOf(claims.originalRunId ?? '');
  return defined({ ...claims, trigger, sender, background: background || undefined });
}
