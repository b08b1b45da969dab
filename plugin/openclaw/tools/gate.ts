import type { ToolRequest } from '../../../src/host/contract.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import { messageOf } from '../../../src/model/errors.ts';
import type { JsonObject } from '../../../src/model/json.ts';
import type { RequestedCall } from '../../../src/model/message.ts';
import { nestedIdPrefix } from '../nested-id.ts';

/** The part of the host's `before_tool_call` and `after_tool_call` events that the gate reads. */
interface ToolEvent {
  toolName: string;
  params: JsonObject;
  toolCallId?: string;
  toolKind?: string;
  result?: unknown;
  error?: string;
  durationMs?: number;
}

export interface GateRules extends Pick<ToolRequest, 'admit' | 'nestedFinished'> {
  /** Why no fork of this source may run the tool, whatever its policy. */
  refusal(toolName: string): string | undefined;
  /** The arguments that a cleared call is to run with, if they are not its own. A rejection blocks the call. */
  redirect?(callId: string, toolName: string, params: JsonObject): Promise<JsonObject | undefined>;
  /** Whether a command may run only as `redirect` rewrites it. */
  confinesShell?: boolean;
}

export type Decision = { block: true; blockReason: string } | { params: JsonObject } | undefined;

export const ADMIT_NOTHING: GateRules = {
  refusal: () => 'This run executes no tools.',
  admit: async () => 'This run executes no tools.',
  nestedFinished: () => {},
};

/** An `exec` for this host fails in a run that has no sandbox. */
const LOCKED_HOST = 'sandbox';
const NOT_LOCKED =
  "The command did not run: OpenClaw did not apply the debugger's tool policy, which keeps it confined.";

/** Sees every call of an executor run just before it runs, those made from inside other calls too. Fails closed. */
export class Gate {
  /** By the fork's id for each call. */
  readonly durations = new Map<string, number>();
  readonly #calls: ReadonlyMap<string, RequestedCall>;
  readonly #rules: GateRules;
  /** The ids that the fork knows admitted nested calls by. */
  readonly #admitted = new Map<string, string>();
  readonly #decisions = new Map<string, Promise<Decision>>();
  readonly #locked = new Set<string>();

  /** `calls` is keyed by the ids under which the host is asked for them. */
  constructor(calls: ReadonlyMap<string, RequestedCall>, rules: GateRules) {
    this.#calls = calls;
    this.#rules = rules;
  }

  /**
   * Comes before any plugin's hook, and makes a command that is to be confined unable to run as it is. Only `decide`
   * undoes that, so if another plugin's rewrite wins over ours, the command fails and does not run on the machine.
   */
  lock(event: ToolEvent): Decision {
    if (!this.#isConfined(event)) return undefined;
    if (event.params.host === 'node') return blocked('The command did not run: an isolated fork cannot use a node.');
    this.#locked.add(event.toolCallId ?? '');
    return { params: { ...event.params, host: LOCKED_HOST } };
  }

  /** Several hooks ask about one call, and get one answer. */
  decide(event: ToolEvent): Promise<Decision> {
    const key = `${event.toolCallId} ${event.toolName}`;
    const decision = this.#decisions.get(key) ?? this.#decide(event).catch((error) => blocked(messageOf(error)));
    this.#decisions.set(key, decision);
    return decision;
  }

  finished({ toolCallId = '', result, error, durationMs }: ToolEvent): void {
    const asked = this.#calls.get(toolCallId);
    if (asked && durationMs !== undefined) {
      this.durations.set(asked.id, (this.durations.get(asked.id) ?? 0) + durationMs);
    }
    const id = this.#admitted.get(toolCallId);
    this.#admitted.delete(toolCallId);
    if (id) this.#rules.nestedFinished(id, { result: result ?? error, ...(error !== undefined && { isError: true }) });
  }

  async #decide(event: ToolEvent): Promise<Decision> {
    const objection = await this.#objection(event);
    if (objection !== undefined) return blocked(objection);
    if (event.toolKind === 'code_mode_exec') return undefined;
    try {
      if (this.#isConfined(event) && !this.#locked.has(event.toolCallId ?? '')) throw new Error(NOT_LOCKED);
      const params = await this.#rules.redirect?.(this.#forksIdOf(event), event.toolName, event.params);
      return params && { params };
    } catch (error) {
      this.finished({ ...event, error: messageOf(error) });
      throw error;
    }
  }

  /** The call that a Tool Search wrapper reaches goes by the wrapper's id. */
  #forksIdOf({ toolCallId = '' }: ToolEvent): string {
    const asked = this.#calls.get(toolCallId) ?? this.#parentOf(toolCallId)?.[1];
    return this.#admitted.get(toolCallId) ?? asked?.id ?? toolCallId;
  }

  #parentOf(toolCallId: string): [hostId: string, call: RequestedCall] | undefined {
    return [...this.#calls].find(([id]) => toolCallId.startsWith(nestedIdPrefix(id)));
  }

  #isConfined({ toolName, toolKind }: ToolEvent): boolean {
    return this.#rules.confinesShell === true && toolName === 'exec' && toolKind !== 'code_mode_exec';
  }

  async #objection(event: ToolEvent): Promise<string | undefined> {
    const { toolCallId = '', toolName, toolKind } = event;
    const asked = this.#calls.get(toolCallId);
    if (asked) {
      if (asked.name !== toolName) {
        return `The call to ${asked.name} reached ${toolName}, which the fork has not cleared.`;
      }
      const clearedAsScript = toolName === 'exec' && targetOf(asked).via === 'code_mode';
      if (clearedAsScript && toolKind !== 'code_mode_exec') return 'This exec is the shell, and takes no script.';
      // A call that was taken for a script has not been judged as a command yet.
      return toolName === 'exec' && toolKind !== 'code_mode_exec' ? this.#rules.refusal(toolName) : undefined;
    }

    const [hostId, parent] = this.#parentOf(toolCallId) ?? [];
    if (!hostId || !parent) return 'The fork did not ask for this call.';
    const target = targetOf(parent);
    if (target.via === 'tool_search' && target.toolName === toolName) return undefined;

    const id = nestedIdPrefix(parent.id) + toolCallId.slice(nestedIdPrefix(hostId).length);
    const { host: _lock, ...unlocked } = event.params;
    const args = this.#locked.has(toolCallId) ? unlocked : event.params;
    const objection = await this.#rules.admit({ toolCallId: id, parentToolCallId: parent.id, toolName, args });
    if (objection !== undefined) return objection;
    const refusal = this.#rules.refusal(toolName);
    if (refusal === undefined) this.#admitted.set(toolCallId, id);
    else this.#rules.nestedFinished(id, { result: refusal, isError: true });
    return refusal;
  }
}

function blocked(blockReason: string): Decision {
  return { block: true, blockReason };
}
