import { z } from 'zod';
import { FINDING_KINDS } from '../model/finding.ts';
import { RUN_MODES, RUN_STATUSES } from '../model/run.ts';
import { type ConditionType, RUN_CONDITIONS, type UserFilter } from '../store/contracts/filter.ts';

const flag = z.enum(['true', 'false']).transform((value) => value === 'true');
const time = z.union(
  [
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
    z.iso.datetime({ offset: true }).transform(Date.parse),
    z.iso.date().transform(Date.parse),
  ],
  'must be epoch milliseconds, or an ISO 8601 time with its zone',
);

const TYPES: Record<ConditionType, z.ZodType> = {
  text: z.string(),
  id: z.string(),
  flag,
  time,
  status: z.enum(RUN_STATUSES),
  mode: z.enum(RUN_MODES),
  finding: z.enum(FINDING_KINDS),
};

/** Any other parameter is ignored, as callers add their own to get past caches. */
export const runsQuery: z.ZodType<UserFilter & { limit?: number }> = z.object({
  ...Object.fromEntries(Object.entries(RUN_CONDITIONS).map(([name, { type }]) => [name, TYPES[type].optional()])),
  limit: z
    .string()
    .regex(/^0*[1-9]\d{0,8}$/, 'must be a whole number from 1 up')
    .transform(Number)
    .optional(),
});

export const exportQuery = z.object({
  tree: flag.default(false),
  redact: flag.default(true),
  files: flag.default(false),
});

const attributes = z
  .string()
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue('expected a JSON object');
      return z.NEVER;
    }
  })
  .pipe(z.record(z.string(), z.string()));

export const tracesQuery = z.object({
  tree: flag.default(false),
  content: flag.default(false),
  resource: attributes.optional(),
});
