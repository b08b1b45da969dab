import { answeredIn, suggestedExpectation } from '../../src/app/turns.ts';
import { rateOf } from '../../src/experiments/statistics.ts';
import type { Blame, BlameSide, BlameVerdict, GuessResult } from '../../src/model/experiment.ts';
import type { BlameCause, GuessSource, GuessState, Place, TextEdit } from '../../src/model/guess.ts';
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
  skill: 'Text in a skill.',
  file: 'Text in a file that the agent read.',
  tool_description: "A tool's description.",
  model: 'The model: another one passes.',
  missing_instruction: 'An instruction that the agent lacked.',
  lost_rule: 'A rule that the host cut from the prompt, or that a compaction dropped.',
});

const SourceEnum = enumOf<GuessSource>('GuessSource', 'What suggested a change.', {
  last_good_run: 'It undoes what has changed since a like request last went well.',
  repeated_text: 'It removes text that the wrong call or reply repeats.',
  lost_rule: 'It puts back a rule that did not reach the model.',
  other_model: 'The agent is configured to use that model too.',
  proposer: 'A model proposed it after reading the run.',
  search: 'No guess held, and the blind search found it.',
});

const StateEnum = enumOf<GuessState>('GuessState', 'How far a guess has come.', {
  untried: 'It has had no trial.',
  screening: 'It has had its first few trials.',
  confirming: 'One of those passed, and it is being tested on fresh pairs.',
  proved: 'The fresh pairs bore it out.',
  dropped: 'It does not help.',
  untestable: 'Too many of its trials were invalid.',
});

const PlaceRef = builder.objectRef<Place>('BlamePlace').implement({
  description: 'Where the text of a cause stands.',
  fields: (t) => ({
    location: t.exposeString('location', { description: 'In words.' }),
    text: t.exposeString('text', { description: 'The text.' }),
    path: t.exposeString('path', { nullable: true, description: 'The file that holds it.' }),
    line: t.exposeInt('line', { nullable: true, description: 'Where it starts in that file, counted from 1.' }),
  }),
});

const TextEditRef = builder.objectRef<TextEdit>('TextEdit').implement({
  description: 'Replaces whole lines of a file.',
  fields: (t) => ({
    path: t.exposeString('path', { description: "From the workspace's root, or absolute for a file outside it." }),
    oldText: t.exposeString('oldText', { description: 'Empty where lines are only added.' }),
    newText: t.exposeString('newText', { description: 'Empty where lines are only removed.' }),
    line: t.exposeInt('line', { nullable: true, description: 'Where it was in the recorded file, counted from 1.' }),
  }),
});

export const SideRef = builder.objectRef<BlameSide>('BlameSide').implement({
  description: 'The fresh trials on one side of the cause. Those by which the search chose it are not among them.',
  fields: (t) => ({
    label: t.exposeString('label', { description: 'Such as "from before step 3".' }),
    passed: t.exposeInt('passed', { description: 'How many passed.' }),
    failed: t.exposeInt('failed', { description: 'How many failed.' }),
    passRate: t.field({ type: RateRef, nullable: true, description: 'Null while there are none.', resolve: rateOf }),
  }),
});

const GuessRef = builder.objectRef<GuessResult>('Guess').implement({
  description: 'A change that a search tries before it searches blindly.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Such as "without AGENTS.md, line 7".' }),
    source: t.expose('source', { type: SourceEnum, description: 'What suggested it.' }),
    state: t.expose('state', { type: StateEnum, description: 'How far it has come.' }),
    changed: t.expose('changed', { type: SideRef, description: 'Its fresh trials, or else its first ones.' }),
    control: t.expose('control', { type: SideRef, description: 'The reruns with no change.' }),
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
    name: t.exposeString('name', { nullable: true, description: 'The change under which reruns pass, in words.' }),
    source: t.expose('source', { type: SourceEnum, nullable: true, description: 'What suggested that change.' }),
    places: t.field({
      type: [PlaceRef],
      description: 'All the text that the change takes out, or else puts in. `text` and `location` are of the first.',
      resolve: ({ places, location, text, path, line }) =>
        places ?? (location === undefined || text === undefined ? [] : [{ location, text, path, line }]),
    }),
    edits: t.field({
      type: [TextEditRef],
      description: 'The change as edits to files, as far as files can hold it.',
      resolve: ({ edits = [] }) => edits,
    }),
    subagentRun: t.field({
      type: RunRef,
      nullable: true,
      description: 'The run of the sub-agent in which the cause lies, if it does.',
      resolve: ({ subagentRunId }, _, { loaders }) => loaders.run(subagentRunId),
    }),
    mayImprove: t.boolean({
      description: 'Whether more trials have a fair chance to improve the answer. If not, more budget would be wasted.',
      resolve: ({ mayImprove = true }) => mayImprove,
    }),
    guesses: t.field({
      type: [GuessRef],
      description: 'What it guessed, in the order of trying.',
      resolve: ({ guesses = [] }) => guesses,
    }),
    withoutCause: t.expose('withoutCause', {
      type: SideRef,
      nullable: true,
      description: 'The reruns from before the step, or with the change.',
    }),
    withCause: t.expose('withCause', {
      type: SideRef,
      nullable: true,
      description: 'The reruns from after the step, or as recorded. Null for the last step.',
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

builder.objectFields(RunRef, (t) => ({
  suggestedExpectation: t.string({
    nullable: true,
    description: "Where the user's next message was a correction: a sentence to offer as the `rubric` of a search.",
    resolve: (run, _, context) => suggestedExpectation(context, run),
  }),
  answeredIn: t.field({
    type: RunRef,
    nullable: true,
    description: "For a run that delegated: the later turn that took the sub-agent's answer and replied to the user.",
    resolve: (run, _, context) => answeredIn(context, run),
  }),
}));
