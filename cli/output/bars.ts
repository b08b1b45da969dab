import { cyan, dim, type Text } from './text.ts';

const LEVELS = '▁▂▃▄▅▆▇█';
const EIGHTHS = ' ▏▎▍▌▋▊▉';

/** One column of a sparkline, for a share from 0 to 1. */
export const spark = (share: number): Text => cyan(LEVELS[Math.round(share * (LEVELS.length - 1))]);

/** A column for each amount, and a dot for none. */
export function sparks(amounts: readonly number[]): Text {
  const most = Math.max(...amounts);
  return amounts.map((amount) => (amount === 0 ? dim('·') : spark(amount / most)));
}

/** A share from 0 to 1 of `width` columns. Anything above 0 shows. */
export function bar(share: number, width: number): Text {
  const eighths = share > 0 ? Math.max(1, Math.round(share * width * 8)) : 0;
  return cyan('█'.repeat(Math.floor(eighths / 8)), EIGHTHS[eighths % 8]?.trim());
}

export function progressBar(done: number, total: number): string {
  const width = 20;
  const filled = Math.min(width, Math.round((width * done) / Math.max(1, total)));
  return '█'.repeat(filled) + '░'.repeat(width - filled);
}
