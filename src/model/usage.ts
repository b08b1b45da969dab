import { isRecord } from './json.ts';

export interface Usage {
  /** Excludes cached tokens. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  total: number;
  /** In US dollars, where the host gave a figure above zero. */
  cost?: number;
}

export const NO_USAGE: Usage = Object.freeze({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 });

/** Providers report negative and missing figures; those count as nothing. */
const amount = (value: unknown): number =>
  typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;

/** Reads a Usage, or the `usage` of an assistant message. */
export function readUsage(raw: unknown): Usage {
  if (!isRecord(raw)) return NO_USAGE;
  const output = amount(raw.output);
  let cacheRead = amount(raw.cacheRead);
  const cacheWrite = amount(raw.cacheWrite);
  const stated = amount(raw.total ?? raw.totalTokens);
  let input = amount(raw.input);
  // The host takes the cached tokens off the prompt's. Where a provider reports more than the prompt had, that goes negative.
  if (typeof raw.input === 'number' && raw.input < 0 && stated === raw.input + output + cacheRead + cacheWrite) {
    cacheRead = amount(cacheRead + raw.input);
  }
  // Some APIs, such as Google's, count the cached tokens in `input` too. The stated total then has them only once.
  if (input >= cacheRead && stated === input + output + cacheWrite) input -= cacheRead;
  const total = input + output + cacheRead + cacheWrite || stated;
  const cost = amount(isRecord(raw.cost) ? raw.cost.total : raw.cost);
  return { input, output, cacheRead, cacheWrite, total, ...(cost > 0 && { cost }) };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const cost = (a.cost ?? 0) + (b.cost ?? 0);
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    total: a.total + b.total,
    ...(cost > 0 && { cost }),
  };
}

/** What something took, where the kinds of token do not matter. */
export interface Spend {
  tokens: number;
  /** In US dollars, where the host gave a figure above zero. */
  cost?: number;
}

export const NO_SPEND: Spend = Object.freeze({ tokens: 0 });

export function addSpend(a: Spend, b: Spend): Spend {
  const cost = (a.cost ?? 0) + (b.cost ?? 0);
  return { tokens: a.tokens + b.tokens, ...(cost > 0 && { cost }) };
}

export const spendOf = ({ total, cost }: Usage): Spend => addSpend(NO_SPEND, { tokens: total, cost });
