import type { CaptureHooks } from '../../../src/capture/events.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import type { Message, RequestedCall } from '../../../src/model/message.ts';
import { isNestedId, nestedIdPrefix } from '../nested-id.ts';
import type { ToolEvent } from './host-events.ts';

interface Call extends RequestedCall {
  begun?: boolean;
  /** What `after_tool_call` said. Its result is cut short, so it stands in only where no message is written. */
  ending?: ToolEvent;
}

/** The tool calls of one model output. A call through Tool Search comes out as one call, to the tool that it reached. */
export class ToolBatch {
  readonly #runId: string;
  readonly #hooks: CaptureHooks;
  readonly #unanswered: Call[];

  constructor(runId: string, hooks: CaptureHooks, calls: RequestedCall[]) {
    this.#runId = runId;
    this.#hooks = hooks;
    this.#unanswered = [...calls];
  }

  get isAnswered(): boolean {
    return this.#unanswered.length === 0;
  }

  began(event: ToolEvent): void {
    const call = this.#unanswered.find(({ id, begun }) => id === event.toolCallId && !begun);
    const nested = this.#nested(event);
    if (call) this.#begin(call);
    else if (nested) this.#hooks.beforeToolCall(nested);
  }

  ended(event: ToolEvent): void {
    const call = this.#unanswered.find(({ id, ending }) => id === event.toolCallId && !ending);
    const nested = this.#nested(event);
    if (call) call.ending = event;
    else if (nested) this.#hooks.afterToolCall({ ...nested, ...outcomeOf(event) });
  }

  /** The written message is what the model sees. */
  answered(result: Message): void {
    const at = this.#unanswered.findIndex(({ id }) => id === result.toolCallId);
    const [call] = at < 0 ? [] : this.#unanswered.splice(at, 1);
    if (call) this.#finish(call, { result, durationMs: call.ending?.durationMs });
  }

  /** An abort ends calls without a message. */
  close(): void {
    for (const call of this.#unanswered.splice(0)) {
      if (call.ending) this.#finish(call, outcomeOf(call.ending));
    }
  }

  #begin(call: Call): void {
    if (!call.begun) this.#hooks.beforeToolCall({ runId: this.#runId, toolCallId: call.id, ...targetOf(call) });
    call.begun = true;
  }

  #finish(call: Call, outcome: object): void {
    this.#begin(call);
    this.#hooks.afterToolCall({ runId: this.#runId, toolCallId: call.id, ...targetOf(call), ...outcome });
  }

  /** The event as a call made by another call, unless it only repeats what a Tool Search wrapper stands for. */
  #nested({ toolCallId = '', toolName, params }: ToolEvent) {
    if (!isNestedId(toolCallId)) return undefined;
    // A Code Mode script that was suspended goes on under `wait`, and keeps the id of the call that started it.
    const parent =
      this.#unanswered.find(({ id }) => toolCallId.startsWith(nestedIdPrefix(id))) ??
      this.#unanswered.find(({ name }) => name === 'wait');
    if (!parent) return undefined;
    const target = targetOf(parent);
    if (target.via === 'tool_search' && target.toolName === toolName) return undefined;
    this.#begin(parent);
    return { runId: this.#runId, toolCallId, toolName, args: params, parentToolCallId: parent.id };
  }
}

function outcomeOf({ result, error, durationMs }: ToolEvent) {
  return { result, error, durationMs, ...(error !== undefined && { isError: true }) };
}
