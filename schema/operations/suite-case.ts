import { noteCaseSaved } from '../../src/app/fixes.ts';
import { suiteCaseOf } from '../../src/app/transfer.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { CASE_PART_KINDS, type CasePart } from '../../src/suites/contents.ts';
import type { SuiteCase } from '../../src/suites/make-case.ts';
import { builder } from '../builder.ts';
import { ExpectationInput, expectationsOf, given } from '../experiments/inputs.ts';
import { RunRef } from '../refs.ts';
import { mutate, payloadOf } from './mutation.ts';

const KINDS: Record<CasePart['kind'], string> = {
  earlier_turns: 'What the user said in the session before the run.',
  outside_results: "Results such as mail or web pages, and earlier turns' results.",
  lookups: "The answers that real look-ups gave in the run's experiments.",
  images: 'Images, which are not redacted.',
  personal_files: 'The memory and profile files that it needs.',
  files: "The workspace's other files.",
};

const CasePartKind = builder.enumType('CasePartKind', {
  description: 'A kind of thing in a case that may be private.',
  values: Object.fromEntries(
    CASE_PART_KINDS.map((value) => [value.toUpperCase(), { value, description: KINDS[value] }]),
  ),
});

const CasePartRef = builder.objectRef<CasePart>('CasePart').implement({
  description: 'What a case holds of one kind.',
  fields: (t) => ({
    kind: t.expose('kind', { type: CasePartKind, description: 'The kind.' }),
    summary: t.exposeString('summary', { description: 'How many there are, in words.' }),
    items: t.exposeStringList('items', { description: 'The path of each, or the start of its text.' }),
  }),
});

const SuiteCaseRef = builder.objectRef<SuiteCase>('SuiteCase').implement({
  description: 'A run, made ready to be committed and checked on another gateway.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Its name in the suite.' }),
    agentId: t.exposeString('agentId', { nullable: true, description: "The run's agent, for a new suite." }),
    file: t.exposeString('file', { description: "Where `entry` expects `content`, from the suite's folder." }),
    entry: t.exposeString('entry', { description: "The YAML to add to the suite's `cases`." }),
    content: t.exposeString('content', { description: 'The recording with its files and look-ups, redacted.' }),
    parts: t.field({
      type: [CasePartRef],
      description: 'What it holds that may be private.',
      extensions: { unpaged: true },
      resolve: ({ parts }) => parts,
    }),
    leftOut: t.exposeStringList('leftOut', { description: 'The files that it does not need, or was to leave out.' }),
    hiddenValues: t.exposeInt('hiddenValues', { description: 'How many different values were redacted.' }),
    notes: t.exposeStringList('notes', { description: 'What else bears on how it will run.' }),
  }),
});

const MakeCaseInput = builder.inputType('MakeCaseInput', {
  description: 'What to make a case of: a run, an experiment, or both where the experiment is about several runs.',
  fields: (t) => ({
    runId: t.id({ description: 'The run.' }),
    experimentId: t.id({ description: 'An experiment, whose expectations the case takes.' }),
    name: t.string({ description: "Left out, the start of the user's message." }),
    expect: t.field({ type: [ExpectationInput], description: 'What ought to happen.' }),
    keep: t.stringList({
      description: 'Memory and personal files to keep though the run did not use them. Takes patterns.',
    }),
    leaveOut: t.stringList({ description: 'Files and folders to leave out. Takes patterns.' }),
  }),
});

const MakeCasePayload = payloadOf<{ case: SuiteCase }>('makeCase', (t) => ({
  case: t.field({ type: SuiteCaseRef, nullable: true, description: 'The case.', resolve: (payload) => payload.case }),
}));

builder.mutationField('makeCase', (t) =>
  t.field({
    type: MakeCasePayload,
    description: 'Makes a run into a case for a suite. The caller writes the files. Needs the token.',
    // It reads a whole run, as a fork's plan does.
    extensions: { cost: 2000 },
    args: { input: t.arg({ type: MakeCaseInput, required: true, description: 'The run and its expectations.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({
        case: await suiteCaseOf(context, given({ ...input, expect: expectationsOf(input.expect) })),
      })),
  }),
);

const NoteCaseSavedPayload = payloadOf<{ run: DebugRun }>('noteCaseSaved', (t) => ({
  run: t.field({ type: RunRef, nullable: true, description: 'The run, now pinned.', resolve: ({ run }) => run }),
}));

builder.mutationField('noteCaseSaved', (t) =>
  t.field({
    type: NoteCaseSavedPayload,
    description:
      'Pins the run, and has later fixes of its agent checked against the case until it is unpinned. Needs the token.',
    extensions: { cost: 2000 },
    args: { input: t.arg({ type: MakeCaseInput, required: true, description: 'What `makeCase` was given.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({
        run: await noteCaseSaved(context, given({ ...input, expect: expectationsOf(input.expect) })),
      })),
  }),
);
