import type { InputFieldBuilder, InputObjectRef } from '@pothos/core';
import { z } from 'zod';
import {
  CONDITION_NAMES,
  CONDITION_SYNTAX,
  DEFAULT_BUDGET,
  DEFAULT_REPEAT,
  MAX_TRIALS,
} from '../../src/client/experiments.ts';
import { CONDITIONS } from '../../src/experiments/expectations/conditions.ts';
import { TRIALS_AT_ONCE } from '../../src/experiments/running/request.ts';
import { defined, own } from '../../src/model/json.ts';
import { builder, type Types } from '../builder.ts';
import {
  ForkEditsInput,
  forkPathOf,
  forkSettingsOf,
  LOOKUPS,
  ModelInput,
  ToolPolicyInput,
} from '../operations/fork-input.ts';
import { RunStatusEnum } from '../types/enums.ts';
import type { PathOf } from '../types/user-error.ts';

const AGENT_ID =
  'For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime.';
const ToolUsedInput = builder.inputType('ToolUsedInput', {
  description: 'A call to look for.',
  fields: (t) => ({
    name: t.string({ required: true, description: "The tool's name, or a pattern such as `tickets__*`." }),
    args: t.field({
      type: 'JSON',
      description: 'Arguments that the call must have. It may have others too. In a string, `*` stands for any text.',
    }),
  }),
});

const FileContainsInput = builder.inputType('FileContainsInput', {
  description: 'A text to look for in a file.',
  fields: (t) => ({
    path: t.string({ required: true, description: "From the workspace's root." }),
    text: t.string({ required: true, description: 'The text.' }),
  }),
});

const SCALARS: Record<string, 'String' | 'Int' | 'Float' | 'Boolean' | ['String']> = {
  string: 'String',
  integer: 'Int',
  number: 'Float',
  boolean: 'Boolean',
  array: ['String'],
};

/** The conditions whose value is neither a scalar nor a list of strings. */
const NAMED_TYPES = { status: RunStatusEnum, toolUsed: ToolUsedInput, fileContains: FileContainsInput };

function typeOfCondition(name: string, schema: z.ZodType) {
  const type =
    own<(typeof NAMED_TYPES)[keyof typeof NAMED_TYPES]>(NAMED_TYPES, name) ??
    SCALARS[String(z.toJSONSchema(schema).type)];
  if (!type) throw new Error(`The condition "${name}" needs an input type.`);
  return type;
}

type Fields = Record<string, unknown>;

export const ExpectationInput: InputObjectRef<Types, Fields> = builder.inputRef<Fields>('ExpectationInput').implement({
  description: 'What ought to happen: exactly one condition, and any of `not`, `ignoreCase` and `judge`.',
  fields: (t) => ({
    ...Object.fromEntries(
      CONDITION_NAMES.map((name) => {
        const { schema, help } = CONDITION_SYNTAX[name];
        const { needs } = CONDITIONS[name];
        const description = needs === 'calls' || needs === 'ending' ? help : `${help} Needs the token.`;
        return [name, t.field({ type: typeOfCondition(name, schema), description })];
      }),
    ),
    judge: t.string({ description: "The `provider/model` that judges the rubric. Left out, the source run's model." }),
    not: t.boolean({ description: 'The condition must not hold.' }),
    ignoreCase: t.boolean({ description: 'For conditions on text.' }),
  }),
});

export const BudgetInput = builder.inputType('BudgetInput', {
  description: 'Hard limits on a whole experiment. A check gets the defaults once for each of its runs.',
  fields: (t) => ({
    maxTrials: t.int({
      description: `Invalid ones count too. At first ${DEFAULT_BUDGET.maxTrials}, and at most ${MAX_TRIALS}.`,
    }),
    maxTokens: t.int({ description: `Cached ones and a judge's count too. At first ${DEFAULT_BUDGET.maxTokens}.` }),
    maxCost: t.float({
      description: `In US dollars. It is refused if the host lacks a model's prices. At first ${DEFAULT_BUDGET.maxCost}.`,
    }),
    maxDurationMs: t.int({ description: `The time that it may run for. At first ${DEFAULT_BUDGET.maxDurationMs}.` }),
  }),
});

/** What every kind of experiment takes, at its start and at a resume. */
export const termsFields = (t: InputFieldBuilder<Types, 'InputObject'>) => ({
  budget: t.field({
    type: BudgetInput,
    description: 'What it may spend in all. At a resume, limits that are left out stay.',
  }),
  toolPolicies: t.field({
    type: [ToolPolicyInput],
    description:
      'For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`.',
  }),
  lookups: t.stringList({ description: LOOKUPS }),
});

const trialFields = (t: InputFieldBuilder<Types, 'InputObject'>) => ({
  model: t.field({
    type: ModelInput,
    description: "Left out, the run's own model is called. The mode must be `LIVE`.",
  }),
  maxSteps: t.int({ description: "The most model calls of a trial. Left out, twice the run's, and at least 50." }),
  timeoutMs: t.int({ description: "A trial's time limit. Left out, that of a fork." }),
  agentId: t.string({ description: AGENT_ID }),
});

const VariantInput = builder.inputType('VariantInput', {
  description: 'One way to run a trial. With only a label, the run is tried again as it was.',
  fields: (t) => ({
    label: t.string({ description: 'A name for it.' }),
    model: t.field({ type: ModelInput, description: "Left out, the source's model is called live." }),
    edits: t.field({
      type: ForkEditsInput,
      description: 'Changes made at the fork point, the system prompt among them.',
    }),
    toolPolicies: t.field({ type: [ToolPolicyInput], description: "For this variant alone, over the experiment's." }),
    laterTurns: t.int({ description: "How many of the session's following user messages a trial goes on to answer." }),
    maxSteps: t.int({ description: "The most model calls of a trial. Left out, twice the source's, and at least 50." }),
    timeoutMs: t.int({ description: "A trial's time limit. Left out, that of a fork." }),
    promptVersion: t.string({ description: "A label for the trials' runs." }),
    agentId: t.string({ description: AGENT_ID }),
  }),
});

export const StartExperimentInput = builder.inputType('StartExperimentInput', {
  description: 'Each variant is run `repeat` times from each fork point.',
  fields: (t) => ({
    checkpointId: t.id({ description: 'The fork point: the checkpoint that trials are forked from.' }),
    checkpointIds: t.idList({ description: 'Further fork points, in the same run.' }),
    expect: t.field({
      type: [ExpectationInput],
      description: 'A trial passes if it meets them all. With none, it passes if it completes.',
    }),
    variants: t.field({ type: [VariantInput], description: 'Left out, there is one, which changes nothing.' }),
    repeat: t.int({ description: `Left out, ${DEFAULT_REPEAT}.` }),
    ...termsFields(t),
  }),
});

export const StartBlameInput = builder.inputType('StartBlameInput', {
  description: 'A run that went wrong, and what ought to have happened.',
  fields: (t) => ({
    runId: t.id({ required: true, description: 'The run.' }),
    expect: t.field({ type: [ExpectationInput], required: true, description: 'The run must miss at least one.' }),
    ...termsFields(t),
    ...trialFields(t),
  }),
});

const CheckCaseInput = builder.inputType('CheckCaseInput', {
  description: 'A run to check, with what holds for it alone.',
  fields: (t) => ({
    runId: t.id({ required: true, description: 'The run.' }),
    name: t.string({ description: 'A name for it.' }),
    expect: t.field({
      type: [ExpectationInput],
      description: 'With any, it is judged by expectations alone, since its recording may be the failure.',
    }),
    ignoreCalls: t.boolean({
      description:
        'With `true`, only its status is compared with the recording. With `false` everything is, whatever it expects.',
    }),
  }),
});

export const StartFixInput = builder.inputType('StartFixInput', {
  description: 'A run that went wrong, what ought to have happened, and what a fix must not break.',
  fields: (t) => ({
    runId: t.id({ required: true, description: 'The run.' }),
    expect: t.field({ type: [ExpectationInput], required: true, description: 'The run must miss at least one.' }),
    cases: t.field({
      type: [CheckCaseInput],
      description: "To check under the edit, beside the agent's saved cases and recent good runs.",
    }),
    except: t.idList({ description: 'Runs not to check, such as those that the fix is meant to change too.' }),
    ...termsFields(t),
    ...trialFields(t),
  }),
});

export const StartCheckInput = builder.inputType('StartCheckInput', {
  description: 'Runs to try again under a change, which by default is the agent as it is today.',
  fields: (t) => ({
    runIds: t.idList({ description: 'The runs.' }),
    cases: t.field({ type: [CheckCaseInput], description: 'Further runs, with names and expectations of their own.' }),
    expect: t.field({ type: [ExpectationInput], description: 'They hold for every run.' }),
    edits: t.field({ type: ForkEditsInput, description: 'The change. With no `systemPrompt`, that is `CURRENT`.' }),
    ...trialFields(t),
    promptVersion: t.string({ description: "A label for the trials' runs." }),
    repeat: t.int({
      description:
        'The first trials of each run. Left out, three, unless one settles it or only the status is compared.',
    }),
    minPassRate: t.float({ description: 'The share of trials that must meet the expectations. Left out, 1.' }),
    control: t.boolean({
      description: 'With `false`, every difference is a change, and no trial runs without the change.',
    }),
    ignoreCalls: t.boolean({ description: 'Only the status and the expectations count.' }),
    runsAtOnce: t.int({ description: `How many runs are checked at once. Left out, ${TRIALS_AT_ONCE}.` }),
    ...termsFields(t),
  }),
});

/** In GraphQL a null means left out. Only the top level is cleared: a null inside a JSON value is data. */
export const given = (input: object | null | undefined): Record<string, unknown> =>
  Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value != null));

export const expectationsOf = (inputs: (typeof ExpectationInput.$inferInput)[] | null | undefined): unknown[] =>
  (inputs ?? []).map(({ toolUsed, ...rest }) => given({ ...rest, toolUsed: toolUsed && given(toolUsed) }));

type TermsInput = Pick<typeof StartBlameInput.$inferInput, keyof ReturnType<typeof termsFields>>;

/** Parts what every kind takes from the rest. The service checks these requests. */
export function termsOf<Input extends TermsInput>({ budget, toolPolicies, lookups, ...rest }: Input) {
  const tools = forkSettingsOf({ toolPolicies: toolPolicies?.length ? toolPolicies : undefined, lookups });
  return [{ budget: given(budget), tools }, rest] as const;
}

export function comparisonRequestOf(input: typeof StartExperimentInput.$inferInput): unknown {
  const [terms, { checkpointId, checkpointIds, expect, variants, repeat }] = termsOf(input);
  return given({
    ...terms,
    checkpointIds: [...(checkpointId == null ? [] : [checkpointId]), ...(checkpointIds ?? [])],
    expect: expectationsOf(expect),
    variants: variants?.map(({ label, ...settings }) => given({ label, settings: defined(forkSettingsOf(settings)) })),
    repeat,
  });
}

export function blameRequestOf(input: typeof StartBlameInput.$inferInput): object {
  const [terms, { runId, expect, ...settings }] = termsOf(input);
  return { ...terms, runId, expect: expectationsOf(expect), settings: defined(forkSettingsOf(settings)) };
}

const casesOf = (cases: (typeof CheckCaseInput.$inferInput)[] | null | undefined): object[] =>
  (cases ?? []).map((item) => given({ ...item, expect: expectationsOf(item.expect) }));

export const fixRequestOf = ({ cases, except, ...input }: typeof StartFixInput.$inferInput): unknown =>
  given({ ...blameRequestOf(input), cases: casesOf(cases), except });

export function checkRequestOf(input: typeof StartCheckInput.$inferInput): unknown {
  const [terms, { runIds, cases, expect, repeat, minPassRate, control, ignoreCalls, runsAtOnce, ...settings }] =
    termsOf(input);
  return {
    ...terms,
    ...given({ repeat, minPassRate, control, ignoreCalls, runsAtOnce }),
    cases: [...casesOf(cases), ...[...new Set(runIds)].map((runId) => ({ runId }))],
    expect: expectationsOf(expect),
    settings: defined(forkSettingsOf(settings)),
  };
}

export const experimentPathOf: PathOf = (field) => {
  const [, variant = '', rest = field] = /^(variants\.\d+\.)(.+)$/.exec(field) ?? [];
  return [...variant.split('.').filter(Boolean), ...forkPathOf(rest)];
};
