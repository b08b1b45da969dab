import type { ToolRequest } from '../../../src/fork/ports.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import { messageOf } from '../../../src/model/errors.ts';
import type { RequestedCall } from '../../../src/model/message.ts';
import type { ToolEvent } from '../capture/host-events.ts';
import { nestedIdPrefix } from '../nested-id.ts';

export interface GateRules extends Pick<ToolRequest, 'admit' | 'nestedFinished'> {
  /** Why no fork of this source may run the tool, whatever its policy. */
  refusal(toolName: string): string | undefined;
}

export const ADMIT_NOTHING: GateRules = {
  refusal: () => 'This run executes no tools.',
  admit: async () => 'This run executes no tools.',
  nestedFinished: () => {},
};

/** Sees every call of an executor run just before it runs, those made from inside other calls too. Fails closed. */
export class Gate {
  /** By the fork's id for each call. */
  readonly durations = new Map<string, number>();
  readonly #calls: ReadonlyMap<string, RequestedCall>;
  readonly #rules: GateRules;
  /** The ids that the fork knows admitted nested calls by. */
  readonly #admitted = new Map<string, string>();

  /** `calls` is keyed by the ids under which the host is asked for them. */
  constructor(calls: ReadonlyMap<string, RequestedCall>, rules: GateRules) {
    this.#calls = calls;
    this.#rules = rules;
  }

  async decide(event: ToolEvent): Promise<{ block: true; blockReason: string } | undefined> {
    const blockReason = await this.#objection(event).catch(messageOf);
    return blockReason === undefined ? undefined : { block: true, blockReason };
  }

  finished({ toolCallId = '', result, error, durationMs }: ToolEvent): void {
    const asked = this.#calls.get(toolCallId);
    if (asked && durationMs !== undefined)
      this.durations.set(asked.id, (this.durations.get(asked.id) ?? 0) + durationMs);
    const id = this.#admitted.get(toolCallId);
    this.#admitted.delete(toolCallId);
    if (id) this.#rules.nestedFinished(id, { result: result ?? error, ...(error !== undefined && { isError: true }) });
  }

  async #objection({ toolCallId = '', toolName, toolKind, params }: ToolEvent): Promise<string | undefined> {
    const asked = this.#calls.get(toolCallId);
    if (asked) {
      if (asked.name !== toolName)
        return `The call to ${asked.name} reached ${toolName}, which the fork has not cleared.`;
      const clearedAsScript = toolName === 'exec' && targetOf(asked).via === 'code_mode';
      if (clearedAsScript && toolKind !== 'code_mode_exec') return 'This exec is the shell, and takes no script.';
      return undefined;
    }

    const [hostId, parent] = [...this.#calls].find(([id]) => toolCallId.startsWith(nestedIdPrefix(id))) ?? [];
    if (!hostId || !parent) return 'The fork did not ask for this call.';
    const target = targetOf(parent);
    if (target.via === 'tool_search' && target.toolName === toolName) return undefined;

    const id = nestedIdPrefix(parent.id) + toolCallId.slice(nestedIdPrefix(hostId).length);
    const objection = await this.#rules.admit({ toolCallId: id, parentToolCallId: parent.id, toolName, args: params });
    if (objection !== undefined) return objection;
    const refusal = this.#rules.refusal(toolName);
    if (refusal === undefined) this.#admitted.set(toolCallId, id);
    else this.#rules.nestedFinished(id, { result: refusal, isError: true });
    return refusal;
  }
}
