import { z } from 'zod';
import type { Budget } from '../../model/experiment.ts';
import { expectationsSchema } from '../expectations/schema.ts';

export const DEFAULT_BUDGET: Budget = {
  maxTrials: 200,
  maxTokens: 5_000_000,
  maxCost: 5,
  maxDurationMs: 30 * 60 * 1000,
};

export const DEFAULT_REPEAT = 10;
export const MAX_TRIALS = 2000;
const MAX_VARIANTS = 20;
const MAX_CUTS = 50;
const DAY_MS = 24 * 60 * 60 * 1000;

const id = z.string().min(1);

export const budgetSchema = z
  .strictObject({
    maxTrials: z.number().int().positive().max(MAX_TRIALS),
    maxTokens: z.number().int().positive(),
    maxCost: z.number().positive(),
    maxDurationMs: z.number().int().positive().max(DAY_MS),
  })
  .partial()
  .default({});

/** The fork service checks what is in them. */
const settings = z.record(z.string(), z.unknown()).default({});

export const comparisonSchema = z.strictObject({
  checkpointIds: z.array(id).min(1, 'name a checkpoint to start from').max(MAX_CUTS),
  expect: expectationsSchema.default([]),
  variants: z
    .array(z.strictObject({ label: z.string().min(1).max(200).optional(), settings }))
    .min(1)
    .max(MAX_VARIANTS)
    .default([{ label: 'as recorded', settings: {} }]),
  repeat: z.number().int().positive().max(MAX_TRIALS).default(DEFAULT_REPEAT),
  budget: budgetSchema,
});

export const blameSchema = z.strictObject({
  runId: id,
  expect: expectationsSchema.min(1, 'say what ought to have happened'),
  settings,
  budget: budgetSchema,
});

export type ComparisonRequest = z.output<typeof comparisonSchema>;
export type BlameRequest = z.output<typeof blameSchema>;
