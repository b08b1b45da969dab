/** Units, and how the service and every front end write an amount. */

export const MIB = 1024 * 1024;
export const HOUR_MS = 60 * 60_000;
export const DAY_MS = 24 * HOUR_MS;

export const figure = (amount: number): string => amount.toLocaleString('en-US');

/** Such as "1 run" or "1,200 runs". */
export const count = (amount: number, noun: string): string => `${figure(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const dollars = (cost: number): string => `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;

/** A share from 0 to 1, in whole percent. */
export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const inSeconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

export const inMib = (bytes: number): string => `${Number((bytes / MIB).toFixed(bytes < MIB ? 2 : 1))} MiB`;

/** In dollars where the host gave a price, and else in tokens. */
export const spendInWords = ({ tokens, cost }: { tokens: number; cost?: number | null }): string =>
  cost ? dollars(cost) : count(tokens, 'token');
