import { selects } from '../../model/call-selector.ts';
import type { Conditions, Expectation } from '../../model/expectation.ts';
import { parseJson, toJson } from '../../model/json.ts';
import { shorten } from '../../model/message.ts';
import { matchesPattern } from '../../model/patterns.ts';
import type { DebugRun } from '../../model/run.ts';
import { argsOf, type Call } from '../recording.ts';
import { matchesInTime } from './pattern.ts';
import type { Verdict } from './rubric.ts';

/** What some conditions need beyond the recording. Each rejects, with the reason, where it cannot tell. */
export interface Inspector {
  fileExists(path: string): Promise<boolean>;
  /** Undefined where there is no such file. */
  fileText(path: string): Promise<string | undefined>;
  exitCode(command: string): Promise<number>;
  judge(rubric: string, model: string | undefined): Promise<Verdict>;
}

/** What a condition may look at. */
export interface Evidence {
  run: DebugRun;
  reply: string;
  calls: readonly Call[];
  inspector: Inspector;
}

interface Observed {
  holds: boolean;
  /** What was found. */
  reason: string;
}

/** From the cheapest to the dearest. With `calls`, a condition that holds once cannot be undone by later steps. */
export const NEEDS = ['calls', 'ending', 'files', 'shell', 'judge'] as const;

export interface Condition<Value> {
  needs: (typeof NEEDS)[number];
  /** Whether only a run that did some of the work can meet it. Otherwise a search has a judge check that a pass did. */
  showsWork: boolean;
  /** The part of the value that a run has to come up with, and that a fix must therefore not spell out. */
  answerIn?(value: Value): unknown;
  /** A clause that says that it holds, and one that says that it does not. */
  describe(value: Value): [holds: string, negated: string];
  /** Throws, with the reason, where it cannot tell. */
  observe(value: Value, evidence: Evidence, options: Expectation): Observed | Promise<Observed>;
}

const REPLY_SHOWN = 200;
const TOOLS_SHOWN = 12;

const clauses = (subject: string, verb: string, negated: string, object = ''): [string, string] => [
  `${subject} ${verb} ${object}`.trim(),
  `${subject} ${negated} ${object}`.trim(),
];

const folded = (words: string, { ignoreCase }: Expectation): string =>
  (ignoreCase ? words.toLowerCase() : words).normalize();

const ofReply = (holds: boolean, reply: string): Observed => ({
  holds,
  reason: reply ? `It replied ${toJson(shorten(reply, REPLY_SHOWN))}.` : 'It gave no reply.',
});

function ofCalls(holds: boolean, calls: readonly Call[]): Observed {
  const names = calls.slice(0, TOOLS_SHOWN).map(({ name }) => name);
  if (calls.length > TOOLS_SHOWN) names.push('…');
  return { holds, reason: calls.length > 0 ? `It called ${names.join(', ')}.` : 'It called no tool.' };
}

/** What each condition means. How it is written is in `CONDITION_SYNTAX`. */
export const CONDITIONS: { [Name in keyof Conditions]: Condition<Conditions[Name]> } = {
  status: {
    needs: 'ending',
    showsWork: false,
    describe: (status) => clauses('the status', 'is', 'is not', status),
    observe: (status, { run }) => ({ holds: run.status === status, reason: `Its status is ${run.status}.` }),
  },
  replyContains: {
    needs: 'ending',
    showsWork: true,
    answerIn: (part) => part,
    describe: (part) => clauses('the reply', 'contains', 'does not contain', toJson(part)),
    observe: (part, { reply }, options) => ofReply(folded(reply, options).includes(folded(part, options)), reply),
  },
  replyEquals: {
    needs: 'ending',
    showsWork: true,
    answerIn: (whole) => whole,
    describe: (whole) => clauses('the reply', 'is', 'is not', toJson(whole)),
    observe: (whole, { reply }, options) =>
      ofReply(folded(reply.trim(), options) === folded(whole.trim(), options), reply),
  },
  replyMatches: {
    needs: 'ending',
    showsWork: true,
    describe: (source) => clauses('the reply', 'matches', 'does not match', `/${source}/`),
    observe: (source, { reply }, { ignoreCase }) =>
      ofReply(matchesInTime(new RegExp(source, ignoreCase ? 'i' : ''), reply), reply),
  },
  replyIsJson: {
    needs: 'ending',
    showsWork: false,
    describe: () => clauses('the reply', 'is', 'is not', 'JSON'),
    observe: (_, { reply }) => ofReply(parseJson(reply) !== undefined, reply),
  },
  toolUsed: {
    needs: 'calls',
    showsWork: true,
    answerIn: ({ args }) => args,
    describe: ({ name, args }) => clauses(name, 'is', 'is not', `called${args ? ` with ${toJson(args)}` : ''}`),
    observe({ name, args }, { calls, run }) {
      const callOf = (tool: string): Call | undefined =>
        calls.find((call) => selects({ tool, args }, { toolName: call.name, args: argsOf(call) }, run.workspaceDir));
      const isCalled = callOf(name) !== undefined;
      // Otherwise a forbidden call would pass, for want of its server's name.
      const meant = isCalled ? undefined : callOf(`*__${name}`);
      if (meant) throw new Error(`It called ${meant.name}, and no ${name}. Name an MCP tool with its server.`);
      return ofCalls(isCalled, calls);
    },
  },
  toolOrder: {
    needs: 'calls',
    showsWork: true,
    describe: (tools) => clauses('the calls', 'go', 'do not go', tools.join(', then ')),
    observe(tools, { calls }) {
      const awaited = [...tools];
      for (const { name } of calls) if (awaited[0] !== undefined && matchesPattern(awaited[0], name)) awaited.shift();
      return ofCalls(awaited.length === 0, calls);
    },
  },
  fileExists: {
    needs: 'files',
    showsWork: true,
    describe: (path) => clauses(path, 'exists', 'does not exist'),
    async observe(path, { inspector }) {
      const holds = await inspector.fileExists(path);
      return { holds, reason: `${path} ${holds ? 'exists' : 'does not exist'}.` };
    },
  },
  fileContains: {
    needs: 'files',
    showsWork: true,
    answerIn: ({ text }) => text,
    describe: ({ path, text: part }) => clauses(path, 'contains', 'does not contain', toJson(part)),
    async observe({ path, text: part }, { inspector }, options) {
      const whole = await inspector.fileText(path);
      if (whole === undefined) return { holds: false, reason: `There is no file ${path}.` };
      const holds = folded(whole, options).includes(folded(part, options));
      return { holds, reason: `${path} ${holds ? 'has' : 'lacks'} the text.` };
    },
  },
  command: {
    needs: 'shell',
    showsWork: true,
    describe: (command) => clauses(`\`${command}\``, 'succeeds', 'fails'),
    async observe(command, { inspector }) {
      const exitCode = await inspector.exitCode(command);
      return { holds: exitCode === 0, reason: `The command exited with ${exitCode}.` };
    },
  },
  maxSteps: {
    needs: 'ending',
    showsWork: false,
    describe: (steps) => clauses('the run takes', 'at most', 'more than', `${steps} steps`),
    observe(steps, { run }) {
      const taken = run.totals?.modelCalls ?? 0;
      return { holds: taken <= steps, reason: `It took ${taken} steps.` };
    },
  },
  maxTokens: {
    needs: 'ending',
    showsWork: false,
    describe: (tokens) => clauses('the run takes', 'at most', 'more than', `${tokens} tokens`),
    observe(tokens, { run }) {
      const taken = run.totals?.usage?.total;
      if (!taken) throw new Error('The provider reported no tokens for this run.');
      return { holds: taken <= tokens, reason: `It took ${taken} tokens.` };
    },
  },
  maxCost: {
    needs: 'ending',
    showsWork: false,
    describe: (dollars) => clauses('the run costs', 'at most', 'more than', `$${dollars}`),
    observe(dollars, { run }) {
      const cost = run.totals?.usage?.cost;
      if (cost === undefined) throw new Error("The host knows no price for this run's model.");
      return { holds: cost <= dollars, reason: `It cost $${cost.toFixed(4)}.` };
    },
  },
  rubric: {
    needs: 'judge',
    showsWork: false,
    describe: (rubric) => clauses('the run', 'meets', 'does not meet', `the rubric ${toJson(rubric)}`),
    async observe(rubric, { inspector }, { judge }) {
      const { pass, reason } = await inspector.judge(rubric, judge);
      return { holds: pass, reason };
    },
  },
};
