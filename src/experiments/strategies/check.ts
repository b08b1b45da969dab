import { z } from 'zod';
import { expectationsSchema } from '../../client/experiments.ts';
import { shortId } from '../../client/short-id.ts';
import { isImported, isRerunOf } from '../../fork/subject.ts';
import type { CheckCase, CheckDesign, CheckProbe } from '../../model/check.ts';
import { invalidInput, isUserError, UserError } from '../../model/errors.ts';
import type { Expectation } from '../../model/expectation.ts';
import type { Trial, TrialSettings } from '../../model/experiment.ts';
import type { Change } from '../../model/fork-config.ts';
import { canonicalJson, defined } from '../../model/json.ts';
import { rerunCaveat } from '../../model/runtimes.ts';
import { type Assessment, assessCase, MAX_ROUNDS, roundSizeOf, screeningOf } from '../check/assess.ts';
import { Comparer } from '../check/comparer.ts';
import { evaluate, needOf } from '../expectations/evaluate.ts';
import { caseNeedsJobCheck } from '../expectations/job-check.ts';
import type { Job, Lab } from '../running/lab.ts';
import { commonFields, id, repeatSchema, settingsSchema, TRIALS_AT_ONCE } from '../running/request.ts';
import { modelOfSource, type Source } from '../running/source.ts';
import type { Batch, Strategy } from './strategy.ts';

/** Each is read and planned before anything starts. */
export const MAX_CASES = 1000;

export const caseSchema = z.strictObject({
  runId: id,
  name: z.string().min(1).max(1000).optional(),
  expect: expectationsSchema.default([]),
  ignoreCalls: z.boolean().optional(),
});

const schema = z.strictObject({
  ...commonFields,
  cases: z.array(caseSchema).min(1, 'name a run to check').max(MAX_CASES),
  settings: settingsSchema,
  repeat: repeatSchema.optional(),
  minPassRate: z.number().positive().max(1).default(1),
  control: z.boolean().default(true),
  ignoreCalls: z.boolean().default(false),
  runsAtOnce: z.number().int().positive().max(64).default(TRIALS_AT_ONCE),
});

type Request = z.output<typeof schema>;

/** `side` is led by the name of the trial's case, if it has one. */
export function labelInCase(cases: readonly CheckCase[], { check }: Trial, side: string): string {
  const item = check && cases[check.case];
  return item ? `${item.name ?? shortId(item.runId)}, ${side}` : side;
}

function jobOf({ cases, changes, settings }: CheckDesign, check: CheckProbe): Job {
  const item = cases[check.case] as CheckCase;
  const { runId, checkpointId, agentId, change, expect } = item;
  return {
    sourceRunId: runId,
    checkpointId,
    settings: defined({ ...settings, agentId, ...(check.side === 'change' && changes[change]) }),
    expect: check.phase === 'screening' ? expect : [],
    mustDoJob: caseNeedsJobCheck(item),
    check,
  };
}

/** A recording that misses an expectation is itself the failure, and nothing to hold its trials to. */
async function isFailure(source: Source, expect: Expectation[], lab: Lab): Promise<boolean> {
  for (const expectation of expect.filter((each) => ['calls', 'ending', 'files'].includes(needOf(each)))) {
    if ((await evaluate(expectation, lab.evidence(source, source, undefined))).met === false) return true;
  }
  return false;
}

/** Adds the case to the design. One that cannot run gets its outcome here, and does not stop the others. */
async function addCase(
  design: CheckDesign,
  given: Request['cases'][number],
  request: Request,
  lab: Lab,
): Promise<void> {
  const { runId, name, ignoreCalls } = given;
  const isJudgedAlone = ignoreCalls === undefined && given.expect.length > 0;
  const compares = (ignoreCalls ?? request.ignoreCalls) ? 'status' : isJudgedAlone ? 'nothing' : 'everything';
  const expect = [...request.expect, ...given.expect];
  const item: CheckCase = { runId, name, expect, compares, checkpointId: '', change: 0, hasControl: false, notes: [] };
  const probe = { case: design.cases.push(item) - 1, phase: 'screening' } as const;
  const refusalOf = (work: Promise<unknown>): Promise<UserError | undefined> =>
    work.then(
      () => undefined,
      (error: unknown) => (isUserError(error) && error.code !== 'NOT_FOUND' ? error : Promise.reject(error)),
    );

  const unreadable = await refusalOf(lab.source(runId, `cases.${probe.case}.runId`));
  if (unreadable) {
    const skipped = { CONFLICT: 'It is still running.', NOT_FORKABLE: 'It has no model call.' }[
      unreadable.code as string
    ];
    item.refusal = { outcome: skipped ? 'skipped' : 'error', reason: skipped ?? unreadable.message };
    return;
  }
  const source = await lab.source(runId);
  item.checkpointId = source.steps[0]?.before.checkpointId ?? '';
  const { agentId }: TrialSettings = request.settings;
  const isRerun = isRerunOf(source.run, { agentId });
  if (isImported(source.run) || isRerun) item.agentId = agentId;
  // An expectation that is at fault is to be fixed before any run is paid for.
  const refusal = await refusalOf(
    lab.vet(jobOf(design, { ...probe, side: 'change' })).then(() => lab.vetExpectations(source, expect, item.agentId)),
  );
  if (refusal?.field?.startsWith('expect')) {
    throw new UserError(refusal.code, `${name ?? runId}: ${refusal.message}`, refusal.field);
  }
  if (refusal) {
    item.refusal = { outcome: 'error', reason: refusal.message };
    return;
  }
  if (isRerun) {
    const uncompared =
      item.compares === 'everything' ? " Calls to either runtime's shell and file tools are not compared." : '';
    item.notes.push(rerunCaveat('Its trials ran', source.run.runtime ?? '') + uncompared);
  }
  if (item.compares === 'everything' && ignoreCalls === undefined && (await isFailure(source, expect, lab))) {
    item.compares = 'nothing';
    item.notes.push('Its recording misses an expectation, so it is judged by the expectations alone.');
  }
  if (!design.control) return;
  // An import's own model may not be one of this gateway's.
  const noControl = await refusalOf(lab.vet({ ...jobOf(design, { ...probe, side: 'control' }), expect: [] }));
  item.hasControl = !noControl;
  if (noControl) item.notes.push(`It has no control, so only a change in every trial counts. ${noControl.message}`);
}

/** Runs recordings again under a change, and says of each whether it went otherwise by more than noise. */
export const check: Strategy<Request, CheckDesign> = {
  schema,
  runsIn: ({ cases }) => cases.length,
  expectationsIn: ({ expect, cases }) => [...expect, ...cases.flatMap((item) => item.expect)],

  async prepare(request, lab) {
    const { repeat, minPassRate, control, runsAtOnce, expect } = request;
    const { modelOverride, edits, maxSteps, timeoutMs, promptVersion = 'check' }: TrialSettings = request.settings;
    if ((modelOverride?.mode ?? 'live') !== 'live')
      throw invalidInput('modelOverride.mode', 'a check needs a live model');
    const change: Change = {
      modelOverride,
      edits: { ...edits, systemPrompt: edits?.systemPrompt ?? { source: 'current' } },
    };
    const design: CheckDesign = {
      kind: 'check',
      cases: [],
      changes: [change],
      settings: { maxSteps, timeoutMs, promptVersion },
      repeat,
      minPassRate,
      control,
      runsAtOnce,
    };
    for (const given of request.cases) await addCase(design, given, request, lab);
    return { design, sourceRunIds: [...new Set(design.cases.map(({ runId }) => runId))], expect };
  },

  async estimate({ design }) {
    const [minimum, from, upTo]: [Batch[], Batch[], Batch[]] = [[], [], []];
    for (const [at, item] of design.cases.entries()) {
      if (item.refusal) continue;
      const batch = (side: CheckProbe['side'], phase: CheckProbe['phase'], times: number): Batch => ({
        job: jobOf(design, { case: at, side, phase }),
        times,
        judgeCalls: Number(item.compares === 'everything'),
      });
      const { first, ifAlike, ofControl } = screeningOf(design, item);
      const screening = [batch('change', 'screening', ifAlike), batch('control', 'screening', ofControl)];
      const fresh = design.control && item.compares !== 'nothing' ? MAX_ROUNDS * roundSizeOf(design) : 0;
      minimum.push(batch('change', 'screening', first));
      from.push(...screening);
      upTo.push(...screening, batch('change', 'fresh', fresh), batch('control', 'fresh', item.hasControl ? fresh : 0));
    }
    const round = 2 * roundSizeOf(design);
    const differing = `A run that differs takes ${round} to ${MAX_ROUNDS * round} more trials, to tell a change from noise.`;
    return {
      minimum: { batches: minimum, name: 'trying every run' },
      from,
      upTo,
      notes: upTo.some(({ job, times }) => job.check?.phase === 'fresh' && times > 0) ? [differing] : [],
      refusals: design.cases.flatMap(({ runId, refusal }) =>
        refusal ? { runId, isError: refusal.outcome === 'error', reason: refusal.reason } : [],
      ),
    };
  },

  async begin({ design }, lab) {
    const positions = new Map<string, number>();
    const changes = [...design.changes];
    const cases: CheckCase[] = [];
    for (const [at, item] of design.cases.entries()) {
      if (item.refusal) {
        cases.push(item);
        continue;
      }
      const { edits } = await lab.withTodaysAgent(jobOf(design, { case: at, side: 'change', phase: 'screening' }));
      const change = { ...design.changes[item.change], edits };
      const key = canonicalJson(change);
      if (!positions.has(key)) positions.set(key, changes.push(change) - 1);
      cases.push({ ...item, change: positions.get(key) ?? 0 });
    }
    return { ...design, cases, changes };
  },

  async open({ design }, lab) {
    const comparer = new Comparer(lab);
    /** By case, with the number of trials that it rests on. */
    const assessed = new Map<number, Assessment & { trials: number }>();
    const assess = async (trials: readonly Trial[]): Promise<Assessment[]> => {
      const byCase = Map.groupBy(trials, ({ check: probe }) => probe?.case);
      for (const [at, item] of design.cases.entries()) {
        const own = byCase.get(at) ?? [];
        if (assessed.get(at)?.trials === own.length) continue;
        const source = own.length > 0 ? await lab.source(item.runId) : undefined;
        const recorded = source ? comparer.traitsOf(item, source) : [];
        const model = source ? modelOfSource(source) : '';
        assessed.set(at, { ...assessCase({ design, item, recorded, model }, own), trials: own.length });
      }
      return [...assessed.values()];
    };
    return {
      nextTrials: async (trials) =>
        (await assess(trials))
          .map(({ next }, at) => next.map((probe) => jobOf(design, { ...probe, case: at })))
          .filter((jobs) => jobs.length > 0)
          .slice(0, design.runsAtOnce)
          .flat(),
      explain: async (trials) => ({ check: (await assess(trials)).map(({ result }) => result) }),
      observe: ({ check: probe }, trial, account) =>
        comparer.observe(design.cases[probe?.case ?? 0] as CheckCase, trial, account),
    };
  },

  labelOf: ({ design }, trial) => labelInCase(design.cases, trial, trial.check?.side ?? 'change'),
};
