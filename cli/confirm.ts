import { createInterface } from 'node:readline/promises';
import type { Io } from './io.ts';

export const isInteractive = ({ stdin, stderr }: Io): boolean =>
  'isTTY' in stdin && stdin.isTTY === true && stderr.isTTY === true;

/** Asks at the terminal. Anything but a yes is a no, the end of the input too. */
export async function confirm({ stdin, stderr }: Io, question: string): Promise<boolean> {
  const terminal = createInterface({ input: stdin, output: stderr, terminal: false });
  try {
    stderr.write(`${question} [y/N] `);
    for await (const line of terminal) return /^y(es)?$/i.test(line.trim());
    return false;
  } finally {
    terminal.close();
  }
}
