import type { Loaders } from '../../src/app/loaders.ts';
import { DEFAULT_MAX_LIVE_STEPS } from '../../src/fork/decide/transition.ts';
import { MAX_LATER_TURNS } from '../../src/fork/prepare/parse-config.ts';
import { DEFAULT_TIMEOUT_MS } from '../../src/fork/run/lifetime.ts';
import { UserError } from '../../src/model/errors.ts';
import type { ForkConfig, Mock, Rule, ToolPolicy } from '../../src/model/fork-config.ts';
import { defined } from '../../src/model/json.ts';
import { builder } from '../builder.ts';
import { MissActionEnum, ModelModeEnum, SystemPromptSourceEnum, ToolPolicyEnum } from '../types/enums.ts';
import type { PathOf } from '../types/user-error.ts';

const CALL_ID = "A ToolCall's `id`, or the `callId` that the model gave it.";
const RESULT = 'A string is the text; `{ content: [...] }` is taken as it is; any other value is sent as JSON text.';

export const LOOKUPS =
  'The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty.';

export const ModelInput = builder.inputType('ModelInput', {
  description: "Where a fork's model outputs come from.",
  fields: (t) => ({
    mode: t.field({
      type: ModelModeEnum,
      required: true,
      defaultValue: 'live',
      description: 'Recorded, live, or one and then the other.',
    }),
    ref: t.string({ description: "The `provider/model` to call in place of the source's." }),
  }),
});

export const ToolPolicyInput = builder.inputType('ToolPolicyInput', {
  description: 'What a fork does with the calls to one tool.',
  fields: (t) => ({
    tool: t.string({
      required: true,
      description: "The tool's name, a pattern such as `tickets__*`, or `*` for each tool that no other entry fits.",
    }),
    policy: t.field({ type: ToolPolicyEnum, description: 'What to do. An entry that only sets `onMiss` needs none.' }),
    result: t.field({ type: 'JSON', description: `For \`MOCK_RESULT\`. ${RESULT}` }),
    isError: t.boolean({ description: 'For `MOCK_RESULT`: the result is an error.' }),
    args: t.field({
      type: 'JSON',
      description:
        "Only calls whose arguments include these; the others go by the tool's other entry, or `*`. In a string, `*` stands for any text.",
    }),
    onMiss: t.field({ type: MissActionEnum, description: "For these calls, in place of the fork's `onMiss`." }),
  }),
});

export const MessageEditInput = builder.inputType('MessageEditInput', {
  description: 'Replaces the text of a message. Its tool calls, images and thinking stay.',
  fields: (t) => ({
    index: t.int({ required: true, description: "The message's `index` in the checkpoint's context." }),
    text: t.string({ required: true, description: 'The new text.' }),
  }),
});

const ToolResultEditInput = builder.inputType('ToolResultEditInput', {
  description:
    "Replaces a result that stands at the fork point. For one from an earlier turn, give that run's ToolCall.",
  fields: (t) => ({
    toolCallId: t.id({ required: true, description: CALL_ID }),
    result: t.field({ type: 'JSON', required: true, description: RESULT }),
    isError: t.boolean({ description: 'The result is an error.' }),
  }),
});

const ToolArgsEditInput = builder.inputType('ToolArgsEditInput', {
  description: 'Replaces the arguments of a call that is pending at the fork point.',
  fields: (t) => ({
    toolCallId: t.id({ required: true, description: CALL_ID }),
    args: t.field({ type: 'JSON', required: true, description: 'The new arguments, whole.' }),
  }),
});

const SystemPromptInput = builder.inputType('SystemPromptInput', {
  description: "Chooses a fork's system prompt.",
  fields: (t) => ({
    source: t.field({ type: SystemPromptSourceEnum, required: true, description: 'Where it comes from.' }),
    text: t.string({ description: 'For `GIVEN`.' }),
  }),
});

const FileEditInput = builder.inputType('FileEditInput', {
  description:
    "Changes one of the fork's files, wherever its text reaches the model. The real file stays as it is. Give one of `text`, `append` and `current`.",
  fields: (t) => ({
    path: t.string({
      required: true,
      description: "From the workspace's root. A skill that lies elsewhere has its full path.",
    }),
    text: t.string({ description: 'Its whole new text.' }),
    append: t.string({ description: 'Lines to add at its end.' }),
    current: t.boolean({ description: 'Take the file as it is today.' }),
  }),
});

export const ForkEditsInput = builder.inputType('ForkEditsInput', {
  description: 'Changes made at the fork point.',
  fields: (t) => ({
    messages: t.field({ type: [MessageEditInput], description: 'Messages to replace.' }),
    toolResults: t.field({ type: [ToolResultEditInput], description: 'Results to replace.' }),
    toolArgs: t.field({ type: [ToolArgsEditInput], description: 'Arguments to replace.' }),
    files: t.field({ type: [FileEditInput], description: 'Files to change, in order.' }),
    userMessage: t.string({ description: 'A user message to add before the next model call.' }),
    systemPrompt: t.field({ type: SystemPromptInput, description: 'The system prompt. Left out, the recorded one.' }),
  }),
});

export const ForkRunInput = builder.inputType('ForkRunInput', {
  description: 'Where to fork, and what to change.',
  fields: (t) => ({
    checkpointId: t.id({ required: true, description: 'The checkpoint to fork from.' }),
    model: t.field({ type: ModelInput, description: "Left out, the source's model is called live." }),
    toolPolicies: t.field({
      type: [ToolPolicyInput],
      description:
        'A tool with no policy is isolated where that is possible and the caller has the token, and reused otherwise.',
    }),
    onMiss: t.field({
      type: MissActionEnum,
      description:
        'For a call that the recording lacks. Left out, `APPROXIMATE`, or `ERROR` if `*` is given as `REUSE_RESULT`.',
    }),
    lookups: t.stringList({ description: LOOKUPS }),
    edits: t.field({ type: ForkEditsInput, description: 'Changes made at the fork point.' }),
    laterTurns: t.int({
      description: `How many of the session's following user messages the fork goes on to answer, at most ${MAX_LATER_TURNS}.`,
    }),
    intoParent: t.boolean({
      description:
        "For a sub-agent's run: then fork the parent's run that took its answer, with the new answer. `laterTurns` are then the parent's.",
    }),
    step: t.boolean({ description: 'Pause before its first call, to step from there with `resume`. Needs the token.' }),
    promptVersion: t.string({ description: 'A label.' }),
    debugContext: t.boolean({
      description: 'Whether the debug context block follows the system prompt. Left out, it does.',
    }),
    maxSteps: t.int({
      description: `The most model calls after the fork point. Left out, ${DEFAULT_MAX_LIVE_STEPS} live ones and any number of replayed ones.`,
    }),
    timeoutMs: t.int({ description: `The time limit. Left out, ${DEFAULT_TIMEOUT_MS}.` }),
    agentId: t.string({
      description:
        'For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime.',
    }),
  }),
});

export type ForkInput = typeof ForkRunInput.$inferInput;

/** In GraphQL a null means left out. Only the top level is cleared: a null inside a JSON value is data. */
export function withoutNulls<T extends object>(input: T): { [Key in keyof T]: Exclude<T[Key], null> } {
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value != null)) as never;
}

function policiesOf(
  entries: NonNullable<ForkInput['toolPolicies']>,
): Pick<ForkConfig, 'toolPolicyMap' | 'mocks' | 'rules'> {
  const policies = new Map<string, ToolPolicy>();
  const mocks: Mock[] = [];
  const rules: unknown[] = [];
  for (const [n, entry] of entries.entries()) {
    const { tool, policy, onMiss, args, ...mock } = withoutNulls(entry);
    const refuse = (name: string, problem: string): UserError =>
      new UserError('INVALID_INPUT', `toolPolicies.${n}.${name}: ${problem}`, `toolPolicies.${n}.${name}`);
    const [stray] = policy === 'mock_result' ? [] : Object.keys(mock);
    if (!policy && !onMiss) throw refuse('policy', 'give a policy or onMiss');
    if (stray) throw refuse(stray, 'only MOCK_RESULT takes this');
    if (policy === 'mock_result' && mock.result === undefined) throw refuse('result', 'MOCK_RESULT needs a result');
    if (policy === 'mock_result') mocks.push(defined({ tool, args, ...mock }) as Mock);
    const limited = args === undefined || policy === 'mock_result' ? undefined : policy;
    if (limited || onMiss) rules.push(defined({ tool, args, policy: limited, onMiss }));
    if (args !== undefined || !policy) continue;
    if (policies.has(tool)) throw refuse('tool', `"${tool}" has a policy already`);
    policies.set(tool, policy);
  }
  return {
    toolPolicyMap: Object.fromEntries(policies),
    ...(mocks.length > 0 && { mocks }),
    ...(rules.length > 0 && { rules: rules as Rule[] }),
  };
}

/** What an input asks to change, in the terms of `POST /fork`. It has policies only if the input does. */
export function forkSettingsOf(input: Omit<ForkInput, 'checkpointId'>): Record<string, unknown> {
  const { model, toolPolicies, edits, ...rest } = withoutNulls(input);
  const { systemPrompt, toolResults, files, ...otherEdits } = withoutNulls(edits ?? {});
  return {
    ...(model && { modelOverride: withoutNulls(model) }),
    ...(toolPolicies && policiesOf(toolPolicies)),
    ...(edits && {
      edits: {
        ...otherEdits,
        systemPrompt: systemPrompt && withoutNulls(systemPrompt),
        toolResults: toolResults?.map(withoutNulls),
        files: files?.map((file) => withoutNulls({ ...file, current: file.current || null })),
      },
    }),
    ...rest,
  };
}

/** The same request as the body of `POST /fork`. The service checks it. */
export async function forkConfigOf({ checkpointId, ...input }: ForkInput, loaders: Loaders): Promise<unknown> {
  const checkpoint = await loaders.checkpoint(checkpointId);
  if (!checkpoint) {
    throw new UserError('NOT_FOUND', `checkpointId: there is no checkpoint "${checkpointId}"`, 'checkpointId');
  }
  return {
    sourceRunId: checkpoint.runId,
    sourceCheckpointId: checkpointId,
    ...forkSettingsOf(input),
  };
}

export const forkPathOf: PathOf = (field) => {
  const [head = '', ...tail] = field.split('.');
  if (head === 'sourceRunId' || head === 'sourceCheckpointId') return ['checkpointId'];
  if (['toolPolicyMap', 'mockResults', 'mocks', 'rules'].includes(head)) return ['toolPolicies'];
  return [head === 'modelOverride' ? 'model' : head, ...tail];
};
