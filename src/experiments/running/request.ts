import { z } from 'zod';
import { DAY_MS } from '../../client/amounts.ts';
import { DEFAULT_BUDGET, expectationsSchema, MAX_TRIALS } from '../../client/experiments.ts';
import type { Budget } from '../../model/experiment.ts';

/** Over all experiments. Single forks have places of their own. */
export const TRIALS_AT_ONCE = 4;

export const defaultBudgetFor = (runs: number, extraTrials = 0): Budget => ({
  maxTrials: Math.min(MAX_TRIALS, runs * DEFAULT_BUDGET.maxTrials + extraTrials),
  maxTokens: runs * DEFAULT_BUDGET.maxTokens,
  maxCost: runs * DEFAULT_BUDGET.maxCost,
  maxDurationMs: Math.min(DAY_MS, runs * DEFAULT_BUDGET.maxDurationMs),
});

export const id = z.string().min(1);

export const repeatSchema = z.number().int().positive().max(MAX_TRIALS);

/** The fork service checks what is in them. */
export const settingsSchema = z.record(z.string(), z.unknown()).default({});

const budgetSchema = z
  .strictObject({
    maxTrials: z.number().int().positive().max(MAX_TRIALS),
    maxTokens: z.number().int().positive(),
    maxCost: z.number().positive(),
    maxDurationMs: z.number().int().positive().max(DAY_MS),
  })
  .partial()
  .default({});

/** What every kind of experiment takes, at its start and at a resume. */
export const termsSchema = z.strictObject({ budget: budgetSchema, tools: settingsSchema });

export type Terms = z.output<typeof termsSchema>;

export const commonFields = { ...termsSchema.shape, expect: expectationsSchema.default([]) };

export type CommonRequest = z.output<z.ZodObject<typeof commonFields>>;
