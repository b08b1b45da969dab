import type { Budget } from '../../model/experiment.ts';
import { jsonOfConstant, toJson } from '../../model/json.ts';
import { addUsage, NO_USAGE, type Usage } from '../../model/usage.ts';
import type { ModelCallRequest } from './parts.ts';

/** What a model's calls have been seen to take, at the most. */
interface Appetite {
  tokensPerCharacter: number;
  outputTokens: number;
  costPerToken: number;
}

/** One call, as it was sent and as it was billed. */
export interface Sample {
  characters: number;
  usage: Usage;
}

/** For a model of which no call has been seen. Text takes about a token for four characters. */
const UNKNOWN: Appetite = { tokensPerCharacter: 1 / 3, outputTokens: 500, costPerToken: 0 };
/** The room that a call must find, beside the largest of its kind so far. */
const INPUT_MARGIN = 1.1;
const OUTPUT_MARGIN = 2;

export const charactersOf = ({ systemPrompt = '', tools, messages }: ModelCallRequest): number =>
  systemPrompt.length + (jsonOfConstant(tools) ?? toJson(tools)).length + toJson(messages).length;

/** A transcript lacks the system prompt and the tools that its calls were billed for, so its size tells nothing. */
export function sampleOf(request: ModelCallRequest, usage: Usage): Sample {
  const assumed = (usage.total - usage.output) / UNKNOWN.tokensPerCharacter;
  return { characters: Math.max(charactersOf(request), request.systemPrompt ? 0 : assumed), usage };
}

function appetiteOf({ characters, usage }: Sample, before: Appetite | undefined): Appetite | undefined {
  if (usage.total === 0) return before;
  return {
    tokensPerCharacter: Math.max(before?.tokensPerCharacter ?? 0, (usage.total - usage.output) / characters),
    outputTokens: Math.max(before?.outputTokens ?? 0, usage.output),
    costPerToken: Math.max(before?.costPerToken ?? 0, (usage.cost ?? 0) / usage.total),
  };
}

/** Holds an experiment to its tokens and cost: a call is sent only if it fits beside those that are under way. */
export class Meter {
  spent: Usage;
  /** Set once a call was refused. */
  exhausted: string | undefined;
  readonly #budget: Budget;
  readonly #ofSource: Appetite;
  readonly #byModel = new Map<string | undefined, Appetite | undefined>();
  readonly #reserved = { tokens: 0, cost: 0 };

  constructor(budget: Budget, spent: Usage, sampleOfSource?: Sample) {
    this.#budget = budget;
    this.spent = spent;
    this.#ofSource = (sampleOfSource && appetiteOf(sampleOfSource, undefined)) ?? UNKNOWN;
  }

  /** Reserves room for a call to `model`, or throws. Give the returned function what the call took, once. */
  admit(model: string | undefined, request: ModelCallRequest): (usage: Usage) => void {
    const { tokensPerCharacter, outputTokens, costPerToken } = this.#byModel.get(model) ?? this.#ofSource;
    const characters = charactersOf(request);
    const tokens = INPUT_MARGIN * tokensPerCharacter * characters + OUTPUT_MARGIN * outputTokens;
    const cost = tokens * costPerToken;
    const { maxTokens, maxCost } = this.#budget;
    const reserved = this.#reserved;
    if (this.spent.total + reserved.tokens + tokens > maxTokens)
      this.#refuse(`${maxTokens.toLocaleString('en-US')} tokens`);
    if ((this.spent.cost ?? 0) + reserved.cost + cost > maxCost) this.#refuse(`$${maxCost}`);
    reserved.tokens += tokens;
    reserved.cost += cost;
    return (usage) => {
      reserved.tokens -= tokens;
      reserved.cost -= cost;
      this.spent = addUsage(this.spent, usage);
      this.#byModel.set(model, appetiteOf({ characters, usage }, this.#byModel.get(model)));
    };
  }

  #refuse(limit: string): never {
    this.exhausted ??= `The next model call would not fit in the budget of ${limit}.`;
    throw new Error(this.exhausted);
  }
}

/** One trial's share of a meter. Its calls come one after another. */
export class Account {
  spent = NO_USAGE;
  wasRefused = false;
  readonly #meter: Meter;
  #settle: ((usage: Usage) => void) | undefined;

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  /** Throws if the call does not fit. */
  open(model: string | undefined, request: ModelCallRequest): void {
    try {
      this.#settle = this.#meter.admit(model, request);
    } catch (error) {
      this.wasRefused = true;
      throw error;
    }
  }

  /** Does nothing if no call is open. */
  settle(usage: Usage): void {
    if (!this.#settle) return;
    this.#settle(usage);
    this.#settle = undefined;
    this.spent = addUsage(this.spent, usage);
  }
}
