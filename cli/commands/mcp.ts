import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { lookupsIn } from '../forking/lookups.ts';
import { interruptible } from '../io.ts';
import { repeatable, timeSpan, wholeNumber } from '../options.ts';

/** Clients give up on a call after about a minute. */
const WAIT_MS = 40_000;

export const mcp: CommandSpec<{ allowSpend?: number; wait?: number; lookup?: string[] }> = {
  usage: 'mcp',
  summary: 'Serve the debugger to a coding agent, over MCP on standard input and output',
  details:
    'It runs no tool outside a private copy but the look-ups that you allow, and calls no model unless --allow-spend is given.',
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
    repeatable(
      '--lookup <tools>',
      'let its trials really call these, if they only read, where the recording lacks a call',
    ),
  ],
  async run(context, _args, { allowSpend = 0, wait = WAIT_MS, lookup }) {
    const lookups = lookup && lookupsIn('--lookup', lookup);
    // No other command needs the SDK.
    const { serveMcp } = await import('../mcp/server.ts');
    await interruptible(context.io, (signal) => serveMcp({ ...context, waitMs: wait, lookups }, allowSpend, signal));
  },
};
