import { rateOf } from '../../src/experiments/statistics.ts';
import type { Blame, BlameCause, BlameSide, BlameVerdict } from '../../src/model/experiment.ts';
import { builder } from '../builder.ts';
import { CheckpointRef, RunRef, ToolCallRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { RateRef } from './results.ts';

const VerdictEnum = enumOf<BlameVerdict>('BlameVerdict', 'How sure a search is.', {
  confirmed: 'Fresh trials on both sides of the cause bore it out.',
  likely: 'One cause stands out, and its fresh trials are not yet enough.',
  inconclusive: 'No cause stands out, and none is named.',
});

const CauseEnum = enumOf<BlameCause>('BlameCause', 'The kind of what made a run fail.', {
  decision: 'A step at which passing reruns chose otherwise.',
  step: "A step, of which the reruns do not tell whether the model's output or a tool's result was at fault.",
  tool_result: "A tool's result.",
  system_prompt: 'Text in the system prompt, such as a line of a workspace file.',
  earlier_turn: 'Text in an earlier turn of the session.',
});

const SideRef = builder.objectRef<BlameSide>('BlameSide').implement({
  description: 'The fresh trials on one side of the cause. Those by which the search chose it are not among them.',
  fields: (t) => ({
    label: t.exposeString('label', { description: 'Such as "from before step 3".' }),
    passed: t.exposeInt('passed', { description: 'How many passed.' }),
    failed: t.exposeInt('failed', { description: 'How many failed.' }),
    passRate: t.field({ type: RateRef, nullable: true, description: 'Null while there are none.', resolve: rateOf }),
  }),
});

export const BlameRef = builder.objectRef<Blame>('Blame').implement({
  description: 'What a search for the cause of a failure has found.',
  fields: (t) => ({
    verdict: t.expose('verdict', { type: VerdictEnum, description: 'How sure it is.' }),
    summary: t.exposeString('summary', { description: 'The answer, in a few plain sentences.' }),
    advice: t.exposeString('advice', { description: 'What to try next.' }),
    cause: t.expose('cause', { type: CauseEnum, nullable: true, description: 'Null while it is inconclusive.' }),
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description: 'The `BEFORE_MODEL_CALL` of the guilty step, if a step is guilty.',
      resolve: ({ checkpointId }, _, { loaders }) => loaders.checkpoint(checkpointId),
    }),
    toolCall: t.field({
      type: ToolCallRef,
      nullable: true,
      description: 'The call whose result holds the guilty text.',
      resolve: ({ toolCallId }, _, { loaders }) => loaders.toolCall(toolCallId),
    }),
    text: t.exposeString('text', { nullable: true, description: 'The guilty lines, if something in the context is.' }),
    location: t.exposeString('location', { nullable: true, description: 'Where they are, in words.' }),
    path: t.exposeString('path', { nullable: true, description: 'The workspace file that holds them.' }),
    line: t.exposeInt('line', {
      nullable: true,
      description: 'Where they start in that file, counted from 1. Null unless the file was recorded.',
    }),
    withoutCause: t.expose('withoutCause', {
      type: SideRef,
      nullable: true,
      description: 'The reruns from before the step, or without the text.',
    }),
    withCause: t.expose('withCause', {
      type: SideRef,
      nullable: true,
      description: 'The reruns from after the step, or with the text. Null for the last step.',
    }),
    pValue: t.exposeFloat('pValue', { nullable: true, description: 'Of the one-sided test between the two.' }),
    passingRun: t.field({
      type: RunRef,
      nullable: true,
      description: 'A fork without the cause that passed.',
      resolve: ({ passingRunId }, _, { loaders }) => loaders.run(passingRunId),
    }),
    failingRun: t.field({
      type: RunRef,
      nullable: true,
      description: 'A fork that failed, to compare it with; or the source, if no fresh trial did.',
      resolve: ({ failingRunId }, _, { loaders }) => loaders.run(failingRunId),
    }),
  }),
});
