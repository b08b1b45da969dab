import type { InputObjectRef } from '@pothos/core';
import { z } from 'zod';
import { CONDITIONS } from '../../src/experiments/expectations/conditions.ts';
import { DEFAULT_BUDGET, DEFAULT_REPEAT, MAX_TRIALS } from '../../src/experiments/running/request.ts';
import { defined, own } from '../../src/model/json.ts';
import { builder, type Types } from '../builder.ts';
import { ForkEditsInput, forkPathOf, forkSettingsOf, ModelInput, ToolPolicyInput } from '../operations/fork-input.ts';
import { RunStatusEnum } from '../types/enums.ts';
import type { PathOf } from '../types/user-error.ts';

const AGENT_ID = 'For an imported run: the local agent that lends its system prompt, tools and credentials.';
const TOOL_POLICIES =
  'A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`.';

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
      Object.entries(CONDITIONS).map(([name, { schema, help, needs }]) => {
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
  description: 'Hard limits on a whole experiment.',
  fields: (t) => ({
    maxTrials: t.int({
      description: `Void ones count too. At first ${DEFAULT_BUDGET.maxTrials}, and at most ${MAX_TRIALS}.`,
    }),
    maxTokens: t.int({ description: `Cached ones and a judge's count too. At first ${DEFAULT_BUDGET.maxTokens}.` }),
    maxCost: t.float({
      description: `In US dollars, where the host knows the model's prices. At first ${DEFAULT_BUDGET.maxCost}.`,
    }),
    maxDurationMs: t.int({ description: `The time that it may run for. At first ${DEFAULT_BUDGET.maxDurationMs}.` }),
  }),
});

const VariantInput = builder.inputType('VariantInput', {
  description: 'One way to run a trial. With only a label, the run is tried again as it was.',
  fields: (t) => ({
    label: t.string({ description: 'A name for it.' }),
    model: t.field({ type: ModelInput, description: "Left out, the source's model is called live." }),
    edits: t.field({ type: ForkEditsInput, description: 'Changes made at the cut, the system prompt among them.' }),
    toolPolicies: t.field({ type: [ToolPolicyInput], description: TOOL_POLICIES }),
    laterTurns: t.int({ description: "How many of the session's following user messages a trial goes on to answer." }),
    maxSteps: t.int({ description: "The most model calls of a trial. Left out, twice the source's, and at least 50." }),
    timeoutMs: t.int({ description: "A trial's time limit. Left out, that of a fork." }),
    promptVersion: t.string({ description: "A label for the trials' runs." }),
    agentId: t.string({ description: AGENT_ID }),
  }),
});

export const StartExperimentInput = builder.inputType('StartExperimentInput', {
  description: 'Each variant is run `repeat` times from each cut.',
  fields: (t) => ({
    checkpointId: t.id({ description: 'The cut: the checkpoint that trials are forked from.' }),
    checkpointIds: t.idList({ description: 'Further cuts, in the same run.' }),
    expect: t.field({
      type: [ExpectationInput],
      description: 'A trial passes if it meets them all. With none, it passes if it completes.',
    }),
    variants: t.field({ type: [VariantInput], description: 'Left out, there is one, which changes nothing.' }),
    repeat: t.int({ description: `Left out, ${DEFAULT_REPEAT}.` }),
    budget: t.field({ type: BudgetInput, description: 'What it may spend.' }),
  }),
});

export const StartBlameInput = builder.inputType('StartBlameInput', {
  description: 'A run that went wrong, and what ought to have happened.',
  fields: (t) => ({
    runId: t.id({ required: true, description: 'The run.' }),
    expect: t.field({ type: [ExpectationInput], required: true, description: 'The run must miss at least one.' }),
    budget: t.field({ type: BudgetInput, description: 'What the search may spend.' }),
    model: t.field({
      type: ModelInput,
      description: "Left out, the run's own model is called. The mode must be `LIVE`.",
    }),
    toolPolicies: t.field({ type: [ToolPolicyInput], description: TOOL_POLICIES }),
    maxSteps: t.int({ description: "The most model calls of a trial. Left out, twice the run's, and at least 50." }),
    timeoutMs: t.int({ description: "A trial's time limit. Left out, that of a fork." }),
    agentId: t.string({ description: AGENT_ID }),
  }),
});

/** In GraphQL a null means left out. Only the top level is cleared: a null inside a JSON value is data. */
export const given = (input: object | null | undefined): Record<string, unknown> =>
  Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value != null));

export const expectationsOf = (inputs: (typeof ExpectationInput.$inferInput)[] | null | undefined): unknown[] =>
  (inputs ?? []).map(({ toolUsed, ...rest }) => given({ ...rest, toolUsed: toolUsed && given(toolUsed) }));

/** The service checks these requests. */
export function comparisonRequestOf(input: typeof StartExperimentInput.$inferInput): unknown {
  const { checkpointId, checkpointIds, expect, variants, repeat, budget } = input;
  return given({
    checkpointIds: [...(checkpointId == null ? [] : [checkpointId]), ...(checkpointIds ?? [])],
    expect: expectationsOf(expect),
    variants: variants?.map(({ label, ...settings }) => given({ label, settings: defined(forkSettingsOf(settings)) })),
    repeat,
    budget: given(budget),
  });
}

export function blameRequestOf({ runId, expect, budget, ...settings }: typeof StartBlameInput.$inferInput): unknown {
  return { runId, expect: expectationsOf(expect), budget: given(budget), settings: defined(forkSettingsOf(settings)) };
}

export const experimentPathOf: PathOf = (field) => {
  const [, variant = '', rest = field] = /^(variants\.\d+\.)(.+)$/.exec(field) ?? [];
  return [...variant.split('.').filter(Boolean), ...forkPathOf(rest)];
};
