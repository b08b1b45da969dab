export const figure = (amount: number): string => amount.toLocaleString('en-US');

/** Such as "1 run" or "1,200 runs". */
export const count = (amount: number, noun: string): string => `${figure(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const dollars = (cost: number): string => `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;
