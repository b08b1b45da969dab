import { Option } from 'commander';
import { answerPauses } from '../breaking/answer-pauses.ts';
import { argsIn } from '../breaking/answers.ts';
import type { CommandSpec } from '../command.ts';
import { accepted, invalid } from '../errors.ts';
import { toolsIn } from '../forking/policies.ts';
import { messageEditIn, resultOf, textOf } from '../forking/values.ts';
import {
  BreakpointsDocument,
  RemoveBreakpointDocument,
  ResumeDocument,
  SetBreakpointDocument,
} from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { repeatable, timeSpan, upper } from '../options.ts';
import { bold, dim } from '../output/text.ts';
import { describeBreakpoint, printPause } from '../views/breakpoints.ts';
import { WARNING } from '../views/status.ts';

interface BreakOptions {
  model?: boolean;
  agent?: string;
  session?: string;
  in?: 'live' | 'forks';
  once?: boolean;
  pause?: number;
  onTimeout?: 'continue' | 'block';
  expires?: number;
  detach?: boolean;
}

export const breakAt: CommandSpec<BreakOptions> = {
  usage: 'break [tool]',
  summary: 'Stop runs before a call, and ask what to do',
  details:
    'Sets a breakpoint, waits, and asks at each pause. Leaving removes it. The tool is a name or a pattern, and can have ' +
    'the arguments that it is limited to. Needs the token.',
  examples: [
    'ocdt break message --on-timeout block',
    `ocdt break 'exec{"command":"rm *"}' --once`,
    'ocdt break --model',
  ],
  options: () => [
    new Option('--model', 'stop a fork before each model call'),
    new Option('--agent <id>', 'only this agent'),
    new Option('--session <key>', 'only this session; * stands for any text'),
    new Option('--in <runs>', 'only live runs, or only forks').choices(['live', 'forks']),
    new Option('--once', 'end the breakpoint with its first pause'),
    new Option('--pause <time>', 'the longest pause: 5m, or less').argParser(timeSpan),
    new Option('--on-timeout <action>', 'for a call that nobody resumes; continue, unless given').choices([
      'continue',
      'block',
    ]),
    new Option('--expires <time>', 'when the breakpoint ends by itself: 30m, or up to 24h').argParser(timeSpan),
    new Option('--detach', 'set it, print its id and leave'),
  ],
  async run(context, [typed], options) {
    const { service, out, err, flags, io } = context;
    const [target, second] = typed === undefined ? [] : toolsIn('break', typed);
    if (second) throw invalid('A breakpoint takes one tool or pattern.');
    if (!target && !options.model) throw invalid('Name a tool, or give --model.');
    const input = {
      tool: target?.tool,
      args: target?.args,
      modelCalls: options.model,
      agentId: options.agent,
      sessionKey: options.session,
      scope: upper(options.in),
      once: options.once,
      pauseMs: options.pause,
      onTimeout: upper(options.onTimeout),
      lifetimeMs: options.expires,
    };
    await interruptible(io, async (signal) => {
      const { breakpoint, warning } = accepted((await service.request(SetBreakpointDocument, { input })).setBreakpoint);
      if (!breakpoint) return;
      if (warning) err.block(warning, WARNING);
      if (options.detach) return flags.json ? out.json(breakpoint) : out.line(breakpoint.id);
      err.block(dim(`Stopping ${describeBreakpoint(breakpoint)}. Ctrl-C removes the breakpoint.`));
      try {
        await answerPauses(context, breakpoint.id, signal);
      } finally {
        // It may have ended by itself, which is as good.
        await service.request(RemoveBreakpointDocument, { id: breakpoint.id });
      }
    });
  },
};

export const breakpoints: CommandSpec<object> = {
  usage: 'breakpoints',
  summary: 'List the breakpoints, and the runs that are paused',
  examples: ['ocdt breakpoints'],
  async run({ service, out, flags }) {
    const { breakpoints: set, pauses } = await service.request(BreakpointsDocument);
    if (flags.json) return void out.json({ breakpoints: set.nodes, pauses: pauses.nodes });
    if (set.nodes.length + pauses.nodes.length === 0) out.line('No breakpoint is set.');
    for (const breakpoint of set.nodes) out.block(describeBreakpoint(breakpoint), [bold(breakpoint.id), '  ']);
    for (const pause of pauses.nodes) printPause(out, pause);
  },
};

interface ResumeOptions {
  args?: string;
  block?: string;
  result?: string;
  step?: boolean;
  userMessage?: string;
  setMessage?: string[];
  systemPrompt?: string;
}

export const resume: CommandSpec<ResumeOptions> = {
  usage: 'resume [pause]',
  summary: 'Let a paused run go on',
  details: 'The id can be left out while only one run is paused. Any text can be given as @file.',
  examples: ['ocdt resume', `ocdt resume --args '{"command":"ls"}'`, 'ocdt resume --block "Ask me first."'],
  options: () => [
    new Option('--args <json>', 'run the tool with these arguments'),
    new Option('--block <reason>', 'do not run it, and tell the model this'),
    new Option('--result <text>', 'in a fork: answer with this'),
    new Option('--step', 'in a fork: pause again before the next call'),
    new Option('--user-message <text>', "before a fork's model call: add this message"),
    repeatable('--set-message <index=text>', 'there: replace the text of a message'),
    new Option('--system-prompt <text>', 'there: use this system prompt'),
  ],
  async run({ service, out, flags }, [typed], options) {
    const open =
      typed === undefined ? (await service.request(BreakpointsDocument)).pauses.nodes.map(({ id }) => id) : [typed];
    const [pauseId, other] = open;
    if (pauseId === undefined) throw invalid('No run is paused.');
    if (other) throw invalid(`Several runs are paused. Name one: ${open.join(', ')}.`);
    const read = <T>(given: string | undefined, parse: (text: string) => T): T | undefined =>
      given === undefined ? undefined : parse(given);
    const input = {
      pauseId,
      args: read(options.args, (given) => argsIn('--args', given)),
      block: read(options.block, textOf),
      result: read(options.result, resultOf),
      step: options.step,
      userMessage: read(options.userMessage, textOf),
      messages: options.setMessage?.map((given) => messageEditIn('--set-message', given)),
      systemPrompt: read(options.systemPrompt, textOf),
    };
    accepted((await service.request(ResumeDocument, { input })).resume);
    if (flags.json) out.json({ resumed: pauseId });
    else out.line(`Resumed ${pauseId}.`);
  },
};

export const unbreak: CommandSpec<object> = {
  usage: 'unbreak [breakpoint]',
  summary: 'Remove a breakpoint, or all of them',
  details: 'A pause that no other breakpoint holds ends as if nobody had resumed it.',
  examples: ['ocdt unbreak'],
  async run({ service, out, flags }, [typed]) {
    const ids =
      typed === undefined
        ? (await service.request(BreakpointsDocument)).breakpoints.nodes.map(({ id }) => id)
        : [typed];
    for (const id of ids) accepted((await service.request(RemoveBreakpointDocument, { id })).removeBreakpoint);
    if (flags.json) out.json({ removed: ids });
    else out.line(ids.length > 0 ? `Removed ${ids.join(', ')}.` : 'No breakpoint is set.');
  },
};
