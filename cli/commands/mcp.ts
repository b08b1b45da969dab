import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { interruptible } from '../io.ts';
import { timeSpan, wholeNumber } from '../options.ts';

/** Clients give up on a call after about a minute. */
const WAIT_MS = 40_000;

export const mcp: CommandSpec<{ allowSpend?: number; wait?: number }> = {
  usage: 'mcp',
  summary: 'Serve the debugger to a coding agent, over MCP on standard input and output',
  details: 'It never runs a tool outside a private copy, and calls no model unless --allow-spend is given.',
  examples: ['ocdt mcp', 'ocdt mcp --allow-spend 2000000'],
  options: () => [
    new Option(
      '--allow-spend <tokens>',
      'let it spend up to this many tokens, in all, on forks and experiments',
    ).argParser(wholeNumber(1)),
    new Option(
      '--wait <time>',
      `how long a call waits for a fork or an experiment (default: ${WAIT_MS / 1000}s)`,
    ).argParser(timeSpan),
  ],
  async run(context, _args, { allowSpend = 0, wait = WAIT_MS }) {
    // No other command needs the SDK.
    const { serveMcp } = await import('../mcp/server.ts');
    await interruptible(context.io, (signal) => serveMcp({ ...context, waitMs: wait }, allowSpend, signal));
  },
};
