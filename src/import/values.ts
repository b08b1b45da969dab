import { recordOf } from '../model/json.ts';
import { previewOf } from '../model/message.ts';
import { NO_USAGE, readUsage, type Usage } from '../model/usage.ts';

// Any field of a file can hold anything. These give a value that is safe to store, or nothing.

const MAX_NAME = 1000;
const MAX_REMARK = 16_000;
/** The end of the year 9999. */
const MAX_TIME = 253_402_300_799_999;
const MAX_TOKENS = 2 ** 31 - 1;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** An id or a label. */
export const nameOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? previewOf(value, MAX_NAME).toWellFormed() : undefined;

/** An error message or the like. */
export const remarkOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? previewOf(value, MAX_REMARK) : undefined;

/** Epoch milliseconds, from those or from an ISO time. Any other spelling of a date would be a guess. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : value;
  return typeof time === 'number' && time > 0 && time <= MAX_TIME ? Math.round(time) : undefined;
}

export function usageOf(value: unknown): Usage {
  const figures = Object.entries(recordOf(value)).map(([key, item]) => [
    key,
    typeof item === 'string' ? Number(item) : item,
  ]);
  const { cost = 0, ...tokens } = readUsage(Object.fromEntries(figures));
  const isValid = Object.values(tokens).every((count) => Number.isInteger(count) && count <= MAX_TOKENS);
  return isValid ? { ...tokens, ...(cost > 0 && cost <= MAX_TOKENS && { cost }) } : NO_USAGE;
}
