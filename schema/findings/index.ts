import { type LocatedFinding, readFindings } from '../../src/app/turns.ts';
import { FINDING_KINDS, HARM_OF } from '../../src/model/finding.ts';
import type { Delivery } from '../../src/model/run.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointConnection, CheckpointRef, RunRef } from '../refs.ts';
import { FindingKindEnum, HarmEnum } from './kind.ts';

const FindingRef = builder.objectRef<LocatedFinding>('Finding').implement({
  description: 'A hint that something went wrong in a run. It is worked out from the recording, with no model.',
  fields: (t) => ({
    kind: t.expose('kind', { type: FindingKindEnum, description: 'What sort of trouble it is.' }),
    harm: t.field({ type: HarmEnum, description: 'What it does to the user.', resolve: ({ kind }) => HARM_OF[kind] }),
    title: t.exposeString('title', { description: 'Its cause, in words that hold for every run that has it.' }),
    expectation: t.field({
      type: 'JSON',
      nullable: true,
      description: 'What the run misses and a good one meets, as a suite has it. Null where no rerun could show it.',
      resolve: ({ expectation }) => expectation,
    }),
    message: t.exposeString('message', { description: 'What happened, in plain words. It can quote recorded text.' }),
    advice: t.exposeString('advice', { description: 'What to try.' }),
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The step to look at first. Null if the run has no steps.',
      resolve: ({ checkpoints }) => checkpoints[0],
    }),
    checkpoints: t.field({
      type: CheckpointConnection,
      description: 'All the steps that show it, in order.',
      args: pageArgs,
      resolve: ({ checkpoints }, args) =>
        listPage(
          args,
          checkpoints.toSorted((a, b) => a.index - b.index),
        ),
    }),
  }),
});

const DeliveryRef = builder.objectRef<Delivery>('Delivery').implement({
  description: 'A message that the host sent to a channel.',
  fields: (t) => ({
    at: t.expose('at', { type: 'DateTime', description: 'When.' }),
    text: t.exposeString('text', { description: 'The message, or the start of a long one.' }),
    afterIndex: t.exposeInt('afterIndex', { description: 'The index of the last checkpoint before it.' }),
  }),
});

builder.objectFields(RunRef, (t) => ({
  findings: t.field({
    type: [FindingRef],
    description:
      'What seems to have gone wrong, the gravest first, and at most ten of a kind. While it runs, only loops.',
    extensions: { cost: 50 },
    resolve: (run, _, context) => readFindings(context, run),
  }),
  findingKinds: t.field({
    type: [FindingKindEnum],
    description:
      'The kinds of its `findings`, as filters and `stats` know them. Reads no content, and can lag a moment.',
    resolve: ({ findingKinds }) => FINDING_KINDS.filter((kind) => findingKinds?.includes(kind)),
  }),
  deliveries: t.field({
    type: [DeliveryRef],
    description:
      'What was sent to a channel, as far as an imported transcript tells. A live run has only an apology that the host wrote.',
    extensions: { unpaged: true },
    resolve: (run) => run.deliveries ?? [],
  }),
}));
