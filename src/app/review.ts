import { z } from 'zod';
import { DEFAULT_REVIEW_TURNS, MAX_PLANNED_TURNS, MAX_REVIEWED_AT_ONCE, REVIEW_BUDGET } from '../client/review.ts';
import { validate } from '../model/errors.ts';
import type { ReviewOutcome, ReviewPlan } from '../review/service.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

const name = z.string().min(1);
const choice = { model: name.optional(), agentId: name.optional() };

const planSchema = z.strictObject({
  ...choice,
  runIds: z.array(name).max(MAX_PLANNED_TURNS).optional(),
  limit: z.int().positive().max(MAX_PLANNED_TURNS).optional(),
});

const reviewSchema = z.strictObject({
  ...choice,
  runIds: z.array(name).min(1).max(MAX_REVIEWED_AT_ONCE),
  readers: z.array(name).min(1),
  maxTokens: z.int().positive().default(REVIEW_BUDGET.maxTokens),
  maxCost: z.number().positive().optional(),
});

export async function planReview(
  { services, gone }: AppContext,
  input: unknown,
  filter: RunFilter,
): Promise<ReviewPlan> {
  const request = validate(planSchema, input, 'input');
  // An idle heartbeat is known by its finding.
  await services.findings?.caughtUp();
  const limit = request.limit ?? request.runIds?.length ?? DEFAULT_REVIEW_TURNS;
  return services.reviews.plan({ ...request, filter, limit }, gone);
}

export function reviewRuns({ services, caller, gone }: AppContext, input: unknown): Promise<ReviewOutcome> {
  requireToken(caller, 'A review');
  const { maxTokens, maxCost, ...request } = validate(reviewSchema, input, 'input');
  return services.reviews.review({ ...request, budget: { maxTokens, maxCost } }, gone);
}
