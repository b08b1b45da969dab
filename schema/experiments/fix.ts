import { applyFix, noteFixPrinted, patchFor, undoFix } from '../../src/app/fixes.ts';
import { isBroken } from '../../src/experiments/fix/guarded-runs.ts';
import { chosenEdit, type Fix, type FixVerdict, patchedFiles } from '../../src/model/fix.ts';
import { builder } from '../builder.ts';
import { mutate } from '../operations/mutation.ts';
import { enumOf } from '../types/enums.ts';
import { SideRef } from './blame.ts';
import { CaseRef } from './check.ts';
import { ExperimentRef } from './experiment.ts';
import { fixRequestOf, StartFixInput } from './inputs.ts';
import { addOperations, experimentPayload } from './operations.ts';

const VerdictEnum = enumOf<FixVerdict>('FixVerdict', 'What a search for a fix has come to.', {
  proved: 'Fresh trials bore the edit out, and it broke no saved case or good run.',
  breaks: 'Fresh trials bore the edit out, but it breaks a saved case or a good run.',
  unproved: 'The search is under way, or ended before it could tell.',
  not_followed: 'Edits reached the model, and the run failed all the same.',
  not_found: 'There was no edit to try.',
  passes_today: "Today's agent passes with no edit, so no edit can be shown to help.",
});

const FixRef = builder.objectRef<Fix>('Fix').implement({
  description: 'What a search for a fix has found.',
  fields: (t) => ({
    verdict: t.expose('verdict', { type: VerdictEnum, description: 'Only a `PROVED` fix can be applied.' }),
    summary: t.exposeString('summary', { description: 'The answer, in a few plain sentences.' }),
    advice: t.exposeString('advice', { nullable: true, description: 'What to do next, where nothing is proved.' }),
    patch: t.string({
      nullable: true,
      description: 'The whole edit, as a unified diff. Null if no file is edited, and for a caller without the token.',
      resolve: (fix, _, context) => patchFor(context, fix),
    }),
    paths: t.stringList({
      description: "The files that it edits, from the workspace's root.",
      resolve: (fix) => patchedFiles(fix).map(({ path }) => path),
    }),
    instruction: t.string({
      nullable: true,
      description: 'In place of a patch: the change that only the user can make, such as of the model, and where.',
      resolve: (fix) => chosenEdit(fix)?.manual?.instruction,
    }),
    warnings: t.exposeStringList('warnings', {
      description: 'What to weigh before applying it, such as that it widens what the agent may do.',
    }),
    refused: t.exposeStringList('refused', { description: 'Why other edits were not tried.' }),
    withEdit: t.expose('withEdit', { type: SideRef, nullable: true, description: 'The fresh trials with the edit.' }),
    withoutEdit: t.expose('withoutEdit', { type: SideRef, nullable: true, description: "Those of today's agent." }),
    checks: t.field({
      type: [CaseRef],
      description: "The agent's saved cases and recent good runs, under the edit.",
      extensions: { unpaged: true },
      resolve: ({ checks }) => checks,
    }),
    brokenRunIds: t.idList({
      description: 'Those of them that it breaks.',
      resolve: ({ checks }) => checks.filter(isBroken).map(({ runId }) => runId),
    }),
    printedAt: t.expose('printedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When `ocdt fix` first printed the patch.',
    }),
    appliedAt: t.expose('appliedAt', { type: 'DateTime', nullable: true, description: 'Null unless it is applied.' }),
  }),
});

builder.objectField(ExperimentRef, 'fix', (t) =>
  t.expose('fix', { type: FixRef, nullable: true, description: 'The answer so far of a search for a fix.' }),
);

addOperations('fix', {
  start: 'startFix',
  plan: 'fixPlan',
  type: StartFixInput,
  requestOf: fixRequestOf,
  description: 'Searches for the smallest edit that makes a run pass, and proves it. It writes no file.',
});

function addMutation(name: string, act: typeof applyFix, description: string): void {
  const type = builder.inputType(`${name.charAt(0).toUpperCase()}${name.slice(1)}Input`, {
    description: 'A search for a fix.',
    fields: (t) => ({ experimentId: t.id({ required: true, description: 'Its id.' }) }),
  });
  const payload = experimentPayload(name, 'The search, as it is now.');
  builder.mutationField(name, (t) =>
    t.field({
      type: payload,
      description: `${description} Needs the token.`,
      args: { input: t.arg({ type, required: true, description: 'The fix.' }) },
      resolve: (_, { input }, context) =>
        mutate(context, async () => ({ experiment: await act(context, input.experimentId) })),
    }),
  );
}

addMutation('applyFix', applyFix, "Writes a proved fix to the agent's files, if they are as they were tested.");
addMutation('undoFix', undoFix, 'Puts the files back, if they are as the fix left them.');
addMutation('noteFixPrinted', noteFixPrinted, 'Lets `ocdt fix --apply` write a patch with no terminal to confirm in.');
