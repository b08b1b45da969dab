/* eslint-disable */
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
/** What a tool call's answer rests on, or why it has none. */
export type Basis =
  /** A breakpoint or the host stopped it before it ran. */
  | 'BLOCKED'
  /** It did not run, and got the answer that the tool would most likely have given. */
  | 'DRY_RUN'
  /** Its result was changed at the fork point. */
  | 'EDITED'
  /** The tool really ran. */
  | 'EXECUTED'
  /** The fork did not let it run, so it got an error. */
  | 'FORBIDDEN'
  /** A memory tool's result was worked out from the fork's files. */
  | 'FROM_FILES'
  /** It is waiting at a breakpoint, and has not run. */
  | 'HELD'
  /** It lies before the fork point, and is the source's. */
  | 'INHERITED'
  /** It ran in a private copy of the workspace. */
  | 'ISOLATED'
  /** The recording lacks it, so the real tool was asked, as the user allowed. */
  | 'LOOKED_UP'
  /** The recording has no result for it, so it got an error. */
  | 'MISSED'
  /** It got a result that the user gave. */
  | 'MOCKED'
  /** It got the recorded result of the same call. */
  | 'REUSED'
  /** It is under way. */
  | 'RUNNING'
  /** It got the recorded result of the same question in other words. */
  | 'SIMILAR'
  /** It got a recorded result, though the tool may have answered otherwise here. */
  | 'STALE'
  /** Its run went on or ended with no result for it. */
  | 'UNANSWERED';

/** The moment that a checkpoint holds. */
export type Boundary =
  /** The model has answered. */
  | 'AFTER_MODEL_CALL'
  /** A tool has answered. */
  | 'AFTER_TOOL_CALL'
  /** The run is over. */
  | 'AGENT_END'
  /** The model is about to be called. */
  | 'BEFORE_MODEL_CALL'
  /** An attempt begins. */
  | 'BEFORE_PROMPT_BUILD'
  /** A tool is about to be called. */
  | 'BEFORE_TOOL_CALL';

/** How something in run B relates to run A. */
export type DiffKind =
  /** In run B only. */
  | 'ADDED'
  /** In both, but different. */
  | 'CHANGED'
  /** In run A only. */
  | 'REMOVED'
  /** Alike in both. */
  | 'SAME';

/** Changes one of the fork's files, wherever its text reaches the model. The real file stays as it is. Give one of `text`, `append` and `current`. */
export type FileEditInput = {
  /** Lines to add at its end. */
  append?: string | null | undefined;
  /** Take the file as it is today. */
  current?: boolean | null | undefined;
  /** From the workspace's root. A skill that lies elsewhere has its full path. */
  path: string;
  /** Its whole new text. */
  text?: string | null | undefined;
};

/** A way in which runs often go wrong. */
export type FindingKind =
  /** The first error after the session's model changed, or one over unpaired or empty call ids. */
  | 'BROKEN_BY_CHANGE'
  /** The prompt cache was written again where it could have been read. */
  | 'CACHE_REWRITTEN'
  /** The reply has the markup of a tool call, and no call was made. */
  | 'CALL_AS_TEXT'
  /** The reply reports an action, and no call was made. */
  | 'CLAIMED_WITHOUT_CALL'
  /** The conversation was compacted, or a result was cut before the model saw it. */
  | 'CONTEXT_LOST'
  /** The last try of a tool or a command failed, and the reply does not say so. */
  | 'FAILURE_PASSED_OVER'
  /** A scheduled job or a heartbeat ended as if all were well, though its work failed. */
  | 'FALSE_SUCCESS'
  /** A heartbeat called the model, and found nothing to do. */
  | 'IDLE_HEARTBEAT'
  /** The host cut an instruction file short to fit it into the system prompt. */
  | 'INSTRUCTIONS_CUT'
  /** The agent changed one of its own instruction files or skills. */
  | 'INSTRUCTIONS_REWRITTEN'
  /** The same call, or a cycle of calls, again and again with the same results. */
  | 'LOOP'
  /** A model failed, and another was asked in its place. */
  | 'MODEL_FALLBACK'
  /** The reply is empty, or was cut off at the token limit. */
  | 'NO_WHOLE_ANSWER'
  /** The reply announces work, and the turn ended with no call. */
  | 'PROMISED_WITHOUT_CALL'
  /** One tool gave the same error again and again. */
  | 'REPEATED_ERROR'
  /** The same message went out more than once, or an effect was repeated across attempts. */
  | 'SENT_TWICE';

/** Changes made at the fork point. */
export type ForkEditsInput = {
  /** Files to change, in order. */
  files?: Array<FileEditInput> | null | undefined;
  /** Messages to replace. */
  messages?: Array<MessageEditInput> | null | undefined;
  /** The system prompt. Left out, the recorded one. */
  systemPrompt?: SystemPromptInput | null | undefined;
  /** Arguments to replace. */
  toolArgs?: Array<ToolArgsEditInput> | null | undefined;
  /** Results to replace. */
  toolResults?: Array<ToolResultEditInput> | null | undefined;
  /** A user message to add before the next model call. */
  userMessage?: string | null | undefined;
};

/** Where to fork, and what to change. */
export type ForkRunInput = {
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime. */
  agentId?: string | null | undefined;
  /** The checkpoint to fork from. */
  checkpointId: string | number;
  /** Whether the debug context block follows the system prompt. Left out, it does. */
  debugContext?: boolean | null | undefined;
  /** Changes made at the fork point. */
  edits?: ForkEditsInput | null | undefined;
  /** For a sub-agent's run: then fork the parent's run that took its answer, with the new answer. `laterTurns` are then the parent's. */
  intoParent?: boolean | null | undefined;
  /** How many of the session's following user messages the fork goes on to answer, at most 50. */
  laterTurns?: number | null | undefined;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** The most model calls after the fork point. Left out, 50 live ones and any number of replayed ones. */
  maxSteps?: number | null | undefined;
  /** Left out, the source's model is called live. */
  model?: ModelInput | null | undefined;
  /** For a call that the recording lacks. Left out, `APPROXIMATE`, or `ERROR` if `*` is given as `REUSE_RESULT`. */
  onMiss?: MissAction | null | undefined;
  /** A label. */
  promptVersion?: string | null | undefined;
  /** Pause before its first call, to step from there with `resume`. Needs the token. */
  step?: boolean | null | undefined;
  /** The time limit. Left out, 600000. */
  timeoutMs?: number | null | undefined;
  /** A tool with no policy is isolated where that is possible and the caller has the token, and reused otherwise. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** Replaces the text of a message. Its tool calls, images and thinking stay. */
export type MessageEditInput = {
  /** The message's `index` in the checkpoint's context. */
  index: number;
  /** The new text. */
  text: string;
};

/** What a reused call gets when no recorded call matches it. */
export type MissAction =
  /** A look-up gets a similar call's result, and an effect a dry run. Any other call gets an error. */
  | 'APPROXIMATE'
  /** The model gets an error. */
  | 'ERROR'
  /** The tool really runs. */
  | 'EXECUTE'
  /** The fork ends. */
  | 'STOP';

/** Where a fork's model outputs come from. */
export type ModelInput = {
  /** Recorded, live, or one and then the other. */
  mode?: ModelMode;
  /** The `provider/model` to call in place of the source's. */
  ref?: string | null | undefined;
};

/** Where a fork's model outputs come from. */
export type ModelMode =
  /** The recorded outputs while the context equals the recording, then a real model. */
  | 'AUTO'
  /** The recorded outputs, in order, whatever the context has become. */
  | 'CAPTURED'
  /** A real model. */
  | 'LIVE';

/** What became of a step. */
export type Origin =
  /** It was changed at the fork point. */
  | 'EDITED'
  /** It did not run, and the model got an error. */
  | 'FORBIDDEN'
  /** It lies before the fork point, and is the source's. */
  | 'INHERITED'
  /** It really happened. */
  | 'LIVE'
  /** It was answered with a given result. */
  | 'MOCKED'
  /** It was answered from the recording. */
  | 'REPLAYED';

/** Picks runs. Every condition that is given must hold. */
export type RunFilter = {
  /** Of this agent. */
  agentId?: string | null | undefined;
  /** Only runs with a finding, or none. An idle heartbeat does not count. */
  anyFinding?: boolean | null | undefined;
  /** Only runs in which a call to any tool failed, or none. */
  anyToolFailed?: boolean | null | undefined;
  /** Only background work, such as sub-agents and reviews, or none. */
  background?: boolean | null | undefined;
  /** From this channel. */
  channel?: string | null | undefined;
  /** Only the trials of this experiment. */
  experimentId?: string | number | null | undefined;
  /** In which a call to this tool failed: it gave an error, or an exit code other than 0. */
  failedTool?: string | null | undefined;
  /** With a finding of this kind. */
  finding?: FindingKind | null | undefined;
  /** In a fleet's store: copied from this gateway. */
  gateway?: string | null | undefined;
  /** Leaves out the heartbeats that completed. */
  hideHeartbeats?: boolean | null | undefined;
  /** With the experiments' trials, which are otherwise left out. */
  includeTrials?: boolean | null | undefined;
  /** Only forks, or none. */
  isFork?: boolean | null | undefined;
  /** Of this mode. */
  mode?: RunMode | null | undefined;
  /** Whose last model call went to this `provider/model`, or to this model of any provider. */
  model?: string | null | undefined;
  /** Only the forks of this run. */
  parentRunId?: string | number | null | undefined;
  /** Only pinned runs, or none. */
  pinned?: boolean | null | undefined;
  /** That have this problem. */
  problem?: string | number | null | undefined;
  /** Of this session. A run that has no key goes by its `sessionId`. */
  sessionKey?: string | null | undefined;
  /** Whose session has a key that holds this text, in any case, or an id that starts with it. */
  sessionLike?: string | null | undefined;
  /** That began at this time or later. */
  startedAfter?: string | null | undefined;
  /** That began before this time. */
  startedBefore?: string | null | undefined;
  /** With this status. */
  status?: RunStatus | null | undefined;
  /** That called this tool. */
  tool?: string | null | undefined;
  /** Started by this trigger. */
  trigger?: string | null | undefined;
};

/** Where a run comes from. */
export type RunMode =
  /** Forked from another run. */
  | 'FORK'
  /** Read from a file. */
  | 'IMPORT'
  /** Recorded in this gateway. */
  | 'LIVE';

/** How a run stands. */
export type RunStatus =
  /** Stopped on purpose: by a user, or at a limit of a fork. */
  | 'ABORTED'
  /** Ended normally. */
  | 'COMPLETED'
  /** Ended with an error, such as a provider's. */
  | 'FAILED'
  /** Its end was not seen: the recorder stopped, or its file breaks off. */
  | 'INTERRUPTED'
  /** Under way. */
  | 'RUNNING';

/** Where text was found. */
export type SearchField =
  /** In a tool's arguments. */
  | 'ARGS'
  /** In a model's or the run's error message. */
  | 'ERROR'
  /** In a user's message. */
  | 'PROMPT'
  /** In a model's text. */
  | 'REPLY'
  /** In a tool's result. */
  | 'RESULT'
  /** It is the run's id, or at least its first 8 characters. The hit is the run's first checkpoint. */
  | 'RUN_ID'
  /** It is a session's whole key, or at least the first 8 characters of its id. The hit is its first checkpoint. */
  | 'SESSION'
  /** In a compaction's summary, where the model first got it. It is found once the run has its findings. */
  | 'SUMMARY'
  /** In a system prompt. Each distinct prompt is found once, where it was first used. */
  | 'SYSTEM_PROMPT';

/** Chooses a fork's system prompt. */
export type SystemPromptInput = {
  /** Where it comes from. */
  source: SystemPromptSource;
  /** For `GIVEN`. */
  text?: string | null | undefined;
};

/** Where a fork's system prompt comes from. */
export type SystemPromptSource =
  /** Today's agent: its instruction files, skills, memory and tool descriptions, in tool results too. */
  | 'CURRENT'
  /** The given text. */
  | 'GIVEN'
  /** The source's. */
  | 'RECORDED';

/** Replaces the arguments of a call that is pending at the fork point. */
export type ToolArgsEditInput = {
  /** The new arguments, whole. */
  args: unknown;
  /** A ToolCall's `id`, or the `callId` that the model gave it. */
  toolCallId: string | number;
};

/** What a fork does with a call to a tool. */
export type ToolPolicy =
  /** Answers with an error. */
  | 'FORBID_REPLAY'
  /** Runs a file tool or the shell in a private copy of the files at the fork point, and reuses any other tool. */
  | 'ISOLATE'
  /** Answers with a given result. */
  | 'MOCK_RESULT'
  /** Answers with the recorded result of the same call. */
  | 'REUSE_RESULT'
  /** Really runs it, with the source's authority. */
  | 'RE_EXECUTE';

/** What a fork does with the calls to one tool. */
export type ToolPolicyInput = {
  /** Only calls whose arguments include these; the others go by the tool's other entry, or `*`. In a string, `*` stands for any text. */
  args?: unknown;
  /** For `MOCK_RESULT`: the result is an error. */
  isError?: boolean | null | undefined;
  /** For these calls, in place of the fork's `onMiss`. */
  onMiss?: MissAction | null | undefined;
  /** What to do. An entry that only sets `onMiss` needs none. */
  policy?: ToolPolicy | null | undefined;
  /** For `MOCK_RESULT`. A string is the text; `{ content: [...] }` is taken as it is; any other value is sent as JSON text. */
  result?: unknown;
  /** The tool's name, a pattern such as `tickets__*`, or `*` for each tool that no other entry fits. */
  tool: string;
};

/** Replaces a result that stands at the fork point. For one from an earlier turn, give that run's ToolCall. */
export type ToolResultEditInput = {
  /** The result is an error. */
  isError?: boolean | null | undefined;
  /** A string is the text; `{ content: [...] }` is taken as it is; any other value is sent as JSON text. */
  result: unknown;
  /** A ToolCall's `id`, or the `callId` that the model gave it. */
  toolCallId: string | number;
};

/** The kind of an expected failure. */
export type UserErrorCode =
  /** Too much is running. Try again. */
  | 'BUSY'
  /** The run is not in a state that allows this. */
  | 'CONFLICT'
  /** An input is not valid. */
  | 'INVALID_INPUT'
  /** No such fork can start at this checkpoint. */
  | 'NOT_FORKABLE'
  /** An id names nothing. */
  | 'NOT_FOUND'
  /** Imports have reached their quota. */
  | 'QUOTA_EXCEEDED'
  /** An input is past a limit. */
  | 'TOO_LARGE'
  /** This needs the token. */
  | 'UNAUTHORIZED'
  /** The store cannot do that now. */
  | 'UNAVAILABLE'
  /** The gateway cannot use this model. */
  | 'UNKNOWN_MODEL'
  /** The content is of no kind that can be imported. */
  | 'UNRECOGNIZED_FORMAT'
  /** This service cannot do that, or cannot do it safely. */
  | 'UNSUPPORTED';

export type RunSummaryFragment = { id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, endedAt: string | null, durationMs: number | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, promptPreview: string | null, replyPreview: string | null, checkpointCount: number, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, gateway: string | null, background: boolean, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, waitingFor: string | null } | null };

export type CheckpointSummaryFragment = { id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, forkable: boolean, preview: string | null, toolCall: { id: string, name: string } | null };

export type DiffSummaryFragment = { identical: boolean, summary: string, status: { changed: boolean, a: RunStatus, b: RunStatus }, firstDivergence: { description: string, a: { id: string } | null, b: { id: string } | null } | null, toolCallDiffs: Array<{ toolName: string, kind: DiffKind, argsChanged: boolean, resultChanged: boolean, a: { id: string } | null, b: { id: string } | null }> };

export type ListRunsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  first?: number | null | undefined;
  after?: string | null | undefined;
}>;


export type ListRunsQuery = { runs: { totalCount: number, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, endedAt: string | null, durationMs: number | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, promptPreview: string | null, replyPreview: string | null, checkpointCount: number, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, gateway: string | null, background: boolean, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, waitingFor: string | null } | null }> } };

export type GetRunQueryVariables = Exact<{
  id: string | number;
}>;


export type GetRunQuery = { run: { prompt: string | null, reply: string | null, id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, endedAt: string | null, durationMs: number | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, promptPreview: string | null, replyPreview: string | null, checkpointCount: number, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, gateway: string | null, background: boolean, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, waitingFor: string | null } | null } | null };

export type ListCheckpointsQueryVariables = Exact<{
  id: string | number;
  first?: number | null | undefined;
  after?: string | null | undefined;
}>;


export type ListCheckpointsQuery = { run: { checkpoints: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, forkable: boolean, preview: string | null, toolCall: { id: string, name: string } | null }> } } | null };

export type ListToolCallsQueryVariables = Exact<{
  id: string | number;
  first?: number | null | undefined;
  after?: string | null | undefined;
}>;


export type ListToolCallsQuery = { run: { toolCalls: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, name: string, args: unknown, resultText: string | null, isError: boolean, exitCode: number | null, basis: Basis, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, durationMs: number | null, miss: { difference: string } | null, before: { id: string } | null, after: { id: string } | null }> } } | null };

export type DiffRunsQueryVariables = Exact<{
  id: string | number;
  against: string | number;
}>;


export type DiffRunsQuery = { run: { diff: { identical: boolean, summary: string, status: { changed: boolean, a: RunStatus, b: RunStatus }, firstDivergence: { description: string, a: { id: string } | null, b: { id: string } | null } | null, toolCallDiffs: Array<{ toolName: string, kind: DiffKind, argsChanged: boolean, resultChanged: boolean, a: { id: string } | null, b: { id: string } | null }> } | null } | null };

export type SearchRunsQueryVariables = Exact<{
  text: string;
  filter?: RunFilter | null | undefined;
  first?: number | null | undefined;
  after?: string | null | undefined;
}>;


export type SearchRunsQuery = { search: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ snippet: string, field: SearchField, run: { id: string }, checkpoint: { id: string } }> } };

export type PlanForkQueryVariables = Exact<{
  input: ForkRunInput;
}>;


export type PlanForkQuery = { forkPlan: { needsToken: boolean, callsModel: boolean, executesTools: boolean, warnings: Array<string>, toolCalls: Array<{ toolName: string, policy: ToolPolicy, executes: boolean, certain: boolean }>, userErrors: Array<{ code: UserErrorCode, field: Array<string> | null, message: string }> } };

export type LatestCursorQueryVariables = Exact<{ [key: string]: never; }>;


export type LatestCursorQuery = { latestCursor: string };

export type ForkRunMutationVariables = Exact<{
  input: ForkRunInput;
}>;


export type ForkRunMutation = { forkRun: { run: { id: string, status: RunStatus } | null, userErrors: Array<{ code: UserErrorCode, field: Array<string> | null, message: string }> } };

export type CancelForkMutationVariables = Exact<{
  runId: string | number;
}>;


export type CancelForkMutation = { cancelFork: { run: { id: string, status: RunStatus } | null, userErrors: Array<{ code: UserErrorCode, field: Array<string> | null, message: string }> } };

export type ImportRunsMutationVariables = Exact<{
  content: string;
}>;


export type ImportRunsMutation = { importRuns: { importedCount: number, runs: Array<{ id: string }>, warnings: Array<{ line: number | null, message: string }>, userErrors: Array<{ code: UserErrorCode, field: Array<string> | null, message: string }> } };

export type CheckpointAddedSubscriptionVariables = Exact<{
  runId?: string | number | null | undefined;
  filter?: RunFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type CheckpointAddedSubscription = { checkpointAdded: { cursor: string, checkpoint: { id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, forkable: boolean, preview: string | null, run: { id: string }, toolCall: { id: string, name: string } | null } } };

export type RunUpdatedSubscriptionVariables = Exact<{
  runId?: string | number | null | undefined;
  filter?: RunFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type RunUpdatedSubscription = { runUpdated: { cursor: string, id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, endedAt: string | null, durationMs: number | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, promptPreview: string | null, replyPreview: string | null, checkpointCount: number, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, gateway: string | null, background: boolean, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, waitingFor: string | null } | null } };

export type RunDeletedSubscriptionVariables = Exact<{
  runId?: string | number | null | undefined;
  after?: string | null | undefined;
}>;


export type RunDeletedSubscription = { runDeleted: { cursor: string, id: string } };

export type HistoryProgressFragment = { running: boolean, sessionCount: number, doneCount: number, privateCount: number, failedCount: number, importedTurnCount: number, knownTurnCount: number, warnings: Array<string>, error: string | null };

export type ImportHistoryMutationVariables = Exact<{ [key: string]: never; }>;


export type ImportHistoryMutation = { importHistory: { historyImport: { running: boolean, sessionCount: number, doneCount: number, privateCount: number, failedCount: number, importedTurnCount: number, knownTurnCount: number, warnings: Array<string>, error: string | null } | null, userErrors: Array<{ code: UserErrorCode, message: string }> } };

export type HistoryImportQueryVariables = Exact<{ [key: string]: never; }>;


export type HistoryImportQuery = { historyImport: { running: boolean, sessionCount: number, doneCount: number, privateCount: number, failedCount: number, importedTurnCount: number, knownTurnCount: number, warnings: Array<string>, error: string | null } | null };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const RunSummaryFragmentDoc = new TypedDocumentString(`
    fragment RunSummary on DebugRun {
  id
  mode
  status
  error
  startedAt
  endedAt
  durationMs
  agentId
  sessionKey
  trigger
  model
  promptPreview
  replyPreview
  checkpointCount
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    total
    cost
  }
  parent {
    id
  }
  gateway
  background
  findingKinds
  fork {
    staleCalls
    missedCalls
    waitingFor
  }
}
    `, {"fragmentName":"RunSummary"}) as unknown as TypedDocumentString<RunSummaryFragment, unknown>;
export const CheckpointSummaryFragmentDoc = new TypedDocumentString(`
    fragment CheckpointSummary on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  forkable
  preview
  toolCall {
    id
    name
  }
}
    `, {"fragmentName":"CheckpointSummary"}) as unknown as TypedDocumentString<CheckpointSummaryFragment, unknown>;
export const DiffSummaryFragmentDoc = new TypedDocumentString(`
    fragment DiffSummary on RunDiff {
  identical
  summary
  status {
    changed
    a
    b
  }
  firstDivergence {
    description
    a {
      id
    }
    b {
      id
    }
  }
  toolCallDiffs {
    toolName
    kind
    argsChanged
    resultChanged
    a {
      id
    }
    b {
      id
    }
  }
}
    `, {"fragmentName":"DiffSummary"}) as unknown as TypedDocumentString<DiffSummaryFragment, unknown>;
export const HistoryProgressFragmentDoc = new TypedDocumentString(`
    fragment HistoryProgress on HistoryImport {
  running
  sessionCount
  doneCount
  privateCount
  failedCount
  importedTurnCount
  knownTurnCount
  warnings
  error
}
    `, {"fragmentName":"HistoryProgress"}) as unknown as TypedDocumentString<HistoryProgressFragment, unknown>;
export const ListRunsDocument = new TypedDocumentString(`
    query ListRuns($filter: RunFilter, $first: Int = 20, $after: String) {
  runs(filter: $filter, first: $first, after: $after) {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      ...RunSummary
    }
  }
}
    fragment RunSummary on DebugRun {
  id
  mode
  status
  error
  startedAt
  endedAt
  durationMs
  agentId
  sessionKey
  trigger
  model
  promptPreview
  replyPreview
  checkpointCount
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    total
    cost
  }
  parent {
    id
  }
  gateway
  background
  findingKinds
  fork {
    staleCalls
    missedCalls
    waitingFor
  }
}`) as unknown as TypedDocumentString<ListRunsQuery, ListRunsQueryVariables>;
export const GetRunDocument = new TypedDocumentString(`
    query GetRun($id: ID!) {
  run(id: $id) {
    ...RunSummary
    prompt
    reply
  }
}
    fragment RunSummary on DebugRun {
  id
  mode
  status
  error
  startedAt
  endedAt
  durationMs
  agentId
  sessionKey
  trigger
  model
  promptPreview
  replyPreview
  checkpointCount
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    total
    cost
  }
  parent {
    id
  }
  gateway
  background
  findingKinds
  fork {
    staleCalls
    missedCalls
    waitingFor
  }
}`) as unknown as TypedDocumentString<GetRunQuery, GetRunQueryVariables>;
export const ListCheckpointsDocument = new TypedDocumentString(`
    query ListCheckpoints($id: ID!, $first: Int = 100, $after: String) {
  run(id: $id) {
    checkpoints(first: $first, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        ...CheckpointSummary
      }
    }
  }
}
    fragment CheckpointSummary on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  forkable
  preview
  toolCall {
    id
    name
  }
}`) as unknown as TypedDocumentString<ListCheckpointsQuery, ListCheckpointsQueryVariables>;
export const ListToolCallsDocument = new TypedDocumentString(`
    query ListToolCalls($id: ID!, $first: Int = 100, $after: String) {
  run(id: $id) {
    toolCalls(first: $first, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        args
        resultText
        isError
        exitCode
        basis
        origin
        executed
        isolated
        stale
        staleReason
        miss {
          difference
        }
        durationMs
        before {
          id
        }
        after {
          id
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ListToolCallsQuery, ListToolCallsQueryVariables>;
export const DiffRunsDocument = new TypedDocumentString(`
    query DiffRuns($id: ID!, $against: ID!) {
  run(id: $id) {
    diff(against: $against) {
      ...DiffSummary
    }
  }
}
    fragment DiffSummary on RunDiff {
  identical
  summary
  status {
    changed
    a
    b
  }
  firstDivergence {
    description
    a {
      id
    }
    b {
      id
    }
  }
  toolCallDiffs {
    toolName
    kind
    argsChanged
    resultChanged
    a {
      id
    }
    b {
      id
    }
  }
}`) as unknown as TypedDocumentString<DiffRunsQuery, DiffRunsQueryVariables>;
export const SearchRunsDocument = new TypedDocumentString(`
    query SearchRuns($text: String!, $filter: RunFilter, $first: Int = 20, $after: String) {
  search(text: $text, filter: $filter, first: $first, after: $after) {
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      snippet
      field
      run {
        id
      }
      checkpoint {
        id
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SearchRunsQuery, SearchRunsQueryVariables>;
export const PlanForkDocument = new TypedDocumentString(`
    query PlanFork($input: ForkRunInput!) {
  forkPlan(input: $input) {
    needsToken
    callsModel
    executesTools
    warnings
    toolCalls {
      toolName
      policy
      executes
      certain
    }
    userErrors {
      code
      field
      message
    }
  }
}
    `) as unknown as TypedDocumentString<PlanForkQuery, PlanForkQueryVariables>;
export const LatestCursorDocument = new TypedDocumentString(`
    query LatestCursor {
  latestCursor
}
    `) as unknown as TypedDocumentString<LatestCursorQuery, LatestCursorQueryVariables>;
export const ForkRunDocument = new TypedDocumentString(`
    mutation ForkRun($input: ForkRunInput!) {
  forkRun(input: $input) {
    run {
      id
      status
    }
    userErrors {
      code
      field
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ForkRunMutation, ForkRunMutationVariables>;
export const CancelForkDocument = new TypedDocumentString(`
    mutation CancelFork($runId: ID!) {
  cancelFork(input: { runId: $runId }) {
    run {
      id
      status
    }
    userErrors {
      code
      field
      message
    }
  }
}
    `) as unknown as TypedDocumentString<CancelForkMutation, CancelForkMutationVariables>;
export const ImportRunsDocument = new TypedDocumentString(`
    mutation ImportRuns($content: String!) {
  importRuns(input: { content: $content }) {
    importedCount
    runs {
      id
    }
    warnings {
      line
      message
    }
    userErrors {
      code
      field
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ImportRunsMutation, ImportRunsMutationVariables>;
export const CheckpointAddedDocument = new TypedDocumentString(`
    subscription CheckpointAdded($runId: ID, $filter: RunFilter, $after: String) {
  checkpointAdded(runId: $runId, filter: $filter, after: $after) {
    cursor
    checkpoint {
      ...CheckpointSummary
      run {
        id
      }
    }
  }
}
    fragment CheckpointSummary on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  forkable
  preview
  toolCall {
    id
    name
  }
}`) as unknown as TypedDocumentString<CheckpointAddedSubscription, CheckpointAddedSubscriptionVariables>;
export const RunUpdatedDocument = new TypedDocumentString(`
    subscription RunUpdated($runId: ID, $filter: RunFilter, $after: String) {
  runUpdated(runId: $runId, filter: $filter, after: $after) {
    cursor
    ...RunSummary
  }
}
    fragment RunSummary on DebugRun {
  id
  mode
  status
  error
  startedAt
  endedAt
  durationMs
  agentId
  sessionKey
  trigger
  model
  promptPreview
  replyPreview
  checkpointCount
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    total
    cost
  }
  parent {
    id
  }
  gateway
  background
  findingKinds
  fork {
    staleCalls
    missedCalls
    waitingFor
  }
}`) as unknown as TypedDocumentString<RunUpdatedSubscription, RunUpdatedSubscriptionVariables>;
export const RunDeletedDocument = new TypedDocumentString(`
    subscription RunDeleted($runId: ID, $after: String) {
  runDeleted(runId: $runId, after: $after) {
    cursor
    id
  }
}
    `) as unknown as TypedDocumentString<RunDeletedSubscription, RunDeletedSubscriptionVariables>;
export const ImportHistoryDocument = new TypedDocumentString(`
    mutation ImportHistory {
  importHistory {
    historyImport {
      ...HistoryProgress
    }
    userErrors {
      code
      message
    }
  }
}
    fragment HistoryProgress on HistoryImport {
  running
  sessionCount
  doneCount
  privateCount
  failedCount
  importedTurnCount
  knownTurnCount
  warnings
  error
}`) as unknown as TypedDocumentString<ImportHistoryMutation, ImportHistoryMutationVariables>;
export const HistoryImportDocument = new TypedDocumentString(`
    query HistoryImport {
  historyImport {
    ...HistoryProgress
  }
}
    fragment HistoryProgress on HistoryImport {
  running
  sessionCount
  doneCount
  privateCount
  failedCount
  importedTurnCount
  knownTurnCount
  warnings
  error
}`) as unknown as TypedDocumentString<HistoryImportQuery, HistoryImportQueryVariables>;