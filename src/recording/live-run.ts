import type { ModelConfig } from '../model/checkpoint.ts';
import { defined, isRecord, snapshot } from '../model/json.ts';
import { type Message, resultMessage } from '../model/message.ts';
import { factsOf, type RunFacts } from '../model/run.ts';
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

type Step<Event> = Omit<Event, 'runId'>;

/** For a run whose steps are written long after they happened: its files have to be looked at meanwhile. */
export interface CallWatch {
  /** A tool call began or ended, which leaves calls to these tools under way. After `isLast`, no late step follows. */
  callsChanged(at: number, underWay: readonly string[], isLast?: boolean): void;
  /** For a sub-agent whose calls were told to its parent. */
  shareScansOf(other: CallWatch): void;
}

/** What a live run needs of the recorder that opened it. */
export interface RunSurroundings {
  files?: CallWatch;
  /** The id in the store of the run that the host knows by this one. */
  storedIdOf(hostRunId: string): string;
  setWorkspaceDir(dir: string): void;
  /** A step that was held back could not be written. */
  failed(error: unknown): void;
  ended(): void;
}

const asMessage = (value: Message | string, role: string): Message =>
  isRecord(value) ? { ...value, role: value.role ?? role } : { role, content: [{ type: 'text', text: value ?? '' }] };

/**
 * One run as it happens. Whatever reads a runtime's events calls these methods, and so do the library's hooks.
 * A step whose start was not reported is given one.
 */
export class LiveRun {
  readonly runId: string;
  /** The time of the steps that name none. Unless it is set, that is the clock's. */
  now: number | undefined;
  /** Undefined where the workspace is not recorded. */
  readonly files: CallWatch | undefined;
  readonly #writer: RunWriter;
  readonly #startedAt: number;
  readonly #around: RunSurroundings;
  readonly #notices = new Set<string>();
  readonly #holds = new Map<string, NodeJS.Timeout>();
  readonly #held: (() => void)[] = [];
  #model: Partial<ModelConfig> = {};
  #hostFacts: RunFacts['host'];
  /** What the run's prompt was taken from so far. */
  #promptFrom: 'announcement' | 'model call' | undefined;
  #hasEnded = false;

  constructor(writer: RunWriter, startedAt: number, around: RunSurroundings) {
    this.runId = writer.runId;
    this.files = around.files;
    this.#writer = writer;
    this.#startedAt = startedAt;
    this.#around = around;
  }

  /** Works after the run's end too. `host` is merged key by key. */
  addFacts(facts: RunFacts): void {
    const patch = snapshot(defined(factsOf(facts)));
    if (patch.host) this.#hostFacts = patch.host = { ...this.#hostFacts, ...patch.host };
    if (patch.spawnedByRunId !== undefined) patch.spawnedByRunId = this.#around.storedIdOf(patch.spawnedByRunId);
    if (patch.workspaceDir !== undefined && !this.#hasEnded) this.#around.setWorkspaceDir(patch.workspaceDir);
    this.#writer.update(patch);
  }

  markIncomplete(): void {
    this.#writer.update({ incomplete: true });
  }

  addNotice(notice: string): void {
    if (this.#notices.size >= MAX_NOTICES || this.#notices.has(notice)) return;
    this.#writer.update({ notices: [...this.#notices.add(notice)] });
  }

  /** For words of the host's own that the user got, and no model said. */
  hostReplied(text: string): void {
    this.#step(undefined, (at) => this.#writer.hostReplied(text, at));
  }

  /** The first prompt stands for the run. Those of later attempts can be the host's own instructions to go on. */
  announcePrompt(prompt: string): void {
    if (this.#promptFrom) return;
    this.#promptFrom = 'announcement';
    this.#writer.setPrompt(prompt);
  }

  resolveModel({ provider, model, api, thinkingLevel }: Partial<ModelConfig>): void {
    this.#model = { ...this.#model, ...defined({ provider, model, api, thinkingLevel }) };
  }

  /**
   * Holds the steps back until `reason` is released, or for `limitMs` from now. A checkpoint cannot be amended, and a
   * host may tell some facts about a step only later. What a held step refers to can be corrected until it is written.
   */
  hold(reason: string, limitMs: number): void {
    clearTimeout(this.#holds.get(reason));
    this.#holds.set(reason, setTimeout(() => this.release(reason), limitMs).unref());
  }

  holds(reason: string): boolean {
    return this.#holds.has(reason);
  }

  release(reason: string): void {
    clearTimeout(this.#holds.get(reason));
    this.#holds.delete(reason);
    if (this.#holds.size > 0) return;
    for (const write of this.#held.splice(0)) {
      try {
        write();
      } catch (error) {
        this.#around.failed(error);
      }
    }
  }

  promptBuild({ messages, runtimeContext, at }: Step<BeforePromptBuildEvent>): void {
    this.#step(at, (createdAt) => {
      if (messages) this.#writer.setMessages(messages);
      this.#writer.promptBuild({ runtimeContext, createdAt });
    });
  }

  modelCall(call: Step<LlmInputEvent>): void {
    this.#step(call.at, (createdAt) => this.#writeModelCall(call, createdAt));
  }

  modelResult({ at, output, finishReason, usage, error, durationMs }: Step<LlmOutputEvent>): void {
    this.#step(at, (createdAt) => {
      if (!this.#writer.modelCallIsOpen) this.#writeModelCall({}, createdAt);
      this.#writer.modelResult({
        output: asMessage(output, 'assistant'),
        finishReason,
        error,
        createdAt,
        usage: usage === undefined ? undefined : readUsage(usage),
        ...(durationMs !== undefined && { durationMs: Math.round(durationMs) }),
      });
    });
  }

  toolCall({ toolCallId, toolName, args, via, parentToolCallId, at }: Step<BeforeToolCallEvent>): void {
    this.#step(at, (createdAt) =>
      this.#writer.toolCall({ toolCallId, toolName, args, via, parentToolCallId, createdAt }),
    );
  }

  toolResult(call: Step<AfterToolCallEvent>): void {
    this.#step(call.at, (createdAt) => {
      const writer = this.#writer;
      const { toolCallId, toolName = writer.openToolName(toolCallId) ?? '', args, via, parentToolCallId } = call;
      const { result, error, durationMs, executedArgs, pause } = call;
      if (!writer.toolCallIsOpen(toolCallId))
        writer.toolCall({ toolCallId, toolName, args, via, parentToolCallId, createdAt });
      const isError = call.isError ?? (error === undefined ? undefined : true);
      const isWritten = isRecord(result) && result.role === 'toolResult';
      writer.toolResult({
        toolCallId,
        isError,
        executedArgs,
        pause,
        createdAt,
        result: isWritten
          ? (result as Message)
          : resultMessage({ id: toolCallId, name: toolName }, result ?? error, isError),
        ...(durationMs !== undefined && { durationMs: Math.round(durationMs) }),
      });
    });
  }

  /** Writes the steps that are held, and takes no more. */
  end({ status, error, at }: Step<AgentEndEvent>): void {
    if (this.#hasEnded) return;
    for (const reason of this.#holds.keys()) this.release(reason);
    this.#hasEnded = true;
    try {
      this.#writer.end(status ?? (error === undefined ? 'completed' : 'failed'), {
        error,
        createdAt: this.#timeOf(at),
      });
    } finally {
      this.#around.ended();
    }
  }

  #step(at: number | undefined, write: (createdAt: number) => void): void {
    if (this.#hasEnded) return;
    const createdAt = this.#timeOf(at);
    if (this.#holds.size > 0) this.#held.push(() => write(createdAt));
    else write(createdAt);
  }

  #writeModelCall(call: Step<LlmInputEvent>, createdAt: number): void {
    const writer = this.#writer;
    const { systemPrompt, tools, messages, newMessages, prompt } = call;
    this.resolveModel(call);
    writer.attempt = call.attempt ?? writer.attempt;
    if (systemPrompt !== undefined) writer.setRecurring('system', systemPrompt);
    if (tools) writer.setRecurring('tools', tools);
    if (messages) writer.setMessages(messages);
    const added = newMessages ?? (prompt !== undefined && !messages ? [asMessage(prompt, 'user')] : []);
    for (const message of added) writer.addMessage(message);
    const { model } = this.#model;
    const { context } = writer;
    if (call.textOnly) writer.context = { conversation: context.conversation };
    writer.modelCall({
      model: model === undefined ? undefined : { ...this.#model, model },
      prompt: prompt === undefined ? undefined : this.#attemptPrompt(prompt),
      createdAt,
    });
    writer.context = context;
  }

  #attemptPrompt(prompt: Message | string): Content {
    const runHasPrompt = this.#promptFrom === 'model call' || (this.#promptFrom && this.#writer.attempt > 1);
    if (runHasPrompt) return this.#writer.content(prompt);
    this.#promptFrom = 'model call';
    return this.#writer.setPrompt(prompt);
  }

  /** The clock can be set back, but nothing in a run comes before its start. */
  #timeOf(at = this.now ?? Date.now()): number {
    return Math.max(at, this.#startedAt);
  }
}
