import { createInterface } from 'node:readline/promises';
import type { Io } from './io.ts';

export const isInteractive = ({ stdin, stderr }: Io): boolean =>
  'isTTY' in stdin && stdin.isTTY === true && stderr.isTTY === true;

/** Asks at the terminal. The end of the input is an empty answer. */
export async function ask({ stdin, stderr }: Io, question: string): Promise<string> {
  // An input that has ended would never close another interface.
  if (stdin.readableEnded) {
    stderr.write(`${question}\n`);
    return '';
  }
  const terminal = createInterface({ input: stdin, output: stderr, terminal: false });
  try {
    stderr.write(`${question} `);
    for await (const line of terminal) return line.trim();
    return '';
  } finally {
    terminal.close();
  }
}

/** Anything but a yes is a no. */
export const confirm = async (io: Io, question: string): Promise<boolean> =>
  /^y(es)?$/i.test(await ask(io, `${question} [y/N]`));
