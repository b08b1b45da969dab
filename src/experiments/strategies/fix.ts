import { z } from 'zod';
import { isImported, isRerunOf } from '../../fork/subject.ts';
import type { CheckCase } from '../../model/check.ts';
import { invalidInput, isUserError, UserError } from '../../model/errors.ts';
import type { Expectation } from '../../model/expectation.ts';
import type { Answer, Blame, BlameDesign, FixDesign, Trial } from '../../model/experiment.ts';
import { canonicalJson, defined } from '../../model/json.ts';
import { isAgentText } from '../../model/openclaw-workspace.ts';
import { Comparer } from '../check/comparer.ts';
import { EditList } from '../fix/edit-list.ts';
import { explainFix } from '../fix/explain.ts';
import { type GuardedRun, progressOf } from '../fix/progress.ts';
import { jobOfCase, jobOfSource, TrialJobs } from '../fix/trial-jobs.ts';
import { recentGoodRuns } from '../good-runs.ts';
import { readScene } from '../guesses/scene.ts';
import { callsOf } from '../recording.ts';
import type { Job, Lab } from '../running/lab.ts';
import { id } from '../running/request.ts';
import { type Source, subjectOfSource } from '../running/source.ts';
import { blame, blameSchema } from './blame.ts';
import { caseSchema, labelInCase } from './check.ts';
import type { Batch, Course, Plan, Strategy } from './strategy.ts';

/** Its default budget is that of so many searches: most of it goes on the good runs. */
export const BUDGETS = 3;
const MAX_CASES = 100;

/** What it takes in simulations: of the failed run, and of each good run. */
const TRIALS = { minimum: 10, from: 12, upTo: 60, ofCase: { from: 3, upTo: 20 } };

const schema = blameSchema.extend({
  cases: z.array(caseSchema).max(MAX_CASES).default([]),
  except: z.array(id).default([]),
});

type Request = z.output<typeof schema>;
type GivenCase = Pick<CheckCase, 'runId' | 'name' | 'expect' | 'isSaved'> & { ignoreCalls?: boolean };

const searchIn = (plan: Plan<FixDesign>): Plan<BlameDesign> => ({
  ...plan,
  design: plan.design.search,
  sourceRunIds: plan.sourceRunIds.slice(0, 1),
});

const sourceOf = ({ design, sourceRunIds: [runId = ''] }: Plan<FixDesign>, lab: Lab): Promise<Source> =>
  lab.sourceAsTried(runId, design.search.settings);

/** What the newest finished search has shown of this run, under the same expectations. */
async function knownCause({ parts: { store } }: Lab, runId: string, expect: Expectation[]): Promise<Blame | undefined> {
  const keyOf = (some: Expectation[]): string => canonicalJson(some.map((each) => ({ ...each, not: !!each.not })));
  const earlier = (await store.experiments.list()).find(
    (each) =>
      each.sourceRunIds[0] === runId &&
      keyOf(each.expect) === keyOf(expect) &&
      (each.blame?.verdict === 'confirmed' ||
        (each.blame && each.design.kind === 'blame' && each.status === 'completed')),
  );
  return earlier?.blame;
}

/** The agent's runs that were saved as cases, and those whose fix is applied. */
async function savedCases({ parts: { store } }: Lab, agentId: string | undefined): Promise<GivenCase[]> {
  if (agentId === undefined) return [];
  const reader = await store.current();
  const [pinned = []] = await reader.query([{ filter: { agentId, pinned: true }, limit: 10 * MAX_CASES }]);
  const applied = (await store.experiments.list()).filter(({ fix }) => fix?.appliedAt !== undefined);
  const fixed = await reader.runs(applied.map(({ sourceRunIds: [runId = ''] }) => runId));
  return [...pinned, ...fixed].flatMap((run) => {
    const saved = run?.savedCase ?? (run?.appliedFix?.undone ? undefined : run?.appliedFix);
    return run?.agentId === agentId && saved
      ? { runId: run.runId, name: run.savedCase?.name, expect: saved.expect }
      : [];
  });
}

/** One that cannot be run is named in the answer, and stops nothing. */
async function caseOf(design: FixDesign, { ignoreCalls, ...given }: GivenCase, agentId: string | undefined, lab: Lab) {
  const compares = given.expect.length > 0 ? 'nothing' : ignoreCalls ? 'status' : 'everything';
  const item: CheckCase = defined({ ...given, compares, checkpointId: '', change: 0, hasControl: true, notes: [] });
  try {
    const { run, steps } = await lab.source(item.runId, 'cases');
    item.checkpointId = steps[0]?.before.checkpointId ?? '';
    if (isImported(run) || isRerunOf(run, design.search.settings)) item.agentId = agentId;
    await lab.vet(jobOfCase(design, item));
  } catch (error) {
    if (!isUserError(error) || error.code === 'NOT_FOUND') throw error;
    item.refusal = { outcome: 'skipped', reason: error.message };
  }
  return item;
}

async function casesFor(design: FixDesign, request: Request, source: Source, lab: Lab): Promise<CheckCase[]> {
  const { agentId } = subjectOfSource(source, design.search.settings.agentId).facts;
  const saved = [...request.cases, ...(await savedCases(lab, agentId)).slice(0, MAX_CASES)];
  const likelyEdited = design.cause?.edits?.length ? design.cause.edits : (await readScene(lab, source, agentId)).files;
  const readFirst = likelyEdited.map(({ path }) => path).filter(isAgentText);
  const good = await recentGoodRuns(lab, source, { readFirst });
  const known = new Set([source.run.runId, ...request.except]);
  const cases: CheckCase[] = [];
  for (const given of [
    ...saved.map((each) => ({ ...each, isSaved: true })),
    ...good.map(({ runId }) => ({ runId, expect: [] })),
  ])
    if (known.size < known.add(given.runId).size) cases.push(await caseOf(design, given, agentId, lab));
  return cases;
}

async function openFix(plan: Plan<FixDesign>, lab: Lab): Promise<Course> {
  const {
    cases,
    search: { settings },
    cause: known,
  } = plan.design;
  const { describeCall } = lab.parts.host;
  const source = await sourceOf(plan, lab);
  const jobs = new TrialJobs(plan, lab, source);
  const list = new EditList(plan, lab, await readScene(lab, source, settings.agentId), jobs);
  const { attempts } = list;
  const comparer = new Comparer(lab);
  const guarded: GuardedRun[] = [];
  for (const item of cases) {
    const recorded = item.refusal ? [] : comparer.traitsOf(item, await lab.source(item.runId));
    guarded.push({ item, recorded });
  }
  let search: Course | undefined;
  let found: Answer = { blame: known ?? plan.blame, guesses: plan.guesses };

  /** Gives none once the search for the cause is over. */
  async function searchOn(trials: readonly Trial[], trialsLeft: number): Promise<Job[]> {
    if (known) return [];
    search ??= await blame.open(searchIn(plan), lab);
    const own = trials.filter(({ probe }) => probe);
    // The search gets only its share of the budget, so that trials are left for the proof.
    const left = Math.min(trialsLeft, Math.ceil(lab.budget.maxTrials / BUDGETS) - own.length);
    const next = await search.nextTrials(own, left);
    found = { ...found, ...(await search.explain?.(own, left)) };
    return left > 0 || trialsLeft <= 0 ? next : [];
  }

  return {
    async nextTrials(trials, trialsLeft) {
      for (;;) {
        const { stage, next } = progressOf(attempts.edits, guarded, trials);
        if (stage !== 'exhausted' || attempts.hasProposals) {
          const wanted: Job[] = [];
          for (const each of next) wanted.push(await jobs.jobOf(each, attempts.edits));
          return wanted;
        }
        if (attempts.hasCauseEdits) {
          const isAsked = await list.addProposals().then(
            () => true,
            (error: unknown) => (lab.meter.exhausted || lab.signal.aborted ? false : Promise.reject(error)),
          );
          // The runner ends an experiment that asks for a trial with no budget left, and says which limit it met.
          if (!isAsked) return [await jobs.jobOf({ fix: { role: 'control' } }, [])];
          continue;
        }
        const searching = await searchOn(trials, trialsLeft);
        if (searching.length > 0) return searching;
        await list.addFromCause(found);
      }
    },

    async explain(trials) {
      const usual = new Set([
        ...callsOf(source).map(({ name }) => name),
        ...trials.flatMap(({ fix, path }) => (fix?.role === 'control' ? path : [])),
      ]);
      const isNewEffect = (tool: string): boolean =>
        !usual.has(tool) && ['effect', 'shell'].includes(describeCall(tool, {}, undefined).kind);
      const circumstances = { cases, trials, isNewEffect, cause: found.blame };
      return {
        ...found,
        fix: explainFix(structuredClone(attempts), progressOf(attempts.edits, guarded, trials), circumstances),
      };
    },

    async observe({ check }, trial, account) {
      const item = check && cases[check.case];
      return item ? comparer.observe(item, trial, account) : {};
    },
  };
}

/** Searches for the smallest edit under which a run passes, confirms it on fresh trials, and sees that it breaks nothing. */
export const fix: Strategy<Request, FixDesign> = {
  schema,
  runsIn: () => BUDGETS,
  expectationsIn: ({ expect, cases }) => [...expect, ...cases.flatMap((item) => item.expect)],

  /** What answered the calls of the run's last search. Look-ups are real calls, so they have to be allowed again. */
  async earlierTools({ runId }, store) {
    const all = await store.experiments.list();
    const { lookups: _, ...tools } =
      all.find((each) => each.sourceRunIds[0] === runId && each.design.kind === 'blame')?.tools ?? {};
    return tools;
  },

  async prepare(request, lab) {
    const { runId, expect } = request;
    const { design: search } = await blame.prepare(request, lab);
    const source = await lab.source(runId);
    const { workspaceDir } = subjectOfSource(source, search.settings.agentId).facts;
    if (workspaceDir === undefined) {
      throw isImported(source.run)
        ? invalidInput(
            'agentId',
            'an import can be fixed only as its own agent, if it came with "ocdt import --history" or is an export with files that was imported for that agent. Otherwise send the agent the request again, and fix that turn',
          )
        : new UserError('NOT_FORKABLE', "The run's agent has no workspace, so there is no file to fix.", 'runId');
    }
    const cause = await knownCause(lab, runId, expect);
    const design: FixDesign = defined({ kind: 'fix', search, cause, workspaceDir, cases: [] });
    design.cases = await casesFor(design, request, source, lab);
    const plan = { design, expect, sourceRunIds: [runId, ...design.cases.map((item) => item.runId)] };
    await lab.vet(jobOfSource(plan, source));
    return plan;
  },

  async estimate(plan, lab) {
    const { design } = plan;
    const search = design.cause ? undefined : await blame.estimate(searchIn(plan), lab);
    const job = jobOfSource(plan, await sourceOf(plan, lab));
    const runnable = design.cases.filter(({ refusal }) => !refusal);
    const batches = (times: number, ofCase: number): Batch[] => [
      { job, times },
      ...runnable.map((item) => ({
        job: jobOfCase(design, item),
        times: ofCase,
        judgeCalls: Number(item.compares === 'everything'),
      })),
    ];
    const { minimum, from, upTo, ofCase } = TRIALS;
    return {
      minimum: {
        batches: [...(search?.minimum.batches ?? []), ...batches(minimum, ofCase.from)],
        name: 'the shortest proof of a fix',
      },
      from: [...(search?.from ?? []), ...batches(from, ofCase.from)],
      upTo: [...(search?.upTo ?? []), ...batches(upTo, ofCase.upTo)],
      notes: [
        ...(design.cause ? ['It goes on from an earlier search for the cause.'] : []),
        ...(runnable.length > 0
          ? [
              `It checks the edit against ${runnable.length} of the agent's other runs. One that varies takes more trials.`,
            ]
          : []),
      ],
      refusals: design.cases.flatMap(({ runId, refusal }) =>
        refusal ? { runId, isError: false, reason: refusal.reason } : [],
      ),
    };
  },

  begin: async (plan, lab) =>
    plan.design.cause ? plan.design : { ...plan.design, search: await blame.begin(searchIn(plan), lab) },

  open: openFix,

  labelOf(plan, trial) {
    const { fix: probe, check } = trial;
    if (!probe) return blame.labelOf(searchIn(plan), trial);
    const isEdited = check ? check.side === 'change' : probe.role !== 'control';
    return labelInCase(plan.design.cases, trial, isEdited ? `with edit ${(probe.edit ?? 0) + 1}` : "today's agent");
  },
};
