import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { interruptible } from '../io.ts';
import { wholeNumber } from '../options.ts';

export const mcp: CommandSpec<{ allowSpend?: number }> = {
  usage: 'mcp',
  summary: 'Serve the debugger to a coding agent, over MCP on standard input and output',
  details: 'It never runs a tool outside a private copy, and calls no model unless --allow-spend is given.',
  examples: ['ocdt mcp', 'ocdt mcp --allow-spend 2000000'],
  options: () => [
    new Option(
      '--allow-spend <tokens>',
      'let it spend up to this many tokens, in all, on forks and experiments',
    ).argParser(wholeNumber(1)),
  ],
  async run(context, _args, { allowSpend = 0 }) {
    // No other command needs the SDK.
    const { serveMcp } = await import('../mcp/server.ts');
    await interruptible(context.io, (signal) => serveMcp(context, allowSpend, signal));
  },
};
