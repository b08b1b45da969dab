import { setImmediate } from 'node:timers/promises';
import { EVERY_TOOL, executableTools, usesIsolation } from '../../fork/policies.ts';
import { isUserError, UserError } from '../../model/errors.ts';
import type { Expectation } from '../../model/expectation.ts';
import type { Spending, TrialSettings, Variant } from '../../model/experiment.ts';
import type { ToolPolicy } from '../../model/fork-config.ts';
import { defined } from '../../model/json.ts';
import {
  describeExpectation,
  evaluate,
  evaluateUntilFailure,
  evidenceOf,
  readsFiles,
} from '../expectations/evaluate.ts';
import { checkBudget, type Planned } from './estimate.ts';
import { inspectorOf } from './inspector.ts';
import { Account, Meter, NOTHING_SPENT } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import { type BlameRequest, type ComparisonRequest, DEFAULT_BUDGET } from './request.ts';
import { readSource, type Source, subjectOfSource } from './source.ts';

/** An experiment that has passed every check that costs nothing. */
export interface Prepared extends Planned {
  source: Source;
}

/** Each is planned as a fork before anything starts. */
const MAX_VARIANTS_AT_CUTS = 100;

/** A plan or a slow pattern holds the thread, so other work gets a turn between two. Throws if the caller has left. */
export const giveWay = (signal: AbortSignal): Promise<void> => setImmediate(undefined, { signal });

const invalid = (field: string, problem: string): UserError =>
  new UserError('INVALID_INPUT', `${field}: ${problem}`, field);

/** Names a fork's field as the experiment's input has it. */
function relocated(error: unknown, prefix: string): unknown {
  if (!isUserError(error) || error.field === undefined) return error;
  const field = error.field.startsWith('source') ? 'checkpointId' : prefix + error.field;
  return new UserError(error.code, error.message.replace(`${error.field}: `, `${field}: `), field);
}

/** Fills in what makes a fork a trial, and throws if that fork could not start. */
async function trialSettings(
  { forks }: ExperimentParts,
  source: Source,
  checkpointId: string,
  given: TrialSettings,
  mayIsolate: boolean,
): Promise<TrialSettings> {
  const [executed] = executableTools({
    ...given,
    toolPolicyMap: { [EVERY_TOOL]: 'reuse_result', ...given.toolPolicyMap },
  });
  if (executed !== undefined) {
    throw invalid('toolPolicyMap', `a trial has no real effects, and "${executed}" would really run`);
  }
  const planWith = async (policy: ToolPolicy): Promise<TrialSettings> => {
    const settings = {
      debugContext: false,
      ...defined(given),
      toolPolicyMap: { [EVERY_TOOL]: policy, ...given.toolPolicyMap },
    };
    const { refusal } = await forks.plan({
      ...settings,
      sourceRunId: source.run.runId,
      sourceCheckpointId: checkpointId,
    });
    if (refusal) throw refusal;
    return settings;
  };
  if (!mayIsolate) return planWith('reuse_result');
  // The host can refuse to isolate a run that has snapshots, such as a sandboxed one.
  return planWith('isolate').catch((error: unknown) => {
    if (!isUserError(error)) throw error;
    return planWith('reuse_result');
  });
}

export function agentIdOf({ design }: Planned): string | undefined {
  return (design.kind === 'blame' ? design : design.variants[0])?.settings.agentId;
}

/** Refuses an expectation that no trial could be judged by, such as a slow pattern or a file of a run with no files. */
async function checkExpectations(parts: ExperimentParts, prepared: Prepared, signal: AbortSignal): Promise<void> {
  const { source, expect, design, budget } = prepared;
  const judgeAs = subjectOfSource(source, agentIdOf(prepared));
  const account = new Account(new Meter(budget));
  const inspector = inspectorOf(parts, { recording: source, judgeAs, account, signal });
  const all = design.kind === 'blame' ? [design] : design.variants;
  const isIsolated = all.every(({ settings }) => usesIsolation(settings));
  for (const [at, expectation] of expect.entries()) {
    await giveWay(signal);
    if (readsFiles(expectation) && !isIsolated) {
      const why = source.run.noWorkspace ?? 'They need a run whose files were recorded.';
      throw invalid(`expect.${at}`, `only isolated trials have files to look at. ${why}`);
    }
    if (expectation.rubric !== undefined) {
      await parts.model?.resolve(judgeAs, expectation.judge).catch((error: unknown) => {
        if (!isUserError(error)) throw error;
        throw new UserError(
          error.code,
          error.message.replace(/^[\w.]+: /, `expect.${at}.judge: `),
          `expect.${at}.judge`,
        );
      });
      continue;
    }
    // Whether commands can be confined here shows with any command.
    const probe: Expectation = expectation.command === undefined ? expectation : { command: 'true' };
    const { met, reason } = await evaluate(probe, evidenceOf(source, inspector));
    if (met === undefined) throw invalid(`expect.${at}`, reason);
  }
}

async function checked(parts: ExperimentParts, prepared: Prepared, signal: AbortSignal): Promise<Prepared> {
  checkBudget(prepared, prepared.source);
  await checkExpectations(parts, prepared, signal);
  return prepared;
}

export async function prepareComparison(
  parts: ExperimentParts,
  request: ComparisonRequest,
  signal: AbortSignal,
): Promise<Prepared> {
  const checkpointIds = [...new Set(request.checkpointIds)];
  if (checkpointIds.length * request.variants.length > MAX_VARIANTS_AT_CUTS) {
    const problem = `variants: the variants times the cuts may come to at most ${MAX_VARIANTS_AT_CUTS}`;
    throw new UserError('TOO_LARGE', problem, 'variants');
  }
  const [first = ''] = checkpointIds;
  const [runId] = await (await parts.store.current()).locate([first]);
  if (runId === undefined) {
    throw new UserError('NOT_FOUND', `checkpointId: there is no checkpoint "${first}"`, 'checkpointId');
  }
  const source = await readSource(parts.store, runId, 'checkpointId');
  const variants: Variant[] = [];
  for (const checkpointId of checkpointIds) {
    const cut = source.checkpoints.find((checkpoint) => checkpoint.checkpointId === checkpointId);
    for (const [at, { label = `variant ${at + 1}`, settings }] of request.variants.entries()) {
      await giveWay(signal);
      variants.push({
        label: checkpointIds.length > 1 ? `${label}, from ${cut?.index}` : label,
        checkpointId,
        settings: await trialSettings(parts, source, checkpointId, settings, cut?.workspace !== undefined).catch(
          (error: unknown) => Promise.reject(relocated(error, `variants.${at}.`)),
        ),
      });
    }
  }
  const { expect, repeat } = request;
  const budget = { ...DEFAULT_BUDGET, ...defined(request.budget) };
  return checked(parts, { source, design: { kind: 'comparison', variants, repeat }, expect, budget }, signal);
}

export async function prepareBlame(
  parts: ExperimentParts,
  request: BlameRequest,
  signal: AbortSignal,
): Promise<Prepared> {
  const source = await readSource(parts.store, request.runId, 'runId');
  const { steps } = source;
  const hasFiles = steps.every(({ before }) => before.workspace !== undefined);
  const given: TrialSettings = request.settings;
  if (given.edits) throw invalid('edits', 'a search makes its own edits');
  if ((given.modelOverride?.mode ?? 'live') !== 'live')
    throw invalid('modelOverride.mode', 'a search needs a live model');
  const settings = await trialSettings(parts, source, steps[0]?.before.checkpointId ?? '', given, hasFiles).catch(
    (error: unknown) => Promise.reject(relocated(error, '')),
  );
  const budget = { ...DEFAULT_BUDGET, ...defined(request.budget) };
  return checked(parts, { source, design: { kind: 'blame', settings }, expect: request.expect, budget }, signal);
}

/**
 * Throws unless the source misses an expectation: otherwise there is nothing to explain. Gives what finding out took,
 * which is nothing unless only a rubric could tell. With `mayJudge` false, such a source is let through.
 */
export async function checkSourceFails(
  parts: ExperimentParts,
  prepared: Prepared,
  { mayJudge, signal }: { mayJudge: boolean; signal: AbortSignal },
): Promise<Spending> {
  const { source, expect, budget } = prepared;
  if (!mayJudge && expect.some(({ rubric }) => rubric !== undefined)) return NOTHING_SPENT;
  const meter = new Meter(budget);
  const account = new Account(meter);
  const judgeAs = subjectOfSource(source, agentIdOf(prepared));
  const inspector = inspectorOf(parts, { recording: source, judgeAs, account, signal });
  const results = await evaluateUntilFailure(expect, evidenceOf(source, inspector));
  if (results.some(({ met }) => met === false)) return meter.spending;
  const undecided = results.findIndex(({ met }) => met === undefined);
  if (undecided >= 0)
    throw invalid(`expect.${undecided}`, `it cannot be decided for this run. ${results[undecided]?.reason}`);
  const clauses = expect.map(describeExpectation).join(', and ');
  throw invalid('expect', `the run already meets this (${clauses}), so there is no failure to explain`);
}
