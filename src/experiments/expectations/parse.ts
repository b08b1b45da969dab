import { z } from 'zod';
import { messageOf } from '../../model/errors.ts';
import type { Conditions, Expectation } from '../../model/expectation.ts';
import { RUN_STATUSES } from '../../model/run.ts';

export const MAX_EXPECTATIONS = 50;

const text = z.string().min(1, 'must not be empty').max(10_000);

const pattern = text.superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

const conditions = {
  status: z.enum(RUN_STATUSES),
  replyContains: text,
  replyEquals: z.string().max(10_000),
  replyMatches: pattern,
  replyIsJson: z.literal(true, 'can only be true; for the opposite, add "not"'),
  toolUsed: z.strictObject({ name: text, args: z.record(z.string(), z.unknown()).optional() }),
  toolOrder: z.array(text).min(1).max(100),
  fileExists: text,
  fileContains: z.strictObject({ path: text, text }),
  command: text,
  maxSteps: z.number().int().nonnegative(),
  maxTokens: z.number().int().nonnegative(),
  maxCost: z.number().nonnegative(),
  rubric: text,
} satisfies { [Name in keyof Conditions]: z.ZodType<Conditions[Name]> };

export const CONDITION_NAMES = Object.keys(conditions) as (keyof Conditions)[];

export const expectationSchema: z.ZodType<Expectation> = z
  .strictObject({ ...conditions, not: z.boolean(), ignoreCase: z.boolean(), judge: text })
  .partial()
  .refine((given) => CONDITION_NAMES.filter((name) => given[name] !== undefined).length === 1, {
    message: `give exactly one of ${CONDITION_NAMES.join(', ')}`,
  })
  .refine(({ judge, rubric }) => judge === undefined || rubric !== undefined, {
    path: ['judge'],
    message: 'only a rubric has a judge',
  });

export const expectationsSchema = z.array(expectationSchema).max(MAX_EXPECTATIONS);

export const readsFiles = ({ fileExists, fileContains, command }: Expectation): boolean =>
  (fileExists ?? fileContains ?? command) !== undefined;
