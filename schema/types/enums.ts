import type { EnumRef } from '@pothos/core';
import { BASES, BASIS_NAMES, type Basis } from '../../src/model/basis.ts';
import type { CallRoute } from '../../src/model/call-target.ts';
import type { Boundary, Origin } from '../../src/model/checkpoint.ts';
import type { MissAction, ModelMode, SystemPromptSource, ToolPolicy } from '../../src/model/fork-config.ts';
import type { ForkEndReason, RunMode, RunStatus } from '../../src/model/run.ts';
import { builder, type Types } from '../builder.ts';

/** The values are the model's own, in capitals. The type makes sure that each is described. */
export function enumOf<Value extends string>(
  name: string,
  description: string,
  values: Record<Value, string>,
): EnumRef<Types, Value> {
  const entries = Object.entries<string>(values).map(([value, about]) => [
    value.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase(),
    { value, description: about },
  ]);
  return builder.enumType(name, { description, values: Object.fromEntries(entries) }) as unknown as EnumRef<
    Types,
    Value
  >;
}

export const RunModeEnum = enumOf<RunMode>('RunMode', 'Where a run comes from.', {
  live: 'Recorded in this gateway.',
  fork: 'Forked from another run.',
  import: 'Read from a file.',
});

export const RunStatusEnum = enumOf<RunStatus>('RunStatus', 'How a run stands.', {
  running: 'Under way.',
  completed: 'Ended normally.',
  failed: "Ended with an error, such as a provider's.",
  aborted: 'Stopped on purpose: by a user, or at a limit of a fork.',
  interrupted: 'Its end was not seen: the recorder stopped, or its file breaks off.',
});

export const BoundaryEnum = enumOf<Boundary>('Boundary', 'The moment that a checkpoint holds.', {
  before_prompt_build: 'An attempt begins.',
  before_model_call: 'The model is about to be called.',
  after_model_call: 'The model has answered.',
  before_tool_call: 'A tool is about to be called.',
  after_tool_call: 'A tool has answered.',
  agent_end: 'The run is over.',
});

export const OriginEnum = enumOf<Origin>('Origin', 'What became of a step.', {
  LIVE: 'It really happened.',
  INHERITED: "It lies before the fork point, and is the source's.",
  REPLAYED: 'It was answered from the recording.',
  MOCKED: 'It was answered with a given result.',
  FORBIDDEN: 'It did not run, and the model got an error.',
  EDITED: 'It was changed at the fork point.',
});

export const BasisEnum = enumOf(
  'Basis',
  "What a tool call's answer rests on, or why it has none.",
  Object.fromEntries(BASIS_NAMES.map((basis) => [basis, BASES[basis].description])) as Record<Basis, string>,
);

export const CallRouteEnum = enumOf<CallRoute>('CallRoute', 'A way to call tools other than by name.', {
  tool_search: "The model reached the tool through Tool Search's wrapper.",
  code_mode: 'The call is a script that calls tools itself.',
});

export const ModelModeEnum = enumOf<ModelMode>('ModelMode', "Where a fork's model outputs come from.", {
  captured: 'The recorded outputs, in order, whatever the context has become.',
  live: 'A real model.',
  auto: 'The recorded outputs while the context equals the recording, then a real model.',
});

export const ToolPolicyEnum = enumOf<ToolPolicy>('ToolPolicy', 'What a fork does with a call to a tool.', {
  re_execute: "Really runs it, with the source's authority.",
  reuse_result: 'Answers with the recorded result of the same call.',
  mock_result: 'Answers with a given result.',
  forbid_replay: 'Answers with an error.',
  isolate: 'Runs a file tool or the shell in a private copy of the files at the fork point, and reuses any other tool.',
});

export const MissActionEnum = enumOf<MissAction>(
  'MissAction',
  'What a reused call gets when no recorded call matches it.',
  {
    approximate: "A look-up gets a similar call's result, and an effect a dry run. Any other call gets an error.",
    error: 'The model gets an error.',
    stop: 'The fork ends.',
    execute: 'The tool really runs.',
  },
);

export const SystemPromptSourceEnum = enumOf<SystemPromptSource>(
  'SystemPromptSource',
  "Where a fork's system prompt comes from.",
  {
    recorded: "The source's.",
    given: 'The given text.',
    current: "Today's agent: its instruction files, skills, memory and tool descriptions, in tool results too.",
  },
);

export const ForkEndReasonEnum = enumOf<ForkEndReason>('ForkEndReason', 'Why a fork ended.', {
  finished: 'A live model gave its last answer.',
  repeated_source: 'It replayed the recording to its end, and ended as the source did.',
  outputs_exhausted: 'The recording breaks off.',
  model_error: 'The provider gave an error.',
  settled: 'It was a trial, and no further step could have changed its verdict.',
  tool_miss: 'A reused call had no record, and `onMiss` was `STOP`.',
  max_steps: 'It reached `maxSteps`.',
  time_limit: 'It reached its time limit.',
  resource_limit: 'Its private copy took too much disk or memory, or too many processes: see `limit`.',
  cancelled: 'It was cancelled.',
  shutdown: 'The service stopped.',
  error: "Something else went wrong: see the run's `error`.",
});
