import type { ToolOutcome } from '../host/contract.ts';
import type { Lookup } from '../model/experiment.ts';
import { toJson } from '../model/json.ts';
import type { RunFacts } from '../model/run.ts';
import type { KnownCall } from './decide/known-call.ts';

/** The answers of real look-ups. The trials of an experiment share one, so that each distinct call is made once. */
export class LookupCache {
  readonly #answers: Map<string, Promise<ToolOutcome>>;
  readonly #onAnswer: (lookup: Lookup) => Promise<void>;

  /** `known` are the answers that `onAnswer` was given earlier. */
  constructor(known: readonly Lookup[] = [], onAnswer: (lookup: Lookup) => Promise<void> = async () => {}) {
    this.#answers = new Map(known.map(({ key, ...outcome }) => [key, Promise.resolve(outcome)]));
    this.#onAnswer = onAnswer;
  }

  /** `isShared` says that `lookUp` was not needed. */
  async answer(key: string, lookUp: () => Promise<ToolOutcome>): Promise<ToolOutcome & { isShared?: boolean }> {
    for (let known = this.#answers.get(key); known; known = this.#answers.get(key)) {
      // The fork that was making the call may have ended first.
      const outcome = await known.catch(() => undefined);
      if (outcome) return { ...outcome, isShared: true };
    }
    const asked = lookUp().catch((error: unknown) => {
      this.#answers.delete(key);
      throw error;
    });
    this.#answers.set(key, asked);
    const outcome = await asked;
    if (!outcome.refused) await this.#onAnswer({ key, result: outcome.result, durationMs: outcome.durationMs });
    return outcome;
  }
}

/** What a tool answers can depend on who asks, and its wrapper on how it was reached. */
export const lookupKey = ({ agentId, senderId, senderIsOwner }: RunFacts, wrapper: string, call: KnownCall): string =>
  toJson([agentId, senderId, senderIsOwner, wrapper, call.key]);

export function lookedUpCall(key: string): { toolName: string; args: unknown } {
  const [toolName, args] = JSON.parse(JSON.parse(key).at(-1)) as [string, unknown];
  return { toolName, args };
}
