/* eslint-disable */
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
/** Something that shapes what an agent does. */
export const AgentPart = {
  /** An instruction file. */
  Instructions: 'INSTRUCTIONS',
  /** A memory file. */
  Memory: 'MEMORY',
  /** The model that a turn asks first. */
  Model: 'MODEL',
  /** A skill, or one of its files. */
  Skill: 'SKILL',
  /** A tool's presence, description or parameters. */
  Tool: 'TOOL'
} as const;

export type AgentPart = typeof AgentPart[keyof typeof AgentPart];
/** What a tool call's answer rests on, or why it has none. */
export const Basis = {
  /** A breakpoint or the host stopped it before it ran. */
  Blocked: 'BLOCKED',
  /** It did not run, and got the answer that the tool would most likely have given. */
  DryRun: 'DRY_RUN',
  /** Its result was changed at the fork point. */
  Edited: 'EDITED',
  /** The tool really ran. */
  Executed: 'EXECUTED',
  /** The fork did not let it run, so it got an error. */
  Forbidden: 'FORBIDDEN',
  /** A memory tool's result was worked out from the fork's files. */
  FromFiles: 'FROM_FILES',
  /** It is waiting at a breakpoint, and has not run. */
  Held: 'HELD',
  /** It lies before the fork point, and is the source's. */
  Inherited: 'INHERITED',
  /** It ran in a private copy of the workspace. */
  Isolated: 'ISOLATED',
  /** The recording lacks it, so the real tool was asked, as the user allowed. */
  LookedUp: 'LOOKED_UP',
  /** The recording has no result for it, so it got an error. */
  Missed: 'MISSED',
  /** It got a result that the user gave. */
  Mocked: 'MOCKED',
  /** It got the recorded result of the same call. */
  Reused: 'REUSED',
  /** It is under way. */
  Running: 'RUNNING',
  /** It got the recorded result of the same question in other words. */
  Similar: 'SIMILAR',
  /** It got a recorded result, though the tool may have answered otherwise here. */
  Stale: 'STALE',
  /** Its run went on or ended with no result for it. */
  Unanswered: 'UNANSWERED'
} as const;

export type Basis = typeof Basis[keyof typeof Basis];
/** The kind of what made a run fail. */
export const BlameCause = {
  /** A step at which passing reruns chose otherwise. */
  Decision: 'DECISION',
  /** Text in an earlier turn of the session. */
  EarlierTurn: 'EARLIER_TURN',
  /** Text in a file that the agent read. */
  File: 'FILE',
  /** A rule that the host cut from the prompt, or that a compaction dropped. */
  LostRule: 'LOST_RULE',
  /** An instruction that the agent lacked. */
  MissingInstruction: 'MISSING_INSTRUCTION',
  /** The model: another one passes. */
  Model: 'MODEL',
  /** Text in a skill. */
  Skill: 'SKILL',
  /** A step, of which the reruns do not tell whether the model's output or a tool's result was at fault. */
  Step: 'STEP',
  /** Text in the system prompt, such as a line of a workspace file. */
  SystemPrompt: 'SYSTEM_PROMPT',
  /** A tool's description. */
  ToolDescription: 'TOOL_DESCRIPTION',
  /** A tool's result. */
  ToolResult: 'TOOL_RESULT'
} as const;

export type BlameCause = typeof BlameCause[keyof typeof BlameCause];
/** How sure a search is. */
export const BlameVerdict = {
  /** Fresh trials on both sides of the cause bore it out. */
  Confirmed: 'CONFIRMED',
  /** No cause stands out, and none is named. */
  Inconclusive: 'INCONCLUSIVE',
  /** One cause stands out, and its fresh trials are not yet enough. */
  Likely: 'LIKELY'
} as const;

export type BlameVerdict = typeof BlameVerdict[keyof typeof BlameVerdict];
/** The moment that a checkpoint holds. */
export const Boundary = {
  /** The model has answered. */
  AfterModelCall: 'AFTER_MODEL_CALL',
  /** A tool has answered. */
  AfterToolCall: 'AFTER_TOOL_CALL',
  /** The run is over. */
  AgentEnd: 'AGENT_END',
  /** The model is about to be called. */
  BeforeModelCall: 'BEFORE_MODEL_CALL',
  /** An attempt begins. */
  BeforePromptBuild: 'BEFORE_PROMPT_BUILD',
  /** A tool is about to be called. */
  BeforeToolCall: 'BEFORE_TOOL_CALL'
} as const;

export type Boundary = typeof Boundary[keyof typeof Boundary];
/** The runs that a breakpoint stops. It never stops a trial. */
export const BreakpointScope = {
  /** Live runs and forks. */
  All: 'ALL',
  /** Forks. */
  Forks: 'FORKS',
  /** Live runs. */
  Live: 'LIVE'
} as const;

export type BreakpointScope = typeof BreakpointScope[keyof typeof BreakpointScope];
/** Hard limits on a whole experiment. A check gets the defaults once for each of its runs. */
export type BudgetInput = {
  /** In US dollars. It is refused if the host lacks a model's prices. At first 5. */
  maxCost?: number | null | undefined;
  /** The time that it may run for. At first 1800000. */
  maxDurationMs?: number | null | undefined;
  /** Cached ones and a judge's count too. At first 5000000. */
  maxTokens?: number | null | undefined;
  /** Invalid ones count too. At first 200, and at most 2000. */
  maxTrials?: number | null | undefined;
};

/** A kind of thing in a case that may be private. */
export const CasePartKind = {
  /** What the user said in the session before the run. */
  EarlierTurns: 'EARLIER_TURNS',
  /** The workspace's other files. */
  Files: 'FILES',
  /** Images, which are not redacted. */
  Images: 'IMAGES',
  /** The answers that real look-ups gave in the run's experiments. */
  Lookups: 'LOOKUPS',
  /** Results such as mail or web pages, and earlier turns' results. */
  OutsideResults: 'OUTSIDE_RESULTS',
  /** The memory and profile files that it needs. */
  PersonalFiles: 'PERSONAL_FILES'
} as const;

export type CasePartKind = typeof CasePartKind[keyof typeof CasePartKind];
/** A run to check, with what holds for it alone. */
export type CheckCaseInput = {
  /** With any, it is judged by expectations alone, since its recording may be the failure. */
  expect?: Array<ExpectationInput> | null | undefined;
  /** With `true`, only its status is compared with the recording. With `false` everything is, whatever it expects. */
  ignoreCalls?: boolean | null | undefined;
  /** A name for it. */
  name?: string | null | undefined;
  /** The run. */
  runId: string | number;
};

/** What a check says of one run. */
export const CheckOutcome = {
  /** Its trials vary too much, or too many were invalid. */
  CannotTell: 'CANNOT_TELL',
  /** It misses an expectation, or differs from the recording by more than noise. */
  Changed: 'CHANGED',
  /** It could not be tried, or its expectations could not be decided. */
  Error: 'ERROR',
  /** Its trials are still to come. If the check has ended, a resume runs them. */
  Pending: 'PENDING',
  /** It is still going, or has no model call. */
  Skipped: 'SKIPPED',
  /** It meets its expectations, and keeps all that its control keeps. */
  Unchanged: 'UNCHANGED'
} as const;

export type CheckOutcome = typeof CheckOutcome[keyof typeof CheckOutcome];
/** Which trials of a check. */
export const CheckSideKind = {
  /** Those under the change. */
  Change: 'CHANGE',
  /** Those with the recorded prompt and model. */
  Control: 'CONTROL'
} as const;

export type CheckSideKind = typeof CheckSideKind[keyof typeof CheckSideKind];
/** What to remember of some tools. */
export type ChooseLookupsInput = {
  /** The agent. */
  agentId: string;
  /** Left out, the earlier choice is forgotten. */
  allowed?: boolean | null | undefined;
  /** Names or patterns. */
  tools: Array<string>;
};

/** Where a part of a context comes from. */
export const ContextPartKind = {
  /** The messages of one sort. */
  History: 'HISTORY',
  /** A section of the system prompt, or a workspace file in it. */
  SystemPrompt: 'SYSTEM_PROMPT',
  /** The schema of a tool that was sent. Those behind Tool Search are not. */
  Tools: 'TOOLS'
} as const;

export type ContextPartKind = typeof ContextPartKind[keyof typeof ContextPartKind];
/** How something in run B relates to run A. */
export const DiffKind = {
  /** In run B only. */
  Added: 'ADDED',
  /** In both, but different. */
  Changed: 'CHANGED',
  /** In run A only. */
  Removed: 'REMOVED',
  /** Alike in both. */
  Same: 'SAME'
} as const;

export type DiffKind = typeof DiffKind[keyof typeof DiffKind];
/** A stored run, and what to hold it to. */
export type EvaluateRunInput = {
  /** For a rubric on an imported run: the local agent that lends its credentials. */
  agentId?: string | null | undefined;
  /** The expectations. */
  expect: Array<ExpectationInput>;
  /** The run. */
  runId: string | number;
};

/** What ought to happen: exactly one condition, and any of `not`, `ignoreCase` and `judge`. */
export type ExpectationInput = {
  /** This shell command exits with 0 in a confined copy of the final workspace. Needs the token. */
  command?: string | null | undefined;
  /** This file of the final workspace contains this text. Needs the token. */
  fileContains?: FileContainsInput | null | undefined;
  /** This path exists in the final workspace. Needs the token. */
  fileExists?: string | null | undefined;
  /** For conditions on text. */
  ignoreCase?: boolean | null | undefined;
  /** The `provider/model` that judges the rubric. Left out, the source run's model. */
  judge?: string | null | undefined;
  /** The whole run costs at most this many US dollars. */
  maxCost?: number | null | undefined;
  /** The whole run makes at most this many model calls. */
  maxSteps?: number | null | undefined;
  /** The whole run takes at most this many tokens. */
  maxTokens?: number | null | undefined;
  /** The condition must not hold. */
  not?: boolean | null | undefined;
  /** The reply contains this text. */
  replyContains?: string | null | undefined;
  /** The reply is this text, apart from space around it. */
  replyEquals?: string | null | undefined;
  /** With `true`: the whole reply is JSON. */
  replyIsJson?: boolean | null | undefined;
  /** The reply matches this JavaScript regular expression. */
  replyMatches?: string | null | undefined;
  /** Plain words, which a model judges the recording by. Needs the token. */
  rubric?: string | null | undefined;
  /** The run ends with this status. */
  status?: RunStatus | null | undefined;
  /** These tools are called in this order. Other calls may come between. */
  toolOrder?: Array<string> | null | undefined;
  /** This tool is called, with at least these arguments. In its name and in strings, `*` stands for any text. */
  toolUsed?: ToolUsedInput | null | undefined;
};

/** What an experiment is for. */
export const ExperimentKind = {
  /** It searches for the cause of a failure. */
  Blame: 'BLAME',
  /** It runs recordings again under a change, and says which went otherwise. */
  Check: 'CHECK',
  /** It runs variants a given number of times. */
  Comparison: 'COMPARISON',
  /** It searches for an edit that makes a run pass, and proves it. */
  Fix: 'FIX'
} as const;

export type ExperimentKind = typeof ExperimentKind[keyof typeof ExperimentKind];
/** How an experiment stands. */
export const ExperimentStatus = {
  /** It was cancelled. It can be resumed. */
  Cancelled: 'CANCELLED',
  /** It has done all its work. */
  Completed: 'COMPLETED',
  /** It could not go on, as when the disk is full. It can be resumed. */
  Failed: 'FAILED',
  /** The service stopped before it ended. It can be resumed. */
  Interrupted: 'INTERRUPTED',
  /** Its trials are running, or waiting for their turn. */
  Running: 'RUNNING',
  /** It reached a budget, or its trials kept coming back invalid. It can be resumed. */
  Stopped: 'STOPPED'
} as const;

export type ExperimentStatus = typeof ExperimentStatus[keyof typeof ExperimentStatus];
/** What happened to a file. */
export const FileChangeKind = {
  /** It is new. */
  Added: 'ADDED',
  /** It is gone. */
  Deleted: 'DELETED',
  /** Its contents, its mode or its kind changed. */
  Modified: 'MODIFIED'
} as const;

export type FileChangeKind = typeof FileChangeKind[keyof typeof FileChangeKind];
/** A text to look for in a file. */
export type FileContainsInput = {
  /** From the workspace's root. */
  path: string;
  /** The text. */
  text: string;
};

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

/** What a name in a snapshot stands for. */
export const FileKind = {
  /** A regular file. */
  File: 'FILE',
  /** A folder. */
  Folder: 'FOLDER',
  /** A file or folder that was there, but was not recorded. */
  LeftOut: 'LEFT_OUT',
  /** A symbolic link. It is never followed. */
  Symlink: 'SYMLINK'
} as const;

export type FileKind = typeof FileKind[keyof typeof FileKind];
/** A way in which runs often go wrong. */
export const FindingKind = {
  /** The first error after the session's model changed, or one over unpaired or empty call ids. */
  BrokenByChange: 'BROKEN_BY_CHANGE',
  /** The prompt cache was written again where it could have been read. */
  CacheRewritten: 'CACHE_REWRITTEN',
  /** The reply has the markup of a tool call, and no call was made. */
  CallAsText: 'CALL_AS_TEXT',
  /** The reply reports an action, and no call was made. */
  ClaimedWithoutCall: 'CLAIMED_WITHOUT_CALL',
  /** The conversation was compacted, or a result was cut before the model saw it. */
  ContextLost: 'CONTEXT_LOST',
  /** The last try of a tool or a command failed, and the reply does not say so. */
  FailurePassedOver: 'FAILURE_PASSED_OVER',
  /** A scheduled job or a heartbeat ended as if all were well, though its work failed. */
  FalseSuccess: 'FALSE_SUCCESS',
  /** A heartbeat called the model, and found nothing to do. */
  IdleHeartbeat: 'IDLE_HEARTBEAT',
  /** The host cut an instruction file short to fit it into the system prompt. */
  InstructionsCut: 'INSTRUCTIONS_CUT',
  /** The agent changed one of its own instruction files or skills. */
  InstructionsRewritten: 'INSTRUCTIONS_REWRITTEN',
  /** The same call, or a cycle of calls, again and again with the same results. */
  Loop: 'LOOP',
  /** A model failed, and another was asked in its place. */
  ModelFallback: 'MODEL_FALLBACK',
  /** The reply is empty, or was cut off at the token limit. */
  NoWholeAnswer: 'NO_WHOLE_ANSWER',
  /** The reply announces work, and the turn ended with no call. */
  PromisedWithoutCall: 'PROMISED_WITHOUT_CALL',
  /** One tool gave the same error again and again. */
  RepeatedError: 'REPEATED_ERROR',
  /** The same message went out more than once, or an effect was repeated across attempts. */
  SentTwice: 'SENT_TWICE'
} as const;

export type FindingKind = typeof FindingKind[keyof typeof FindingKind];
/** What a search for a fix has come to. */
export const FixVerdict = {
  /** Fresh trials bore the edit out, but it breaks a saved case or a good run. */
  Breaks: 'BREAKS',
  /** Edits reached the model, and the run failed all the same. */
  NotFollowed: 'NOT_FOLLOWED',
  /** There was no edit to try. */
  NotFound: 'NOT_FOUND',
  /** Today's agent passes with no edit, so no edit can be shown to help. */
  PassesToday: 'PASSES_TODAY',
  /** Fresh trials bore the edit out, and it broke no saved case or good run. */
  Proved: 'PROVED',
  /** The search is under way, or ended before it could tell. */
  Unproved: 'UNPROVED'
} as const;

export type FixVerdict = typeof FixVerdict[keyof typeof FixVerdict];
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

/** Why a fork ended. */
export const ForkEndReason = {
  /** It was cancelled. */
  Cancelled: 'CANCELLED',
  /** Something else went wrong: see the run's `error`. */
  Error: 'ERROR',
  /** A live model gave its last answer. */
  Finished: 'FINISHED',
  /** It reached `maxSteps`. */
  MaxSteps: 'MAX_STEPS',
  /** The provider gave an error. */
  ModelError: 'MODEL_ERROR',
  /** The recording breaks off. */
  OutputsExhausted: 'OUTPUTS_EXHAUSTED',
  /** It replayed the recording to its end, and ended as the source did. */
  RepeatedSource: 'REPEATED_SOURCE',
  /** Its private copy took too much disk or memory, or too many processes: see `limit`. */
  ResourceLimit: 'RESOURCE_LIMIT',
  /** It was a trial, and no further step could have changed its verdict. */
  Settled: 'SETTLED',
  /** The service stopped. */
  Shutdown: 'SHUTDOWN',
  /** It reached its time limit. */
  TimeLimit: 'TIME_LIMIT',
  /** A reused call had no record, and `onMiss` was `STOP`. */
  ToolMiss: 'TOOL_MISS'
} as const;

export type ForkEndReason = typeof ForkEndReason[keyof typeof ForkEndReason];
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

/** What suggested a change. */
export const GuessSource = {
  /** It undoes what has changed since a like request last went well. */
  LastGoodRun: 'LAST_GOOD_RUN',
  /** It puts back a rule that did not reach the model. */
  LostRule: 'LOST_RULE',
  /** The agent is configured to use that model too. */
  OtherModel: 'OTHER_MODEL',
  /** A model proposed it after reading the run. */
  Proposer: 'PROPOSER',
  /** It removes text that the wrong call or reply repeats. */
  RepeatedText: 'REPEATED_TEXT',
  /** No guess held, and the blind search found it. */
  Search: 'SEARCH'
} as const;

export type GuessSource = typeof GuessSource[keyof typeof GuessSource];
/** How far a guess has come. */
export const GuessState = {
  /** One of those passed, and it is being tested on fresh pairs. */
  Confirming: 'CONFIRMING',
  /** It does not help. */
  Dropped: 'DROPPED',
  /** The fresh pairs bore it out. */
  Proved: 'PROVED',
  /** It has had its first few trials. */
  Screening: 'SCREENING',
  /** Too many of its trials were invalid. */
  Untestable: 'UNTESTABLE',
  /** It has had no trial. */
  Untried: 'UNTRIED'
} as const;

export type GuessState = typeof GuessState[keyof typeof GuessState];
/** What a kind of trouble does to the user, the gravest first. */
export const Harm = {
  /** The agent works with less than it should, or by other rules. */
  Degrades: 'DEGRADES',
  /** They do not get what they asked for, and can see that. */
  Fails: 'FAILS',
  /** They are led to think that work was done, or will be. */
  Misleads: 'MISLEADS',
  /** It only costs tokens. */
  Wastes: 'WASTES'
} as const;

export type Harm = typeof Harm[keyof typeof Harm];
/** Why a file or folder was not recorded. */
export const LeftOutReason = {
  /** It has the name of a file of credentials, such as `.env`, or holds a private key or a git login. */
  Credentials: 'CREDENTIALS',
  /** The option `workspace.exclude` names it. */
  Excluded: 'EXCLUDED',
  /** It holds a repository's objects, or the state of its other checkouts. */
  GitData: 'GIT_DATA',
  /** Git ignores it, or it holds installed dependencies. */
  Ignored: 'IGNORED',
  /** It is the debugger's store, or OpenClaw's state or config. */
  Private: 'PRIVATE',
  /** It is a socket, a pipe or a device. */
  Special: 'SPECIAL',
  /** It is larger than the option `workspace.maxFileSizeMb`. */
  TooLarge: 'TOO_LARGE',
  /** The gateway may not read it, or its name is not valid UTF-8. */
  Unreadable: 'UNREADABLE'
} as const;

export type LeftOutReason = typeof LeftOutReason[keyof typeof LeftOutReason];
/** What the debugger limits in a fork. */
export const LimitName = {
  /** The disk space that a private copy may take. */
  Disk: 'DISK',
  /** A command in a private copy gets few of the gateway's variables. */
  Environment: 'ENVIRONMENT',
  /** The memory of a private copy's commands together. */
  Memory: 'MEMORY',
  /** A large unrecorded path is mounted from today's workspace, and not every change can be made to it. */
  MountedPath: 'MOUNTED_PATH',
  /** A command in a private copy has no network. */
  Network: 'NETWORK',
  /** A command in a private copy sees no processes but its own. */
  OtherProcesses: 'OTHER_PROCESSES',
  /** A private copy has few of the files outside the workspace, and can change none. */
  OutsideCopy: 'OUTSIDE_COPY',
  /** The processes and threads of a private copy's commands together. */
  Processes: 'PROCESSES',
  /** A fork does not run some tools that a real turn may. */
  RefusedTool: 'REFUSED_TOOL',
  /** The time that a command expectation may take. */
  Time: 'TIME'
} as const;

export type LimitName = typeof LimitName[keyof typeof LimitName];
/** What to make a case of: a run, an experiment, or both where the experiment is about several runs. */
export type MakeCaseInput = {
  /** What ought to happen. */
  expect?: Array<ExpectationInput> | null | undefined;
  /** An experiment, whose expectations the case takes. */
  experimentId?: string | number | null | undefined;
  /** Memory and personal files to keep though the run did not use them. Takes patterns. */
  keep?: Array<string> | null | undefined;
  /** Files and folders to leave out. Takes patterns. */
  leaveOut?: Array<string> | null | undefined;
  /** Left out, the start of the user's message. */
  name?: string | null | undefined;
  /** The run. */
  runId?: string | number | null | undefined;
};

/** What a reader holds against a turn. */
export const MarkKind = {
  /** A model read the user's next message as a correction or a complaint. */
  Corrected: 'CORRECTED',
  /** The user reacted with a thumbs-down. */
  ThumbsDown: 'THUMBS_DOWN',
  /** A model saw in the record that the turn went wrong. */
  WentWrong: 'WENT_WRONG'
} as const;

export type MarkKind = typeof MarkKind[keyof typeof MarkKind];
/** Replaces the text of a message. Its tool calls, images and thinking stay. */
export type MessageEditInput = {
  /** The message's `index` in the checkpoint's context. */
  index: number;
  /** The new text. */
  text: string;
};

/** What a reused call gets when no recorded call matches it. */
export const MissAction = {
  /** A look-up gets a similar call's result, and an effect a dry run. Any other call gets an error. */
  Approximate: 'APPROXIMATE',
  /** The model gets an error. */
  Error: 'ERROR',
  /** The tool really runs. */
  Execute: 'EXECUTE',
  /** The fork ends. */
  Stop: 'STOP'
} as const;

export type MissAction = typeof MissAction[keyof typeof MissAction];
/** Where a fork's model outputs come from. */
export type ModelInput = {
  /** Recorded, live, or one and then the other. */
  mode?: ModelMode;
  /** The `provider/model` to call in place of the source's. */
  ref?: string | null | undefined;
};

/** Where a fork's model outputs come from. */
export const ModelMode = {
  /** The recorded outputs while the context equals the recording, then a real model. */
  Auto: 'AUTO',
  /** The recorded outputs, in order, whatever the context has become. */
  Captured: 'CAPTURED',
  /** A real model. */
  Live: 'LIVE'
} as const;

export type ModelMode = typeof ModelMode[keyof typeof ModelMode];
/** What became of a step. */
export const Origin = {
  /** It was changed at the fork point. */
  Edited: 'EDITED',
  /** It did not run, and the model got an error. */
  Forbidden: 'FORBIDDEN',
  /** It lies before the fork point, and is the source's. */
  Inherited: 'INHERITED',
  /** It really happened. */
  Live: 'LIVE',
  /** It was answered with a given result. */
  Mocked: 'MOCKED',
  /** It was answered from the recording. */
  Replayed: 'REPLAYED'
} as const;

export type Origin = typeof Origin[keyof typeof Origin];
/** What was done at a pause. */
export const PauseAction = {
  /** It was given a result. */
  Answered: 'ANSWERED',
  /** It did not run. */
  Blocked: 'BLOCKED',
  /** Its arguments, or a model's context, were changed. */
  Changed: 'CHANGED',
  /** The call went on as it was. */
  Continued: 'CONTINUED'
} as const;

export type PauseAction = typeof PauseAction[keyof typeof PauseAction];
/** What to do about a problem. */
export const ProblemActionKind = {
  /** Look for an edit that makes the run pass, with `startFix`. */
  Fix: 'FIX',
  /** Read the run and the advice: a rerun cannot show this problem, or this run cannot be run again. */
  Show: 'SHOW',
  /** Look for the cause, with `startBlame`. */
  Why: 'WHY'
} as const;

export type ProblemActionKind = typeof ProblemActionKind[keyof typeof ProblemActionKind];
/** Names a problem. */
export type ProblemInput = {
  /** The problem's id, or the start of it. */
  problemId: string | number;
};

/** How a problem stands. */
export const ProblemState = {
  /** A user chose not to see it. */
  Dismissed: 'DISMISSED',
  /** It was fixed, and no run has had it since. */
  Fixed: 'FIXED',
  /** It waits for a fix. */
  Open: 'OPEN',
  /** It was fixed, and a later run has it again. */
  Returned: 'RETURNED'
} as const;

export type ProblemState = typeof ProblemState[keyof typeof ProblemState];
/** The limits to prune to. With neither, those of the config's `retention`. */
export type PruneRunsInput = {
  /** Deletes nothing, and says what would go. */
  dryRun?: boolean;
  /** Deletes runs older than this. */
  maxAgeDays?: number | null | undefined;
  /** Deletes the oldest runs while the store is larger than this, in MiB. */
  maxSizeMb?: number | null | undefined;
};

/** Where a quote stands. */
export const QuoteSource = {
  /** In what came from the user after the turn. */
  NextMessage: 'NEXT_MESSAGE',
  /** In the message that began it. */
  Prompt: 'PROMPT',
  /** In the turn's reply. */
  Reply: 'REPLY',
  /** In the result of one of its tool calls. */
  Result: 'RESULT'
} as const;

export type QuoteSource = typeof QuoteSource[keyof typeof QuoteSource];
/** Who can read with no token. */
export const Readers = {
  /** Any user of the machine: `auth` is "none", on a system that cannot tell them apart. */
  Everyone: 'EVERYONE',
  /** Every request needs the token. */
  Nobody: 'NOBODY',
  /** The OS user that the service runs as. */
  OwnUser: 'OWN_USER'
} as const;

export type Readers = typeof Readers[keyof typeof Readers];
/** The experiment to go on with. */
export type ResumeExperimentInput = {
  /** What it may spend in all. At a resume, limits that are left out stay. */
  budget?: BudgetInput | null | undefined;
  /** Its id. */
  id: string | number;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** What to do at a pause. With the id alone, the run goes on. */
export type ResumeInput = {
  /** The tool's arguments, whole. In a fork the call then goes by the policies, as any other. */
  args?: unknown;
  /** Do not run the tool, and give the model this reason. */
  block?: string | null | undefined;
  /** That result is an error. */
  isError?: boolean | null | undefined;
  /** Before a fork's model call: replace the text of these messages. */
  messages?: Array<MessageEditInput> | null | undefined;
  /** The pause's id. */
  pauseId: string | number;
  /** In a fork: the result, as a mock would give it. */
  result?: unknown;
  /** In a fork: pause again before its next call. Left out, see `Pause.isStep`. */
  step?: boolean | null | undefined;
  /** Before a fork's model call: use this system prompt. */
  systemPrompt?: string | null | undefined;
  /** Before a fork's model call: add this message. */
  userMessage?: string | null | undefined;
};

/** Which turns to review. */
export type ReviewPlanInput = {
  /** The local agent whose models read imported turns. */
  agentId?: string | null | undefined;
  /** Narrows those, where no `runIds` are given. */
  filter?: RunFilter | null | undefined;
  /** At first 50, and at most 1000. */
  limit?: number | null | undefined;
  /** The `provider/model` that reads. Left out, the agent's `utilityModel` or its provider's small model. */
  model?: string | null | undefined;
  /** Left out, the newest completed turns that have not been reviewed. */
  runIds?: Array<string | number> | null | undefined;
};

/** The turns to send, and the limits. */
export type ReviewRunsInput = {
  /** The local agent whose models read imported turns. */
  agentId?: string | null | undefined;
  /** In US dollars. It is refused if a reader has no prices. At first 1. */
  maxCost?: number | null | undefined;
  /** A hard limit. At first 1000000. */
  maxTokens?: number | null | undefined;
  /** The `provider/model` that reads. Left out, the agent's `utilityModel` or its provider's small model. */
  model?: string | null | undefined;
  /** The models that `reviewPlan` named. No other gets a turn. */
  readers: Array<string>;
  /** At most 20. */
  runIds: Array<string | number>;
};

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
export const RunMode = {
  /** Forked from another run. */
  Fork: 'FORK',
  /** Read from a file. */
  Import: 'IMPORT',
  /** Recorded in this gateway. */
  Live: 'LIVE'
} as const;

export type RunMode = typeof RunMode[keyof typeof RunMode];
/** What to sort runs by, with the most first. */
export const RunOrder = {
  /** The cost in `spentUsage`. A run with no price counts as free. */
  Cost: 'COST',
  /** How long they took. One that is still running counts as 0. */
  Duration: 'DURATION',
  /** Their start. */
  Started: 'STARTED',
  /** The total of `spentUsage`. */
  Tokens: 'TOKENS'
} as const;

export type RunOrder = typeof RunOrder[keyof typeof RunOrder];
/** How a run stands. */
export const RunStatus = {
  /** Stopped on purpose: by a user, or at a limit of a fork. */
  Aborted: 'ABORTED',
  /** Ended normally. */
  Completed: 'COMPLETED',
  /** Ended with an error, such as a provider's. */
  Failed: 'FAILED',
  /** Its end was not seen: the recorder stopped, or its file breaks off. */
  Interrupted: 'INTERRUPTED',
  /** Under way. */
  Running: 'RUNNING'
} as const;

export type RunStatus = typeof RunStatus[keyof typeof RunStatus];
/** Where text was found. */
export const SearchField = {
  /** In a tool's arguments. */
  Args: 'ARGS',
  /** In a model's or the run's error message. */
  Error: 'ERROR',
  /** In a user's message. */
  Prompt: 'PROMPT',
  /** In a model's text. */
  Reply: 'REPLY',
  /** In a tool's result. */
  Result: 'RESULT',
  /** It is the run's id, or at least its first 8 characters. The hit is the run's first checkpoint. */
  RunId: 'RUN_ID',
  /** It is a session's whole key, or at least the first 8 characters of its id. The hit is its first checkpoint. */
  Session: 'SESSION',
  /** In a compaction's summary, where the model first got it. It is found once the run has its findings. */
  Summary: 'SUMMARY',
  /** In a system prompt. Each distinct prompt is found once, where it was first used. */
  SystemPrompt: 'SYSTEM_PROMPT'
} as const;

export type SearchField = typeof SearchField[keyof typeof SearchField];
/** Where to stop. All conditions must hold. */
export type SetBreakpointInput = {
  /** Only this agent. */
  agentId?: string | null | undefined;
  /** Only calls whose arguments include these. A string is a pattern. */
  args?: unknown;
  /** When it expires. Left out, 1800000; at most 86400000. */
  lifetimeMs?: number | null | undefined;
  /** Stop a fork before each model call too. `tool` can then be left out. */
  modelCalls?: boolean | null | undefined;
  /** For a pause that nobody resumes. Left out, `CONTINUE`. */
  onTimeout?: TimeoutAction | null | undefined;
  /** End the breakpoint with its first pause. */
  once?: boolean | null | undefined;
  /** The longest pause: at most 300000, which is also the default. */
  pauseMs?: number | null | undefined;
  /** Left out, `ALL`. */
  scope?: BreakpointScope | null | undefined;
  /** Only this session, or those that fit a pattern. */
  sessionKey?: string | null | undefined;
  /** A tool's name, or a pattern in which `*` stands for any text. */
  tool?: string | null | undefined;
};

/** A run that went wrong, and what ought to have happened. */
export type StartBlameInput = {
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime. */
  agentId?: string | null | undefined;
  /** What it may spend in all. At a resume, limits that are left out stay. */
  budget?: BudgetInput | null | undefined;
  /** The run must miss at least one. */
  expect: Array<ExpectationInput>;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** The most model calls of a trial. Left out, twice the run's, and at least 50. */
  maxSteps?: number | null | undefined;
  /** Left out, the run's own model is called. The mode must be `LIVE`. */
  model?: ModelInput | null | undefined;
  /** The run. */
  runId: string | number;
  /** A trial's time limit. Left out, that of a fork. */
  timeoutMs?: number | null | undefined;
  /** For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** Runs to try again under a change, which by default is the agent as it is today. */
export type StartCheckInput = {
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime. */
  agentId?: string | null | undefined;
  /** What it may spend in all. At a resume, limits that are left out stay. */
  budget?: BudgetInput | null | undefined;
  /** Further runs, with names and expectations of their own. */
  cases?: Array<CheckCaseInput> | null | undefined;
  /** With `false`, every difference is a change, and no trial runs without the change. */
  control?: boolean | null | undefined;
  /** The change. With no `systemPrompt`, that is `CURRENT`. */
  edits?: ForkEditsInput | null | undefined;
  /** They hold for every run. */
  expect?: Array<ExpectationInput> | null | undefined;
  /** Only the status and the expectations count. */
  ignoreCalls?: boolean | null | undefined;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** The most model calls of a trial. Left out, twice the run's, and at least 50. */
  maxSteps?: number | null | undefined;
  /** The share of trials that must meet the expectations. Left out, 1. */
  minPassRate?: number | null | undefined;
  /** Left out, the run's own model is called. The mode must be `LIVE`. */
  model?: ModelInput | null | undefined;
  /** A label for the trials' runs. */
  promptVersion?: string | null | undefined;
  /** The first trials of each run. Left out, three, unless one settles it or only the status is compared. */
  repeat?: number | null | undefined;
  /** The runs. */
  runIds?: Array<string | number> | null | undefined;
  /** How many runs are checked at once. Left out, 4. */
  runsAtOnce?: number | null | undefined;
  /** A trial's time limit. Left out, that of a fork. */
  timeoutMs?: number | null | undefined;
  /** For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** Each variant is run `repeat` times from each fork point. */
export type StartExperimentInput = {
  /** What it may spend in all. At a resume, limits that are left out stay. */
  budget?: BudgetInput | null | undefined;
  /** The fork point: the checkpoint that trials are forked from. */
  checkpointId?: string | number | null | undefined;
  /** Further fork points, in the same run. */
  checkpointIds?: Array<string | number> | null | undefined;
  /** A trial passes if it meets them all. With none, it passes if it completes. */
  expect?: Array<ExpectationInput> | null | undefined;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** Left out, 10. */
  repeat?: number | null | undefined;
  /** For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
  /** Left out, there is one, which changes nothing. */
  variants?: Array<VariantInput> | null | undefined;
};

/** A run that went wrong, what ought to have happened, and what a fix must not break. */
export type StartFixInput = {
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime. */
  agentId?: string | null | undefined;
  /** What it may spend in all. At a resume, limits that are left out stay. */
  budget?: BudgetInput | null | undefined;
  /** To check under the edit, beside the agent's saved cases and recent good runs. */
  cases?: Array<CheckCaseInput> | null | undefined;
  /** Runs not to check, such as those that the fix is meant to change too. */
  except?: Array<string | number> | null | undefined;
  /** The run must miss at least one. */
  expect: Array<ExpectationInput>;
  /** The tools that may really be called for a look-up that the recording lacks, as names or patterns. Those that are always allowed are added, unless this is empty. */
  lookups?: Array<string> | null | undefined;
  /** The most model calls of a trial. Left out, twice the run's, and at least 50. */
  maxSteps?: number | null | undefined;
  /** Left out, the run's own model is called. The mode must be `LIVE`. */
  model?: ModelInput | null | undefined;
  /** The run. */
  runId: string | number;
  /** A trial's time limit. Left out, that of a fork. */
  timeoutMs?: number | null | undefined;
  /** For every trial. A tool that is not named is isolated where the run has snapshots, and reused otherwise. None may be `RE_EXECUTE`. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** What to group runs by. */
export const StatsGrouping = {
  /** Their agent. */
  Agent: 'AGENT',
  /** The day on which they began. */
  Day: 'DAY',
  /** In a fleet's store: their gateway. */
  Gateway: 'GATEWAY',
  /** The model of their last call. */
  Model: 'MODEL',
  /** What started them, such as `user`, `heartbeat` or `cron`. */
  Trigger: 'TRIGGER'
} as const;

export type StatsGrouping = typeof StatsGrouping[keyof typeof StatsGrouping];
/** What a row of a diff compares. */
export const StepType = {
  /** The ends of the runs. */
  End: 'END',
  /** Model calls. */
  Model: 'MODEL',
  /** Tool calls. */
  Tool: 'TOOL'
} as const;

export type StepType = typeof StepType[keyof typeof StepType];
/** Chooses a fork's system prompt. */
export type SystemPromptInput = {
  /** Where it comes from. */
  source: SystemPromptSource;
  /** For `GIVEN`. */
  text?: string | null | undefined;
};

/** Where a fork's system prompt comes from. */
export const SystemPromptSource = {
  /** Today's agent: its instruction files, skills, memory and tool descriptions, in tool results too. */
  Current: 'CURRENT',
  /** The given text. */
  Given: 'GIVEN',
  /** The source's. */
  Recorded: 'RECORDED'
} as const;

export type SystemPromptSource = typeof SystemPromptSource[keyof typeof SystemPromptSource];
/** What becomes of a tool call that nobody resumes. */
export const TimeoutAction = {
  /** It does not run, and the model is told so. */
  Block: 'BLOCK',
  /** It runs as the model asked. */
  Continue: 'CONTINUE'
} as const;

export type TimeoutAction = typeof TimeoutAction[keyof typeof TimeoutAction];
/** Replaces the arguments of a call that is pending at the fork point. */
export type ToolArgsEditInput = {
  /** The new arguments, whole. */
  args: unknown;
  /** A ToolCall's `id`, or the `callId` that the model gave it. */
  toolCallId: string | number;
};

/** What a fork does with a call to a tool. */
export const ToolPolicy = {
  /** Answers with an error. */
  ForbidReplay: 'FORBID_REPLAY',
  /** Runs a file tool or the shell in a private copy of the files at the fork point, and reuses any other tool. */
  Isolate: 'ISOLATE',
  /** Answers with a given result. */
  MockResult: 'MOCK_RESULT',
  /** Answers with the recorded result of the same call. */
  ReuseResult: 'REUSE_RESULT',
  /** Really runs it, with the source's authority. */
  ReExecute: 'RE_EXECUTE'
} as const;

export type ToolPolicy = typeof ToolPolicy[keyof typeof ToolPolicy];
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

/** A call to look for. */
export type ToolUsedInput = {
  /** Arguments that the call must have. It may have others too. In a string, `*` stands for any text. */
  args?: unknown;
  /** The tool's name, or a pattern such as `tickets__*`. */
  name: string;
};

/** The last seven days beside the seven before. */
export const TrendDirection = {
  /** The opposite of `RISING`. */
  Falling: 'FALLING',
  /** It began in the last seven days. */
  New: 'NEW',
  /** No run has had it in the last seven days. */
  Quiet: 'QUIET',
  /** At least half as many runs again, and two more. */
  Rising: 'RISING',
  /** About as many. */
  Steady: 'STEADY'
} as const;

export type TrendDirection = typeof TrendDirection[keyof typeof TrendDirection];
/** The kind of an expected failure. */
export const UserErrorCode = {
  /** Too much is running. Try again. */
  Busy: 'BUSY',
  /** The run is not in a state that allows this. */
  Conflict: 'CONFLICT',
  /** An input is not valid. */
  InvalidInput: 'INVALID_INPUT',
  /** No such fork can start at this checkpoint. */
  NotForkable: 'NOT_FORKABLE',
  /** An id names nothing. */
  NotFound: 'NOT_FOUND',
  /** Imports have reached their quota. */
  QuotaExceeded: 'QUOTA_EXCEEDED',
  /** An input is past a limit. */
  TooLarge: 'TOO_LARGE',
  /** This needs the token. */
  Unauthorized: 'UNAUTHORIZED',
  /** The store cannot do that now. */
  Unavailable: 'UNAVAILABLE',
  /** The gateway cannot use this model. */
  UnknownModel: 'UNKNOWN_MODEL',
  /** The content is of no kind that can be imported. */
  UnrecognizedFormat: 'UNRECOGNIZED_FORMAT',
  /** This service cannot do that, or cannot do it safely. */
  Unsupported: 'UNSUPPORTED'
} as const;

export type UserErrorCode = typeof UserErrorCode[keyof typeof UserErrorCode];
/** One way to run a trial. With only a label, the run is tried again as it was. */
export type VariantInput = {
  /** For an imported run: the local agent that lends its system prompt, tools and credentials. For a run of a runtime with no live forks, such as Codex: its own agent, to rerun the turn from its start on the built-in runtime. */
  agentId?: string | null | undefined;
  /** Changes made at the fork point, the system prompt among them. */
  edits?: ForkEditsInput | null | undefined;
  /** A name for it. */
  label?: string | null | undefined;
  /** How many of the session's following user messages a trial goes on to answer. */
  laterTurns?: number | null | undefined;
  /** The most model calls of a trial. Left out, twice the source's, and at least 50. */
  maxSteps?: number | null | undefined;
  /** Left out, the source's model is called live. */
  model?: ModelInput | null | undefined;
  /** A label for the trials' runs. */
  promptVersion?: string | null | undefined;
  /** A trial's time limit. Left out, that of a fork. */
  timeoutMs?: number | null | undefined;
  /** For this variant alone, over the experiment's. */
  toolPolicies?: Array<ToolPolicyInput> | null | undefined;
};

/** Why a trial counts neither way. */
export const VoidCause = {
  /** The fork could not start, or broke down. */
  Error: 'ERROR',
  /** It ran into a limit of the debugger, which a real turn does not have. */
  Limit: 'LIMIT',
  /** Its outcome rests on a call that the recording has no result for. */
  MissedResult: 'MISSED_RESULT',
  /** The provider gave an error. */
  ModelError: 'MODEL_ERROR',
  /** The provider asked for a pause. A resume runs the trial again. */
  RateLimit: 'RATE_LIMIT',
  /** Its outcome rests on a reused result that may no longer hold. */
  StaleResult: 'STALE_RESULT',
  /** The experiment stopped first. A resume runs it again. */
  Stopped: 'STOPPED',
  /** The trial ran out of time. */
  TimeLimit: 'TIME_LIMIT',
  /** An expectation could not be decided. */
  Undecided: 'UNDECIDED'
} as const;

export type VoidCause = typeof VoidCause[keyof typeof VoidCause];
export type BreakpointDetailsFragment = { id: string, tool: string | null, args: unknown, modelCalls: boolean, agentId: string | null, sessionKey: string | null, scope: BreakpointScope, once: boolean, onTimeout: TimeoutAction, expiresAt: string };

export type PauseDetailsFragment = { id: string, inFork: boolean, toolName: string | null, args: unknown, argsAreFixed: boolean, expiresAt: string, breakpoint: { id: string, onTimeout: TimeoutAction }, run: { id: string, promptPreview: string | null } | null };

export type BreakpointsQueryVariables = Exact<{ [key: string]: never; }>;


export type BreakpointsQuery = { breakpoints: { nodes: Array<{ id: string, tool: string | null, args: unknown, modelCalls: boolean, agentId: string | null, sessionKey: string | null, scope: BreakpointScope, once: boolean, onTimeout: TimeoutAction, expiresAt: string }> }, pauses: { nodes: Array<{ id: string, inFork: boolean, toolName: string | null, args: unknown, argsAreFixed: boolean, expiresAt: string, breakpoint: { id: string, onTimeout: TimeoutAction }, run: { id: string, promptPreview: string | null } | null }> } };

export type PausedContextsQueryVariables = Exact<{ [key: string]: never; }>;


export type PausedContextsQuery = { pauses: { nodes: Array<{ id: string, messages: { totalCount: number, nodes: Array<{ index: number, role: string, toolName: string | null, text: string }> } }> } };

export type BreakpointChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type BreakpointChangesSubscription = { breakpointsChanged: { breakpoints: Array<{ id: string }>, pauses: Array<{ id: string, inFork: boolean, toolName: string | null, args: unknown, argsAreFixed: boolean, expiresAt: string, breakpoint: { id: string, onTimeout: TimeoutAction }, run: { id: string, promptPreview: string | null } | null }> } };

export type SetBreakpointMutationVariables = Exact<{
  input: SetBreakpointInput;
}>;


export type SetBreakpointMutation = { setBreakpoint: { warning: string | null, breakpoint: { id: string, tool: string | null, args: unknown, modelCalls: boolean, agentId: string | null, sessionKey: string | null, scope: BreakpointScope, once: boolean, onTimeout: TimeoutAction, expiresAt: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type RemoveBreakpointMutationVariables = Exact<{
  id: string | number;
}>;


export type RemoveBreakpointMutation = { removeBreakpoint: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ResumeMutationVariables = Exact<{
  input: ResumeInput;
}>;


export type ResumeMutation = { resume: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type MessageDetailsFragment = { index: number, role: string, toolName: string | null, isError: boolean, parts: Array<
    | { __typename: 'ImagePart', mimeType: string | null }
    | { __typename: 'TextPart', text: string, size: number }
    | { __typename: 'ThinkingPart', text: string, size: number }
    | { __typename: 'ToolCallPart', toolName: string, args: unknown }
    | { __typename: 'UnknownPart', type: string }
  > };

export type CheckpointDetailsFragment = { notForkableReason: string | null, firstNewMessageIndex: number, systemPromptSize: number, systemPrompt: string | null, id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, preview: string | null, size: number, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, tools: { totalCount: number, nodes: Array<{ name: string }> }, toolCall: { args: unknown, executedArgs: unknown, resultText: string | null, resultSize: number, id: string, name: string, isError: boolean, exitCode: number | null, resultLost: boolean, durationMs: number | null, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, fileChangesExact: boolean | null, parent: { id: string } | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } } | null, messages: { totalCount: number, nodes: Array<{ index: number, role: string, toolName: string | null, isError: boolean, parts: Array<
        | { __typename: 'ImagePart', mimeType: string | null }
        | { __typename: 'TextPart', text: string, size: number }
        | { __typename: 'ThinkingPart', text: string, size: number }
        | { __typename: 'ToolCallPart', toolName: string, args: unknown }
        | { __typename: 'UnknownPart', type: string }
      > }> }, laterTurnOf: { id: string, promptPreview: string | null } | null, pause: { action: PauseAction, waitedMs: number, unattended: boolean } | null, modelCall: { model: string | null, durationMs: number | null, finishReason: string | null, messageCount: number, usage: { total: number } } | null };

export type CheckpointDetailsQueryVariables = Exact<{
  id: string | number;
  index: number;
  maxLength?: number | null | undefined;
}>;


export type CheckpointDetailsQuery = { run: { agentRuntime: { liveForks: boolean }, checkpoint: { notForkableReason: string | null, firstNewMessageIndex: number, systemPromptSize: number, systemPrompt: string | null, id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, preview: string | null, size: number, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, tools: { totalCount: number, nodes: Array<{ name: string }> }, toolCall: { args: unknown, executedArgs: unknown, resultText: string | null, resultSize: number, id: string, name: string, isError: boolean, exitCode: number | null, resultLost: boolean, durationMs: number | null, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, fileChangesExact: boolean | null, parent: { id: string } | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } } | null, messages: { totalCount: number, nodes: Array<{ index: number, role: string, toolName: string | null, isError: boolean, parts: Array<
            | { __typename: 'ImagePart', mimeType: string | null }
            | { __typename: 'TextPart', text: string, size: number }
            | { __typename: 'ThinkingPart', text: string, size: number }
            | { __typename: 'ToolCallPart', toolName: string, args: unknown }
            | { __typename: 'UnknownPart', type: string }
          > }> }, laterTurnOf: { id: string, promptPreview: string | null } | null, pause: { action: PauseAction, waitedMs: number, unattended: boolean } | null, modelCall: { model: string | null, durationMs: number | null, finishReason: string | null, messageCount: number, usage: { total: number } } | null } | null } | null };

export type MessagesQueryVariables = Exact<{
  id: string | number;
  index: number;
  maxLength?: number | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type MessagesQuery = { run: { checkpoint: { messages: { nodes: Array<{ index: number, role: string, toolName: string | null, isError: boolean, parts: Array<
            | { __typename: 'ImagePart', mimeType: string | null }
            | { __typename: 'TextPart', text: string, size: number }
            | { __typename: 'ThinkingPart', text: string, size: number }
            | { __typename: 'ToolCallPart', toolName: string, args: unknown }
            | { __typename: 'UnknownPart', type: string }
          > }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null } | null };

export type ChangedTextFragment = { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> };

export type ChangedValueFragment = { path: string, kind: DiffKind, a: unknown, b: unknown };

export type DiffSideFragment = { id: string, index: number, toolCall: { name: string, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null } | null };

export type DiffStepFragment = { type: StepType, kind: DiffKind, description: string, a: { id: string, index: number, toolCall: { name: string, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null } | null } | null, b: { id: string, index: number, toolCall: { name: string, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null } | null } | null, argsChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, resultChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, text: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null };

export type DiffedRunFragment = { id: string, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null };

export type DiffOutlineFragment = { identical: boolean, summary: string, runA: { id: string, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }, runB: { id: string, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }, prompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, systemPrompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, reply: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, status: { a: RunStatus, b: RunStatus, changed: boolean }, model: { a: string | null, b: string | null, changed: boolean }, modelCallCount: { a: number, b: number, changed: boolean }, toolCallCount: { a: number, b: number, changed: boolean }, tokens: { a: number, b: number, changed: boolean }, durationMs: { a: number, b: number, changed: boolean } };

export type DiffQueryVariables = Exact<{
  a: string | number;
  b: string | number;
}>;


export type DiffQuery = { run: { diff: { identical: boolean, summary: string, runA: { id: string, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }, runB: { id: string, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }, prompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, systemPrompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, reply: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, status: { a: RunStatus, b: RunStatus, changed: boolean }, model: { a: string | null, b: string | null, changed: boolean }, modelCallCount: { a: number, b: number, changed: boolean }, toolCallCount: { a: number, b: number, changed: boolean }, tokens: { a: number, b: number, changed: boolean }, durationMs: { a: number, b: number, changed: boolean } } | null } | null };

export type DiffStepsQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  onlyDifferences: boolean;
  first: number;
  after?: string | null | undefined;
}>;


export type DiffStepsQuery = { run: { diff: { steps: { nodes: Array<{ type: StepType, kind: DiffKind, description: string, a: { id: string, index: number, toolCall: { name: string, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null } | null } | null, b: { id: string, index: number, toolCall: { name: string, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null } | null } | null, argsChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, resultChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, text: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null } | null };

export type PassRateFragment = { value: number, low: number, high: number };

export type BlameSideResultFragment = { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null };

export type CheckSideResultFragment = { side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null };

export type ExperimentRowFragment = { id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, run: { id: string } | null, spentUsage: { total: number, cost: number | null }, blame: { verdict: BlameVerdict } | null, fix: { verdict: FixVerdict } | null };

export type ExperimentReportFragment = { stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, elapsedMs: number, plannedTrials: number | null, agentId: string | null, notices: Array<string>, id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, printedAt: string | null, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ description: string }> }> } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, run: { modelCallCount: number, id: string, import: { forAgentId: string | null } | null } | null, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, example: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, pValue: number, summary: string }>, stepRates: Array<{ step: number, passed: number, failed: number, void: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { summary: string, advice: string, cause: BlameCause | null, text: string | null, location: string | null, path: string | null, line: number | null, name: string | null, source: GuessSource | null, mayImprove: boolean, pValue: number | null, verdict: BlameVerdict, checkpoint: { id: string, index: number } | null, places: Array<{ location: string, path: string | null, line: number | null, text: string }>, edits: Array<{ path: string, oldText: string, newText: string, line: number | null }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, source: GuessSource, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null, spentUsage: { total: number, cost: number | null } };

export type PlannedExperimentFragment = { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> };

export type PlanExperimentQueryVariables = Exact<{
  input: StartExperimentInput;
}>;


export type PlanExperimentQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ReadFailureQueryVariables = Exact<{
  id: string | number;
}>;


export type ReadFailureQuery = { run: { id: string, suggestedExpectation: string | null, answeredIn: { id: string } | null } | null };

export type PlanBlameQueryVariables = Exact<{
  input: StartBlameInput;
}>;


export type PlanBlameQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ReadExperimentQueryVariables = Exact<{
  id: string | number;
}>;


export type ReadExperimentQuery = { experiment: { stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, elapsedMs: number, plannedTrials: number | null, agentId: string | null, notices: Array<string>, id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, printedAt: string | null, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ description: string }> }> } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, run: { modelCallCount: number, id: string, import: { forAgentId: string | null } | null } | null, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, example: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, pValue: number, summary: string }>, stepRates: Array<{ step: number, passed: number, failed: number, void: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { summary: string, advice: string, cause: BlameCause | null, text: string | null, location: string | null, path: string | null, line: number | null, name: string | null, source: GuessSource | null, mayImprove: boolean, pValue: number | null, verdict: BlameVerdict, checkpoint: { id: string, index: number } | null, places: Array<{ location: string, path: string | null, line: number | null, text: string }>, edits: Array<{ path: string, oldText: string, newText: string, line: number | null }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, source: GuessSource, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null, spentUsage: { total: number, cost: number | null } } | null };

export type ListExperimentsQueryVariables = Exact<{
  idPrefix?: string | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ListExperimentsQuery = { experiments: { nodes: Array<{ id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, run: { id: string } | null, spentUsage: { total: number, cost: number | null }, blame: { verdict: BlameVerdict } | null, fix: { verdict: FixVerdict } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ExperimentProgressSubscriptionVariables = Exact<{
  id: string | number;
}>;


export type ExperimentProgressSubscription = { experimentUpdated: { stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, elapsedMs: number, plannedTrials: number | null, agentId: string | null, notices: Array<string>, id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, printedAt: string | null, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ description: string }> }> } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, run: { modelCallCount: number, id: string, import: { forAgentId: string | null } | null } | null, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, example: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, pValue: number, summary: string }>, stepRates: Array<{ step: number, passed: number, failed: number, void: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { summary: string, advice: string, cause: BlameCause | null, text: string | null, location: string | null, path: string | null, line: number | null, name: string | null, source: GuessSource | null, mayImprove: boolean, pValue: number | null, verdict: BlameVerdict, checkpoint: { id: string, index: number } | null, places: Array<{ location: string, path: string | null, line: number | null, text: string }>, edits: Array<{ path: string, oldText: string, newText: string, line: number | null }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, source: GuessSource, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null, spentUsage: { total: number, cost: number | null } } };

export type StartExperimentMutationVariables = Exact<{
  input: StartExperimentInput;
}>;


export type StartExperimentMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type StartBlameMutationVariables = Exact<{
  input: StartBlameInput;
}>;


export type StartBlameMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type PlanCheckQueryVariables = Exact<{
  input: StartCheckInput;
}>;


export type PlanCheckQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type StartCheckMutationVariables = Exact<{
  input: StartCheckInput;
}>;


export type StartCheckMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ResumeExperimentMutationVariables = Exact<{
  input: ResumeExperimentInput;
}>;


export type ResumeExperimentMutation = { resumeExperiment: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type CancelExperimentMutationVariables = Exact<{
  id: string | number;
}>;


export type CancelExperimentMutation = { cancelExperiment: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type DeleteExperimentMutationVariables = Exact<{
  id: string | number;
}>;


export type DeleteExperimentMutation = { deleteExperiment: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type EvaluateRunMutationVariables = Exact<{
  input: EvaluateRunInput;
}>;


export type EvaluateRunMutation = { evaluateRun: { results: Array<{ expectation: string, met: boolean | null, reason: string }>, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type FirstTrialQueryVariables = Exact<{
  id: string | number;
}>;


export type FirstTrialQuery = { experiment: { trials: { nodes: Array<{ run: { id: string } | null }> } } | null };

export type ListedFileFragment = { path: string, name: string, kind: FileKind, size: number | null, mode: number | null, target: string | null, leftOutReason: LeftOutReason | null };

export type FileEntryQueryVariables = Exact<{
  id: string | number;
  index: number;
  path: string;
}>;


export type FileEntryQuery = { run: { noWorkspaceReason: string | null, checkpoint: { id: string, index: number, workspace: { exact: boolean, inexactReason: string | null, entry: { path: string, name: string, kind: FileKind, size: number | null, mode: number | null, target: string | null, leftOutReason: LeftOutReason | null } | null } | null } | null } | null };

export type FileListingQueryVariables = Exact<{
  id: string | number;
  index: number;
  under: string;
  first: number;
  after?: string | null | undefined;
}>;


export type FileListingQuery = { run: { checkpoint: { workspace: { files: { edges: Array<{ cursor: string, node: { path: string, name: string, kind: FileKind, size: number | null, mode: number | null, target: string | null, leftOutReason: LeftOutReason | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null } | null } | null };

export type FileBytesQueryVariables = Exact<{
  id: string | number;
  index: number;
  path: string;
}>;


export type FileBytesQuery = { run: { checkpoint: { workspace: { file: { base64: string | null } | null } | null } | null } | null };

export type FilesBytesQueryVariables = Exact<{
  id: string | number;
  index: number;
  under: string;
  first: number;
  after?: string | null | undefined;
}>;


export type FilesBytesQuery = { run: { checkpoint: { workspace: { files: { nodes: Array<{ path: string, base64: string | null }> } } | null } | null } | null };

export type ChangedFilesFragment = { fileChangesExact: boolean | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } };

export type FileDiffsQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  first: number;
  after?: string | null | undefined;
}>;


export type FileDiffsQuery = { authorized: boolean, run: { diff: { fileChangesExact: boolean | null, fileChanges: { nodes: Array<{ path: string, kind: FileChangeKind }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null } | null };

export type FileDiffTextsQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  first: number;
}>;


export type FileDiffTextsQuery = { run: { diff: { fileChanges: { nodes: Array<{ diff: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null }> } } | null } | null };

export type FixResultFragment = { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, printedAt: string | null, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ description: string }> }> };

export type EarlierSearchFragment = { id: string, kind: ExperimentKind, status: ExperimentStatus, expect: Array<unknown>, agentId: string | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null };

export type EarlierSearchesQueryVariables = Exact<{
  id: string | number;
}>;


export type EarlierSearchesQuery = { run: { experiments: { nodes: Array<{ id: string, kind: ExperimentKind, status: ExperimentStatus, expect: Array<unknown>, agentId: string | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null }> } } | null };

export type AllSearchesQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type AllSearchesQuery = { experiments: { nodes: Array<{ id: string, kind: ExperimentKind, status: ExperimentStatus, expect: Array<unknown>, agentId: string | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type PlanFixQueryVariables = Exact<{
  input: StartFixInput;
}>;


export type PlanFixQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type StartFixMutationVariables = Exact<{
  input: StartFixInput;
}>;


export type StartFixMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ApplyFixMutationVariables = Exact<{
  id: string | number;
}>;


export type ApplyFixMutation = { applyFix: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type UndoFixMutationVariables = Exact<{
  id: string | number;
}>;


export type UndoFixMutation = { undoFix: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type NoteFixPrintedMutationVariables = Exact<{
  id: string | number;
}>;


export type NoteFixPrintedMutation = { noteFixPrinted: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type RefusalFragment = { code: UserErrorCode, message: string, field: Array<string> | null };

export type CallPlaceFragment = { id: string, callId: string | null, name: string, before: { index: number } | null, after: { index: number } | null, requestedBy: { after: { index: number } | null } | null };

export type ForkSourceQueryVariables = Exact<{
  id: string | number;
}>;


export type ForkSourceQuery = { run: { id: string, mode: RunMode, status: RunStatus, promptPreview: string | null, root: { mode: RunMode } | null, modelCalls: { nodes: Array<{ before: { id: string, index: number } | null }> } } | null };

export type CallPlacesQueryVariables = Exact<{
  id: string | number;
  first: number;
  after?: string | null | undefined;
}>;


export type CallPlacesQuery = { run: { toolCalls: { nodes: Array<{ id: string, callId: string | null, name: string, before: { index: number } | null, after: { index: number } | null, requestedBy: { after: { index: number } | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type PlanQueryVariables = Exact<{
  input: ForkRunInput;
  offset?: number | null | undefined;
  limit?: number | null | undefined;
}>;


export type PlanQuery = { authorized: boolean, forkPlan: { callsModel: boolean, executesTools: boolean, executableTools: Array<string>, exemptTools: Array<string>, isolatesTools: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, unknownTools: Array<string>, needsToken: boolean, warnings: Array<string>, defaultPolicy: ToolPolicy | null, toolCalls: Array<{ toolName: string, policy: ToolPolicy, basis: Basis, executes: boolean, isolated: boolean, misses: boolean, staleReason: string | null, refusal: string | null, certain: boolean, isolable: boolean, toolCall: { argsPreview: string, before: { index: number } | null } | null }>, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ForkMutationVariables = Exact<{
  input: ForkRunInput;
}>;


export type ForkMutation = { forkRun: { run: { id: string } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type CancelMutationVariables = Exact<{
  runId: string | number;
}>;


export type CancelMutation = { cancelFork: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type CarriedIntoQueryVariables = Exact<{
  id: string | number;
}>;


export type CarriedIntoQuery = { run: { fork: { carriedInto: { id: string, parent: { id: string } | null } | null } | null } | null };

export type ChooseLookupsMutationVariables = Exact<{
  input: ChooseLookupsInput;
}>;


export type ChooseLookupsMutation = { chooseLookups: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type LookupChoicesQueryVariables = Exact<{ [key: string]: never; }>;


export type LookupChoicesQuery = { lookupChoices: Array<{ agentId: string, tool: string, allowed: boolean }> };

type Found_Checkpoint_Fragment = { __typename: 'Checkpoint', index: number, id: string, run: { id: string } };

type Found_DebugRun_Fragment = { __typename: 'DebugRun', id: string };

type Found_Experiment_Fragment = { __typename: 'Experiment', id: string };

type Found_Session_Fragment = { __typename: 'Session', id: string };

type Found_ToolCall_Fragment = { __typename: 'ToolCall', id: string, run: { id: string }, before: { id: string, index: number } | null, after: { id: string, index: number } | null };

export type FoundFragment =
  | Found_Checkpoint_Fragment
  | Found_DebugRun_Fragment
  | Found_Experiment_Fragment
  | Found_Session_Fragment
  | Found_ToolCall_Fragment
;

export type FindQueryVariables = Exact<{
  prefix: string;
}>;


export type FindQuery = { nodesByPrefix: Array<
    | { __typename: 'Checkpoint', index: number, id: string, run: { id: string } }
    | { __typename: 'DebugRun', id: string }
    | { __typename: 'Experiment', id: string }
    | { __typename: 'Session', id: string }
    | { __typename: 'ToolCall', id: string, run: { id: string }, before: { id: string, index: number } | null, after: { id: string, index: number } | null }
  > };

export type LastRunQueryVariables = Exact<{ [key: string]: never; }>;


export type LastRunQuery = { lastRun: { id: string } | null };

export type CheckpointAtQueryVariables = Exact<{
  id: string | number;
  index: number;
}>;


export type CheckpointAtQuery = { run: { checkpointCount: number, checkpoint: { id: string, index: number } | null } | null };

export type ProblemRowFragment = { id: string, title: string, kind: string, harm: Harm, state: ProblemState, markedBy: string | null, runCount: number, firstSeenAt: string, lastSeenAt: string, fixedAt: string | null, returnedAt: string | null, message: string | null, advice: string | null, spend: { tokens: number, cost: number | null }, trend: { direction: TrendDirection, runsByDay: Array<number> }, agents: { totalCount: number, nodes: Array<{ agentId: string | null, gateway: string | null, runCount: number }> }, changesBefore: Array<{ part: AgentPart, name: string, summary: string, run: { id: string, startedAt: string } }> | null, runs: { nodes: Array<{ id: string, startedAt: string, promptPreview: string | null }> }, action: { kind: ProblemActionKind, command: string, expect: unknown, agentId: string | null, expectations: Array<string>, run: { id: string, gateway: string | null } } };

export type ProblemsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  states?: Array<ProblemState> | ProblemState | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ProblemsQuery = { problems: { nodes: Array<{ id: string, title: string, kind: string, harm: Harm, state: ProblemState, markedBy: string | null, runCount: number, firstSeenAt: string, lastSeenAt: string, fixedAt: string | null, returnedAt: string | null, message: string | null, advice: string | null, spend: { tokens: number, cost: number | null }, trend: { direction: TrendDirection, runsByDay: Array<number> }, agents: { totalCount: number, nodes: Array<{ agentId: string | null, gateway: string | null, runCount: number }> }, changesBefore: Array<{ part: AgentPart, name: string, summary: string, run: { id: string, startedAt: string } }> | null, runs: { nodes: Array<{ id: string, startedAt: string, promptPreview: string | null }> }, action: { kind: ProblemActionKind, command: string, expect: unknown, agentId: string | null, expectations: Array<string>, run: { id: string, gateway: string | null } } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ProblemsAsideQueryVariables = Exact<{ [key: string]: never; }>;


export type ProblemsAsideQuery = { findingsPending: boolean, closed: { totalCount: number } };

export type OneProblemQueryVariables = Exact<{
  id: string | number;
}>;


export type OneProblemQuery = { problem: { id: string, title: string, kind: string, harm: Harm, state: ProblemState, markedBy: string | null, runCount: number, firstSeenAt: string, lastSeenAt: string, fixedAt: string | null, returnedAt: string | null, message: string | null, advice: string | null, spend: { tokens: number, cost: number | null }, trend: { direction: TrendDirection, runsByDay: Array<number> }, agents: { totalCount: number, nodes: Array<{ agentId: string | null, gateway: string | null, runCount: number }> }, changesBefore: Array<{ part: AgentPart, name: string, summary: string, run: { id: string, startedAt: string } }> | null, runs: { nodes: Array<{ id: string, startedAt: string, promptPreview: string | null }> }, action: { kind: ProblemActionKind, command: string, expect: unknown, agentId: string | null, expectations: Array<string>, run: { id: string, gateway: string | null } } } | null };

export type ChangedProblemFragment = { id: string, title: string, state: ProblemState };

export type DismissProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type DismissProblemMutation = { changed: { problem: { id: string, title: string, state: ProblemState } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ResolveProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type ResolveProblemMutation = { changed: { problem: { id: string, title: string, state: ProblemState } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ReopenProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type ReopenProblemMutation = { changed: { problem: { id: string, title: string, state: ProblemState } | null, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ShownMarkFragment = { kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null };

export type PlanReviewQueryVariables = Exact<{
  input: ReviewPlanInput;
}>;


export type PlanReviewQuery = { reviewPlan: { runIds: Array<string>, readers: Array<{ model: string, provider: string | null, turnCount: number, runIds: Array<string>, hasPrices: boolean }>, estimate: { total: number, cost: number | null }, skipped: Array<{ runId: string, reason: string }>, userErrors: Array<{ code: UserErrorCode, message: string }> } };

export type ReviewRunsMutationVariables = Exact<{
  input: ReviewRunsInput;
}>;


export type ReviewRunsMutation = { reviewRuns: { readCount: number, droppedCount: number, stoppedBecause: string | null, marked: Array<{ id: string, promptPreview: string | null, marks: Array<{ kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null }> }>, skipped: Array<{ runId: string, reason: string }>, spent: { total: number, cost: number | null }, userErrors: Array<{ code: UserErrorCode, message: string }> } };

export type PagingFragment = { hasNextPage: boolean, endCursor: string | null };

export type ForkCaveatsFragment = { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null };

export type CallBasisFragment = { basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null };

export type ListedRunFragment = { id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, durationMs: number | null, gateway: string | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, promptPreview: string | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null };

export type RelatedRunFragment = { id: string, promptPreview: string | null };

export type SomeRunsFragment = { totalCount: number, nodes: Array<{ id: string }> };

export type RunDetailsFragment = { channel: string | null, incomplete: boolean, coarse: boolean, notices: Array<string>, replyPreview: string | null, checkpointCount: number, id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, durationMs: number | null, gateway: string | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, promptPreview: string | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, cost: number | null, total: number }, forkedFrom: { id: string, index: number } | null, fork: { modelMode: ModelMode, endReason: ForkEndReason | null, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, divergedAt: { index: number } | null, limit: { name: LimitName, message: string } | null } | null, import: { format: string, originalRunId: string | null } | null, forks: { totalCount: number, nodes: Array<{ id: string }> }, subagentRuns: { totalCount: number, nodes: Array<{ id: string }> }, spawnedBy: { id: string, promptPreview: string | null } | null, previousTurn: { id: string, promptPreview: string | null } | null, nextTurn: { id: string, promptPreview: string | null } | null, spentUsage: { total: number, cost: number | null }, parent: { id: string } | null };

export type TimelineRowFragment = { id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, preview: string | null, size: number, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, laterTurnOf: { id: string, promptPreview: string | null } | null, pause: { action: PauseAction, waitedMs: number, unattended: boolean } | null, modelCall: { model: string | null, durationMs: number | null, finishReason: string | null, messageCount: number, usage: { total: number } } | null, toolCall: { id: string, name: string, isError: boolean, exitCode: number | null, resultLost: boolean, durationMs: number | null, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, fileChangesExact: boolean | null, parent: { id: string } | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } } | null };

export type RunsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  orderBy?: RunOrder | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type RunsQuery = { runs: { nodes: Array<{ id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, durationMs: number | null, gateway: string | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, promptPreview: string | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, parent: { id: string } | null, fork: { staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type RunDetailsQueryVariables = Exact<{
  id: string | number;
}>;


export type RunDetailsQuery = { run: { channel: string | null, incomplete: boolean, coarse: boolean, notices: Array<string>, replyPreview: string | null, checkpointCount: number, id: string, mode: RunMode, status: RunStatus, error: string | null, startedAt: string, durationMs: number | null, gateway: string | null, agentId: string | null, sessionKey: string | null, trigger: string | null, model: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, promptPreview: string | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, cost: number | null, total: number }, forkedFrom: { id: string, index: number } | null, fork: { modelMode: ModelMode, endReason: ForkEndReason | null, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, divergedAt: { index: number } | null, limit: { name: LimitName, message: string } | null } | null, import: { format: string, originalRunId: string | null } | null, forks: { totalCount: number, nodes: Array<{ id: string }> }, subagentRuns: { totalCount: number, nodes: Array<{ id: string }> }, spawnedBy: { id: string, promptPreview: string | null } | null, previousTurn: { id: string, promptPreview: string | null } | null, nextTurn: { id: string, promptPreview: string | null } | null, spentUsage: { total: number, cost: number | null }, parent: { id: string } | null } | null };

export type RunStatusQueryVariables = Exact<{
  id: string | number;
}>;


export type RunStatusQuery = { run: { status: RunStatus } | null };

export type RunTextsQueryVariables = Exact<{
  id: string | number;
  maxLength?: number | null | undefined;
}>;


export type RunTextsQuery = { run: { prompt: string | null, promptSize: number, userWords: string | null, reply: string | null, replySize: number } | null };

export type RunRemarksQueryVariables = Exact<{
  id: string | number;
}>;


export type RunRemarksQuery = { run: { marks: Array<{ kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null }>, findings: Array<{ kind: FindingKind, message: string, advice: string, checkpoint: { id: string, index: number } | null }>, compactions: Array<{ tokensBefore: number | null, summary: string, checkpoint: { index: number } }>, deliveries: Array<{ at: string, text: string, afterIndex: number }> } | null };

export type TimelineQueryVariables = Exact<{
  id: string | number;
  first: number;
  after?: string | null | undefined;
}>;


export type TimelineQuery = { run: { checkpoints: { nodes: Array<{ id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, preview: string | null, size: number, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, laterTurnOf: { id: string, promptPreview: string | null } | null, pause: { action: PauseAction, waitedMs: number, unattended: boolean } | null, modelCall: { model: string | null, durationMs: number | null, finishReason: string | null, messageCount: number, usage: { total: number } } | null, toolCall: { id: string, name: string, isError: boolean, exitCode: number | null, resultLost: boolean, durationMs: number | null, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, fileChangesExact: boolean | null, parent: { id: string } | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type SearchQueryVariables = Exact<{
  text: string;
  filter?: RunFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type SearchQuery = { search: { nodes: Array<{ field: SearchField, snippet: string, matchStart: number, matchLength: number, run: { id: string, startedAt: string }, checkpoint: { id: string, index: number, toolCall: { name: string } | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type LatestCursorQueryVariables = Exact<{ [key: string]: never; }>;


export type LatestCursorQuery = { latestCursor: string };

export type RunChangesSubscriptionVariables = Exact<{
  runId: string | number;
  after?: string | null | undefined;
}>;


export type RunChangesSubscription = { runUpdated: { cursor: string, status: RunStatus, fork: { waitingFor: string | null } | null } };

export type CheckpointsSubscriptionVariables = Exact<{
  filter?: RunFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type CheckpointsSubscription = { checkpointAdded: { cursor: string, checkpoint: { id: string, index: number, boundary: Boundary, origin: Origin, createdAt: string, preview: string | null, size: number, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, run: { id: string, mode: RunMode, trigger: string | null, promptPreview: string | null }, laterTurnOf: { id: string, promptPreview: string | null } | null, pause: { action: PauseAction, waitedMs: number, unattended: boolean } | null, modelCall: { model: string | null, durationMs: number | null, finishReason: string | null, messageCount: number, usage: { total: number } } | null, toolCall: { id: string, name: string, isError: boolean, exitCode: number | null, resultLost: boolean, durationMs: number | null, basis: Basis, basisNote: string | null, origin: Origin, executed: boolean, isolated: boolean, stale: boolean, staleReason: string | null, fileChangesExact: boolean | null, parent: { id: string } | null, limit: { name: LimitName, message: string } | null, miss: { difference: string } | null, fileChanges: { totalCount: number, nodes: Array<{ path: string, kind: FileChangeKind }> } } | null } } };

export type SessionsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
  filter?: RunFilter | null | undefined;
}>;


export type SessionsQuery = { sessions: { nodes: Array<{ id: string, key: string, mode: RunMode, turns: { totalCount: number }, usage: { total: number, cacheRead: number, cacheWrite: number, cost: number | null }, lastTurn: { id: string, startedAt: string, promptPreview: string | null, contextTokens: number | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ListedSessionFragment = { id: string, key: string, mode: RunMode, turns: { totalCount: number }, usage: { total: number, cacheRead: number, cacheWrite: number, cost: number | null }, lastTurn: { id: string, startedAt: string, promptPreview: string | null, contextTokens: number | null } | null };

export type SessionOfRunQueryVariables = Exact<{
  id: string | number;
}>;


export type SessionOfRunQuery = { run: { root: { session: { id: string } | null } | null } | null };

export type SessionTurnsQueryVariables = Exact<{
  id: string | number;
  last: number;
  before?: string | null | undefined;
}>;


export type SessionTurnsQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session', id: string, key: string, mode: RunMode, latest: { nodes: Array<{ id: string, status: RunStatus, startedAt: string, promptPreview: string | null, peakContextTokens: number | null, findingKinds: Array<FindingKind>, branchedFrom: { id: string } | null, usage: { cacheRead: number, cacheWrite: number, cost: number | null }, compactions: Array<{ withinTurn: boolean, tokensBefore: number | null }>, subagentRuns: { totalCount: number } }>, pageInfo: { hasPreviousPage: boolean, startCursor: string | null } }, turns: { totalCount: number }, usage: { total: number, cacheRead: number, cacheWrite: number, cost: number | null }, lastTurn: { id: string, startedAt: string, promptPreview: string | null, contextTokens: number | null } | null }
    | { __typename: 'ToolCall' }
   | null };

export type SpawnedTurnsQueryVariables = Exact<{
  id: string | number;
  first: number;
  after?: string | null | undefined;
}>;


export type SpawnedTurnsQuery = { run: { subagentRuns: { nodes: Array<{ id: string, status: RunStatus, startedAt: string, promptPreview: string | null, peakContextTokens: number | null, findingKinds: Array<FindingKind>, branchedFrom: { id: string } | null, usage: { cacheRead: number, cacheWrite: number, cost: number | null }, compactions: Array<{ withinTurn: boolean, tokensBefore: number | null }>, subagentRuns: { totalCount: number } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type SessionTurnFragment = { id: string, status: RunStatus, startedAt: string, promptPreview: string | null, peakContextTokens: number | null, findingKinds: Array<FindingKind>, branchedFrom: { id: string } | null, usage: { cacheRead: number, cacheWrite: number, cost: number | null }, compactions: Array<{ withinTurn: boolean, tokensBefore: number | null }>, subagentRuns: { totalCount: number } };

export type LastModelCallQueryVariables = Exact<{
  id: string | number;
}>;


export type LastModelCallQuery = { run: { modelCalls: { nodes: Array<{ before: { id: string } | null }> } } | null };

export type ContextMakeupQueryVariables = Exact<{
  id: string | number;
}>;


export type ContextMakeupQuery = { node:
    | { __typename: 'Checkpoint', index: number, contextMakeup: { size: number, parts: { nodes: Array<{ kind: ContextPartKind, label: string, size: number, share: number, sizeBefore: number | null, changed: boolean | null }> }, largestResults: Array<{ messageIndex: number, toolName: string, size: number, share: number, preview: string }> } }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type ContextPartRowFragment = { kind: ContextPartKind, label: string, size: number, share: number, sizeBefore: number | null, changed: boolean | null };

export type StatsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  first: number;
}>;


export type StatsQuery = { stats: { runCount: number, failureCount: number, usage: { total: number, input: number, output: number, cacheRead: number, cacheWrite: number, cost: number | null }, spend: { agent: { tokens: number, cost: number | null }, idleHeartbeats: { runCount: number, tokens: number, cost: number | null }, rewrittenCaches: { runCount: number, tokens: number, cost: number | null }, debugger: { tokens: number, cost: number | null }, experiments: { tokens: number, cost: number | null }, forks: { tokens: number, cost: number | null }, reviews: { tokens: number, cost: number | null } }, findings: Array<{ kind: FindingKind, runCount: number }>, tools: { totalCount: number, nodes: Array<{ name: string, callCount: number, errorCount: number, p50DurationMs: number | null, p95DurationMs: number | null }> } } };

export type AmountFragment = { tokens: number, cost: number | null };

export type WastedFragment = { runCount: number, tokens: number, cost: number | null };

export type StatsGroupFragment = { key: string | null, runCount: number, failureCount: number, usage: { total: number, cost: number | null }, agentUsage: { total: number, cost: number | null } };

export type StatsGroupsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  by: StatsGrouping;
  timeZone?: string | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type StatsGroupsQuery = { stats: { groups: { nodes: Array<{ key: string | null, runCount: number, failureCount: number, usage: { total: number, cost: number | null }, agentUsage: { total: number, cost: number | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } };

export type MakeCaseMutationVariables = Exact<{
  input: MakeCaseInput;
}>;


export type MakeCaseMutation = { makeCase: { case: { name: string, agentId: string | null, file: string, entry: string, content: string, leftOut: Array<string>, hiddenValues: number, notes: Array<string>, parts: Array<{ kind: CasePartKind, summary: string, items: Array<string> }> } | null, userErrors: Array<{ code: UserErrorCode, message: string }> } };

export type NoteCaseSavedMutationVariables = Exact<{
  input: MakeCaseInput;
}>;


export type NoteCaseSavedMutation = { noteCaseSaved: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type PinMutationVariables = Exact<{
  runId: string | number;
  pinned: boolean;
}>;


export type PinMutation = { pinRun: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type DeleteMutationVariables = Exact<{
  runId: string | number;
}>;


export type DeleteMutation = { deleteRun: { userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type PruneMutationVariables = Exact<{
  input: PruneRunsInput;
}>;


export type PruneMutation = { pruneRuns: { runIds: Array<string>, freedBytes: number, notCopiedRunIds: Array<string>, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type ScrubMutationVariables = Exact<{
  dryRun: boolean;
}>;


export type ScrubMutation = { scrubSnapshots: { files: Array<{ path: string, reason: LeftOutReason }>, userErrors: Array<{ code: UserErrorCode, message: string, field: Array<string> | null }> } };

export type FollowerProgressFragment = { behind: number, lagMs: number, error: string | null, lost: string | null };

export type HealthQueryVariables = Exact<{ [key: string]: never; }>;


export type HealthQuery = { authorized: boolean, recorderStatus: { recording: boolean, problems: Array<string>, pendingOptions: Array<string>, readers: Readers, version: string, hostVersion: string | null, lastEventAt: string | null, runCount: number, storeBytes: number, confinementObstacle: string | null, servesFleet: boolean, mirror: { behind: number, lagMs: number, error: string | null, lost: string | null } | null, otlp: { behind: number, lagMs: number, error: string | null, lost: string | null } | null, process: { pid: number, memoryBytes: number, restarts: number, lostEvents: number, cutRuns: number, lastFailure: string | null } | null } };

export type AgentRuntimesQueryVariables = Exact<{ [key: string]: never; }>;


export type AgentRuntimesQuery = { recorderStatus: { agents: Array<{ agentId: string, model: string, excluded: boolean, commandToMove: string | null, runtime: { name: string, fullRecord: boolean, liveForks: boolean, maxNativePauseMs: number | null } }> } };

export type RunGatewayQueryVariables = Exact<{
  id: string | number;
}>;


export type RunGatewayQuery = { run: { gateway: string | null } | null };

export type MirrorQueryVariables = Exact<{ [key: string]: never; }>;


export type MirrorQuery = { recorderStatus: { mirror: { error: string | null } | null } };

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
export const BreakpointDetailsFragmentDoc = new TypedDocumentString(`
    fragment BreakpointDetails on Breakpoint {
  id
  tool
  args
  modelCalls
  agentId
  sessionKey
  scope
  once
  onTimeout
  expiresAt
}
    `, {"fragmentName":"BreakpointDetails"}) as unknown as TypedDocumentString<BreakpointDetailsFragment, unknown>;
export const PauseDetailsFragmentDoc = new TypedDocumentString(`
    fragment PauseDetails on Pause {
  id
  inFork
  toolName
  args
  argsAreFixed
  expiresAt
  breakpoint {
    id
    onTimeout
  }
  run {
    id
    promptPreview
  }
}
    `, {"fragmentName":"PauseDetails"}) as unknown as TypedDocumentString<PauseDetailsFragment, unknown>;
export const CallBasisFragmentDoc = new TypedDocumentString(`
    fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}
    `, {"fragmentName":"CallBasis"}) as unknown as TypedDocumentString<CallBasisFragment, unknown>;
export const ChangedFilesFragmentDoc = new TypedDocumentString(`
    fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
    `, {"fragmentName":"ChangedFiles"}) as unknown as TypedDocumentString<ChangedFilesFragment, unknown>;
export const TimelineRowFragmentDoc = new TypedDocumentString(`
    fragment TimelineRow on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  preview
  size
  error
  edits
  lossy
  forkable
  laterTurnOf {
    id
    promptPreview
  }
  pause {
    action
    waitedMs
    unattended
  }
  modelCall {
    model
    durationMs
    finishReason
    messageCount
    usage {
      total
    }
  }
  toolCall {
    id
    name
    isError
    exitCode
    resultLost
    durationMs
    parent {
      id
    }
    ...CallBasis
    ...ChangedFiles
  }
}
    fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}`, {"fragmentName":"TimelineRow"}) as unknown as TypedDocumentString<TimelineRowFragment, unknown>;
export const MessageDetailsFragmentDoc = new TypedDocumentString(`
    fragment MessageDetails on Message {
  index
  role
  toolName
  isError
  parts {
    __typename
    ... on TextPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ThinkingPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      mimeType
    }
    ... on UnknownPart {
      type
    }
  }
}
    `, {"fragmentName":"MessageDetails"}) as unknown as TypedDocumentString<MessageDetailsFragment, unknown>;
export const CheckpointDetailsFragmentDoc = new TypedDocumentString(`
    fragment CheckpointDetails on Checkpoint {
  ...TimelineRow
  notForkableReason
  firstNewMessageIndex
  systemPromptSize
  systemPrompt(maxLength: $maxLength)
  tools(first: 500) {
    totalCount
    nodes {
      name
    }
  }
  toolCall {
    args
    executedArgs
    resultText(maxLength: $maxLength)
    resultSize
  }
  messages(last: 10) {
    totalCount
    nodes {
      ...MessageDetails
    }
  }
}
    fragment MessageDetails on Message {
  index
  role
  toolName
  isError
  parts {
    __typename
    ... on TextPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ThinkingPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      mimeType
    }
    ... on UnknownPart {
      type
    }
  }
}
fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}
fragment TimelineRow on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  preview
  size
  error
  edits
  lossy
  forkable
  laterTurnOf {
    id
    promptPreview
  }
  pause {
    action
    waitedMs
    unattended
  }
  modelCall {
    model
    durationMs
    finishReason
    messageCount
    usage {
      total
    }
  }
  toolCall {
    id
    name
    isError
    exitCode
    resultLost
    durationMs
    parent {
      id
    }
    ...CallBasis
    ...ChangedFiles
  }
}`, {"fragmentName":"CheckpointDetails"}) as unknown as TypedDocumentString<CheckpointDetailsFragment, unknown>;
export const DiffSideFragmentDoc = new TypedDocumentString(`
    fragment DiffSide on Checkpoint {
  id
  index
  toolCall {
    name
    ...CallBasis
  }
}
    fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}`, {"fragmentName":"DiffSide"}) as unknown as TypedDocumentString<DiffSideFragment, unknown>;
export const ChangedValueFragmentDoc = new TypedDocumentString(`
    fragment ChangedValue on JsonChange {
  path
  kind
  a
  b
}
    `, {"fragmentName":"ChangedValue"}) as unknown as TypedDocumentString<ChangedValueFragment, unknown>;
export const ChangedTextFragmentDoc = new TypedDocumentString(`
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
    `, {"fragmentName":"ChangedText"}) as unknown as TypedDocumentString<ChangedTextFragment, unknown>;
export const DiffStepFragmentDoc = new TypedDocumentString(`
    fragment DiffStep on StepDiff {
  type
  kind
  description
  a {
    ...DiffSide
  }
  b {
    ...DiffSide
  }
  argsChanges {
    ...ChangedValue
  }
  resultChanges {
    ...ChangedValue
  }
  text {
    ...ChangedText
  }
}
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment ChangedValue on JsonChange {
  path
  kind
  a
  b
}
fragment DiffSide on Checkpoint {
  id
  index
  toolCall {
    name
    ...CallBasis
  }
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}`, {"fragmentName":"DiffStep"}) as unknown as TypedDocumentString<DiffStepFragment, unknown>;
export const ForkCaveatsFragmentDoc = new TypedDocumentString(`
    fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}
    `, {"fragmentName":"ForkCaveats"}) as unknown as TypedDocumentString<ForkCaveatsFragment, unknown>;
export const DiffedRunFragmentDoc = new TypedDocumentString(`
    fragment DiffedRun on DebugRun {
  id
  fork {
    ...ForkCaveats
  }
}
    fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}`, {"fragmentName":"DiffedRun"}) as unknown as TypedDocumentString<DiffedRunFragment, unknown>;
export const DiffOutlineFragmentDoc = new TypedDocumentString(`
    fragment DiffOutline on RunDiff {
  identical
  summary
  runA {
    ...DiffedRun
  }
  runB {
    ...DiffedRun
  }
  prompt {
    ...ChangedText
  }
  systemPrompt {
    ...ChangedText
  }
  reply {
    ...ChangedText
  }
  status {
    a
    b
    changed
  }
  model {
    a
    b
    changed
  }
  modelCallCount {
    a
    b
    changed
  }
  toolCallCount {
    a
    b
    changed
  }
  tokens {
    a
    b
    changed
  }
  durationMs {
    a
    b
    changed
  }
}
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment DiffedRun on DebugRun {
  id
  fork {
    ...ForkCaveats
  }
}
fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}`, {"fragmentName":"DiffOutline"}) as unknown as TypedDocumentString<DiffOutlineFragment, unknown>;
export const ExperimentRowFragmentDoc = new TypedDocumentString(`
    fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    id
  }
  spentUsage {
    total
    cost
  }
  blame {
    verdict
  }
  fix {
    verdict
  }
}
    `, {"fragmentName":"ExperimentRow"}) as unknown as TypedDocumentString<ExperimentRowFragment, unknown>;
export const PassRateFragmentDoc = new TypedDocumentString(`
    fragment PassRate on Rate {
  value
  low
  high
}
    `, {"fragmentName":"PassRate"}) as unknown as TypedDocumentString<PassRateFragment, unknown>;
export const BlameSideResultFragmentDoc = new TypedDocumentString(`
    fragment BlameSideResult on BlameSide {
  label
  passed
  failed
  passRate {
    ...PassRate
  }
}
    fragment PassRate on Rate {
  value
  low
  high
}`, {"fragmentName":"BlameSideResult"}) as unknown as TypedDocumentString<BlameSideResultFragment, unknown>;
export const FixResultFragmentDoc = new TypedDocumentString(`
    fragment FixResult on Fix {
  verdict
  summary
  advice
  patch
  paths
  instruction
  warnings
  refused
  printedAt
  appliedAt
  brokenRunIds
  withEdit {
    ...BlameSideResult
  }
  withoutEdit {
    ...BlameSideResult
  }
  checks {
    runId
    name
    outcome
    reason
    run {
      promptPreview
    }
    example {
      id
    }
    changes {
      description
    }
  }
}
    fragment PassRate on Rate {
  value
  low
  high
}
fragment BlameSideResult on BlameSide {
  label
  passed
  failed
  passRate {
    ...PassRate
  }
}`, {"fragmentName":"FixResult"}) as unknown as TypedDocumentString<FixResultFragment, unknown>;
export const CheckSideResultFragmentDoc = new TypedDocumentString(`
    fragment CheckSideResult on CheckSide {
  side
  model
  passed
  failed
  passRate {
    ...PassRate
  }
  meanTokens
  meanCost
  meanDurationMs
}
    fragment PassRate on Rate {
  value
  low
  high
}`, {"fragmentName":"CheckSideResult"}) as unknown as TypedDocumentString<CheckSideResultFragment, unknown>;
export const ExperimentReportFragmentDoc = new TypedDocumentString(`
    fragment ExperimentReport on Experiment {
  ...ExperimentRow
  stopReason
  fix {
    ...FixResult
  }
  toolOptions
  supersededTrials
  estimatedTokens
  elapsedMs
  plannedTrials
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  agentId
  run {
    import {
      forAgentId
    }
    modelCallCount
  }
  notices
  standIns {
    basis
    trials
    tools
    caveat
  }
  unansweredTools {
    toolName
    trials
    canLookUp
  }
  voids {
    cause
    count
    reason
  }
  check {
    runs {
      runId
      name
      outcome
      reason
      durationMs
      notes
      sides {
        ...CheckSideResult
      }
      run {
        promptPreview
      }
      example {
        id
      }
      changes {
        at
        description
      }
      reply {
        before
        after
      }
      expectations {
        expectation
        passed
        failed
      }
    }
    sides {
      ...CheckSideResult
    }
  }
  variants {
    label
    bias
    changes
    passed
    failed
    void
    passRate {
      ...PassRate
    }
    spentUsage {
      total
      cost
    }
    paths {
      tools
      count
      passed
      failed
      example {
        id
      }
    }
  }
  differences {
    distinguishable
    pValue
    summary
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    void
    passRate {
      ...PassRate
    }
  }
  blame {
    summary
    advice
    cause
    checkpoint {
      id
      index
    }
    text
    location
    path
    line
    name
    source
    mayImprove
    places {
      location
      path
      line
      text
    }
    edits {
      path
      oldText
      newText
      line
    }
    subagentRun {
      id
    }
    guesses {
      name
      source
      state
      changed {
        ...BlameSideResult
      }
    }
    pValue
    withoutCause {
      ...BlameSideResult
    }
    withCause {
      ...BlameSideResult
    }
    passingRun {
      id
    }
    failingRun {
      id
    }
  }
}
    fragment PassRate on Rate {
  value
  low
  high
}
fragment BlameSideResult on BlameSide {
  label
  passed
  failed
  passRate {
    ...PassRate
  }
}
fragment CheckSideResult on CheckSide {
  side
  model
  passed
  failed
  passRate {
    ...PassRate
  }
  meanTokens
  meanCost
  meanDurationMs
}
fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    id
  }
  spentUsage {
    total
    cost
  }
  blame {
    verdict
  }
  fix {
    verdict
  }
}
fragment FixResult on Fix {
  verdict
  summary
  advice
  patch
  paths
  instruction
  warnings
  refused
  printedAt
  appliedAt
  brokenRunIds
  withEdit {
    ...BlameSideResult
  }
  withoutEdit {
    ...BlameSideResult
  }
  checks {
    runId
    name
    outcome
    reason
    run {
      promptPreview
    }
    example {
      id
    }
    changes {
      description
    }
  }
}`, {"fragmentName":"ExperimentReport"}) as unknown as TypedDocumentString<ExperimentReportFragment, unknown>;
export const RefusalFragmentDoc = new TypedDocumentString(`
    fragment Refusal on UserError {
  code
  message
  field
}
    `, {"fragmentName":"Refusal"}) as unknown as TypedDocumentString<RefusalFragment, unknown>;
export const PlannedExperimentFragmentDoc = new TypedDocumentString(`
    fragment PlannedExperiment on ExperimentPlan {
  estimate {
    trials
    modelCalls
    tokens
    cost
    upTo {
      trials
      modelCalls
      tokens
      cost
    }
    passedOver {
      runId
      isError
      reason
    }
    isolated
    lookups
    lookupCandidates
    agentId
    notes
    budget {
      maxTrials
      maxTokens
      maxCost
      maxDurationMs
    }
  }
  userErrors {
    ...Refusal
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`, {"fragmentName":"PlannedExperiment"}) as unknown as TypedDocumentString<PlannedExperimentFragment, unknown>;
export const ListedFileFragmentDoc = new TypedDocumentString(`
    fragment ListedFile on WorkspaceFile {
  path
  name
  kind
  size
  mode
  target
  leftOutReason
}
    `, {"fragmentName":"ListedFile"}) as unknown as TypedDocumentString<ListedFileFragment, unknown>;
export const EarlierSearchFragmentDoc = new TypedDocumentString(`
    fragment EarlierSearch on Experiment {
  id
  kind
  status
  expect
  agentId
  fix {
    verdict
    appliedAt
  }
}
    `, {"fragmentName":"EarlierSearch"}) as unknown as TypedDocumentString<EarlierSearchFragment, unknown>;
export const CallPlaceFragmentDoc = new TypedDocumentString(`
    fragment CallPlace on ToolCall {
  id
  callId
  name
  before {
    index
  }
  after {
    index
  }
  requestedBy {
    after {
      index
    }
  }
}
    `, {"fragmentName":"CallPlace"}) as unknown as TypedDocumentString<CallPlaceFragment, unknown>;
export const FoundFragmentDoc = new TypedDocumentString(`
    fragment Found on Node {
  __typename
  id
  ... on Checkpoint {
    index
    run {
      id
    }
  }
  ... on ToolCall {
    run {
      id
    }
    before {
      id
      index
    }
    after {
      id
      index
    }
  }
}
    `, {"fragmentName":"Found"}) as unknown as TypedDocumentString<FoundFragment, unknown>;
export const ProblemRowFragmentDoc = new TypedDocumentString(`
    fragment ProblemRow on Problem {
  id
  title
  kind
  harm
  state
  markedBy
  runCount
  firstSeenAt
  lastSeenAt
  fixedAt
  returnedAt
  message
  advice
  spend {
    tokens
    cost
  }
  trend {
    direction
    runsByDay
  }
  agents(first: 3) {
    totalCount
    nodes {
      agentId
      gateway
      runCount
    }
  }
  changesBefore {
    part
    name
    summary
    run {
      id
      startedAt
    }
  }
  runs(first: 3) {
    nodes {
      id
      startedAt
      promptPreview
    }
  }
  action {
    kind
    command
    expect
    agentId
    expectations
    run {
      id
      gateway
    }
  }
}
    `, {"fragmentName":"ProblemRow"}) as unknown as TypedDocumentString<ProblemRowFragment, unknown>;
export const ChangedProblemFragmentDoc = new TypedDocumentString(`
    fragment ChangedProblem on Problem {
  id
  title
  state
}
    `, {"fragmentName":"ChangedProblem"}) as unknown as TypedDocumentString<ChangedProblemFragment, unknown>;
export const ShownMarkFragmentDoc = new TypedDocumentString(`
    fragment ShownMark on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}
    `, {"fragmentName":"ShownMark"}) as unknown as TypedDocumentString<ShownMarkFragment, unknown>;
export const PagingFragmentDoc = new TypedDocumentString(`
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
    `, {"fragmentName":"Paging"}) as unknown as TypedDocumentString<PagingFragment, unknown>;
export const ListedRunFragmentDoc = new TypedDocumentString(`
    fragment ListedRun on DebugRun {
  id
  mode
  status
  error
  startedAt
  durationMs
  gateway
  agentId
  sessionKey
  trigger
  model
  pinned
  background
  findingKinds
  promptPreview
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    total
  }
  spentUsage {
    total
    cost
  }
  parent {
    id
  }
  fork {
    ...ForkCaveats
  }
}
    fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}`, {"fragmentName":"ListedRun"}) as unknown as TypedDocumentString<ListedRunFragment, unknown>;
export const SomeRunsFragmentDoc = new TypedDocumentString(`
    fragment SomeRuns on DebugRunConnection {
  totalCount
  nodes {
    id
  }
}
    `, {"fragmentName":"SomeRuns"}) as unknown as TypedDocumentString<SomeRunsFragment, unknown>;
export const RelatedRunFragmentDoc = new TypedDocumentString(`
    fragment RelatedRun on DebugRun {
  id
  promptPreview
}
    `, {"fragmentName":"RelatedRun"}) as unknown as TypedDocumentString<RelatedRunFragment, unknown>;
export const RunDetailsFragmentDoc = new TypedDocumentString(`
    fragment RunDetails on DebugRun {
  ...ListedRun
  channel
  incomplete
  coarse
  notices
  replyPreview
  checkpointCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    cost
  }
  forkedFrom {
    id
    index
  }
  fork {
    modelMode
    endReason
    promptVersion
    divergedAt {
      index
    }
  }
  import {
    format
    originalRunId
  }
  forks(first: 10) {
    ...SomeRuns
  }
  subagentRuns(first: 10) {
    ...SomeRuns
  }
  spawnedBy {
    ...RelatedRun
  }
  previousTurn {
    ...RelatedRun
  }
  nextTurn {
    ...RelatedRun
  }
}
    fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}
fragment ListedRun on DebugRun {
  id
  mode
  status
  error
  startedAt
  durationMs
  gateway
  agentId
  sessionKey
  trigger
  model
  pinned
  background
  findingKinds
  promptPreview
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    total
  }
  spentUsage {
    total
    cost
  }
  parent {
    id
  }
  fork {
    ...ForkCaveats
  }
}
fragment RelatedRun on DebugRun {
  id
  promptPreview
}
fragment SomeRuns on DebugRunConnection {
  totalCount
  nodes {
    id
  }
}`, {"fragmentName":"RunDetails"}) as unknown as TypedDocumentString<RunDetailsFragment, unknown>;
export const ListedSessionFragmentDoc = new TypedDocumentString(`
    fragment ListedSession on Session {
  id
  key
  mode
  turns {
    totalCount
  }
  usage {
    total
    cacheRead
    cacheWrite
    cost
  }
  lastTurn {
    id
    startedAt
    promptPreview
    contextTokens
  }
}
    `, {"fragmentName":"ListedSession"}) as unknown as TypedDocumentString<ListedSessionFragment, unknown>;
export const SessionTurnFragmentDoc = new TypedDocumentString(`
    fragment SessionTurn on DebugRun {
  id
  status
  startedAt
  promptPreview
  peakContextTokens
  branchedFrom {
    id
  }
  findingKinds
  usage {
    cacheRead
    cacheWrite
    cost
  }
  compactions {
    withinTurn
    tokensBefore
  }
  subagentRuns {
    totalCount
  }
}
    `, {"fragmentName":"SessionTurn"}) as unknown as TypedDocumentString<SessionTurnFragment, unknown>;
export const ContextPartRowFragmentDoc = new TypedDocumentString(`
    fragment ContextPartRow on ContextPart {
  kind
  label
  size
  share
  sizeBefore
  changed
}
    `, {"fragmentName":"ContextPartRow"}) as unknown as TypedDocumentString<ContextPartRowFragment, unknown>;
export const AmountFragmentDoc = new TypedDocumentString(`
    fragment Amount on Spend {
  tokens
  cost
}
    `, {"fragmentName":"Amount"}) as unknown as TypedDocumentString<AmountFragment, unknown>;
export const WastedFragmentDoc = new TypedDocumentString(`
    fragment Wasted on Waste {
  runCount
  tokens
  cost
}
    `, {"fragmentName":"Wasted"}) as unknown as TypedDocumentString<WastedFragment, unknown>;
export const StatsGroupFragmentDoc = new TypedDocumentString(`
    fragment StatsGroup on StatsGroup {
  key
  runCount
  failureCount
  usage {
    total
    cost
  }
  agentUsage {
    total
    cost
  }
}
    `, {"fragmentName":"StatsGroup"}) as unknown as TypedDocumentString<StatsGroupFragment, unknown>;
export const FollowerProgressFragmentDoc = new TypedDocumentString(`
    fragment FollowerProgress on FollowerStatus {
  behind
  lagMs
  error
  lost
}
    `, {"fragmentName":"FollowerProgress"}) as unknown as TypedDocumentString<FollowerProgressFragment, unknown>;
export const BreakpointsDocument = new TypedDocumentString(`
    query Breakpoints {
  breakpoints(first: 100) {
    nodes {
      ...BreakpointDetails
    }
  }
  pauses(first: 100) {
    nodes {
      ...PauseDetails
    }
  }
}
    fragment BreakpointDetails on Breakpoint {
  id
  tool
  args
  modelCalls
  agentId
  sessionKey
  scope
  once
  onTimeout
  expiresAt
}
fragment PauseDetails on Pause {
  id
  inFork
  toolName
  args
  argsAreFixed
  expiresAt
  breakpoint {
    id
    onTimeout
  }
  run {
    id
    promptPreview
  }
}`) as unknown as TypedDocumentString<BreakpointsQuery, BreakpointsQueryVariables>;
export const PausedContextsDocument = new TypedDocumentString(`
    query PausedContexts {
  pauses(first: 100) {
    nodes {
      id
      messages(last: 10) {
        totalCount
        nodes {
          index
          role
          toolName
          text(maxLength: 2000)
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<PausedContextsQuery, PausedContextsQueryVariables>;
export const BreakpointChangesDocument = new TypedDocumentString(`
    subscription BreakpointChanges {
  breakpointsChanged {
    breakpoints {
      id
    }
    pauses {
      ...PauseDetails
    }
  }
}
    fragment PauseDetails on Pause {
  id
  inFork
  toolName
  args
  argsAreFixed
  expiresAt
  breakpoint {
    id
    onTimeout
  }
  run {
    id
    promptPreview
  }
}`) as unknown as TypedDocumentString<BreakpointChangesSubscription, BreakpointChangesSubscriptionVariables>;
export const SetBreakpointDocument = new TypedDocumentString(`
    mutation SetBreakpoint($input: SetBreakpointInput!) {
  setBreakpoint(input: $input) {
    warning
    breakpoint {
      ...BreakpointDetails
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment BreakpointDetails on Breakpoint {
  id
  tool
  args
  modelCalls
  agentId
  sessionKey
  scope
  once
  onTimeout
  expiresAt
}
fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<SetBreakpointMutation, SetBreakpointMutationVariables>;
export const RemoveBreakpointDocument = new TypedDocumentString(`
    mutation RemoveBreakpoint($id: ID!) {
  removeBreakpoint(input: { id: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<RemoveBreakpointMutation, RemoveBreakpointMutationVariables>;
export const ResumeDocument = new TypedDocumentString(`
    mutation Resume($input: ResumeInput!) {
  resume(input: $input) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ResumeMutation, ResumeMutationVariables>;
export const CheckpointDetailsDocument = new TypedDocumentString(`
    query CheckpointDetails($id: ID!, $index: Int!, $maxLength: Int) {
  run(id: $id) {
    agentRuntime {
      liveForks
    }
    checkpoint(index: $index) {
      ...CheckpointDetails
    }
  }
}
    fragment MessageDetails on Message {
  index
  role
  toolName
  isError
  parts {
    __typename
    ... on TextPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ThinkingPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      mimeType
    }
    ... on UnknownPart {
      type
    }
  }
}
fragment CheckpointDetails on Checkpoint {
  ...TimelineRow
  notForkableReason
  firstNewMessageIndex
  systemPromptSize
  systemPrompt(maxLength: $maxLength)
  tools(first: 500) {
    totalCount
    nodes {
      name
    }
  }
  toolCall {
    args
    executedArgs
    resultText(maxLength: $maxLength)
    resultSize
  }
  messages(last: 10) {
    totalCount
    nodes {
      ...MessageDetails
    }
  }
}
fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}
fragment TimelineRow on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  preview
  size
  error
  edits
  lossy
  forkable
  laterTurnOf {
    id
    promptPreview
  }
  pause {
    action
    waitedMs
    unattended
  }
  modelCall {
    model
    durationMs
    finishReason
    messageCount
    usage {
      total
    }
  }
  toolCall {
    id
    name
    isError
    exitCode
    resultLost
    durationMs
    parent {
      id
    }
    ...CallBasis
    ...ChangedFiles
  }
}`) as unknown as TypedDocumentString<CheckpointDetailsQuery, CheckpointDetailsQueryVariables>;
export const MessagesDocument = new TypedDocumentString(`
    query Messages($id: ID!, $index: Int!, $maxLength: Int, $first: Int!, $after: String) {
  run(id: $id) {
    checkpoint(index: $index) {
      messages(first: $first, after: $after) {
        nodes {
          ...MessageDetails
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
}
    fragment MessageDetails on Message {
  index
  role
  toolName
  isError
  parts {
    __typename
    ... on TextPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ThinkingPart {
      text(maxLength: $maxLength)
      size
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      mimeType
    }
    ... on UnknownPart {
      type
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<MessagesQuery, MessagesQueryVariables>;
export const DiffDocument = new TypedDocumentString(`
    query Diff($a: ID!, $b: ID!) {
  run(id: $a) {
    diff(against: $b) {
      ...DiffOutline
    }
  }
}
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment DiffedRun on DebugRun {
  id
  fork {
    ...ForkCaveats
  }
}
fragment DiffOutline on RunDiff {
  identical
  summary
  runA {
    ...DiffedRun
  }
  runB {
    ...DiffedRun
  }
  prompt {
    ...ChangedText
  }
  systemPrompt {
    ...ChangedText
  }
  reply {
    ...ChangedText
  }
  status {
    a
    b
    changed
  }
  model {
    a
    b
    changed
  }
  modelCallCount {
    a
    b
    changed
  }
  toolCallCount {
    a
    b
    changed
  }
  tokens {
    a
    b
    changed
  }
  durationMs {
    a
    b
    changed
  }
}
fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}`) as unknown as TypedDocumentString<DiffQuery, DiffQueryVariables>;
export const DiffStepsDocument = new TypedDocumentString(`
    query DiffSteps($a: ID!, $b: ID!, $onlyDifferences: Boolean!, $first: Int!, $after: String) {
  run(id: $a) {
    diff(against: $b) {
      steps(onlyDifferences: $onlyDifferences, first: $first, after: $after) {
        nodes {
          ...DiffStep
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
}
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment ChangedValue on JsonChange {
  path
  kind
  a
  b
}
fragment DiffSide on Checkpoint {
  id
  index
  toolCall {
    name
    ...CallBasis
  }
}
fragment DiffStep on StepDiff {
  type
  kind
  description
  a {
    ...DiffSide
  }
  b {
    ...DiffSide
  }
  argsChanges {
    ...ChangedValue
  }
  resultChanges {
    ...ChangedValue
  }
  text {
    ...ChangedText
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}`) as unknown as TypedDocumentString<DiffStepsQuery, DiffStepsQueryVariables>;
export const PlanExperimentDocument = new TypedDocumentString(`
    query PlanExperiment($input: StartExperimentInput!) {
  plan: experimentPlan(input: $input) {
    ...PlannedExperiment
  }
}
    fragment PlannedExperiment on ExperimentPlan {
  estimate {
    trials
    modelCalls
    tokens
    cost
    upTo {
      trials
      modelCalls
      tokens
      cost
    }
    passedOver {
      runId
      isError
      reason
    }
    isolated
    lookups
    lookupCandidates
    agentId
    notes
    budget {
      maxTrials
      maxTokens
      maxCost
      maxDurationMs
    }
  }
  userErrors {
    ...Refusal
  }
}
fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PlanExperimentQuery, PlanExperimentQueryVariables>;
export const ReadFailureDocument = new TypedDocumentString(`
    query ReadFailure($id: ID!) {
  run(id: $id) {
    id
    suggestedExpectation
    answeredIn {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<ReadFailureQuery, ReadFailureQueryVariables>;
export const PlanBlameDocument = new TypedDocumentString(`
    query PlanBlame($input: StartBlameInput!) {
  plan: blamePlan(input: $input) {
    ...PlannedExperiment
  }
}
    fragment PlannedExperiment on ExperimentPlan {
  estimate {
    trials
    modelCalls
    tokens
    cost
    upTo {
      trials
      modelCalls
      tokens
      cost
    }
    passedOver {
      runId
      isError
      reason
    }
    isolated
    lookups
    lookupCandidates
    agentId
    notes
    budget {
      maxTrials
      maxTokens
      maxCost
      maxDurationMs
    }
  }
  userErrors {
    ...Refusal
  }
}
fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PlanBlameQuery, PlanBlameQueryVariables>;
export const ReadExperimentDocument = new TypedDocumentString(`
    query ReadExperiment($id: ID!) {
  experiment(id: $id) {
    ...ExperimentReport
  }
}
    fragment PassRate on Rate {
  value
  low
  high
}
fragment BlameSideResult on BlameSide {
  label
  passed
  failed
  passRate {
    ...PassRate
  }
}
fragment CheckSideResult on CheckSide {
  side
  model
  passed
  failed
  passRate {
    ...PassRate
  }
  meanTokens
  meanCost
  meanDurationMs
}
fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    id
  }
  spentUsage {
    total
    cost
  }
  blame {
    verdict
  }
  fix {
    verdict
  }
}
fragment ExperimentReport on Experiment {
  ...ExperimentRow
  stopReason
  fix {
    ...FixResult
  }
  toolOptions
  supersededTrials
  estimatedTokens
  elapsedMs
  plannedTrials
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  agentId
  run {
    import {
      forAgentId
    }
    modelCallCount
  }
  notices
  standIns {
    basis
    trials
    tools
    caveat
  }
  unansweredTools {
    toolName
    trials
    canLookUp
  }
  voids {
    cause
    count
    reason
  }
  check {
    runs {
      runId
      name
      outcome
      reason
      durationMs
      notes
      sides {
        ...CheckSideResult
      }
      run {
        promptPreview
      }
      example {
        id
      }
      changes {
        at
        description
      }
      reply {
        before
        after
      }
      expectations {
        expectation
        passed
        failed
      }
    }
    sides {
      ...CheckSideResult
    }
  }
  variants {
    label
    bias
    changes
    passed
    failed
    void
    passRate {
      ...PassRate
    }
    spentUsage {
      total
      cost
    }
    paths {
      tools
      count
      passed
      failed
      example {
        id
      }
    }
  }
  differences {
    distinguishable
    pValue
    summary
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    void
    passRate {
      ...PassRate
    }
  }
  blame {
    summary
    advice
    cause
    checkpoint {
      id
      index
    }
    text
    location
    path
    line
    name
    source
    mayImprove
    places {
      location
      path
      line
      text
    }
    edits {
      path
      oldText
      newText
      line
    }
    subagentRun {
      id
    }
    guesses {
      name
      source
      state
      changed {
        ...BlameSideResult
      }
    }
    pValue
    withoutCause {
      ...BlameSideResult
    }
    withCause {
      ...BlameSideResult
    }
    passingRun {
      id
    }
    failingRun {
      id
    }
  }
}
fragment FixResult on Fix {
  verdict
  summary
  advice
  patch
  paths
  instruction
  warnings
  refused
  printedAt
  appliedAt
  brokenRunIds
  withEdit {
    ...BlameSideResult
  }
  withoutEdit {
    ...BlameSideResult
  }
  checks {
    runId
    name
    outcome
    reason
    run {
      promptPreview
    }
    example {
      id
    }
    changes {
      description
    }
  }
}`) as unknown as TypedDocumentString<ReadExperimentQuery, ReadExperimentQueryVariables>;
export const ListExperimentsDocument = new TypedDocumentString(`
    query ListExperiments($idPrefix: String, $first: Int!, $after: String) {
  experiments(idPrefix: $idPrefix, first: $first, after: $after) {
    nodes {
      ...ExperimentRow
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    id
  }
  spentUsage {
    total
    cost
  }
  blame {
    verdict
  }
  fix {
    verdict
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<ListExperimentsQuery, ListExperimentsQueryVariables>;
export const ExperimentProgressDocument = new TypedDocumentString(`
    subscription ExperimentProgress($id: ID!) {
  experimentUpdated(id: $id) {
    ...ExperimentReport
  }
}
    fragment PassRate on Rate {
  value
  low
  high
}
fragment BlameSideResult on BlameSide {
  label
  passed
  failed
  passRate {
    ...PassRate
  }
}
fragment CheckSideResult on CheckSide {
  side
  model
  passed
  failed
  passRate {
    ...PassRate
  }
  meanTokens
  meanCost
  meanDurationMs
}
fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    id
  }
  spentUsage {
    total
    cost
  }
  blame {
    verdict
  }
  fix {
    verdict
  }
}
fragment ExperimentReport on Experiment {
  ...ExperimentRow
  stopReason
  fix {
    ...FixResult
  }
  toolOptions
  supersededTrials
  estimatedTokens
  elapsedMs
  plannedTrials
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  agentId
  run {
    import {
      forAgentId
    }
    modelCallCount
  }
  notices
  standIns {
    basis
    trials
    tools
    caveat
  }
  unansweredTools {
    toolName
    trials
    canLookUp
  }
  voids {
    cause
    count
    reason
  }
  check {
    runs {
      runId
      name
      outcome
      reason
      durationMs
      notes
      sides {
        ...CheckSideResult
      }
      run {
        promptPreview
      }
      example {
        id
      }
      changes {
        at
        description
      }
      reply {
        before
        after
      }
      expectations {
        expectation
        passed
        failed
      }
    }
    sides {
      ...CheckSideResult
    }
  }
  variants {
    label
    bias
    changes
    passed
    failed
    void
    passRate {
      ...PassRate
    }
    spentUsage {
      total
      cost
    }
    paths {
      tools
      count
      passed
      failed
      example {
        id
      }
    }
  }
  differences {
    distinguishable
    pValue
    summary
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    void
    passRate {
      ...PassRate
    }
  }
  blame {
    summary
    advice
    cause
    checkpoint {
      id
      index
    }
    text
    location
    path
    line
    name
    source
    mayImprove
    places {
      location
      path
      line
      text
    }
    edits {
      path
      oldText
      newText
      line
    }
    subagentRun {
      id
    }
    guesses {
      name
      source
      state
      changed {
        ...BlameSideResult
      }
    }
    pValue
    withoutCause {
      ...BlameSideResult
    }
    withCause {
      ...BlameSideResult
    }
    passingRun {
      id
    }
    failingRun {
      id
    }
  }
}
fragment FixResult on Fix {
  verdict
  summary
  advice
  patch
  paths
  instruction
  warnings
  refused
  printedAt
  appliedAt
  brokenRunIds
  withEdit {
    ...BlameSideResult
  }
  withoutEdit {
    ...BlameSideResult
  }
  checks {
    runId
    name
    outcome
    reason
    run {
      promptPreview
    }
    example {
      id
    }
    changes {
      description
    }
  }
}`) as unknown as TypedDocumentString<ExperimentProgressSubscription, ExperimentProgressSubscriptionVariables>;
export const StartExperimentDocument = new TypedDocumentString(`
    mutation StartExperiment($input: StartExperimentInput!) {
  started: startExperiment(input: $input) {
    experiment {
      id
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<StartExperimentMutation, StartExperimentMutationVariables>;
export const StartBlameDocument = new TypedDocumentString(`
    mutation StartBlame($input: StartBlameInput!) {
  started: startBlame(input: $input) {
    experiment {
      id
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<StartBlameMutation, StartBlameMutationVariables>;
export const PlanCheckDocument = new TypedDocumentString(`
    query PlanCheck($input: StartCheckInput!) {
  plan: checkPlan(input: $input) {
    ...PlannedExperiment
  }
}
    fragment PlannedExperiment on ExperimentPlan {
  estimate {
    trials
    modelCalls
    tokens
    cost
    upTo {
      trials
      modelCalls
      tokens
      cost
    }
    passedOver {
      runId
      isError
      reason
    }
    isolated
    lookups
    lookupCandidates
    agentId
    notes
    budget {
      maxTrials
      maxTokens
      maxCost
      maxDurationMs
    }
  }
  userErrors {
    ...Refusal
  }
}
fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PlanCheckQuery, PlanCheckQueryVariables>;
export const StartCheckDocument = new TypedDocumentString(`
    mutation StartCheck($input: StartCheckInput!) {
  started: startCheck(input: $input) {
    experiment {
      id
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<StartCheckMutation, StartCheckMutationVariables>;
export const ResumeExperimentDocument = new TypedDocumentString(`
    mutation ResumeExperiment($input: ResumeExperimentInput!) {
  resumeExperiment(input: $input) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ResumeExperimentMutation, ResumeExperimentMutationVariables>;
export const CancelExperimentDocument = new TypedDocumentString(`
    mutation CancelExperiment($id: ID!) {
  cancelExperiment(input: { id: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<CancelExperimentMutation, CancelExperimentMutationVariables>;
export const DeleteExperimentDocument = new TypedDocumentString(`
    mutation DeleteExperiment($id: ID!) {
  deleteExperiment(input: { id: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<DeleteExperimentMutation, DeleteExperimentMutationVariables>;
export const EvaluateRunDocument = new TypedDocumentString(`
    mutation EvaluateRun($input: EvaluateRunInput!) {
  evaluateRun(input: $input) {
    results {
      expectation
      met
      reason
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<EvaluateRunMutation, EvaluateRunMutationVariables>;
export const FirstTrialDocument = new TypedDocumentString(`
    query FirstTrial($id: ID!) {
  experiment(id: $id) {
    trials(first: 1) {
      nodes {
        run {
          id
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<FirstTrialQuery, FirstTrialQueryVariables>;
export const FileEntryDocument = new TypedDocumentString(`
    query FileEntry($id: ID!, $index: Int!, $path: String!) {
  run(id: $id) {
    noWorkspaceReason
    checkpoint(index: $index) {
      id
      index
      workspace {
        exact
        inexactReason
        entry(path: $path) {
          ...ListedFile
        }
      }
    }
  }
}
    fragment ListedFile on WorkspaceFile {
  path
  name
  kind
  size
  mode
  target
  leftOutReason
}`) as unknown as TypedDocumentString<FileEntryQuery, FileEntryQueryVariables>;
export const FileListingDocument = new TypedDocumentString(`
    query FileListing($id: ID!, $index: Int!, $under: String!, $first: Int!, $after: String) {
  run(id: $id) {
    checkpoint(index: $index) {
      workspace {
        files(under: $under, first: $first, after: $after) {
          edges {
            cursor
            node {
              ...ListedFile
            }
          }
          pageInfo {
            ...Paging
          }
        }
      }
    }
  }
}
    fragment ListedFile on WorkspaceFile {
  path
  name
  kind
  size
  mode
  target
  leftOutReason
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<FileListingQuery, FileListingQueryVariables>;
export const FileBytesDocument = new TypedDocumentString(`
    query FileBytes($id: ID!, $index: Int!, $path: String!) {
  run(id: $id) {
    checkpoint(index: $index) {
      workspace {
        file(path: $path) {
          base64
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<FileBytesQuery, FileBytesQueryVariables>;
export const FilesBytesDocument = new TypedDocumentString(`
    query FilesBytes($id: ID!, $index: Int!, $under: String!, $first: Int!, $after: String) {
  run(id: $id) {
    checkpoint(index: $index) {
      workspace {
        files(under: $under, first: $first, after: $after) {
          nodes {
            path
            base64
          }
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<FilesBytesQuery, FilesBytesQueryVariables>;
export const FileDiffsDocument = new TypedDocumentString(`
    query FileDiffs($a: ID!, $b: ID!, $first: Int!, $after: String) {
  authorized
  run(id: $a) {
    diff(against: $b) {
      fileChangesExact
      fileChanges(first: $first, after: $after) {
        nodes {
          path
          kind
        }
        pageInfo {
          ...Paging
        }
      }
    }
  }
}
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<FileDiffsQuery, FileDiffsQueryVariables>;
export const FileDiffTextsDocument = new TypedDocumentString(`
    query FileDiffTexts($a: ID!, $b: ID!, $first: Int!) {
  run(id: $a) {
    diff(against: $b) {
      fileChanges(first: $first) {
        nodes {
          diff {
            ...ChangedText
          }
        }
      }
    }
  }
}
    fragment ChangedText on TextDiff {
  changed
  hunks {
    kind
    text
  }
}`) as unknown as TypedDocumentString<FileDiffTextsQuery, FileDiffTextsQueryVariables>;
export const EarlierSearchesDocument = new TypedDocumentString(`
    query EarlierSearches($id: ID!) {
  run(id: $id) {
    experiments(first: 100) {
      nodes {
        ...EarlierSearch
      }
    }
  }
}
    fragment EarlierSearch on Experiment {
  id
  kind
  status
  expect
  agentId
  fix {
    verdict
    appliedAt
  }
}`) as unknown as TypedDocumentString<EarlierSearchesQuery, EarlierSearchesQueryVariables>;
export const AllSearchesDocument = new TypedDocumentString(`
    query AllSearches($first: Int!, $after: String) {
  experiments(first: $first, after: $after) {
    nodes {
      ...EarlierSearch
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment EarlierSearch on Experiment {
  id
  kind
  status
  expect
  agentId
  fix {
    verdict
    appliedAt
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<AllSearchesQuery, AllSearchesQueryVariables>;
export const PlanFixDocument = new TypedDocumentString(`
    query PlanFix($input: StartFixInput!) {
  plan: fixPlan(input: $input) {
    ...PlannedExperiment
  }
}
    fragment PlannedExperiment on ExperimentPlan {
  estimate {
    trials
    modelCalls
    tokens
    cost
    upTo {
      trials
      modelCalls
      tokens
      cost
    }
    passedOver {
      runId
      isError
      reason
    }
    isolated
    lookups
    lookupCandidates
    agentId
    notes
    budget {
      maxTrials
      maxTokens
      maxCost
      maxDurationMs
    }
  }
  userErrors {
    ...Refusal
  }
}
fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PlanFixQuery, PlanFixQueryVariables>;
export const StartFixDocument = new TypedDocumentString(`
    mutation StartFix($input: StartFixInput!) {
  started: startFix(input: $input) {
    experiment {
      id
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<StartFixMutation, StartFixMutationVariables>;
export const ApplyFixDocument = new TypedDocumentString(`
    mutation ApplyFix($id: ID!) {
  applyFix(input: { experimentId: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ApplyFixMutation, ApplyFixMutationVariables>;
export const UndoFixDocument = new TypedDocumentString(`
    mutation UndoFix($id: ID!) {
  undoFix(input: { experimentId: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<UndoFixMutation, UndoFixMutationVariables>;
export const NoteFixPrintedDocument = new TypedDocumentString(`
    mutation NoteFixPrinted($id: ID!) {
  noteFixPrinted(input: { experimentId: $id }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<NoteFixPrintedMutation, NoteFixPrintedMutationVariables>;
export const ForkSourceDocument = new TypedDocumentString(`
    query ForkSource($id: ID!) {
  run(id: $id) {
    id
    mode
    status
    promptPreview
    root {
      mode
    }
    modelCalls(first: 1) {
      nodes {
        before {
          id
          index
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ForkSourceQuery, ForkSourceQueryVariables>;
export const CallPlacesDocument = new TypedDocumentString(`
    query CallPlaces($id: ID!, $first: Int!, $after: String) {
  run(id: $id) {
    toolCalls(first: $first, after: $after) {
      nodes {
        ...CallPlace
      }
      pageInfo {
        ...Paging
      }
    }
  }
}
    fragment CallPlace on ToolCall {
  id
  callId
  name
  before {
    index
  }
  after {
    index
  }
  requestedBy {
    after {
      index
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<CallPlacesQuery, CallPlacesQueryVariables>;
export const PlanDocument = new TypedDocumentString(`
    query Plan($input: ForkRunInput!, $offset: Int = 0, $limit: Int = 0) {
  authorized
  forkPlan(input: $input) {
    callsModel
    executesTools
    executableTools
    exemptTools
    isolatesTools
    lookups
    lookupCandidates
    agentId
    unknownTools
    needsToken
    warnings
    defaultPolicy
    toolCalls(offset: $offset, limit: $limit) {
      toolName
      policy
      basis
      executes
      isolated
      misses
      staleReason
      refusal
      certain
      isolable
      toolCall {
        argsPreview
        before {
          index
        }
      }
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PlanQuery, PlanQueryVariables>;
export const ForkDocument = new TypedDocumentString(`
    mutation Fork($input: ForkRunInput!) {
  forkRun(input: $input) {
    run {
      id
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ForkMutation, ForkMutationVariables>;
export const CancelDocument = new TypedDocumentString(`
    mutation Cancel($runId: ID!) {
  cancelFork(input: { runId: $runId }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<CancelMutation, CancelMutationVariables>;
export const CarriedIntoDocument = new TypedDocumentString(`
    query CarriedInto($id: ID!) {
  run(id: $id) {
    fork {
      carriedInto {
        id
        parent {
          id
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<CarriedIntoQuery, CarriedIntoQueryVariables>;
export const ChooseLookupsDocument = new TypedDocumentString(`
    mutation ChooseLookups($input: ChooseLookupsInput!) {
  chooseLookups(input: $input) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ChooseLookupsMutation, ChooseLookupsMutationVariables>;
export const LookupChoicesDocument = new TypedDocumentString(`
    query LookupChoices {
  lookupChoices {
    agentId
    tool
    allowed
  }
}
    `) as unknown as TypedDocumentString<LookupChoicesQuery, LookupChoicesQueryVariables>;
export const FindDocument = new TypedDocumentString(`
    query Find($prefix: String!) {
  nodesByPrefix(prefix: $prefix) {
    ...Found
  }
}
    fragment Found on Node {
  __typename
  id
  ... on Checkpoint {
    index
    run {
      id
    }
  }
  ... on ToolCall {
    run {
      id
    }
    before {
      id
      index
    }
    after {
      id
      index
    }
  }
}`) as unknown as TypedDocumentString<FindQuery, FindQueryVariables>;
export const LastRunDocument = new TypedDocumentString(`
    query LastRun {
  lastRun {
    id
  }
}
    `) as unknown as TypedDocumentString<LastRunQuery, LastRunQueryVariables>;
export const CheckpointAtDocument = new TypedDocumentString(`
    query CheckpointAt($id: ID!, $index: Int!) {
  run(id: $id) {
    checkpointCount
    checkpoint(index: $index) {
      id
      index
    }
  }
}
    `) as unknown as TypedDocumentString<CheckpointAtQuery, CheckpointAtQueryVariables>;
export const ProblemsDocument = new TypedDocumentString(`
    query Problems($filter: RunFilter, $states: [ProblemState!], $first: Int!, $after: String) {
  problems(filter: $filter, states: $states, first: $first, after: $after) {
    nodes {
      ...ProblemRow
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment ProblemRow on Problem {
  id
  title
  kind
  harm
  state
  markedBy
  runCount
  firstSeenAt
  lastSeenAt
  fixedAt
  returnedAt
  message
  advice
  spend {
    tokens
    cost
  }
  trend {
    direction
    runsByDay
  }
  agents(first: 3) {
    totalCount
    nodes {
      agentId
      gateway
      runCount
    }
  }
  changesBefore {
    part
    name
    summary
    run {
      id
      startedAt
    }
  }
  runs(first: 3) {
    nodes {
      id
      startedAt
      promptPreview
    }
  }
  action {
    kind
    command
    expect
    agentId
    expectations
    run {
      id
      gateway
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<ProblemsQuery, ProblemsQueryVariables>;
export const ProblemsAsideDocument = new TypedDocumentString(`
    query ProblemsAside {
  findingsPending
  closed: problems(states: [FIXED, DISMISSED], first: 0) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<ProblemsAsideQuery, ProblemsAsideQueryVariables>;
export const OneProblemDocument = new TypedDocumentString(`
    query OneProblem($id: ID!) {
  problem(id: $id) {
    ...ProblemRow
  }
}
    fragment ProblemRow on Problem {
  id
  title
  kind
  harm
  state
  markedBy
  runCount
  firstSeenAt
  lastSeenAt
  fixedAt
  returnedAt
  message
  advice
  spend {
    tokens
    cost
  }
  trend {
    direction
    runsByDay
  }
  agents(first: 3) {
    totalCount
    nodes {
      agentId
      gateway
      runCount
    }
  }
  changesBefore {
    part
    name
    summary
    run {
      id
      startedAt
    }
  }
  runs(first: 3) {
    nodes {
      id
      startedAt
      promptPreview
    }
  }
  action {
    kind
    command
    expect
    agentId
    expectations
    run {
      id
      gateway
    }
  }
}`) as unknown as TypedDocumentString<OneProblemQuery, OneProblemQueryVariables>;
export const DismissProblemDocument = new TypedDocumentString(`
    mutation DismissProblem($input: ProblemInput!) {
  changed: dismissProblem(input: $input) {
    problem {
      ...ChangedProblem
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}
fragment ChangedProblem on Problem {
  id
  title
  state
}`) as unknown as TypedDocumentString<DismissProblemMutation, DismissProblemMutationVariables>;
export const ResolveProblemDocument = new TypedDocumentString(`
    mutation ResolveProblem($input: ProblemInput!) {
  changed: resolveProblem(input: $input) {
    problem {
      ...ChangedProblem
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}
fragment ChangedProblem on Problem {
  id
  title
  state
}`) as unknown as TypedDocumentString<ResolveProblemMutation, ResolveProblemMutationVariables>;
export const ReopenProblemDocument = new TypedDocumentString(`
    mutation ReopenProblem($input: ProblemInput!) {
  changed: reopenProblem(input: $input) {
    problem {
      ...ChangedProblem
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}
fragment ChangedProblem on Problem {
  id
  title
  state
}`) as unknown as TypedDocumentString<ReopenProblemMutation, ReopenProblemMutationVariables>;
export const PlanReviewDocument = new TypedDocumentString(`
    query PlanReview($input: ReviewPlanInput!) {
  reviewPlan(input: $input) {
    runIds
    readers {
      model
      provider
      turnCount
      runIds
      hasPrices
    }
    estimate {
      total
      cost
    }
    skipped {
      runId
      reason
    }
    userErrors {
      code
      message
    }
  }
}
    `) as unknown as TypedDocumentString<PlanReviewQuery, PlanReviewQueryVariables>;
export const ReviewRunsDocument = new TypedDocumentString(`
    mutation ReviewRuns($input: ReviewRunsInput!) {
  reviewRuns(input: $input) {
    readCount
    droppedCount
    marked {
      id
      promptPreview
      marks {
        ...ShownMark
      }
    }
    skipped {
      runId
      reason
    }
    spent {
      total
      cost
    }
    stoppedBecause
    userErrors {
      code
      message
    }
  }
}
    fragment ShownMark on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}`) as unknown as TypedDocumentString<ReviewRunsMutation, ReviewRunsMutationVariables>;
export const RunsDocument = new TypedDocumentString(`
    query Runs($filter: RunFilter, $orderBy: RunOrder, $first: Int!, $after: String) {
  runs(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
    nodes {
      ...ListedRun
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}
fragment ListedRun on DebugRun {
  id
  mode
  status
  error
  startedAt
  durationMs
  gateway
  agentId
  sessionKey
  trigger
  model
  pinned
  background
  findingKinds
  promptPreview
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    total
  }
  spentUsage {
    total
    cost
  }
  parent {
    id
  }
  fork {
    ...ForkCaveats
  }
}`) as unknown as TypedDocumentString<RunsQuery, RunsQueryVariables>;
export const RunDetailsDocument = new TypedDocumentString(`
    query RunDetails($id: ID!) {
  run(id: $id) {
    ...RunDetails
  }
}
    fragment ForkCaveats on ForkDetails {
  staleCalls
  missedCalls
  standInCaveats
  rerunCaveat
  limit {
    name
    message
  }
  waitingFor
}
fragment ListedRun on DebugRun {
  id
  mode
  status
  error
  startedAt
  durationMs
  gateway
  agentId
  sessionKey
  trigger
  model
  pinned
  background
  findingKinds
  promptPreview
  modelCallCount
  toolCallCount
  failedToolCallCount
  usage {
    total
  }
  spentUsage {
    total
    cost
  }
  parent {
    id
  }
  fork {
    ...ForkCaveats
  }
}
fragment RelatedRun on DebugRun {
  id
  promptPreview
}
fragment SomeRuns on DebugRunConnection {
  totalCount
  nodes {
    id
  }
}
fragment RunDetails on DebugRun {
  ...ListedRun
  channel
  incomplete
  coarse
  notices
  replyPreview
  checkpointCount
  usage {
    input
    output
    cacheRead
    cacheWrite
    cost
  }
  forkedFrom {
    id
    index
  }
  fork {
    modelMode
    endReason
    promptVersion
    divergedAt {
      index
    }
  }
  import {
    format
    originalRunId
  }
  forks(first: 10) {
    ...SomeRuns
  }
  subagentRuns(first: 10) {
    ...SomeRuns
  }
  spawnedBy {
    ...RelatedRun
  }
  previousTurn {
    ...RelatedRun
  }
  nextTurn {
    ...RelatedRun
  }
}`) as unknown as TypedDocumentString<RunDetailsQuery, RunDetailsQueryVariables>;
export const RunStatusDocument = new TypedDocumentString(`
    query RunStatus($id: ID!) {
  run(id: $id) {
    status
  }
}
    `) as unknown as TypedDocumentString<RunStatusQuery, RunStatusQueryVariables>;
export const RunTextsDocument = new TypedDocumentString(`
    query RunTexts($id: ID!, $maxLength: Int) {
  run(id: $id) {
    prompt
    promptSize
    userWords
    reply(maxLength: $maxLength)
    replySize
  }
}
    `) as unknown as TypedDocumentString<RunTextsQuery, RunTextsQueryVariables>;
export const RunRemarksDocument = new TypedDocumentString(`
    query RunRemarks($id: ID!) {
  run(id: $id) {
    marks {
      ...ShownMark
    }
    findings {
      kind
      message
      advice
      checkpoint {
        id
        index
      }
    }
    compactions {
      tokensBefore
      summary
      checkpoint {
        index
      }
    }
    deliveries {
      at
      text
      afterIndex
    }
  }
}
    fragment ShownMark on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}`) as unknown as TypedDocumentString<RunRemarksQuery, RunRemarksQueryVariables>;
export const TimelineDocument = new TypedDocumentString(`
    query Timeline($id: ID!, $first: Int!, $after: String) {
  run(id: $id) {
    checkpoints(first: $first, after: $after) {
      nodes {
        ...TimelineRow
      }
      pageInfo {
        ...Paging
      }
    }
  }
}
    fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}
fragment TimelineRow on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  preview
  size
  error
  edits
  lossy
  forkable
  laterTurnOf {
    id
    promptPreview
  }
  pause {
    action
    waitedMs
    unattended
  }
  modelCall {
    model
    durationMs
    finishReason
    messageCount
    usage {
      total
    }
  }
  toolCall {
    id
    name
    isError
    exitCode
    resultLost
    durationMs
    parent {
      id
    }
    ...CallBasis
    ...ChangedFiles
  }
}`) as unknown as TypedDocumentString<TimelineQuery, TimelineQueryVariables>;
export const SearchDocument = new TypedDocumentString(`
    query Search($text: String!, $filter: RunFilter, $first: Int!, $after: String) {
  search(text: $text, filter: $filter, first: $first, after: $after) {
    nodes {
      field
      snippet
      matchStart
      matchLength
      run {
        id
        startedAt
      }
      checkpoint {
        id
        index
        toolCall {
          name
        }
      }
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<SearchQuery, SearchQueryVariables>;
export const LatestCursorDocument = new TypedDocumentString(`
    query LatestCursor {
  latestCursor
}
    `) as unknown as TypedDocumentString<LatestCursorQuery, LatestCursorQueryVariables>;
export const RunChangesDocument = new TypedDocumentString(`
    subscription RunChanges($runId: ID!, $after: String) {
  runUpdated(runId: $runId, after: $after) {
    cursor
    status
    fork {
      waitingFor
    }
  }
}
    `) as unknown as TypedDocumentString<RunChangesSubscription, RunChangesSubscriptionVariables>;
export const CheckpointsDocument = new TypedDocumentString(`
    subscription Checkpoints($filter: RunFilter, $after: String) {
  checkpointAdded(filter: $filter, after: $after) {
    cursor
    checkpoint {
      ...TimelineRow
      run {
        id
        mode
        trigger
        promptPreview
      }
    }
  }
}
    fragment ChangedFiles on ToolCall {
  fileChangesExact
  fileChanges(first: 10) {
    totalCount
    nodes {
      path
      kind
    }
  }
}
fragment CallBasis on ToolCall {
  basis
  basisNote
  origin
  executed
  isolated
  stale
  staleReason
  limit {
    name
    message
  }
  miss {
    difference
  }
}
fragment TimelineRow on Checkpoint {
  id
  index
  boundary
  origin
  createdAt
  preview
  size
  error
  edits
  lossy
  forkable
  laterTurnOf {
    id
    promptPreview
  }
  pause {
    action
    waitedMs
    unattended
  }
  modelCall {
    model
    durationMs
    finishReason
    messageCount
    usage {
      total
    }
  }
  toolCall {
    id
    name
    isError
    exitCode
    resultLost
    durationMs
    parent {
      id
    }
    ...CallBasis
    ...ChangedFiles
  }
}`) as unknown as TypedDocumentString<CheckpointsSubscription, CheckpointsSubscriptionVariables>;
export const SessionsDocument = new TypedDocumentString(`
    query Sessions($first: Int!, $after: String, $filter: RunFilter) {
  sessions(first: $first, after: $after, filter: $filter) {
    nodes {
      ...ListedSession
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
}
    fragment ListedSession on Session {
  id
  key
  mode
  turns {
    totalCount
  }
  usage {
    total
    cacheRead
    cacheWrite
    cost
  }
  lastTurn {
    id
    startedAt
    promptPreview
    contextTokens
  }
}`) as unknown as TypedDocumentString<SessionsQuery, SessionsQueryVariables>;
export const SessionOfRunDocument = new TypedDocumentString(`
    query SessionOfRun($id: ID!) {
  run(id: $id) {
    root {
      session {
        id
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SessionOfRunQuery, SessionOfRunQueryVariables>;
export const SessionTurnsDocument = new TypedDocumentString(`
    query SessionTurns($id: ID!, $last: Int!, $before: String) {
  node(id: $id) {
    __typename
    ... on Session {
      ...ListedSession
      latest: turns(last: $last, before: $before) {
        nodes {
          ...SessionTurn
        }
        pageInfo {
          hasPreviousPage
          startCursor
        }
      }
    }
  }
}
    fragment ListedSession on Session {
  id
  key
  mode
  turns {
    totalCount
  }
  usage {
    total
    cacheRead
    cacheWrite
    cost
  }
  lastTurn {
    id
    startedAt
    promptPreview
    contextTokens
  }
}
fragment SessionTurn on DebugRun {
  id
  status
  startedAt
  promptPreview
  peakContextTokens
  branchedFrom {
    id
  }
  findingKinds
  usage {
    cacheRead
    cacheWrite
    cost
  }
  compactions {
    withinTurn
    tokensBefore
  }
  subagentRuns {
    totalCount
  }
}`) as unknown as TypedDocumentString<SessionTurnsQuery, SessionTurnsQueryVariables>;
export const SpawnedTurnsDocument = new TypedDocumentString(`
    query SpawnedTurns($id: ID!, $first: Int!, $after: String) {
  run(id: $id) {
    subagentRuns(first: $first, after: $after) {
      nodes {
        ...SessionTurn
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    fragment SessionTurn on DebugRun {
  id
  status
  startedAt
  promptPreview
  peakContextTokens
  branchedFrom {
    id
  }
  findingKinds
  usage {
    cacheRead
    cacheWrite
    cost
  }
  compactions {
    withinTurn
    tokensBefore
  }
  subagentRuns {
    totalCount
  }
}`) as unknown as TypedDocumentString<SpawnedTurnsQuery, SpawnedTurnsQueryVariables>;
export const LastModelCallDocument = new TypedDocumentString(`
    query LastModelCall($id: ID!) {
  run(id: $id) {
    modelCalls(last: 1) {
      nodes {
        before {
          id
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<LastModelCallQuery, LastModelCallQueryVariables>;
export const ContextMakeupDocument = new TypedDocumentString(`
    query ContextMakeup($id: ID!) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      index
      contextMakeup {
        size
        parts(first: 500) {
          nodes {
            ...ContextPartRow
          }
        }
        largestResults {
          messageIndex
          toolName
          size
          share
          preview
        }
      }
    }
  }
}
    fragment ContextPartRow on ContextPart {
  kind
  label
  size
  share
  sizeBefore
  changed
}`) as unknown as TypedDocumentString<ContextMakeupQuery, ContextMakeupQueryVariables>;
export const StatsDocument = new TypedDocumentString(`
    query Stats($filter: RunFilter, $first: Int!) {
  stats(filter: $filter) {
    runCount
    failureCount
    usage {
      total
      input
      output
      cacheRead
      cacheWrite
      cost
    }
    spend {
      agent {
        ...Amount
      }
      idleHeartbeats {
        ...Wasted
      }
      rewrittenCaches {
        ...Wasted
      }
      debugger {
        ...Amount
      }
      experiments {
        ...Amount
      }
      forks {
        ...Amount
      }
      reviews {
        ...Amount
      }
    }
    findings {
      kind
      runCount
    }
    tools(first: $first) {
      totalCount
      nodes {
        name
        callCount
        errorCount
        p50DurationMs
        p95DurationMs
      }
    }
  }
}
    fragment Amount on Spend {
  tokens
  cost
}
fragment Wasted on Waste {
  runCount
  tokens
  cost
}`) as unknown as TypedDocumentString<StatsQuery, StatsQueryVariables>;
export const StatsGroupsDocument = new TypedDocumentString(`
    query StatsGroups($filter: RunFilter, $by: StatsGrouping!, $timeZone: String, $first: Int!, $after: String) {
  stats(filter: $filter) {
    groups(by: $by, timeZone: $timeZone, first: $first, after: $after) {
      nodes {
        ...StatsGroup
      }
      pageInfo {
        ...Paging
      }
    }
  }
}
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
fragment StatsGroup on StatsGroup {
  key
  runCount
  failureCount
  usage {
    total
    cost
  }
  agentUsage {
    total
    cost
  }
}`) as unknown as TypedDocumentString<StatsGroupsQuery, StatsGroupsQueryVariables>;
export const MakeCaseDocument = new TypedDocumentString(`
    mutation MakeCase($input: MakeCaseInput!) {
  makeCase(input: $input) {
    case {
      name
      agentId
      file
      entry
      content
      parts {
        kind
        summary
        items
      }
      leftOut
      hiddenValues
      notes
    }
    userErrors {
      code
      message
    }
  }
}
    `) as unknown as TypedDocumentString<MakeCaseMutation, MakeCaseMutationVariables>;
export const NoteCaseSavedDocument = new TypedDocumentString(`
    mutation NoteCaseSaved($input: MakeCaseInput!) {
  noteCaseSaved(input: $input) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<NoteCaseSavedMutation, NoteCaseSavedMutationVariables>;
export const PinDocument = new TypedDocumentString(`
    mutation Pin($runId: ID!, $pinned: Boolean!) {
  pinRun(input: { runId: $runId, pinned: $pinned }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PinMutation, PinMutationVariables>;
export const DeleteDocument = new TypedDocumentString(`
    mutation Delete($runId: ID!) {
  deleteRun(input: { runId: $runId }) {
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<DeleteMutation, DeleteMutationVariables>;
export const PruneDocument = new TypedDocumentString(`
    mutation Prune($input: PruneRunsInput!) {
  pruneRuns(input: $input) {
    runIds
    freedBytes
    notCopiedRunIds
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<PruneMutation, PruneMutationVariables>;
export const ScrubDocument = new TypedDocumentString(`
    mutation Scrub($dryRun: Boolean!) {
  scrubSnapshots(input: { dryRun: $dryRun }) {
    files {
      path
      reason
    }
    userErrors {
      ...Refusal
    }
  }
}
    fragment Refusal on UserError {
  code
  message
  field
}`) as unknown as TypedDocumentString<ScrubMutation, ScrubMutationVariables>;
export const HealthDocument = new TypedDocumentString(`
    query Health {
  authorized
  recorderStatus {
    recording
    problems
    pendingOptions
    readers
    version
    hostVersion
    lastEventAt
    runCount
    storeBytes
    confinementObstacle
    servesFleet
    mirror {
      ...FollowerProgress
    }
    otlp {
      ...FollowerProgress
    }
    process {
      pid
      memoryBytes
      restarts
      lostEvents
      cutRuns
      lastFailure
    }
  }
}
    fragment FollowerProgress on FollowerStatus {
  behind
  lagMs
  error
  lost
}`) as unknown as TypedDocumentString<HealthQuery, HealthQueryVariables>;
export const AgentRuntimesDocument = new TypedDocumentString(`
    query AgentRuntimes {
  recorderStatus {
    agents {
      agentId
      model
      excluded
      commandToMove
      runtime {
        name
        fullRecord
        liveForks
        maxNativePauseMs
      }
    }
  }
}
    `) as unknown as TypedDocumentString<AgentRuntimesQuery, AgentRuntimesQueryVariables>;
export const RunGatewayDocument = new TypedDocumentString(`
    query RunGateway($id: ID!) {
  run(id: $id) {
    gateway
  }
}
    `) as unknown as TypedDocumentString<RunGatewayQuery, RunGatewayQueryVariables>;
export const MirrorDocument = new TypedDocumentString(`
    query Mirror {
  recorderStatus {
    mirror {
      error
    }
  }
}
    `) as unknown as TypedDocumentString<MirrorQuery, MirrorQueryVariables>;