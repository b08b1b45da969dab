import { z } from 'zod';
import { expectationsSchema } from '../client/experiments.ts';
import { needsJudge, readsFiles } from '../experiments/expectations/evaluate.ts';
import type { Estimate } from '../experiments/running/estimate.ts';
import { termsSchema } from '../experiments/running/request.ts';
import { type Kind, STRATEGIES } from '../experiments/strategies/index.ts';
import { validate } from '../model/errors.ts';
import type { Expectation, ExpectationResult } from '../model/expectation.ts';
import { type Experiment, type ExperimentStatus, runsInQuestion, type Trial } from '../model/experiment.ts';
import type { Usage } from '../model/usage.ts';
import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

const evaluationSchema = z.strictObject({
  runId: z.string(),
  expect: expectationsSchema.min(1),
  agentId: z.string().optional(),
});

/** Whether a file holds a text tells of its contents, so that needs the token as they do. */
function authoriseEvaluation({ caller }: AppContext, expect: Expectation[]): void {
  if (expect.some(readsFiles)) requireToken(caller, "Looking at a run's files");
}

export const findExperiment = ({ services }: AppContext, experimentId: string): Promise<Experiment | undefined> =>
  services.experiments.get(experimentId);

/** Newest first. */
export async function listExperiments(
  { services }: AppContext,
  {
    idPrefix,
    status,
    sourceRunId,
  }: { idPrefix?: string | null; status?: ExperimentStatus | null; sourceRunId?: string },
): Promise<Experiment[]> {
  return (await services.experiments.list()).filter(
    (experiment) =>
      experiment.experimentId.startsWith(idPrefix ?? '') &&
      experiment.status === (status ?? experiment.status) &&
      (sourceRunId === undefined || runsInQuestion(experiment).includes(sourceRunId)),
  );
}

export const listTrials = ({ services }: AppContext, experimentId: string): Promise<Trial[]> =>
  services.experiments.trials(experimentId);

/** Gives the function that stops the watch. */
export const watchExperiment = ({ services }: AppContext, experimentId: string, onChange: () => void): (() => void) =>
  services.experiments.onChange((id) => id === experimentId && onChange());

/** Spends nothing, and refuses what starting would. */
export function estimateExperiment(context: AppContext, kind: Kind, input: unknown): Promise<Estimate> {
  const request = validate(STRATEGIES[kind].schema, input, 'input');
  authoriseEvaluation(context, STRATEGIES[kind].expectationsIn?.(request) ?? request.expect);
  return context.services.experiments.estimate(kind, request, context.gone);
}

export function startExperiment(
  { services, caller, gone }: AppContext,
  kind: Kind,
  input: unknown,
): Promise<Experiment> {
  requireToken(caller, 'Starting an experiment');
  return services.experiments.start(kind, validate(STRATEGIES[kind].schema, input, 'input'), gone);
}

export function cancelExperiment({ services, caller }: AppContext, experimentId: string): Promise<Experiment> {
  requireToken(caller, 'Cancelling an experiment');
  return services.experiments.cancel(experimentId);
}

export function resumeExperiment(
  { services, caller, gone }: AppContext,
  experimentId: string,
  terms: unknown,
): Promise<Experiment> {
  requireToken(caller, 'Resuming an experiment');
  return services.experiments.resume(experimentId, validate(termsSchema, terms, 'input'), gone);
}

export function deleteExperiment({ services, caller }: AppContext, experimentId: string): Promise<void> {
  requireToken(caller, 'Deleting an experiment');
  return services.experiments.delete(experimentId);
}

export async function evaluateRun(
  context: AppContext,
  input: unknown,
): Promise<{ results: (ExpectationResult & { expectation: Expectation })[]; spent: Usage }> {
  const request = validate(evaluationSchema, input, 'input');
  authoriseEvaluation(context, request.expect);
  if (request.expect.some(needsJudge)) requireToken(context.caller, 'Calling a judge');
  const { results, spent } = await context.services.experiments.evaluate(request, context.gone);
  return { results: results.map((result, at) => ({ ...result, expectation: request.expect[at] ?? {} })), spent };
}
