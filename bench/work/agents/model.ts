import type { ModelRequest, Reply, ScriptedCall } from '../../../demo/harness/model-protocol.ts';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { type Random, seededRandom } from '../../../src/experiments/statistics.ts';

/** Work that yields each tool call, is given its result, and ends with a text. */
export type Work = Generator<ScriptedCall, string, string>;
export type Play = (mind: Mind) => Work;

/** The reply while the gateway has not yet noticed a new skill. */
export const NOT_READY = 'I lack the skill for that.';

/** What a scripted agent knows, which is its request alone, and its luck. */
export class Mind {
  readonly request: ModelRequest;
  readonly #random: Random;

  constructor(request: ModelRequest, seed: number) {
    this.request = request;
    this.#random = seededRandom(seed);
  }

  get hasToolSearch(): boolean {
    return this.request.toolNames.includes('tool_call');
  }

  sometimes(chance: number): boolean {
    return this.#random() < chance;
  }

  oneOf(...choices: string[]): string {
    return choices[Math.floor(this.#random() * choices.length)] ?? '';
  }

  /** What the system prompt says. A later line overrules an earlier one. */
  told(pattern: RegExp): string | undefined {
    return [...this.request.system.matchAll(new RegExp(pattern, 'g'))].at(-1)?.[1];
  }

  *call(name: string, args: Record<string, unknown>): Work {
    const result = yield this.request.toolNames.includes(name) ? { name, args } : viaToolSearch(name, args);
    // Tool Search wraps a result in JSON, which a model reads through.
    return result.replaceAll(/\\+n/g, '\n').replaceAll('\\', '');
  }

  /** Calls a tool of the office's server. Behind Tool Search, it looks for the tool first every other time. */
  *office(name: string, args: Record<string, unknown>): Work {
    if (this.hasToolSearch && this.sometimes(0.5)) yield* this.#searchFor(name);
    return yield* this.call(`office__${name}`, args);
  }

  *descriptionOf(name: string): Work {
    if (!this.hasToolSearch) return JSON.stringify(this.request.body.tools);
    const found = yield* this.#searchFor(name);
    return this.sometimes(0.5) ? found : yield* this.call('tool_describe', { id: `office__${name}` });
  }

  *skill(name: string): Work {
    const path = this.told(new RegExp(`<location>(.*/${name}/SKILL.md)<`));
    if (!path) throw new Error(NOT_READY);
    return yield* this.call('read', { path: this.oneOf(path, `skills/${name}/SKILL.md`, `./skills/${name}/SKILL.md`) });
  }

  #searchFor(name: string): Work {
    const words = name.replace('_', ' ');
    return this.call('tool_search', { query: this.oneOf(words, `office ${words}`, `a tool to ${words}`, name) });
  }
}

/**
 * Plays the agent whose `#name` is in the prompt. Each new turn takes the next seed and says it in its first message, so
 * later steps find it there, and the model keeps no state for turns that run side by side.
 */
export class UnrulyModel {
  readonly #plays: Record<string, Play>;
  readonly #nextSeeds = new Map<string, number>();
  #firstSeed = 0;

  constructor(plays: Record<string, Play>) {
    this.#plays = plays;
  }

  /** Gives the coming turns the luck that turns had after the last call with this seed. */
  startAt(seed: number): void {
    this.#firstSeed = seed;
    this.#nextSeeds.clear();
  }

  /** Undefined if the prompt names none of its agents. */
  answer(request: ModelRequest): Reply | undefined {
    const textsOf = (role: string) => request.messages.filter((seen) => seen.role === role).map(({ text }) => text);
    const [name, play] = Object.entries(this.#plays).find(([key]) => textsOf('user').join().includes(`#${key}`)) ?? [];
    if (!name || !play) return undefined;
    const said = /Attempt (\d+)/.exec(textsOf('assistant').join())?.[1];
    const seed = said ? Number(said) : this.#takeSeed(name);
    try {
      const work = play(new Mind(request, seed));
      let step = work.next();
      for (const result of textsOf('tool')) if (!step.done) step = work.next(result);
      return step.done ? { text: step.value } : { text: said ? undefined : `Attempt ${seed}.`, calls: [step.value] };
    } catch (error) {
      return { text: (error as Error).message };
    }
  }

  #takeSeed(name: string): number {
    const seed = this.#nextSeeds.get(name) ?? this.#firstSeed;
    this.#nextSeeds.set(name, seed + 1);
    // Each agent has luck of its own.
    return seed * 10_000 + Buffer.from(name).reduce((total, byte) => total + byte, 0);
  }
}
