// What an experiment may be asked. Flags, suite files and MCP tools are checked by the same rules as the service's input.
import { z } from 'zod';
import type { Conditions, Expectation } from '../model/expectation.ts';
import type { Budget } from '../model/experiment.ts';
import { RUN_STATUSES } from '../model/run.ts';
import { messageOf } from './errors.ts';

/** For each run that an experiment is about. */
export const DEFAULT_BUDGET: Budget = {
  maxTrials: 200,
  maxTokens: 5_000_000,
  maxCost: 5,
  maxDurationMs: 30 * 60 * 1000,
};

export const DEFAULT_REPEAT = 10;
export const MAX_TRIALS = 2000;

const text = z.string().min(1, 'must not be empty').max(10_000);

const pattern = text.superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

const count = z.number().int().nonnegative();

/** Every way to say what ought to happen. `help` is shown in the GraphQL schema and in MCP. */
export const CONDITION_SYNTAX: { [Name in keyof Conditions]: { schema: z.ZodType<Conditions[Name]>; help: string } } = {
  status: { schema: z.enum(RUN_STATUSES), help: 'The run ends with this status.' },
  replyContains: { schema: text, help: 'The reply contains this text.' },
  replyEquals: { schema: z.string().max(10_000), help: 'The reply is this text, apart from space around it.' },
  replyMatches: { schema: pattern, help: 'The reply matches this JavaScript regular expression.' },
  replyIsJson: {
    schema: z.literal(true, 'can only be true; for the opposite, add "not"'),
    help: 'With `true`: the whole reply is JSON.',
  },
  toolUsed: {
    schema: z.strictObject({ name: text, args: z.record(z.string(), z.unknown()).optional() }),
    help: 'This tool is called, with at least these arguments. In its name and in strings, `*` stands for any text.',
  },
  toolOrder: {
    schema: z.array(text).min(1).max(100),
    help: 'These tools are called in this order. Other calls may come between.',
  },
  fileExists: { schema: text, help: 'This path exists in the final workspace.' },
  fileContains: {
    schema: z.strictObject({ path: text, text }),
    help: 'This file of the final workspace contains this text.',
  },
  command: { schema: text, help: 'This shell command exits with 0 in a confined copy of the final workspace.' },
  maxSteps: { schema: count, help: 'The whole run makes at most this many model calls.' },
  maxTokens: { schema: count, help: 'The whole run takes at most this many tokens.' },
  maxCost: { schema: z.number().nonnegative(), help: 'The whole run costs at most this many US dollars.' },
  rubric: { schema: text, help: 'Plain words, which a model judges the recording by.' },
};

export const MAX_EXPECTATIONS = 50;

export const CONDITION_NAMES = Object.keys(CONDITION_SYNTAX) as (keyof Conditions)[];

export const expectationSchema: z.ZodType<Expectation> = z
  .strictObject({
    ...Object.fromEntries(
      Object.entries(CONDITION_SYNTAX).map(([name, { schema, help }]) => [name, schema.describe(help)]),
    ),
    not: z.boolean(),
    ignoreCase: z.boolean(),
    judge: text,
  })
  .partial()
  .refine((given: Expectation) => CONDITION_NAMES.filter((name) => given[name] !== undefined).length === 1, {
    message: `give exactly one of ${CONDITION_NAMES.join(', ')}`,
  })
  .refine(({ judge, rubric }: Expectation) => judge === undefined || rubric !== undefined, {
    path: ['judge'],
    message: 'only a rubric has a judge',
  });

export const expectationsSchema = z.array(expectationSchema).max(MAX_EXPECTATIONS);

/** Why a limit in dollars is refused. */
export const withoutPrices = (model: string): string =>
  `OpenClaw has no prices for ${model}, so this limit cannot hold. Limit the tokens instead, with --max-tokens or maxTokens.`;
