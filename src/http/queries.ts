import { z } from 'zod';
import { FINDING_KINDS } from '../model/finding.ts';
import { RUN_MODES, RUN_STATUSES } from '../model/run.ts';

const text = z.string().optional();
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

/** The filters have GraphQL's names. Any other parameter is ignored, as callers add their own to get past caches. */
export const runsQuery = z.object({
  limit: z
    .string()
    .regex(/^0*[1-9]\d{0,8}$/, 'must be a whole number from 1 up')
    .transform(Number)
    .optional(),
  status: z.enum(RUN_STATUSES).optional(),
  mode: z.enum(RUN_MODES).optional(),
  gateway: text,
  agentId: text,
  sessionKey: text,
  trigger: text,
  channel: text,
  model: text,
  tool: text,
  failedTool: text,
  anyToolFailed: flag.optional(),
  finding: z.enum(FINDING_KINDS).optional(),
  parentRunId: text,
  experimentId: text,
  includeTrials: flag.optional(),
  startedAfter: time.optional(),
  startedBefore: time.optional(),
  isFork: flag.optional(),
  pinned: flag.optional(),
  background: flag.optional(),
  hideHeartbeats: flag.optional(),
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
