import { targetOf } from '../../../src/model/call-target.ts';
import { canonicalJson } from '../../../src/model/json.ts';
import type { RequestedCall } from '../../../src/model/message.ts';
import type { CallWatch } from '../../../src/recording/live-run.ts';
import type { ToolEvent, ToolProgress } from './host-events.ts';

/** A tool call as the hooks told it. They give a runtime's own tools OpenClaw's names, and some calls ids of their own. */
export interface HookedCall {
  id: string;
  name: string;
  /** Undefined if no hook fired, and only the runtime's progress told of the call. */
  args: unknown;
  beganAt: number;
  endedAt?: number;
  /** What `after_tool_call` said. */
  ending?: ToolEvent;
}

/** The tool hooks of an attempt that reports no model calls. The files are scanned at each, long before a step is written. */
export class HookedCalls {
  readonly #files: CallWatch | undefined;
  readonly #byId = new Map<string, HookedCall>();
  readonly #open = new Set<HookedCall>();
  readonly #matched = new Set<HookedCall>();
  #byTarget: Map<string, HookedCall[]> | undefined;
  #isClosed = false;

  constructor(files: CallWatch | undefined) {
    this.#files = files;
  }

  get all(): HookedCall[] {
    return [...this.#byId.values()];
  }

  get(id: string): HookedCall | undefined {
    return this.#byId.get(id);
  }

  toolBegan({ toolCallId: id = '', toolName: name, params: args }: ToolEvent, at: number): HookedCall {
    const call = this.#begin(id, name, at);
    return call.args === undefined ? Object.assign(call, { name, args }) : call;
  }

  toolEnded(event: ToolEvent, at: number): void {
    const call = this.toolBegan(event, at);
    call.ending = { ...event, ...call.ending, pause: call.ending?.pause ?? event.pause };
    this.#end(call, at);
  }

  progressed({ toolCallId, toolName, isOver }: ToolProgress, at: number): void {
    const call = this.#begin(toolCallId, toolName, at);
    if (isOver) this.#end(call, at);
  }

  /** The attempt is over. */
  close(at: number): void {
    this.#open.clear();
    if (this.#byId.size > 0) this.#tell(at, true);
    this.#isClosed = true;
  }

  /** The hooks' view of a call that the model asked for. Each is given once. */
  match(asked: RequestedCall): HookedCall | undefined {
    const { toolName, args } = targetOf(asked);
    this.#byTarget ??= Map.groupBy(this.#byId.values(), (call) => canonicalJson([call.name, call.args]));
    const alike = this.#byTarget.get(canonicalJson([toolName, args]));
    const call = this.#byId.get(asked.id) ?? alike?.find((other) => !this.#matched.has(other));
    if (call) this.#matched.add(call);
    return call;
  }

  #begin(id: string, name: string, at: number): HookedCall {
    const known = this.#byId.get(id);
    if (known) return known;
    const call = { id, name, args: undefined, beganAt: at };
    this.#byId.set(id, call);
    this.#open.add(call);
    this.#tell(at);
    return call;
  }

  #end(call: HookedCall, at: number): void {
    call.endedAt ??= at;
    if (this.#open.delete(call)) this.#tell(at);
  }

  #tell(at: number, isLast = false): void {
    const underWay = Array.from(this.#open, ({ name }) => name);
    if (!this.#isClosed) this.#files?.callsChanged(at, underWay, isLast);
  }
}
