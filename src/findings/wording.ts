import { figure } from '../client/amounts.ts';
import { onOneLine, previewOf, shorten } from '../model/message.ts';

/** Recorded text made fit to stand in a sentence: short, on one line, and with no control characters. */
export const excerpt = (text: string, length = 100): string =>
  shorten(onOneLine(previewOf(text.trimStart(), length * 4)), length);

export const quoted = (text: string, length?: number): string => `"${excerpt(text, length)}"`;

export const named = (name: string): string => `\`${excerpt(name, 60)}\``;

export const times = (amount: number): string => (amount === 2 ? 'twice' : `${figure(amount)} times`);
