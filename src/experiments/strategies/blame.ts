import { z } from 'zod';
import { expectationsSchema } from '../../client/experiments.ts';
import { isRerunOf } from '../../fork/subject.ts';
import { withChanges } from '../../model/change.ts';
import { invalidInput } from '../../model/errors.ts';
import type { BlameDesign, Probe, Trial, TrialSettings } from '../../model/experiment.ts';
import type { Change } from '../../model/fork-config.ts';
import { describeExpectation, evaluateUntilFailure, needsJudge } from '../expectations/evaluate.ts';
import { pathInWorkspace } from '../running/inspector.ts';
import type { Job, Lab } from '../running/lab.ts';
import { commonFields, id, settingsSchema } from '../running/request.ts';
import type { Source } from '../running/source.ts';
import { MIN_TRIALS, searchForCause } from '../search/cause.ts';
import { contextSections, sectionById, withoutSections } from '../search/context.ts';
import { explain } from '../search/explain.ts';
import type { Plan, Strategy } from './strategy.ts';

/** What a search takes in simulations, for a clear cause and for a faint one. */
const TRIALS = { from: 50, upTo: 200 };

const schema = z.strictObject({
  ...commonFields,
  runId: id,
  expect: expectationsSchema.min(1, 'say what ought to have happened'),
  settings: settingsSchema,
});

const sourceOf = ({ sourceRunIds: [runId = ''] }: Plan, lab: Lab): Promise<Source> => lab.source(runId);

const jobFrom = ({ design, expect }: Plan<BlameDesign>, source: Source, step: number, change: Change = {}): Job => ({
  sourceRunId: source.run.runId,
  checkpointId: source.steps.at(step)?.before.checkpointId ?? '',
  settings: withChanges(design.settings, change),
  expect,
  series: 'search',
});

/** Throws unless the source misses an expectation: otherwise there is nothing to explain. */
async function requireFailure(plan: Plan<BlameDesign>, lab: Lab): Promise<void> {
  const { expect, design } = plan;
  const source = await sourceOf(plan, lab);
  const results = await evaluateUntilFailure(expect, lab.evidence(source, source, design.settings.agentId));
  if (results.some(({ met }) => met === false)) return;
  const undecided = results.findIndex(({ met }) => met === undefined);
  if (undecided >= 0) {
    throw invalidInput(`expect.${undecided}`, `it cannot be decided for this run. ${results[undecided]?.reason}`);
  }
  const clauses = expect.map(describeExpectation).join(', and ');
  throw invalidInput('expect', `the run already meets this (${clauses}), so there is no failure to explain`);
}

async function recordedFiles(
  { parts: { workspaces } }: Lab,
  source: Source,
  paths: string[],
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const tree = source.steps[0]?.before.workspace?.tree;
  if (tree === undefined || !(await workspaces.has(tree))) return files;
  for (const path of paths) {
    const entry = await workspaces.entry(tree, pathInWorkspace(path, source.run.workspaceDir));
    if (entry?.kind === 'file') files.set(path, new TextDecoder().decode(await workspaces.read(entry)));
  }
  return files;
}

/** Searches for the step, or the text in the context, that made a run miss its expectations. */
export const blame: Strategy<z.output<typeof schema>, BlameDesign> = {
  schema,

  async prepare({ runId, expect, ...request }, lab) {
    const source = await lab.source(runId, 'runId');
    const settings: TrialSettings = request.settings;
    if (settings.edits) throw invalidInput('edits', 'a search makes its own edits');
    if ((settings.modelOverride?.mode ?? 'live') !== 'live') {
      throw invalidInput('modelOverride.mode', 'a search needs a live model');
    }
    const plan: Plan<BlameDesign> = { design: { kind: 'blame', settings }, sourceRunIds: [runId], expect };
    const unrecorded = source.steps.findIndex(({ before }) => before.workspace === undefined);
    await lab.vet(jobFrom(plan, source, isRerunOf(source.run, settings) ? 0 : Math.max(0, unrecorded)));
    await lab.vetExpectations(source, expect, settings.agentId);
    if (!expect.some(needsJudge)) await requireFailure(plan, lab);
    return plan;
  },

  async estimate(plan, lab) {
    const source = await sourceOf(plan, lab);
    const isRerun = isRerunOf(source.run, plan.design.settings);
    const from = (step: number, times: number) => [{ job: jobFrom(plan, source, isRerun ? 0 : step), times }];
    return {
      minimum: { batches: from(-1, MIN_TRIALS), name: 'the shortest search' },
      // The trials of a search for a step lie all over the run. Most of those for a text start at its beginning.
      from: from(Math.floor((source.steps.length - 1) / 2), Math.min(TRIALS.from, lab.budget.maxTrials)),
      upTo: from(0, TRIALS.upTo),
      notes: ['A clear cause is near the lower figures. A faint one, or none, is near the higher.'],
    };
  },

  async begin(plan, lab) {
    if (plan.expect.some(needsJudge)) await requireFailure(plan, lab);
    return plan.design;
  },

  async open(plan, lab) {
    const source = await lab.sourceAsTried(plan.sourceRunIds[0] ?? '', plan.design.settings);
    const { steps, opening } = source;
    const sections = contextSections(opening, steps);
    const paths = sections.flatMap(({ path }) => path ?? []);
    const files = await recordedFiles(lab, source, paths);
    const jobOf = (probe: Probe): Job => {
      const change = withoutSections(probe.sections.flatMap((each) => sectionById(sections, each) ?? []));
      return { ...jobFrom(plan, source, probe.forkPoint, change), probe };
    };
    const search = (trials: readonly Trial[], trialsLeft: number) => {
      const history = trials.flatMap(({ probe, ...trial }) => (probe ? { ...trial, probe } : []));
      return { history, result: searchForCause(steps.length, sections, history, trialsLeft) };
    };
    return {
      nextTrials: async (trials, trialsLeft) => search(trials, trialsLeft).result.next.map(jobOf),
      async explain(trials, trialsLeft) {
        const { history, result } = search(trials, trialsLeft);
        return { blame: explain(result, { steps, fileText: (path) => files.get(path) }, history) };
      },
    };
  },
};
