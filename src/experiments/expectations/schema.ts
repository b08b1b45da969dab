import { z } from 'zod';
import type { Conditions, Expectation } from '../../model/expectation.ts';
import { CONDITIONS, text } from './conditions.ts';

export const MAX_EXPECTATIONS = 50;

export const CONDITION_NAMES = Object.keys(CONDITIONS) as (keyof Conditions)[];

export const expectationSchema: z.ZodType<Expectation> = z
  .strictObject({
    ...Object.fromEntries(Object.entries(CONDITIONS).map(([name, { schema, help }]) => [name, schema.describe(help)])),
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
