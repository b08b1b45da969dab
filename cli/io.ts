import type { EventEmitter } from 'node:events';
import { createInterface } from 'node:readline/promises';
import type { Readable, Writable } from 'node:stream';

export type Output = Writable & { isTTY?: boolean; columns?: number };

/** What the command takes from its process. */
export interface Io extends Pick<EventEmitter, 'on' | 'off'> {
  stdin: Readable;
  stdout: Output;
  stderr: Output;
  env: NodeJS.ProcessEnv;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** While `work` runs, Ctrl-C aborts its signal and leaves the process alive to tidy up. */
export async function interruptible<T>(io: Io, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  for (const name of SIGNALS) io.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) io.off(name, interrupt);
  }
}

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
