import { figure } from '../client/amounts.ts';
import { previewOf } from '../model/message.ts';

/** Recorded text made fit to stand in a sentence: short, on one line, and with no control characters. */
export function excerpt(text: string, length = 100): string {
  const line = previewOf(text.trimStart(), length * 4)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  return line.length > length ? `${previewOf(line, length)}…` : line;
}

export const quoted = (text: string, length?: number): string => `"${excerpt(text, length)}"`;

export const named = (name: string): string => `\`${excerpt(name, 60)}\``;

export const times = (amount: number): string => (amount === 2 ? 'twice' : `${figure(amount)} times`);
