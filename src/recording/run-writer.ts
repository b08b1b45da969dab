import {
  type Boundary,
  type Checkpoint,
  type CheckpointFields,
  type CheckpointHeader,
  CONTENT_FIELDS,
  type ContextRef,
  type ModelConfig,
  modelRefOf,
} from '../model/checkpoint.ts';
import { newCheckpointId } from '../model/ids.ts';
import { stringOf } from '../model/json.ts';
import { isFailedResult, type Message, previewOf, requestedCalls, resultText, textOf } from '../model/message.ts';
import { userWords } from '../model/openclaw-prompts.ts';
import { exitCodeOf, wasBlocked } from '../model/openclaw-results.ts';
import type { DebugRun, RunStatus, TextRef } from '../model/run.ts';
import { readUsage } from '../model/usage.ts';
import type { Snapshot } from '../model/workspace.ts';
import { checkpointWrite, type StepContents } from './checkpoint-write.ts';
import { Content, type Context, Conversation, storedContext } from './content.ts';
import { ResultSlots } from './result-slots.ts';
import type { Write, WriteSink } from './write.ts';

export const STEP_PREVIEW = 80;
const RUN_PREVIEW = 160;

/** Any of a checkpoint's small fields, as plain JSON. `origin` defaults to `LIVE`, and `createdAt` to now. */
export type StepFields = Partial<Omit<CheckpointFields, 'runId' | 'boundary' | 'context'>>;

export interface ToolStart extends StepFields {
  toolCallId: string;
  toolName: string;
  args: unknown;
}

export interface ToolEnd extends StepFields {
  toolCallId: string;
  result: Message;
  executedArgs?: unknown;
}

interface OpenCall {
  fields: StepFields;
  args: Content | undefined;
  startedAt: number;
}

/**
 * Turns one run's steps into checkpoints, and keeps its conversation between them. Live runs, forks and imports
 * all write through this, so they have one shape. Nothing here waits: writes are queued.
 */
export class RunWriter {
  readonly runId: string;
  /** What the next checkpoint will point at. Outputs and results are added to it; anything else is for the caller to set. */
  context: Context = { conversation: Conversation.EMPTY };
  attempt = 1;
  /** The files that the next checkpoint will point at. */
  workspace: Snapshot | undefined;
  readonly #sink: Pick<WriteSink, 'write'>;
  #alreadyStored: number;
  #checkpointCount = 0;
  #unqueuedBytes = 0;
  #model: string | undefined;
  #modelCallStartedAt: number | undefined;
  #slots = new ResultSlots(Conversation.EMPTY, []);
  readonly #openCalls = new Map<string, OpenCall[]>();

  /** To go on with a stored run, give all its steps again: the first `alreadyStored` checkpoints are not written twice. */
  constructor(sink: Pick<WriteSink, 'write'>, run: DebugRun, alreadyStored = 0) {
    this.#sink = sink;
    this.runId = run.runId;
    this.#alreadyStored = alreadyStored;
    sink.write({ runId: run.runId, run });
  }

  /** Copies a value, to be stored with the first checkpoint that uses it. */
  content(value: unknown): Content {
    return this.#counted(Content.of(value));
  }

  #counted(content: Content): Content {
    this.#unqueuedBytes += content.weight;
    return content;
  }

  setRecurring(part: 'system' | 'tools', value: unknown): void {
    this.context = { ...this.context, [part]: this.#counted(Content.ofRecurring(value)) };
  }

  setMessages(messages: readonly unknown[]): void {
    this.context = { ...this.context, conversation: Conversation.of(messages.map((message) => this.content(message))) };
  }

  addMessage(message: unknown): void {
    this.context = { ...this.context, conversation: this.context.conversation.with(this.content(message)) };
  }

  update(patch: Partial<DebugRun>): void {
    this.#queue({ runId: this.runId, patch });
  }

  /** The host answered the user by itself, after the steps so far. */
  hostReplied(text: string, at: number): void {
    this.update({ deliveries: [{ at, text, afterIndex: this.#checkpointCount - 1 }] });
  }

  /** Makes this message the run's prompt. */
  setPrompt(message: unknown): Content {
    const content = this.content(message);
    this.#queue({ runId: this.runId, contents: [content], patch: { prompt: textRef(content, textOf(message)) } });
    return content;
  }

  get modelCallIsOpen(): boolean {
    return this.#modelCallStartedAt !== undefined;
  }

  toolCallIsOpen(toolCallId: string): boolean {
    return (this.#openCalls.get(toolCallId)?.length ?? 0) > 0;
  }

  openToolName(toolCallId: string): string | undefined {
    return this.#openCalls.get(toolCallId)?.[0]?.fields.toolName;
  }

  /** Each of these gives the id of the checkpoint that it wrote. */
  promptBuild({ runtimeContext, ...fields }: StepFields & { runtimeContext?: unknown }): string {
    const own = runtimeContext === undefined ? {} : { runtimeContext: this.content(runtimeContext) };
    return this.#checkpoint('before_prompt_build', fields, own);
  }

  modelCall({ prompt, ...fields }: StepFields & { prompt?: Content }): string {
    this.#modelCallStartedAt = fields.createdAt ?? Date.now();
    this.#openCalls.clear();
    return this.#checkpoint('before_model_call', fields, { prompt }, this.#modelPatch(fields.model));
  }

  modelResult({ output, ...fields }: StepFields & { output: Message }): string {
    const content = this.content(output);
    this.#addOutput(output, content);
    const text = textOf(output);
    const step: StepFields = {
      ...fields,
      finishReason: fields.finishReason ?? stringOf(output.stopReason),
      error: fields.error ?? stringOf(output.errorMessage),
      usage: readUsage(fields.usage ?? output.usage),
      durationMs: 'durationMs' in fields ? fields.durationMs : elapsed(this.#modelCallStartedAt, fields.createdAt),
      ...ownText(text),
    };
    this.#modelCallStartedAt = undefined;
    return this.#checkpoint(
      'after_model_call',
      step,
      { output: content },
      text ? { reply: textRef(content, text) } : undefined,
    );
  }

  toolCall({ args, ...fields }: ToolStart): string {
    const content = this.content(args ?? {});
    this.#openCall(fields, content);
    return this.#checkpoint('before_tool_call', { ...fields, ...ownText(content.json ?? '') }, { args: content });
  }

  /** Follows `toolCall`, and takes the tool's name and arguments from it. */
  toolResult({ result, executedArgs, ...fields }: ToolEnd): string {
    const call = this.#openCalls.get(fields.toolCallId)?.shift();
    const content = this.content(result);
    if (call?.fields.parentToolCallId === undefined) this.#addResult(fields.toolCallId, content);
    const step: StepFields = {
      ...call?.fields,
      ...fields,
      isError: fields.isError || isFailedResult(result),
      exitCode: fields.exitCode ?? exitCodeOf(result),
      durationMs: 'durationMs' in fields ? fields.durationMs : elapsed(call?.startedAt, fields.createdAt),
      ...ownText(resultText(result)),
    };
    if (step.isError && (step.origin ?? 'LIVE') === 'LIVE' && wasBlocked(result)) step.basis = 'blocked';
    const rewritten = executedArgs === undefined ? undefined : this.content(executedArgs);
    return this.#checkpoint('after_tool_call', step, { args: call?.args, executedArgs: rewritten, result: content });
  }

  /**
   * Repeats a stored checkpoint by reference. With `adoptContext` it keeps the context and the files that it had there;
   * without, its output or result joins this run's own conversation, and this run's own files count.
   */
  copy(checkpoint: Checkpoint, changes: StepFields, adoptContext: boolean): string {
    const own: StepContents = {};
    for (const field of CONTENT_FIELDS) {
      const hash = checkpoint.refs?.[field];
      if (hash) own[field] = Content.stored(hash);
    }
    const { boundary } = checkpoint;
    const workspace = adoptContext ? checkpoint.workspace : (this.workspace ?? checkpoint.workspace);
    const fields = { ...stepFieldsOf(checkpoint), workspace, ...changes };
    const { toolCallId = '' } = fields;
    this.attempt = checkpoint.attempt ?? 1;
    let patch = this.#modelPatch(checkpoint.model);
    if (boundary === 'before_model_call') this.#openCalls.clear();
    if (boundary === 'before_tool_call') this.#openCall({ ...fields, toolCallId }, own.args);
    if (boundary === 'after_tool_call') this.#openCalls.get(toolCallId)?.shift();
    if (own.result && fields.parentToolCallId === undefined) this.#addResult(toolCallId, own.result);
    if (own.output) this.#addOutput(checkpoint.output, own.output);
    const text = textOf(checkpoint.output);
    if (own.output && text) patch = { reply: textRef(own.output, text) };
    if (adoptContext && checkpoint.context) this.adopt(checkpoint.context);
    return this.#checkpoint(boundary, fields, own, patch, checkpoint);
  }

  /** Goes on from a stored context. */
  adopt(ref: ContextRef): void {
    const { conversation } = this.context;
    this.context = { ...storedContext(ref), ...(conversation.hash === ref.messages && { conversation }) };
  }

  /** Swaps the conversation for an edited one of the same length. Calls that are under way keep their places. */
  replaceMessages(messages: readonly unknown[]): void {
    const contents = messages.map((message) => this.content(message));
    const conversation = Conversation.of(contents);
    this.#slots.moveTo(this.context.conversation, conversation, (length) => Conversation.of(contents.slice(0, length)));
    this.context = { ...this.context, conversation };
  }

  /** An interrupted run has no `agent_end`: its end was not seen. */
  end(status: Exclude<RunStatus, 'running'>, fields: StepFields = {}, patch: Partial<DebugRun> = {}): void {
    const endedAt = fields.createdAt ?? Date.now();
    const outcome = { ...patch, status, endedAt, error: fields.error };
    if (status === 'interrupted') this.update(outcome);
    else this.#checkpoint('agent_end', { ...fields, createdAt: endedAt }, {}, outcome);
  }

  #modelPatch(model: ModelConfig | undefined): Partial<DebugRun> | undefined {
    if (!model || modelRefOf(model) === this.#model) return undefined;
    this.#model = modelRefOf(model);
    return { model: this.#model };
  }

  #openCall(
    { toolCallId, toolName, via, parentToolCallId, createdAt }: StepFields & { toolCallId: string },
    args: Content | undefined,
  ): void {
    const call = { fields: { toolName, via, parentToolCallId }, args, startedAt: createdAt ?? Date.now() };
    this.#openCalls.set(toolCallId, [...(this.#openCalls.get(toolCallId) ?? []), call]);
  }

  #addOutput(output: unknown, content: Content): void {
    const conversation = this.context.conversation.with(content);
    this.context = { ...this.context, conversation };
    const ids = requestedCalls(output).map((call) => call.id);
    this.#slots = new ResultSlots(conversation, ids);
  }

  #addResult(toolCallId: string, result: Content): void {
    const conversation = this.#slots.fill(this.context.conversation, toolCallId, result);
    this.context = { ...this.context, conversation };
  }

  #checkpoint(
    boundary: Boundary,
    step: StepFields,
    own: StepContents,
    patch?: Partial<DebugRun>,
    copyOf?: CheckpointHeader,
  ): string {
    const checkpointId = step.checkpointId ?? newCheckpointId();
    const fields = {
      checkpointId,
      runId: this.runId,
      boundary,
      ...step,
      origin: step.origin ?? 'LIVE',
      createdAt: step.createdAt ?? Date.now(),
    };
    fields.checkpointId = checkpointId;
    if (this.attempt > 1) fields.attempt = this.attempt;
    if (this.workspace) fields.workspace ??= this.workspace;
    const write = checkpointWrite(fields, own, this.context);
    write.patch = patch;
    write.copyOf = copyOf;
    this.#checkpointCount += 1;
    if (this.#alreadyStored > 0) {
      this.#alreadyStored -= 1;
      write.checkpoint = undefined;
    }
    this.#queue(write);
    return checkpointId;
  }

  #queue(write: Write): void {
    write.bytes = this.#unqueuedBytes;
    this.#unqueuedBytes = 0;
    this.#sink.write(write);
  }
}

const STEP_FIELDS = [
  'workspace',
  'model',
  'finishReason',
  'usage',
  'durationMs',
  'error',
  'toolCallId',
  'toolName',
  'via',
  'parentToolCallId',
  'isError',
  'exitCode',
  'basis',
  'basisNote',
  'miss',
  'stale',
  'isolated',
  'limit',
  'laterTurnOf',
  'pause',
  'edits',
  'lossy',
  'size',
  'preview',
] as const satisfies readonly (keyof StepFields)[];

/** What a checkpoint says of its step, without its identity, time, context or content. */
export function stepFieldsOf(header: CheckpointHeader): StepFields {
  return Object.fromEntries(STEP_FIELDS.map((field) => [field, header[field]]));
}

const elapsed = (from: number | undefined, to = Date.now()): number | undefined =>
  from === undefined ? undefined : Math.max(0, to - from);

const ownText = (text: string): StepFields =>
  text ? { size: text.length, preview: previewOf(text, STEP_PREVIEW) } : { size: undefined, preview: undefined };

export const textRef = (content: Content, text: string): TextRef => ({
  ref: content.hash,
  size: text.length,
  preview: previewOf(userWords(text), RUN_PREVIEW),
});
