import { targetOf } from '../../../src/model/call-target.ts';
import { canonicalJson } from '../../../src/model/json.ts';
import { blocksOf, isBrokenOff, type Message, type RequestedCall, requestedCalls } from '../../../src/model/message.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import { isNestedId, nestedIdPrefix } from '../nested-id.ts';
import type { ToolEvent } from './host-events.ts';

interface Call extends RequestedCall {
  begun?: boolean;
  /** What `after_tool_call` said. Its result is cut short, so it stands in only where no message is written. */
  ending?: ToolEvent;
  /** For a call through Tool Search, the arguments that the tool behind the wrapper ran with. */
  reachedWith?: unknown;
  pause?: ToolEvent['pause'];
}

const HOLD = 'calls';
/** The host starts an output's calls one after another, each within milliseconds. */
const NEXT_CALL_MS = 500;
const FIRST_CALL_MS = 5000;

/**
 * The tool calls of one model output. A call through Tool Search comes out as one call, to the tool that it reached.
 * OpenClaw cuts calls to unknown tools out of the message that it writes, though the model goes on seeing them, so
 * the output is held back until its calls have started, and those are put back.
 */
export class OutputCalls {
  readonly #run: LiveRun;
  readonly #output: Message;
  readonly #unanswered: Call[];
  readonly #ids: Set<string>;
  /** The arguments of the nested calls that are under way, by id. */
  readonly #nestedArgs = new Map<string, unknown>();
  #lastBegunId: string | undefined;

  /** Call this before `output` is recorded. */
  constructor(run: LiveRun, output: Message) {
    this.#run = run;
    this.#output = output;
    this.#unanswered = isBrokenOff(output.stopReason) ? [] : requestedCalls(output);
    this.#ids = new Set(this.#unanswered.map(({ id }) => id));
    if (output.stopReason === 'toolUse') run.hold(HOLD, FIRST_CALL_MS);
  }

  began(event: ToolEvent): void {
    this.#restoreIfCut(event);
    const call = this.#unanswered.find(({ id, begun }) => id === event.toolCallId && !begun);
    const nested = this.#nested(event);
    if (call) this.#begin(call);
    if (!nested) return;
    this.#nestedArgs.set(nested.toolCallId, nested.args);
    this.#run.toolCall(nested);
  }

  ended(event: ToolEvent): void {
    this.#restoreIfCut(event);
    const call = this.#unanswered.find(({ id, ending }) => id === event.toolCallId && !ending);
    const nested = this.#nested(event);
    if (nested) {
      const executedArgs = ifOther(event.params, this.#nestedArgs.get(nested.toolCallId) ?? event.params);
      this.#nestedArgs.delete(nested.toolCallId);
      this.#run.toolResult({ ...nested, ...outcomeOf(event), executedArgs, pause: event.pause });
    } else {
      const wrapper = this.#parentOf(event);
      if (wrapper) Object.assign(wrapper, { reachedWith: event.params, pause: event.pause });
    }
    if (!call) return;
    this.#begin(call);
    call.ending = event;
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
    this.#run.release(HOLD);
  }

  #restoreIfCut({ toolCallId: id, toolName: name, params }: ToolEvent): void {
    if (!id || isNestedId(id) || this.#ids.has(id) || this.#output.stopReason !== 'toolUse') return;
    this.#ids.add(id);
    this.#unanswered.push({ id, name, arguments: params });
    const blocks = blocksOf(this.#output);
    const previous = blocks.findIndex((block) => block.type === 'toolCall' && block.id === this.#lastBegunId);
    const at = previous >= 0 ? previous + 1 : blocks.findLastIndex(({ type }) => type !== 'toolCall') + 1;
    this.#output.content = blocks.toSpliced(at, 0, { type: 'toolCall', id, name, arguments: params });
  }

  #begin(call: Call): void {
    if (call.begun) return;
    call.begun = true;
    this.#lastBegunId = call.id;
    if (this.#run.holds(HOLD)) this.#run.hold(HOLD, NEXT_CALL_MS);
    this.#run.toolCall({ toolCallId: call.id, ...targetOf(call) });
  }

  #finish(call: Call, outcome: object): void {
    this.#begin(call);
    const target = targetOf(call);
    // The host adds fields of its own to a script, and a wrapper's arguments are not the tool's.
    const executedArgs = ifOther(target.via ? call.reachedWith : call.ending?.params, target.args);
    this.#run.toolResult({
      toolCallId: call.id,
      ...target,
      ...outcome,
      executedArgs,
      pause: call.pause ?? call.ending?.pause,
    });
  }

  #parentOf({ toolCallId = '' }: ToolEvent): Call | undefined {
    if (!isNestedId(toolCallId)) return undefined;
    // A Code Mode script that was suspended goes on under `wait`, and keeps the id of the call that started it.
    return (
      this.#unanswered.find(({ id }) => toolCallId.startsWith(nestedIdPrefix(id))) ??
      this.#unanswered.find(({ name }) => name === 'wait')
    );
  }

  /** The event as a call made by another call, unless it only repeats what a Tool Search wrapper stands for. */
  #nested(event: ToolEvent) {
    const { toolCallId = '', toolName, params } = event;
    const parent = this.#parentOf(event);
    if (!parent) return undefined;
    const target = targetOf(parent);
    if (target.via === 'tool_search' && target.toolName === toolName) return undefined;
    this.#begin(parent);
    return { toolCallId, toolName, args: params, parentToolCallId: parent.id };
  }
}

const ifOther = (executed: unknown, asked: unknown): unknown =>
  executed === undefined || canonicalJson(executed) === canonicalJson(asked) ? undefined : executed;

function outcomeOf({ result, error, durationMs }: ToolEvent) {
  return { result, error, durationMs, ...(error !== undefined && { isError: true }) };
}
