import type { ModelConfig } from '../model/checkpoint.ts';
import { defined, isRecord } from '../model/json.ts';
import { type Message, resultMessage } from '../model/message.ts';
import { readUsage } from '../model/usage.ts';
import type { Content } from './content.ts';
import type {
  AfterToolCallEvent,
  AgentEndEvent,
  BeforePromptBuildEvent,
  BeforeToolCallEvent,
  LlmInputEvent,
  LlmOutputEvent,
} from './events.ts';
import type { RunWriter } from './run-writer.ts';

const MAX_NOTICES = 10;

const asMessage = (value: Message | string, role: string): Message =>
  isRecord(value) ? { ...value, role: value.role ?? role } : { role, content: [{ type: 'text', text: value ?? '' }] };

/** Writes the events of one open run. A step whose start was not reported is given one. */
export class OpenRun {
  readonly writer: RunWriter;
  readonly #startedAt: number;
  readonly #notices = new Set<string>();
  #model: Partial<ModelConfig> = {};
  /** What the run's prompt was taken from so far. */
  #promptFrom: 'announcement' | 'model call' | undefined;

  constructor(writer: RunWriter, startedAt: number) {
    this.writer = writer;
    this.#startedAt = startedAt;
  }

  addNotice(notice: string): void {
    if (this.#notices.size >= MAX_NOTICES || this.#notices.has(notice)) return;
    this.writer.update({ notices: [...this.#notices.add(notice)] });
  }

  /** The first prompt stands for the run. Those of later attempts can be the host's own instructions to go on. */
  announcePrompt(prompt: string): void {
    if (this.#promptFrom) return;
    this.#promptFrom = 'announcement';
    this.writer.setPrompt(prompt);
  }

  resolveModel({ provider, model, api, thinkingLevel }: Partial<ModelConfig>): void {
    this.#model = { ...this.#model, ...defined({ provider, model, api, thinkingLevel }) };
  }

  promptBuild({ messages, runtimeContext, at }: BeforePromptBuildEvent): void {
    if (messages) this.writer.setMessages(messages);
    this.writer.promptBuild({ runtimeContext, createdAt: this.#timeOf(at) });
  }

  modelCall(event: LlmInputEvent): void {
    const { writer } = this;
    const { systemPrompt, tools, messages, newMessages, prompt } = event;
    this.resolveModel(event);
    writer.attempt = event.attempt ?? writer.attempt;
    if (systemPrompt !== undefined) writer.setRecurring('system', systemPrompt);
    if (tools) writer.setRecurring('tools', tools);
    if (messages) writer.setMessages(messages);
    const added = newMessages ?? (prompt !== undefined && !messages ? [asMessage(prompt, 'user')] : []);
    for (const message of added) writer.addMessage(message);
    const { model } = this.#model;
    const { context } = writer;
    if (event.textOnly) writer.context = { conversation: context.conversation };
    writer.modelCall({
      model: model === undefined ? undefined : { ...this.#model, model },
      prompt: prompt === undefined ? undefined : this.#attemptPrompt(prompt),
      createdAt: this.#timeOf(event.at),
    });
    writer.context = context;
  }

  modelResult({ runId, at, output, finishReason, usage, error, durationMs }: LlmOutputEvent): void {
    if (!this.writer.modelCallIsOpen) this.modelCall({ runId, at });
    this.writer.modelResult({
      output: asMessage(output, 'assistant'),
      finishReason,
      error,
      createdAt: this.#timeOf(at),
      usage: usage === undefined ? undefined : readUsage(usage),
      ...(durationMs !== undefined && { durationMs }),
    });
  }

  toolCall({ toolCallId, toolName, args, via, parentToolCallId, at }: BeforeToolCallEvent): void {
    this.writer.toolCall({ toolCallId, toolName, args, via, parentToolCallId, createdAt: this.#timeOf(at) });
  }

  toolResult(event: AfterToolCallEvent): void {
    const { toolCallId, toolName = this.writer.openToolName(toolCallId) ?? '', error, durationMs } = event;
    if (!this.writer.toolCallIsOpen(toolCallId)) this.toolCall({ ...event, toolName });
    const isError = event.isError ?? (error === undefined ? undefined : true);
    const isWritten = isRecord(event.result) && event.result.role === 'toolResult';
    this.writer.toolResult({
      toolCallId,
      isError,
      executedArgs: event.executedArgs,
      pause: event.pause,
      createdAt: this.#timeOf(event.at),
      result: isWritten
        ? (event.result as Message)
        : resultMessage({ id: toolCallId, name: toolName }, event.result ?? error, isError),
      ...(durationMs !== undefined && { durationMs }),
    });
  }

  end({ status, error, at }: AgentEndEvent): void {
    this.writer.end(status ?? (error === undefined ? 'completed' : 'failed'), { error, createdAt: this.#timeOf(at) });
  }

  #attemptPrompt(prompt: Message | string): Content {
    const runHasPrompt = this.#promptFrom === 'model call' || (this.#promptFrom && this.writer.attempt > 1);
    if (runHasPrompt) return this.writer.content(prompt);
    this.#promptFrom = 'model call';
    return this.writer.setPrompt(prompt);
  }

  /** The clock can be set back, but nothing in a run comes before its start. */
  #timeOf(at = Date.now()): number {
    return Math.max(at, this.#startedAt);
  }
}
