import type { ModelConfig } from '../model/checkpoint.ts';
import { defined, isRecord } from '../model/json.ts';
import { type Message, resultMessage } from '../model/message.ts';
import { readUsage } from '../model/usage.ts';
import type {
  AfterToolCallEvent,
  AgentEndEvent,
  BeforePromptBuildEvent,
  BeforeToolCallEvent,
  LlmInputEvent,
  LlmOutputEvent,
} from './events.ts';
import type { RunWriter } from './run-writer.ts';

const asMessage = (value: Message | string, role: string): Message =>
  isRecord(value) ? { ...value, role: value.role ?? role } : { role, content: [{ type: 'text', text: value ?? '' }] };

/** Writes the events of one open run. A step whose start was not reported is given one. */
export class OpenRun {
  readonly writer: RunWriter;
  #model: Partial<ModelConfig> = {};

  constructor(writer: RunWriter) {
    this.writer = writer;
  }

  resolveModel({ provider, model, api, thinkingLevel }: Partial<ModelConfig>): void {
    this.#model = { ...this.#model, ...defined({ provider, model, api, thinkingLevel }) };
  }

  promptBuild({ messages, runtimeContext, at }: BeforePromptBuildEvent): void {
    if (messages) this.writer.setMessages(messages);
    this.writer.promptBuild({ runtimeContext, createdAt: at });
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
    writer.modelCall({
      model: model === undefined ? undefined : { ...this.#model, model },
      prompt: prompt === undefined ? undefined : writer.setPrompt(prompt),
      createdAt: event.at,
    });
  }

  modelResult({ runId, at, output, finishReason, usage, error, durationMs }: LlmOutputEvent): void {
    if (!this.writer.modelCallIsOpen) this.modelCall({ runId, at });
    this.writer.modelResult({
      ...{ output: asMessage(output, 'assistant'), finishReason, error, createdAt: at },
      usage: usage === undefined ? undefined : readUsage(usage),
      ...(durationMs !== undefined && { durationMs }),
    });
  }

  toolCall({ toolCallId, toolName, args, via, parentToolCallId, at }: BeforeToolCallEvent): void {
    this.writer.toolCall({ toolCallId, toolName, args, via, parentToolCallId, createdAt: at });
  }

  toolResult(event: AfterToolCallEvent): void {
    const { toolCallId, toolName = this.writer.openToolName(toolCallId) ?? '', error, durationMs } = event;
    if (!this.writer.toolCallIsOpen(toolCallId)) this.toolCall({ ...event, toolName });
    const isError = event.isError ?? (error === undefined ? undefined : true);
    const isWritten = isRecord(event.result) && event.result.role === 'toolResult';
    this.writer.toolResult({
      ...{ toolCallId, isError, createdAt: event.at },
      result: isWritten
        ? (event.result as Message)
        : resultMessage({ id: toolCallId, name: toolName }, event.result ?? error, isError),
      ...(durationMs !== undefined && { durationMs }),
    });
  }

  end({ status, error, at }: AgentEndEvent): void {
    this.writer.end(status ?? (error === undefined ? 'completed' : 'failed'), { error, createdAt: at });
  }
}
