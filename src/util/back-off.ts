export interface BackOffLimits {
  firstMs: number;
  maxMs: number;
}

const JITTER = 0.25;

/**
 * How long to wait after so many failures in a row, counted from 1: twice as long each time, and never less than the
 * other side asked for. The jitter keeps those who failed together from coming back together.
 */
export function backOffMs(failures: number, { firstMs, maxMs }: BackOffLimits, retryAfterMs = 0): number {
  const doubled = Math.min(maxMs, firstMs * 2 ** (failures - 1));
  return Math.max(retryAfterMs, doubled * (1 - JITTER * Math.random()));
}

/** The wait that a `Retry-After` header asks for, in seconds or as a date. Undefined if it asks for none. */
export function parseRetryAfter(header: string | null | undefined): number | undefined {
  const text = header?.trim() ?? '';
  const ms = /^-?\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? ms : undefined;
}
