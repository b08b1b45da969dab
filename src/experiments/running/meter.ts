import { figure } from '../../client/amounts.ts';
import { withoutPrices } from '../../client/experiments.ts';
import type { Prices } from '../../host/contract.ts';
import { invalidInput } from '../../model/errors.ts';
import type { Budget, Spending } from '../../model/experiment.ts';
import { isRecord, jsonOfConstant, toJson } from '../../model/json.ts';
import { isBrokenOff, type Message } from '../../model/message.ts';
import { addUsage, NO_USAGE, readUsage, type Usage } from '../../model/usage.ts';
import type { ModelCallRequest } from './parts.ts';

/** The most that a model's calls have been seen to take. */
interface CallProfile {
  tokensPerByte: number;
  outputTokens: number;
  costPerToken: number;
}

/** One call, as it was sent and as it was billed. */
export interface Sample {
  bytes: number;
  usage: Usage;
}

/** What is known of a model's calls before one is made. */
export interface MeteredModel {
  /** Calls that share it are alike. */
  key: string;
  /** It is the model that the source called. */
  isRecorded: boolean;
  prices?: Prices;
  /** What to say of an allowance that its calls share with the live agent. */
  allowance?: string;
  /** The source's first call. */
  sample?: Sample;
}

export const NOTHING_SPENT: Spending = { trials: 0, usage: NO_USAGE, estimatedTokens: 0, elapsedMs: 0 };

/** For a model of which no call has been seen. It errs high: English takes about a token for four bytes. */
const UNKNOWN: CallProfile = { tokensPerByte: 1 / 3, outputTokens: 500, costPerToken: 0 };
/** The room that a call must find, beside the largest of its kind so far. */
const INPUT_MARGIN = 1.1;
const OUTPUT_MARGIN = 2;
/** Providers scale an image down to about 1,600 tokens, whatever its size. */
const IMAGE_BYTES = 4800;
/** The provider turned the request away before it did any work. A time-out, such as a 504, may have been billed. */
const TURNED_AWAY = /\b(40[0-4]|413|422|429|50[023]|529)\b|rate.?limit|too many requests|overloaded/i;

function bytesOfContent(content: unknown): number {
  if (Array.isArray(content)) return content.reduce((total: number, block) => total + bytesOfContent(block), 0);
  return isRecord(content) && content.type === 'image' ? IMAGE_BYTES : Buffer.byteLength(toJson(content));
}

export const bytesOf = ({ systemPrompt = '', tools, messages }: ModelCallRequest): number =>
  Buffer.byteLength(systemPrompt) +
  Buffer.byteLength(jsonOfConstant(tools) ?? toJson(tools)) +
  bytesOfContent(messages.map(({ content }) => content));

/** A transcript lacks the system prompt and the tools that its calls were billed for, so its size tells nothing. */
export function sampleOf(request: ModelCallRequest, usage: Usage): Sample {
  const assumed = (usage.total - usage.output) / UNKNOWN.tokensPerByte;
  return { bytes: Math.max(bytesOf(request), request.systemPrompt ? 0 : assumed), usage };
}

function profileOf({ bytes, usage }: Sample, before?: CallProfile): CallProfile {
  return {
    tokensPerByte: Math.max(before?.tokensPerByte ?? 0, (usage.total - usage.output) / bytes),
    outputTokens: Math.max(before?.outputTokens ?? 0, usage.output),
    costPerToken: Math.max(before?.costPerToken ?? 0, (usage.cost ?? 0) / usage.total),
  };
}

export const costOf = (usage: Usage, prices: Prices): number =>
  (['input', 'output', 'cacheRead', 'cacheWrite'] as const).reduce(
    (cost, part) => cost + (usage[part] * prices[part]) / 1e6,
    0,
  );

/** Throws where the user has given a limit in dollars that calls to this model would not count against. */
export function requirePrices({ key, prices }: MeteredModel, field: string): void {
  if (!prices) throw invalidInput(field, withoutPrices(key || 'the model'));
}

/** Another runtime reports tokens alone. */
const priced = (usage: Usage, prices: Prices | undefined): Usage =>
  prices && usage.cost === undefined ? { ...usage, cost: costOf(usage, prices) } : usage;

export const uncached = ({ total, output }: Usage): Usage => ({ ...NO_USAGE, input: total - output, output, total });

function estimatedUsage(inputTokens: number, outputTokens: number, profile: CallProfile, prices?: Prices): Usage {
  const [input, output] = [Math.round(inputTokens), Math.round(outputTokens)];
  const usage = { ...NO_USAGE, input, output, total: input + output };
  return { ...usage, cost: Math.max(usage.total * profile.costPerToken, prices ? costOf(usage, prices) : 0) };
}

function firstProfileOf({ sample, isRecorded, prices }: MeteredModel): CallProfile {
  const profile = sample?.usage.total ? profileOf(sample) : UNKNOWN;
  return prices && !isRecorded ? { ...profile, costPerToken: 0 } : profile;
}

/** What a call would be charged, if it were the first to its model. */
export function estimatedCall(model: MeteredModel, request: ModelCallRequest): Usage {
  const profile = firstProfileOf(model);
  return estimatedUsage(profile.tokensPerByte * bytesOf(request), profile.outputTokens, profile, model.prices);
}

/** A call that has been sent, and has not ended. */
interface Charge {
  estimate: Usage;
  /** The estimate with its margins. */
  room: Usage;
}

/**
 * Holds an experiment to its budget. A call is sent only if it fits beside those under way. It is charged at its
 * estimate before it is sent, and corrected when its usage arrives, so one that never reports any still counts.
 */
export class Meter {
  /** Set once a call was refused. */
  exhausted: string | undefined;
  readonly #budget: Budget;
  /** When it would have begun, had it never paused. */
  readonly #origin: number;
  readonly #byModel = new Map<string, CallProfile>();
  readonly #underWay = new Set<Charge>();
  readonly #save: (spending: Spending) => Promise<void>;
  #settled: Spending;

  constructor(budget: Budget, spent: Spending, save = async (_spending: Spending): Promise<void> => {}) {
    this.#budget = budget;
    this.#settled = spent;
    this.#origin = performance.now() - spent.elapsedMs;
    this.#save = save;
  }

  get spending(): Spending {
    const { trials, usage, estimatedTokens } = this.#settled;
    const open = this.#underWay.values().reduce((all, { estimate }) => addUsage(all, estimate), NO_USAGE);
    return {
      trials,
      usage: addUsage(usage, open),
      estimatedTokens: estimatedTokens + open.total,
      elapsedMs: Math.round(performance.now() - this.#origin),
    };
  }

  countTrial(): void {
    this.#settled = { ...this.#settled, trials: this.#settled.trials + 1 };
  }

  /**
   * Charges a call to `model`, or rejects if it does not fit or the charge cannot be stored. Give the returned function
   * the call's output, or nothing if it was cut off. It gives what the call is charged in the end.
   */
  async charge(model: MeteredModel, request: ModelCallRequest): Promise<(output?: Message) => Usage> {
    const profile = this.#byModel.get(model.key) ?? firstProfileOf(model);
    const bytes = bytesOf(request);
    const input = profile.tokensPerByte * bytes;
    const charge: Charge = {
      estimate: estimatedUsage(input, profile.outputTokens, profile, model.prices),
      room: estimatedUsage(INPUT_MARGIN * input, OUTPUT_MARGIN * profile.outputTokens, profile, model.prices),
    };
    this.#checkRoom(charge);
    this.#underWay.add(charge);
    await this.#save(this.spending).catch((error: unknown) => {
      this.#underWay.delete(charge);
      throw error;
    });
    return (output) => {
      this.#underWay.delete(charge);
      const reported = priced(readUsage(output?.usage), model.prices);
      const isWhole = output !== undefined && !isBrokenOff(output.stopReason);
      if (isWhole && reported.total > 0) {
        this.#byModel.set(model.key, profileOf({ bytes, usage: reported }, this.#byModel.get(model.key)));
        return this.#add(reported, 0);
      }
      if (TURNED_AWAY.test(String(output?.errorMessage))) return this.#add(reported, 0);
      const estimate = isWhole
        ? estimatedUsage(input, UNKNOWN.tokensPerByte * bytesOfContent(output.content), profile, model.prices)
        : charge.estimate;
      return reported.total >= estimate.total ? this.#add(reported, 0) : this.#add(estimate, estimate.total);
    };
  }

  #add(usage: Usage, estimatedTokens: number): Usage {
    const before = this.#settled;
    this.#settled = {
      ...before,
      usage: addUsage(before.usage, usage),
      estimatedTokens: before.estimatedTokens + estimatedTokens,
    };
    return usage;
  }

  #checkRoom(charge: Charge): void {
    const { maxTokens, maxCost } = this.#budget;
    const { total, cost = 0 } = [...this.#underWay, charge].reduce(
      (all, { room }) => addUsage(all, room),
      this.#settled.usage,
    );
    if (total <= maxTokens && cost <= maxCost) return;
    const limit = total > maxTokens ? `${figure(maxTokens)} tokens` : `$${maxCost}`;
    this.exhausted ??= `The next model call would not fit in the budget of ${limit}.`;
    throw new Error(this.exhausted);
  }
}

/** One trial's share of a meter. Its calls come one after another. */
export class Account {
  spent = NO_USAGE;
  wasRefused = false;
  readonly #meter: Meter;
  #charged: ReturnType<Meter['charge']> | undefined;

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  /** Rejects if the call may not be sent. */
  async open(model: MeteredModel, request: ModelCallRequest): Promise<void> {
    await this.settle();
    this.#charged = this.#meter.charge(model, request);
    await this.#charged.catch((error: unknown) => {
      this.wasRefused = true;
      throw error;
    });
  }

  /** With no output, the call was cut off. Does nothing if no call is open. */
  async settle(output?: Message): Promise<void> {
    const charged = this.#charged;
    this.#charged = undefined;
    const correct = await charged?.catch(() => undefined);
    if (correct) this.spent = addUsage(this.spent, correct(output));
  }
}
