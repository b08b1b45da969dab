import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { DAY_MS } from '../client/amounts.ts';
import {
  BREAKPOINT_SCOPES,
  type Breakpoint,
  MAX_PAUSE_MS,
  type Resolution,
  TIMEOUT_ACTIONS,
} from '../model/breakpoint.ts';
import { invalidInput, validate } from '../model/errors.ts';

export const DEFAULT_LIFETIME_MS = 30 * 60_000;
export const MAX_LIFETIME_MS = DAY_MS;

const name = z.string().min(1).max(1000);
const args = z.record(z.string(), z.unknown());
const text = z.string().refine((value) => value.trim() !== '', 'must not be empty');

const breakpointSchema = z
  .strictObject({
    tool: name.optional(),
    args: args.optional(),
    modelCalls: z.boolean().default(false),
    agentId: name.optional(),
    sessionKey: name.optional(),
    scope: z.enum(BREAKPOINT_SCOPES).default('all'),
    once: z.boolean().default(false),
    pauseMs: z
      .number()
      .int()
      .positive()
      .max(MAX_PAUSE_MS, 'is at most 5 minutes, since OpenClaw aborts a run that stalls for longer')
      .default(MAX_PAUSE_MS),
    onTimeout: z.enum(TIMEOUT_ACTIONS).default('continue'),
    lifetimeMs: z.number().int().positive().max(MAX_LIFETIME_MS, 'is at most a day').default(DEFAULT_LIFETIME_MS),
  })
  .refine(({ tool, modelCalls }) => tool !== undefined || modelCalls, {
    path: ['tool'],
    message: 'name a tool, or set modelCalls',
  })
  .refine(({ tool, args }) => tool !== undefined || !args, {
    path: ['args'],
    message: 'are those of a tool, so name one',
  })
  .refine(({ scope, modelCalls }) => scope !== 'live' || !modelCalls, {
    path: ['modelCalls'],
    message: "only a fork can be stopped before a model call: OpenClaw has no hook that holds a live run's",
  });

export function newBreakpoint(input: unknown): Breakpoint {
  const { lifetimeMs, ...fields } = validate(breakpointSchema, input, 'input');
  const createdAt = Date.now();
  return { ...fields, id: `brk-${randomUUID().slice(0, 8)}`, createdAt, expiresAt: createdAt + lifetimeMs };
}

const resolutionSchema = z.strictObject({
  args: args.optional(),
  block: text.optional(),
  result: z.unknown().optional(),
  isError: z.boolean().optional(),
  step: z.boolean().optional(),
  userMessage: text.optional(),
  systemPrompt: z.string().optional(),
  messages: z
    .array(z.strictObject({ index: z.number().int().nonnegative(), text }))
    .max(500)
    .optional(),
});

const CHOICES = {
  'a live call': ['args', 'block'],
  "a fork's tool call": ['args', 'block', 'result', 'isError', 'step'],
  "a fork's model call": ['userMessage', 'systemPrompt', 'messages', 'step'],
};

/** Throws a UserError for what cannot be done at such a pause. */
export function parseResolution(input: unknown, place: keyof typeof CHOICES): Resolution {
  const resolution: Resolution = validate(resolutionSchema, input, 'input');
  const given = Object.entries(resolution).flatMap(([key, value]) =>
    value === undefined || (value === false && key !== 'result') ? [] : key,
  );
  const stray = given.find((key) => !CHOICES[place].includes(key));
  if (stray) throw invalidInput(stray, `${place} takes only ${CHOICES[place].join(', ')}`);
  const [first, second] = given.filter((key) => ['args', 'block', 'result'].includes(key));
  if (second) throw invalidInput(second, `give either this or ${first}`);
  if (resolution.isError && resolution.result === undefined) throw invalidInput('isError', 'goes with a result');
  return resolution;
}
