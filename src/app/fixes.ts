import { type Replacement, replaceOwnFiles } from '../experiments/fix/own-files.ts';
import { patchOf } from '../experiments/fix/patch.ts';
import { UserError, validate } from '../model/errors.ts';
import type { Experiment, FixDesign } from '../model/experiment.ts';
import { chosenEdit, type Fix, patchedFiles } from '../model/fix.ts';
import type { DebugRun } from '../model/run.ts';
import { caseRequestSchema } from '../suites/make-case.ts';
import { expectationsOfCase, readOrigin } from '../suites/origin.ts';
import { requireToken } from './caller.ts';
import { requireRun } from './runs.ts';
import type { AppContext } from './services.ts';

type FixExperiment = Experiment<FixDesign> & { fix: Fix };

const conflict = (message: string): UserError => new UserError('CONFLICT', message, 'experimentId');

function asFix(experiment: Experiment): FixExperiment {
  if (experiment.design.kind !== 'fix') throw conflict('That experiment is no search for a fix.');
  if (!experiment.fix) throw conflict('That search has found no fix.');
  return experiment as FixExperiment;
}

/** A patch quotes today's files, so a caller without the token gets none. */
export function patchFor({ caller }: AppContext, fix: Fix): string | undefined {
  const files = patchedFiles(fix);
  return caller.mayCauseEffects && files.length > 0 ? patchOf(files) : undefined;
}

/** Writes a proved fix to the agent's files, if they are as they were tested. To do so twice changes nothing. */
export function applyFix({ services, caller }: AppContext, experimentId: string): Promise<Experiment> {
  requireToken(caller, 'Applying a fix');
  return services.experiments.amend(experimentId, async (found, save) => {
    const { fix, design, status, sourceRunIds, expect } = asFix(found);
    const edit = chosenEdit(fix);
    if (status !== 'completed' || fix.verdict !== 'proved' || !edit) throw conflict('Only a proved fix is applied.');
    if (edit.manual) throw conflict(`This fix is no patch. ${edit.manual.instruction}`);
    const at = fix.appliedAt ?? Date.now();
    await replaceOwnFiles(
      design.workspaceDir,
      edit.files.map(({ path, before, after }): Replacement => ({ path, from: before, to: after })),
      {
        whenChanged: 'has changed since the fix was tested, so nothing was written. Search for a fix again.',
        // After a kill, undoing has to know that some of the files may have been written.
        beforeWriting: () => save({ fix: { ...fix, appliedAt: at } }),
      },
    );
    await services.store.updateRun(sourceRunIds[0] ?? '', { appliedFix: { experimentId, at, expect } });
  });
}

/** Puts the files back as they were, if they are as the fix left them. */
export function undoFix({ services, caller }: AppContext, experimentId: string): Promise<Experiment> {
  requireToken(caller, 'Undoing a fix');
  return services.experiments.amend(experimentId, async (found, save) => {
    const { fix, design, sourceRunIds } = asFix(found);
    const files = patchedFiles(fix);
    if (fix.appliedAt === undefined) throw conflict('That fix is not applied.');
    await replaceOwnFiles(
      design.workspaceDir,
      files.map(({ path, before, after }): Replacement => ({ path, from: after, to: before })),
      { whenChanged: 'has changed since the fix was applied, so nothing was written. Take the patch out by hand.' },
    );
    const [runId = ''] = sourceRunIds;
    const note = (await services.store.getRun(runId))?.appliedFix;
    if (note?.experimentId === experimentId)
      await services.store.updateRun(runId, { appliedFix: { ...note, undone: true } });
    await save({ fix: { ...fix, appliedAt: undefined } });
  });
}

export function noteFixPrinted({ services, caller }: AppContext, experimentId: string): Promise<Experiment> {
  requireToken(caller, 'Noting that a patch was printed');
  return services.experiments.amend(experimentId, async (found, save) => {
    const { fix } = asFix(found);
    if (fix.verdict !== 'proved') throw conflict('That search has proved no fix.');
    await save({ fix: { printedAt: Date.now(), ...fix } });
  });
}

/** Every later fix of the run's agent is checked against the case, for as long as the run stays pinned. */
export async function noteCaseSaved(context: AppContext, input: unknown): Promise<DebugRun> {
  requireToken(context.caller, 'Noting a saved case');
  const { store, host } = context.services;
  const request = validate(caseRequestSchema, input, 'input');
  const origin = await readOrigin(store, host.describeCall, request);
  const { runId } = origin.source.run;
  const savedCase = { name: request.name, expect: expectationsOfCase(origin, request.expect) };
  await store.updateRun(runId, { pinned: true, savedCase });
  return requireRun(context, runId, 'runId');
}
