/* eslint-disable */
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
/** Something that shapes what an agent does. */
export type AgentPart =
  /** An instruction file. */
  | 'INSTRUCTIONS'
  /** A memory file. */
  | 'MEMORY'
  /** The model that a turn asks first. */
  | 'MODEL'
  /** A skill, or one of its files. */
  | 'SKILL'
  /** A tool's presence, description or parameters. */
  | 'TOOL';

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

/** The kind of what made a run fail. */
export type BlameCause =
  /** A step at which passing reruns chose otherwise. */
  | 'DECISION'
  /** Text in an earlier turn of the session. */
  | 'EARLIER_TURN'
  /** Text in a file that the agent read. */
  | 'FILE'
  /** A rule that the host cut from the prompt, or that a compaction dropped. */
  | 'LOST_RULE'
  /** An instruction that the agent lacked. */
  | 'MISSING_INSTRUCTION'
  /** The model: another one passes. */
  | 'MODEL'
  /** Text in a skill. */
  | 'SKILL'
  /** A step, of which the reruns do not tell whether the model's output or a tool's result was at fault. */
  | 'STEP'
  /** Text in the system prompt, such as a line of a workspace file. */
  | 'SYSTEM_PROMPT'
  /** A tool's description. */
  | 'TOOL_DESCRIPTION'
  /** A tool's result. */
  | 'TOOL_RESULT';

/** How sure a search is. */
export type BlameVerdict =
  /** Fresh trials on both sides of the cause bore it out. */
  | 'CONFIRMED'
  /** No cause stands out, and none is named. */
  | 'INCONCLUSIVE'
  /** One cause stands out, and its fresh trials are not yet enough. */
  | 'LIKELY';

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

/** The runs that a breakpoint stops. It never stops a trial. */
export type BreakpointScope =
  /** Live runs and forks. */
  | 'ALL'
  /** Forks. */
  | 'FORKS'
  /** Live runs. */
  | 'LIVE';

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

/** A way to call tools other than by name. */
export type CallRoute =
  /** The call is a script that calls tools itself. */
  | 'CODE_MODE'
  /** The model reached the tool through Tool Search's wrapper. */
  | 'TOOL_SEARCH';

/** A kind of thing in a case that may be private. */
export type CasePartKind =
  /** What the user said in the session before the run. */
  | 'EARLIER_TURNS'
  /** The workspace's other files. */
  | 'FILES'
  /** Images, which are not redacted. */
  | 'IMAGES'
  /** The answers that real look-ups gave in the run's experiments. */
  | 'LOOKUPS'
  /** Results such as mail or web pages, and earlier turns' results. */
  | 'OUTSIDE_RESULTS'
  /** The memory and profile files that it needs. */
  | 'PERSONAL_FILES';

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
export type CheckOutcome =
  /** Its trials vary too much, or too many were invalid. */
  | 'CANNOT_TELL'
  /** It misses an expectation, or differs from the recording by more than noise. */
  | 'CHANGED'
  /** It could not be tried, or its expectations could not be decided. */
  | 'ERROR'
  /** Its trials are still to come. If the check has ended, a resume runs them. */
  | 'PENDING'
  /** It is still going, or has no model call. */
  | 'SKIPPED'
  /** It meets its expectations, and keeps all that its control keeps. */
  | 'UNCHANGED';

/** Which trials of a check. */
export type CheckSideKind =
  /** Those under the change. */
  | 'CHANGE'
  /** Those with the recorded prompt and model. */
  | 'CONTROL';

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
export type ContextPartKind =
  /** The messages of one sort. */
  | 'HISTORY'
  /** A section of the system prompt, or a workspace file in it. */
  | 'SYSTEM_PROMPT'
  /** The schema of a tool that was sent. Those behind Tool Search are not. */
  | 'TOOLS';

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
export type ExperimentKind =
  /** It searches for the cause of a failure. */
  | 'BLAME'
  /** It runs recordings again under a change, and says which went otherwise. */
  | 'CHECK'
  /** It runs variants a given number of times. */
  | 'COMPARISON'
  /** It searches for an edit that makes a run pass, and proves it. */
  | 'FIX';

/** How an experiment stands. */
export type ExperimentStatus =
  /** It was cancelled. It can be resumed. */
  | 'CANCELLED'
  /** It has done all its work. */
  | 'COMPLETED'
  /** It could not go on, as when the disk is full. It can be resumed. */
  | 'FAILED'
  /** The service stopped before it ended. It can be resumed. */
  | 'INTERRUPTED'
  /** Its trials are running, or waiting for their turn. */
  | 'RUNNING'
  /** It reached a budget, or its trials kept coming back invalid. It can be resumed. */
  | 'STOPPED';

/** What happened to a file. */
export type FileChangeKind =
  /** It is new. */
  | 'ADDED'
  /** It is gone. */
  | 'DELETED'
  /** Its contents, its mode or its kind changed. */
  | 'MODIFIED';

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
export type FileKind =
  /** A regular file. */
  | 'FILE'
  /** A folder. */
  | 'FOLDER'
  /** A file or folder that was there, but was not recorded. */
  | 'LEFT_OUT'
  /** A symbolic link. It is never followed. */
  | 'SYMLINK';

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

/** What a search for a fix has come to. */
export type FixVerdict =
  /** Fresh trials bore the edit out, but it breaks a saved case or a good run. */
  | 'BREAKS'
  /** Edits reached the model, and the run failed all the same. */
  | 'NOT_FOLLOWED'
  /** There was no edit to try. */
  | 'NOT_FOUND'
  /** Today's agent passes with no edit, so no edit can be shown to help. */
  | 'PASSES_TODAY'
  /** Fresh trials bore the edit out, and it broke no saved case or good run. */
  | 'PROVED'
  /** The search is under way, or ended before it could tell. */
  | 'UNPROVED';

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
export type ForkEndReason =
  /** It was cancelled. */
  | 'CANCELLED'
  /** Something else went wrong: see the run's `error`. */
  | 'ERROR'
  /** A live model gave its last answer. */
  | 'FINISHED'
  /** It reached `maxSteps`. */
  | 'MAX_STEPS'
  /** The provider gave an error. */
  | 'MODEL_ERROR'
  /** The recording breaks off. */
  | 'OUTPUTS_EXHAUSTED'
  /** It replayed the recording to its end, and ended as the source did. */
  | 'REPEATED_SOURCE'
  /** Its private copy took too much disk or memory, or too many processes: see `limit`. */
  | 'RESOURCE_LIMIT'
  /** It was a trial, and no further step could have changed its verdict. */
  | 'SETTLED'
  /** The service stopped. */
  | 'SHUTDOWN'
  /** It reached its time limit. */
  | 'TIME_LIMIT'
  /** A reused call had no record, and `onMiss` was `STOP`. */
  | 'TOOL_MISS';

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

/** How far a guess has come. */
export type GuessState =
  /** One of those passed, and it is being tested on fresh pairs. */
  | 'CONFIRMING'
  /** It does not help. */
  | 'DROPPED'
  /** The fresh pairs bore it out. */
  | 'PROVED'
  /** It has had its first few trials. */
  | 'SCREENING'
  /** Too many of its trials were invalid. */
  | 'UNTESTABLE'
  /** It has had no trial. */
  | 'UNTRIED';

/** What a kind of trouble does to the user, the gravest first. */
export type Harm =
  /** The agent works with less than it should, or by other rules. */
  | 'DEGRADES'
  /** They do not get what they asked for, and can see that. */
  | 'FAILS'
  /** They are led to think that work was done, or will be. */
  | 'MISLEADS'
  /** It only costs tokens. */
  | 'WASTES';

/** Why a file or folder was not recorded. */
export type LeftOutReason =
  /** It has the name of a file of credentials, such as `.env`, or holds a private key or a git login. */
  | 'CREDENTIALS'
  /** The option `workspace.exclude` names it. */
  | 'EXCLUDED'
  /** It holds a repository's objects, or the state of its other checkouts. */
  | 'GIT_DATA'
  /** Git ignores it, or it holds installed dependencies. */
  | 'IGNORED'
  /** It is the debugger's store, or OpenClaw's state or config. */
  | 'PRIVATE'
  /** It is a socket, a pipe or a device. */
  | 'SPECIAL'
  /** It is larger than the option `workspace.maxFileSizeMb`. */
  | 'TOO_LARGE'
  /** The gateway may not read it, or its name is not valid UTF-8. */
  | 'UNREADABLE';

/** What the debugger limits in a fork. */
export type LimitName =
  /** The disk space that a private copy may take. */
  | 'DISK'
  /** A command in a private copy gets few of the gateway's variables. */
  | 'ENVIRONMENT'
  /** The memory of a private copy's commands together. */
  | 'MEMORY'
  /** A large unrecorded path is mounted from today's workspace, and not every change can be made to it. */
  | 'MOUNTED_PATH'
  /** A command in a private copy has no network. */
  | 'NETWORK'
  /** A command in a private copy sees no processes but its own. */
  | 'OTHER_PROCESSES'
  /** A private copy has few of the files outside the workspace, and can change none. */
  | 'OUTSIDE_COPY'
  /** The processes and threads of a private copy's commands together. */
  | 'PROCESSES'
  /** A fork does not run some tools that a real turn may. */
  | 'REFUSED_TOOL'
  /** The time that a command expectation may take. */
  | 'TIME';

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
export type MarkKind =
  /** A model read the user's next message as a correction or a complaint. */
  | 'CORRECTED'
  /** The user reacted with a thumbs-down. */
  | 'THUMBS_DOWN'
  /** A model saw in the record that the turn went wrong. */
  | 'WENT_WRONG';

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

/** What was done at a pause. */
export type PauseAction =
  /** It was given a result. */
  | 'ANSWERED'
  /** It did not run. */
  | 'BLOCKED'
  /** Its arguments, or a model's context, were changed. */
  | 'CHANGED'
  /** The call went on as it was. */
  | 'CONTINUED';

/** What to do about a problem. */
export type ProblemActionKind =
  /** Look for an edit that makes the run pass, with `startFix`. */
  | 'FIX'
  /** Read the run and the advice: a rerun cannot show this problem, or this run cannot be run again. */
  | 'SHOW'
  /** Look for the cause, with `startBlame`. */
  | 'WHY';

/** Names a problem. */
export type ProblemInput = {
  /** The problem's id, or the start of it. */
  problemId: string | number;
};

/** How a problem stands. */
export type ProblemState =
  /** A user chose not to see it. */
  | 'DISMISSED'
  /** It was fixed, and no run has had it since. */
  | 'FIXED'
  /** It waits for a fix. */
  | 'OPEN'
  /** It was fixed, and a later run has it again. */
  | 'RETURNED';

/** Where a quote stands. */
export type QuoteSource =
  /** In what came from the user after the turn. */
  | 'NEXT_MESSAGE'
  /** In the message that began it. */
  | 'PROMPT'
  /** In the turn's reply. */
  | 'REPLY'
  /** In the result of one of its tool calls. */
  | 'RESULT';

/** What the agent did. */
export type ResponseKind =
  /** It called tools, with no words between. */
  | 'CALLED'
  /** The model gave text. */
  | 'SAID'
  /** A message was sent with a tool, or by the host itself. */
  | 'SENT'
  /** The model gave only a word that tells the host to send nothing, such as `NO_REPLY`. */
  | 'SILENT';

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
export type RunMode =
  /** Forked from another run. */
  | 'FORK'
  /** Read from a file. */
  | 'IMPORT'
  /** Recorded in this gateway. */
  | 'LIVE';

/** What to sort runs by, with the most first. */
export type RunOrder =
  /** The cost in `spentUsage`. A run with no price counts as free. */
  | 'COST'
  /** How long they took. One that is still running counts as 0. */
  | 'DURATION'
  /** Their start. */
  | 'STARTED'
  /** The total of `spentUsage`. */
  | 'TOKENS';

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
export type StatsGrouping =
  /** Their agent. */
  | 'AGENT'
  /** The day on which they began. */
  | 'DAY'
  /** In a fleet's store: their gateway. */
  | 'GATEWAY'
  /** The model of their last call. */
  | 'MODEL'
  /** What started them, such as `user`, `heartbeat` or `cron`. */
  | 'TRIGGER';

/** What a row of a diff compares. */
export type StepType =
  /** The ends of the runs. */
  | 'END'
  /** Model calls. */
  | 'MODEL'
  /** Tool calls. */
  | 'TOOL';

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

/** What becomes of a tool call that nobody resumes. */
export type TimeoutAction =
  /** It does not run, and the model is told so. */
  | 'BLOCK'
  /** It runs as the model asked. */
  | 'CONTINUE';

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

/** A call to look for. */
export type ToolUsedInput = {
  /** Arguments that the call must have. It may have others too. In a string, `*` stands for any text. */
  args?: unknown;
  /** The tool's name, or a pattern such as `tickets__*`. */
  name: string;
};

/** The last seven days beside the seven before. */
export type TrendDirection =
  /** The opposite of `RISING`. */
  | 'FALLING'
  /** It began in the last seven days. */
  | 'NEW'
  /** No run has had it in the last seven days. */
  | 'QUIET'
  /** At least half as many runs again, and two more. */
  | 'RISING'
  /** About as many. */
  | 'STEADY';

/** What came of a trial. */
export type TrialOutcome =
  /** It missed one, or reached its limit of steps. */
  | 'FAIL'
  /** It met every expectation. */
  | 'PASS'
  /** It is invalid: it says nothing of the agent, and counts neither way. */
  | 'VOID';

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
export type VoidCause =
  /** The fork could not start, or broke down. */
  | 'ERROR'
  /** It ran into a limit of the debugger, which a real turn does not have. */
  | 'LIMIT'
  /** Its outcome rests on a call that the recording has no result for. */
  | 'MISSED_RESULT'
  /** The provider gave an error. */
  | 'MODEL_ERROR'
  /** The provider asked for a pause. A resume runs the trial again. */
  | 'RATE_LIMIT'
  /** Its outcome rests on a reused result that may no longer hold. */
  | 'STALE_RESULT'
  /** The experiment stopped first. A resume runs it again. */
  | 'STOPPED'
  /** The trial ran out of time. */
  | 'TIME_LIMIT'
  /** An expectation could not be decided. */
  | 'UNDECIDED';

export type BreakpointChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type BreakpointChangesSubscription = { breakpointsChanged: { breakpoints: Array<{ id: string, tool: string | null, args: unknown, agentId: string | null, sessionKey: string | null, scope: BreakpointScope, modelCalls: boolean, once: boolean, onTimeout: TimeoutAction, expiresAt: string }>, pauses: Array<{ id: string, toolName: string | null, args: unknown, inFork: boolean, argsAreFixed: boolean, isStep: boolean, expiresAt: string, breakpoint: { onTimeout: TimeoutAction }, run: { id: string, promptPreview: string | null, agentId: string | null, sessionKey: string | null } | null }> } };

export type BreakpointFactsFragment = { id: string, tool: string | null, args: unknown, agentId: string | null, sessionKey: string | null, scope: BreakpointScope, modelCalls: boolean, once: boolean, onTimeout: TimeoutAction, expiresAt: string };

export type PauseFactsFragment = { id: string, toolName: string | null, args: unknown, inFork: boolean, argsAreFixed: boolean, isStep: boolean, expiresAt: string, breakpoint: { onTimeout: TimeoutAction }, run: { id: string, promptPreview: string | null, agentId: string | null, sessionKey: string | null } | null };

export type PausedAtQueryVariables = Exact<{
  id: string | number;
}>;


export type PausedAtQuery = { pause: { checkpoint: { id: string } | null } | null };

export type PausedContextQueryVariables = Exact<{
  id: string | number;
  last: number;
  before?: string | null | undefined;
  maxLength?: number | null | undefined;
  withImages?: boolean;
}>;


export type PausedContextQuery = { pause: { systemPrompt: string | null, messages: { totalCount: number, pageInfo: { hasPreviousPage: boolean, startCursor: string | null }, edges: Array<{ cursor: string, node: { index: number, role: string, toolName: string | null, isError: boolean, preview: string, size: number, parts: Array<
            | { __typename: 'ImagePart', size: number, mimeType: string | null, data?: string | null }
            | { __typename: 'TextPart', size: number, text: string }
            | { __typename: 'ThinkingPart', size: number, redacted: boolean, text: string }
            | { __typename: 'ToolCallPart', toolName: string, args: unknown }
            | { __typename: 'UnknownPart', type: string }
          > } }> } } | null };

export type PausedTextsQueryVariables = Exact<{
  id: string | number;
  before?: string | null | undefined;
}>;


export type PausedTextsQuery = { pause: { systemPrompt: string | null, messages: { nodes: Array<{ text: string }> } } | null };

export type SetBreakpointMutationVariables = Exact<{
  input: SetBreakpointInput;
}>;


export type SetBreakpointMutation = { setBreakpoint: { warning: string | null, userErrors: Array<{ message: string }> } };

export type RemoveBreakpointMutationVariables = Exact<{
  id: string | number;
}>;


export type RemoveBreakpointMutation = { removeBreakpoint: { userErrors: Array<{ message: string }> } };

export type ResumeMutationVariables = Exact<{
  input: ResumeInput;
}>;


export type ResumeMutation = { resume: { userErrors: Array<{ message: string }> } };

export type CompareQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  after?: string | null | undefined;
}>;


export type CompareQuery = { run: { diff: { identical: boolean, summary: string, fileChanges: { totalCount: number }, runA: { id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null }, runB: { id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null }, tokens: { a: number, b: number }, durationMs: { a: number, b: number }, modelCallCount: { a: number, b: number }, toolCallCount: { a: number, b: number }, prompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, systemPrompt: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, reply: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> }, steps: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ kind: DiffKind, type: StepType, description: string, a: { id: string, error: string | null, modelCall: { model: string | null, executed: boolean, outputPreview: string | null, error: string | null, origin: Origin, after: { origin: Origin } | null } | null, toolCall: { id: string, name: string, argsPreview: string, failed: boolean, origin: Origin, basis: Basis, after: { origin: Origin } | null } | null } | null, b: { id: string, error: string | null, modelCall: { model: string | null, executed: boolean, outputPreview: string | null, error: string | null, origin: Origin, after: { origin: Origin } | null } | null, toolCall: { id: string, name: string, argsPreview: string, failed: boolean, origin: Origin, basis: Basis, after: { origin: Origin } | null } | null } | null, argsChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, resultChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, text: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null }> } } | null } | null };

export type ComparedStepFragment = { kind: DiffKind, type: StepType, description: string, a: { id: string, error: string | null, modelCall: { model: string | null, executed: boolean, outputPreview: string | null, error: string | null, origin: Origin, after: { origin: Origin } | null } | null, toolCall: { id: string, name: string, argsPreview: string, failed: boolean, origin: Origin, basis: Basis, after: { origin: Origin } | null } | null } | null, b: { id: string, error: string | null, modelCall: { model: string | null, executed: boolean, outputPreview: string | null, error: string | null, origin: Origin, after: { origin: Origin } | null } | null, toolCall: { id: string, name: string, argsPreview: string, failed: boolean, origin: Origin, basis: Basis, after: { origin: Origin } | null } | null } | null, argsChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, resultChanges: Array<{ path: string, kind: DiffKind, a: unknown, b: unknown }>, text: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null };

export type ComparedSideFragment = { id: string, error: string | null, modelCall: { model: string | null, executed: boolean, outputPreview: string | null, error: string | null, origin: Origin, after: { origin: Origin } | null } | null, toolCall: { id: string, name: string, argsPreview: string, failed: boolean, origin: Origin, basis: Basis, after: { origin: Origin } | null } | null };

export type ValueChangeFragment = { path: string, kind: DiffKind, a: unknown, b: unknown };

export type TextChangeFragment = { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> };

type StepOrigins_ModelCall_Fragment = { origin: Origin, after: { origin: Origin } | null };

type StepOrigins_ToolCall_Fragment = { origin: Origin, after: { origin: Origin } | null };

export type StepOriginsFragment =
  | StepOrigins_ModelCall_Fragment
  | StepOrigins_ToolCall_Fragment
;

export type WholeValuesQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
  ofArgs: boolean;
}>;


export type WholeValuesQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall', args?: unknown, resultText?: string | null }
   | null> };

export type ExampleRunQueryVariables = Exact<{ [key: string]: never; }>;


export type ExampleRunQuery = { authorized: boolean, failed: { nodes: Array<{ id: string, checkpoint: { id: string } | null }> }, latest: { nodes: Array<{ id: string, checkpoint: { id: string } | null }> } };

export type ExampleIdsFragment = { nodes: Array<{ id: string, checkpoint: { id: string } | null }> };

export type PassRateFragment = { value: number, low: number, high: number };

export type BlameSideResultFragment = { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null };

export type CheckedRunResultFragment = { runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> };

export type ExperimentReportFragment = { id: string, kind: ExperimentKind, status: ExperimentStatus, stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, expectations: Array<string>, expect: Array<unknown>, tools: unknown, trialCount: number, plannedTrials: number | null, elapsedMs: number, notices: Array<string>, run: { id: string, promptPreview: string | null, modelCallCount: number } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, spentUsage: { total: number, cost: number | null }, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, passingExample: { id: string } | null, failingExample: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, summary: string }>, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }> } | null, stepRates: Array<{ step: number, passed: number, failed: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { verdict: BlameVerdict, summary: string, advice: string, cause: BlameCause | null, mayImprove: boolean, checkpoint: { id: string } | null, toolCall: { after: { id: string } | null } | null, places: Array<{ location: string, text: string }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null };

export type PlannedExperimentFragment = { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ message: string }> };

export type ReadExperimentQueryVariables = Exact<{
  id: string | number;
}>;


export type ReadExperimentQuery = { experiment: { id: string, kind: ExperimentKind, status: ExperimentStatus, stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, expectations: Array<string>, expect: Array<unknown>, tools: unknown, trialCount: number, plannedTrials: number | null, elapsedMs: number, notices: Array<string>, run: { id: string, promptPreview: string | null, modelCallCount: number } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, spentUsage: { total: number, cost: number | null }, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, passingExample: { id: string } | null, failingExample: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, summary: string }>, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }> } | null, stepRates: Array<{ step: number, passed: number, failed: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { verdict: BlameVerdict, summary: string, advice: string, cause: BlameCause | null, mayImprove: boolean, checkpoint: { id: string } | null, toolCall: { after: { id: string } | null } | null, places: Array<{ location: string, text: string }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null } | null };

export type ExperimentProgressSubscriptionVariables = Exact<{
  id: string | number;
}>;


export type ExperimentProgressSubscription = { experimentUpdated: { id: string, kind: ExperimentKind, status: ExperimentStatus, stopReason: string | null, toolOptions: Array<string>, supersededTrials: number, estimatedTokens: number, expectations: Array<string>, expect: Array<unknown>, tools: unknown, trialCount: number, plannedTrials: number | null, elapsedMs: number, notices: Array<string>, run: { id: string, promptPreview: string | null, modelCallCount: number } | null, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number }, spentUsage: { total: number, cost: number | null }, standIns: Array<{ basis: Basis, trials: number, tools: Array<string>, caveat: string }>, unansweredTools: Array<{ toolName: string, trials: number, canLookUp: boolean }>, voids: Array<{ cause: VoidCause, count: number, reason: string }>, check: { runs: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }>, sides: Array<{ side: CheckSideKind, model: string, passed: number, failed: number, meanTokens: number | null, meanCost: number | null, meanDurationMs: number | null, passRate: { value: number, low: number, high: number } | null }> } | null, variants: Array<{ label: string, bias: string | null, changes: Array<string>, passed: number, failed: number, void: number, passRate: { value: number, low: number, high: number } | null, spentUsage: { total: number, cost: number | null }, paths: Array<{ tools: Array<string>, count: number, passed: number, failed: number, passingExample: { id: string } | null, failingExample: { id: string } | null }> }>, differences: Array<{ distinguishable: boolean, summary: string }>, fix: { verdict: FixVerdict, summary: string, advice: string | null, patch: string | null, paths: Array<string>, instruction: string | null, warnings: Array<string>, refused: Array<string>, appliedAt: string | null, brokenRunIds: Array<string>, withEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withoutEdit: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, checks: Array<{ runId: string, name: string | null, outcome: CheckOutcome, reason: string | null, durationMs: number, notes: Array<string>, run: { promptPreview: string | null } | null, example: { id: string } | null, changes: Array<{ at: number | null, description: string }>, reply: { before: string, after: string } | null, expectations: Array<{ expectation: string, passed: number, failed: number }> }> } | null, stepRates: Array<{ step: number, passed: number, failed: number, checkpoint: { id: string, index: number } | null, passRate: { value: number, low: number, high: number } | null }>, blame: { verdict: BlameVerdict, summary: string, advice: string, cause: BlameCause | null, mayImprove: boolean, checkpoint: { id: string } | null, toolCall: { after: { id: string } | null } | null, places: Array<{ location: string, text: string }>, subagentRun: { id: string } | null, guesses: Array<{ name: string, state: GuessState, changed: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } }>, withoutCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, withCause: { label: string, passed: number, failed: number, passRate: { value: number, low: number, high: number } | null } | null, passingRun: { id: string } | null, failingRun: { id: string } | null } | null } };

export type PlanExperimentQueryVariables = Exact<{
  input: StartExperimentInput;
}>;


export type PlanExperimentQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ message: string }> } };

export type PlanBlameQueryVariables = Exact<{
  input: StartBlameInput;
}>;


export type PlanBlameQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ message: string }> } };

export type StartExperimentMutationVariables = Exact<{
  input: StartExperimentInput;
}>;


export type StartExperimentMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ message: string }> } };

export type StartBlameMutationVariables = Exact<{
  input: StartBlameInput;
}>;


export type StartBlameMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ message: string }> } };

export type CancelExperimentMutationVariables = Exact<{
  id: string | number;
}>;


export type CancelExperimentMutation = { cancelExperiment: { userErrors: Array<{ message: string }> } };

export type PlanCheckQueryVariables = Exact<{
  input: StartCheckInput;
}>;


export type PlanCheckQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ message: string }> } };

export type StartCheckMutationVariables = Exact<{
  input: StartCheckInput;
}>;


export type StartCheckMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ message: string }> } };

export type ResumeExperimentMutationVariables = Exact<{
  input: ResumeExperimentInput;
}>;


export type ResumeExperimentMutation = { resumeExperiment: { userErrors: Array<{ message: string }> } };

export type DeleteExperimentMutationVariables = Exact<{
  id: string | number;
}>;


export type DeleteExperimentMutation = { deleteExperiment: { userErrors: Array<{ message: string }> } };

export type PinnedRunIdsQueryVariables = Exact<{
  first: number;
}>;


export type PinnedRunIdsQuery = { runs: { totalCount: number, nodes: Array<{ id: string }> } };

export type PlanFixQueryVariables = Exact<{
  input: StartFixInput;
}>;


export type PlanFixQuery = { plan: { estimate: { trials: number, modelCalls: number, tokens: number, cost: number | null, isolated: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, notes: Array<string>, upTo: { trials: number, modelCalls: number, tokens: number, cost: number | null }, passedOver: Array<{ runId: string, isError: boolean, reason: string }>, budget: { maxTrials: number, maxTokens: number, maxCost: number, maxDurationMs: number } } | null, userErrors: Array<{ message: string }> } };

export type StartFixMutationVariables = Exact<{
  input: StartFixInput;
}>;


export type StartFixMutation = { started: { experiment: { id: string } | null, userErrors: Array<{ message: string }> } };

export type ApplyFixMutationVariables = Exact<{
  id: string | number;
}>;


export type ApplyFixMutation = { done: { userErrors: Array<{ message: string }> } };

export type UndoFixMutationVariables = Exact<{
  id: string | number;
}>;


export type UndoFixMutation = { done: { userErrors: Array<{ message: string }> } };

export type ExperimentRowFragment = { id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, run: { promptPreview: string | null } | null, spentUsage: { total: number, cost: number | null }, blame: { verdict: BlameVerdict } | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null, check: { runs: Array<{ outcome: CheckOutcome }> } | null, variants: Array<{ label: string, passed: number, failed: number }> };

export type ListExperimentsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ListExperimentsQuery = { experiments: { nodes: Array<{ id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, run: { promptPreview: string | null } | null, spentUsage: { total: number, cost: number | null }, blame: { verdict: BlameVerdict } | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null, check: { runs: Array<{ outcome: CheckOutcome }> } | null, variants: Array<{ label: string, passed: number, failed: number }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type RunExperimentsQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type RunExperimentsQuery = { run: { experiments: { nodes: Array<{ id: string, kind: ExperimentKind, status: ExperimentStatus, createdAt: string, expectations: Array<string>, trialCount: number, run: { promptPreview: string | null } | null, spentUsage: { total: number, cost: number | null }, blame: { verdict: BlameVerdict } | null, fix: { verdict: FixVerdict, appliedAt: string | null } | null, check: { runs: Array<{ outcome: CheckOutcome }> } | null, variants: Array<{ label: string, passed: number, failed: number }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type RunningExperimentsQueryVariables = Exact<{ [key: string]: never; }>;


export type RunningExperimentsQuery = { experiments: { nodes: Array<{ id: string, spentUsage: { total: number, cost: number | null } }> } };

export type ExperimentIdsQueryVariables = Exact<{
  prefix: string;
}>;


export type ExperimentIdsQuery = { experiments: { nodes: Array<{ id: string }> } };

export type ListTrialsQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type ListTrialsQuery = { experiment: { trials: { nodes: Array<{ label: string, outcome: TrialOutcome, reason: string | null, tools: Array<string>, run: { id: string } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type TrialOfQueryVariables = Exact<{
  id: string | number;
}>;


export type TrialOfQuery = { run: { experiment: { id: string } | null, trial: { outcome: TrialOutcome, reason: string | null } | null } | null };

export type RunQuestionQueryVariables = Exact<{
  id: string | number;
}>;


export type RunQuestionQuery = { run: { mode: RunMode, suggestedExpectation: string | null, findings: Array<{ expectation: unknown }>, answeredIn: { id: string } | null, experiments: { nodes: Array<{ expect: Array<unknown>, tools: unknown }> } } | null };

export type ChangedFileFragment = { path: string, kind: FileChangeKind, before: { kind: FileKind, mode: number | null, target: string | null } | null, after: { kind: FileKind, mode: number | null, target: string | null } | null };

export type FileShapeFragment = { kind: FileKind, mode: number | null, target: string | null };

export type CallFilesQueryVariables = Exact<{
  id: string | number;
  first: number;
}>;


export type CallFilesQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall', fileChangesExact: boolean | null, fileChanges: { totalCount: number, edges: Array<{ cursor: string, node: { path: string, kind: FileChangeKind, before: { kind: FileKind, mode: number | null, target: string | null } | null, after: { kind: FileKind, mode: number | null, target: string | null } | null } }> } }
   | null };

export type CallFileDiffQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type CallFileDiffQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall', fileChanges: { nodes: Array<{ diff: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null }> } }
   | null };

export type ComparedFilesQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  first: number;
}>;


export type ComparedFilesQuery = { run: { diff: { fileChangesExact: boolean | null, fileChanges: { totalCount: number, edges: Array<{ cursor: string, node: { path: string, kind: FileChangeKind, before: { kind: FileKind, mode: number | null, target: string | null } | null, after: { kind: FileKind, mode: number | null, target: string | null } | null } }> } } | null } | null };

export type ComparedFileDiffQueryVariables = Exact<{
  a: string | number;
  b: string | number;
  after?: string | null | undefined;
}>;


export type ComparedFileDiffQuery = { run: { diff: { fileChanges: { nodes: Array<{ diff: { changed: boolean, hunks: Array<{ kind: DiffKind, text: string }> } | null }> } } | null } | null };

export type SnapshotStateQueryVariables = Exact<{
  id: string | number;
}>;


export type SnapshotStateQuery = { node:
    | { __typename: 'Checkpoint', run: { noWorkspaceReason: string | null }, workspace: { inexactReason: string | null } | null }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type FolderEntryFragment = { path: string, name: string, kind: FileKind, size: number | null, target: string | null, leftOutReason: LeftOutReason | null };

export type SnapshotFolderQueryVariables = Exact<{
  id: string | number;
  under: string;
  after?: string | null | undefined;
}>;


export type SnapshotFolderQuery = { node:
    | { __typename: 'Checkpoint', workspace: { files: { nodes: Array<{ path: string, name: string, kind: FileKind, size: number | null, target: string | null, leftOutReason: LeftOutReason | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type SnapshotFileQueryVariables = Exact<{
  id: string | number;
  path: string;
  maxLength?: number | null | undefined;
}>;


export type SnapshotFileQuery = { node:
    | { __typename: 'Checkpoint', workspace: { file: { text: string | null } | null } | null }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type PlanForkQueryVariables = Exact<{
  input: ForkRunInput;
}>;


export type PlanForkQuery = { forkPlan: { callsModel: boolean, executesTools: boolean, executableTools: Array<string>, exemptTools: Array<string>, isolatesTools: boolean, lookups: Array<string>, lookupCandidates: Array<string>, agentId: string | null, needsToken: boolean, warnings: Array<string>, userErrors: Array<{ field: Array<string> | null, message: string }>, callGroups: Array<{ count: number, first: { toolName: string, basis: Basis, staleReason: string | null } }> } };

export type StartForkMutationVariables = Exact<{
  input: ForkRunInput;
}>;


export type StartForkMutation = { forkRun: { run: { id: string } | null, userErrors: Array<{ message: string }> } };

export type CancelForkMutationVariables = Exact<{
  runId: string | number;
}>;


export type CancelForkMutation = { cancelFork: { userErrors: Array<{ message: string }> } };

export type DefaultPolicyQueryVariables = Exact<{
  id: string | number;
  edits?: ForkEditsInput | null | undefined;
  mode: ModelMode;
  agentId?: string | null | undefined;
}>;


export type DefaultPolicyQuery = { forkPlan: { defaultPolicy: ToolPolicy | null } };

export type ForkConfigQueryVariables = Exact<{
  id: string | number;
}>;


export type ForkConfigQuery = { run: { fork: { config: unknown } | null } | null };

export type ChooseLookupsMutationVariables = Exact<{
  input: ChooseLookupsInput;
}>;


export type ChooseLookupsMutation = { chooseLookups: { userErrors: Array<{ message: string }> } };

export type RunAgentQueryVariables = Exact<{
  id: string | number;
}>;


export type RunAgentQuery = { run: { mode: RunMode, agentId: string | null, agentRuntime: { liveForks: boolean }, root: { mode: RunMode } | null } | null };

export type ProblemRowFragment = { id: string, title: string, harm: Harm, state: ProblemState, markedBy: string | null, runCount: number, firstSeenAt: string, lastSeenAt: string, fixedAt: string | null, returnedAt: string | null, message: string | null, advice: string | null, spend: { tokens: number, cost: number | null }, trend: { direction: TrendDirection, runsByDay: Array<number> }, agents: { totalCount: number, nodes: Array<{ agentId: string | null, gateway: string | null }> }, changesBefore: Array<{ part: AgentPart, name: string, summary: string, run: { id: string, startedAt: string } }> | null, runs: { nodes: Array<{ id: string, startedAt: string, promptPreview: string | null }> }, checkpoint: { id: string } | null, action: { kind: ProblemActionKind, command: string, expect: unknown, agentId: string | null, run: { id: string, gateway: string | null } } };

export type ProblemsQueryVariables = Exact<{
  states?: Array<ProblemState> | ProblemState | null | undefined;
  after?: string | null | undefined;
}>;


export type ProblemsQuery = { findingsPending: boolean, problems: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, title: string, harm: Harm, state: ProblemState, markedBy: string | null, runCount: number, firstSeenAt: string, lastSeenAt: string, fixedAt: string | null, returnedAt: string | null, message: string | null, advice: string | null, spend: { tokens: number, cost: number | null }, trend: { direction: TrendDirection, runsByDay: Array<number> }, agents: { totalCount: number, nodes: Array<{ agentId: string | null, gateway: string | null }> }, changesBefore: Array<{ part: AgentPart, name: string, summary: string, run: { id: string, startedAt: string } }> | null, runs: { nodes: Array<{ id: string, startedAt: string, promptPreview: string | null }> }, checkpoint: { id: string } | null, action: { kind: ProblemActionKind, command: string, expect: unknown, agentId: string | null, run: { id: string, gateway: string | null } } }> }, open: { totalCount: number }, fixed: { totalCount: number }, dismissed: { totalCount: number } };

export type DismissProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type DismissProblemMutation = { changed: { userErrors: Array<{ message: string }> } };

export type ResolveProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type ResolveProblemMutation = { changed: { userErrors: Array<{ message: string }> } };

export type ReopenProblemMutationVariables = Exact<{
  input: ProblemInput;
}>;


export type ReopenProblemMutation = { changed: { userErrors: Array<{ message: string }> } };

export type MarkFactsFragment = { kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null };

export type MarksQueryVariables = Exact<{
  id: string | number;
}>;


export type MarksQuery = { run: { marks: Array<{ kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null }> } | null };

export type PlanReviewQueryVariables = Exact<{
  input: ReviewPlanInput;
}>;


export type PlanReviewQuery = { plan: { runIds: Array<string>, readers: Array<{ model: string, provider: string | null, turnCount: number }>, estimate: { total: number, cost: number | null }, skipped: Array<{ reason: string }>, userErrors: Array<{ message: string }> } };

export type ReviewRunsMutationVariables = Exact<{
  input: ReviewRunsInput;
}>;


export type ReviewRunsMutation = { reviewRuns: { readCount: number, droppedCount: number, stoppedBecause: string | null, marked: Array<{ id: string }>, skipped: Array<{ reason: string }>, userErrors: Array<{ message: string }> } };

export type TimelineQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type TimelineQuery = { run: { agentId: string | null, sessionKey: string | null, channel: string | null, coarse: boolean, incomplete: boolean, notices: Array<string>, promptSize: number, id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, checkpoints: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, index: number, boundary: Boundary, attempt: number, createdAt: string, origin: Origin, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, notForkableReason: string | null, laterTurnOf: { promptPreview: string | null } | null, pause: { action: PauseAction, unattended: boolean, waitedMs: number } | null, modelCall: { model: string | null, origin: Origin, executed: boolean, durationMs: number | null, contextTokens: number, finishReason: string | null, outputPreview: string | null, outputSize: number, before: { id: string } | null, usage: { output: number } } | null, toolCall: { id: string, name: string, via: CallRoute | null, exitCode: number | null, resultLost: boolean, durationMs: number | null, isError: boolean, failed: boolean, argsPreview: string, argsSize: number, resultPreview: string | null, origin: Origin, basis: Basis, parent: { id: string } | null } | null }> }, usage: { cost: number | null, total: number }, spentUsage: { cost: number | null, total: number }, session: { id: string } | null, parent: { id: string, promptPreview: string | null, fork: { promptVersion: string | null } | null } | null, import: { format: string } | null, forkedFrom: { id: string } | null, fork: { endReason: ForkEndReason | null, laterTurns: number, systemPromptAddition: string | null, modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, carriedInto: { id: string, promptPreview: string | null } | null, carriedFrom: { id: string, promptPreview: string | null } | null, divergedAt: { id: string } | null, toolPolicies: Array<{ tool: string, policy: ToolPolicy }>, limit: { name: LimitName, message: string } | null } | null, previousTurn: { id: string, promptPreview: string | null } | null, nextTurn: { id: string, promptPreview: string | null } | null, spawnedBy: { id: string, promptPreview: string | null } | null, subagentRuns: { nodes: Array<{ id: string, promptPreview: string | null }> } } | null };

export type RunFactsFragment = { agentId: string | null, sessionKey: string | null, channel: string | null, coarse: boolean, incomplete: boolean, notices: Array<string>, promptSize: number, id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { cost: number | null, total: number }, spentUsage: { cost: number | null, total: number }, session: { id: string } | null, parent: { id: string, promptPreview: string | null, fork: { promptVersion: string | null } | null } | null, import: { format: string } | null, forkedFrom: { id: string } | null, fork: { endReason: ForkEndReason | null, laterTurns: number, systemPromptAddition: string | null, modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, carriedInto: { id: string, promptPreview: string | null } | null, carriedFrom: { id: string, promptPreview: string | null } | null, divergedAt: { id: string } | null, toolPolicies: Array<{ tool: string, policy: ToolPolicy }>, limit: { name: LimitName, message: string } | null } | null, previousTurn: { id: string, promptPreview: string | null } | null, nextTurn: { id: string, promptPreview: string | null } | null, spawnedBy: { id: string, promptPreview: string | null } | null, subagentRuns: { nodes: Array<{ id: string, promptPreview: string | null }> } };

export type MomentFragment = { id: string, index: number, boundary: Boundary, attempt: number, createdAt: string, origin: Origin, error: string | null, edits: Array<string>, lossy: Array<string>, forkable: boolean, notForkableReason: string | null, laterTurnOf: { promptPreview: string | null } | null, pause: { action: PauseAction, unattended: boolean, waitedMs: number } | null, modelCall: { model: string | null, origin: Origin, executed: boolean, durationMs: number | null, contextTokens: number, finishReason: string | null, outputPreview: string | null, outputSize: number, before: { id: string } | null, usage: { output: number } } | null, toolCall: { id: string, name: string, via: CallRoute | null, exitCode: number | null, resultLost: boolean, durationMs: number | null, isError: boolean, failed: boolean, argsPreview: string, argsSize: number, resultPreview: string | null, origin: Origin, basis: Basis, parent: { id: string } | null } | null };

export type RunTextsQueryVariables = Exact<{
  id: string | number;
  maxLength?: number | null | undefined;
}>;


export type RunTextsQuery = { run: { prompt: string | null, reply: string | null } | null };

export type CallBasisFragment = { origin: Origin, basis: Basis };

export type CallBasesQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type CallBasesQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall', id: string, basis: Basis }
   | null> };

export type FindingFactsFragment = { kind: FindingKind, message: string, advice: string, checkpoint: { id: string } | null };

export type FindingsQueryVariables = Exact<{
  id: string | number;
}>;


export type FindingsQuery = { run: { findings: Array<{ kind: FindingKind, message: string, advice: string, checkpoints: { totalCount: number, nodes: Array<{ id: string }> }, checkpoint: { id: string } | null }> } | null };

export type RunRowFragment = { id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null };

export type RunsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  orderBy?: RunOrder | null | undefined;
  after?: string | null | undefined;
}>;


export type RunsQuery = { runs: { totalCount: number, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, parent: { id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null } | null, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null }> }, heartbeats: { totalCount: number } };

export type ToolNamesQueryVariables = Exact<{ [key: string]: never; }>;


export type ToolNamesQuery = { stats: { tools: { nodes: Array<{ name: string }> } } };

export type GatewaysQueryVariables = Exact<{ [key: string]: never; }>;


export type GatewaysQuery = { stats: { groups: { nodes: Array<{ key: string | null }> } } };

export type SearchQueryVariables = Exact<{
  text: string;
  filter?: RunFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type SearchQuery = { search: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ field: SearchField, snippet: string, matchStart: number, matchLength: number, run: { id: string, status: RunStatus, promptPreview: string | null, startedAt: string, gateway: string | null, session: { id: string } | null, fork: { promptVersion: string | null } | null }, checkpoint: { id: string, toolCall: { name: string } | null } }> } };

export type ForkTreeQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type ForkTreeQuery = { run: { root: { id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null } | null, forkTree: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null }> } } | null };

export type PinRunMutationVariables = Exact<{
  runId: string | number;
  pinned: boolean;
}>;


export type PinRunMutation = { pinRun: { userErrors: Array<{ message: string }> } };

export type RunsByPrefixQueryVariables = Exact<{
  prefix: string;
}>;


export type RunsByPrefixQuery = { nodesByPrefix: Array<
    | { __typename: 'Checkpoint', id: string }
    | { __typename: 'DebugRun', id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null }
    | { __typename: 'Experiment', id: string }
    | { __typename: 'Session', id: string }
    | { __typename: 'ToolCall', id: string }
  > };

export type RunsByIdQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type RunsByIdQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun', id: string, status: RunStatus, mode: RunMode, promptPreview: string | null, replyPreview: string | null, replySize: number, error: string | null, model: string | null, trigger: string | null, gateway: string | null, pinned: boolean, background: boolean, findingKinds: Array<FindingKind>, startedAt: string, durationMs: number | null, modelCallCount: number, toolCallCount: number, failedToolCallCount: number, usage: { total: number }, spentUsage: { total: number, cost: number | null }, fork: { modelMode: ModelMode, promptVersion: string | null, staleCalls: number, missedCalls: number, standInCaveats: Array<string>, rerunCaveat: string | null, waitingFor: string | null, limit: { name: LimitName, message: string } | null } | null, parent: { id: string } | null }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null> };

export type SessionQueryVariables = Exact<{ [key: string]: never; }>;


export type SessionQuery = { authorized: boolean, latestCursor: string };

export type RecorderQueryVariables = Exact<{ [key: string]: never; }>;


export type RecorderQuery = { recorderStatus: { recording: boolean, problems: Array<string>, conversationAccess: boolean | null, servesFleet: boolean, lastEventAt: string | null } };

export type RunChangesSubscriptionVariables = Exact<{
  after?: string | null | undefined;
}>;


export type RunChangesSubscription = { runUpdated: { id: string, cursor: string } };

export type RunDeletionsSubscriptionVariables = Exact<{
  after?: string | null | undefined;
}>;


export type RunDeletionsSubscription = { runDeleted: { id: string, cursor: string } };

export type SessionsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type SessionsQuery = { sessions: { totalCount: number, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, key: string, mode: RunMode, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, turns: { totalCount: number }, lastTurn: { status: RunStatus, promptPreview: string | null, startedAt: string } | null }> } };

export type SessionsHoldingQueryVariables = Exact<{
  text: string;
  after?: string | null | undefined;
}>;


export type SessionsHoldingQuery = { search: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ field: SearchField, snippet: string, run: { id: string, session: { id: string } | null } }> } };

export type SessionsByIdQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type SessionsByIdQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session', id: string, key: string, mode: RunMode, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, turns: { totalCount: number }, lastTurn: { status: RunStatus, promptPreview: string | null, startedAt: string } | null }
    | { __typename: 'ToolCall' }
   | null> };

export type SessionRowFragment = { id: string, key: string, mode: RunMode, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, turns: { totalCount: number }, lastTurn: { status: RunStatus, promptPreview: string | null, startedAt: string } | null };

export type SessionFactsQueryVariables = Exact<{
  id: string | number;
}>;


export type SessionFactsQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session', key: string, mode: RunMode, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, firstTurn: { gateway: string | null, spawnedBy: { id: string, promptPreview: string | null } | null } | null }
    | { __typename: 'ToolCall' }
   | null };

export type SessionOutlineQueryVariables = Exact<{
  id: string | number;
  after?: string | null | undefined;
}>;


export type SessionOutlineQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session', turns: { pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, status: RunStatus, findingKinds: Array<FindingKind> }> } }
    | { __typename: 'ToolCall' }
   | null };

export type TurnOutlineFragment = { id: string, status: RunStatus, findingKinds: Array<FindingKind> };

export type FiguresOfTurnsQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
}>;


export type FiguresOfTurnsQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun', id: string, status: RunStatus, peakContextTokens: number | null, branchedFrom: { id: string } | null, compactions: Array<{ withinTurn: boolean }> }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null> };

export type TurnFiguresFragment = { id: string, status: RunStatus, peakContextTokens: number | null, branchedFrom: { id: string } | null, compactions: Array<{ withinTurn: boolean }> };

export type TurnsQueryVariables = Exact<{
  ids: Array<string | number> | string | number;
  maxLength?: number | null | undefined;
}>;


export type TurnsQuery = { nodes: Array<
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun', id: string, status: RunStatus, mode: RunMode, trigger: string | null, error: string | null, startedAt: string, durationMs: number | null, modelCallCount: number, peakContextTokens: number | null, promptSize: number, userWords: string | null, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, responses: { totalCount: number, nodes: Array<{ kind: ResponseKind, size: number, text: string, checkpoint: { id: string, index: number }, tools: Array<{ name: string, callCount: number, failedCount: number, checkpoint: { id: string } }> }> }, compactions: Array<{ withinTurn: boolean, droppedMessageCount: number, tokensBefore: number | null, summary: string, checkpoint: { id: string, index: number } }>, findings: Array<{ kind: FindingKind, message: string, advice: string, checkpoint: { id: string } | null }>, marks: Array<{ kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null }>, subagentRuns: { totalCount: number, nodes: Array<{ id: string, status: RunStatus, promptPreview: string | null, replyPreview: string | null, replySize: number, session: { id: string } | null }> } }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null> };

export type TurnFragment = { id: string, status: RunStatus, mode: RunMode, trigger: string | null, error: string | null, startedAt: string, durationMs: number | null, modelCallCount: number, peakContextTokens: number | null, promptSize: number, userWords: string | null, findingKinds: Array<FindingKind>, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, responses: { totalCount: number, nodes: Array<{ kind: ResponseKind, size: number, text: string, checkpoint: { id: string, index: number }, tools: Array<{ name: string, callCount: number, failedCount: number, checkpoint: { id: string } }> }> }, compactions: Array<{ withinTurn: boolean, droppedMessageCount: number, tokensBefore: number | null, summary: string, checkpoint: { id: string, index: number } }>, findings: Array<{ kind: FindingKind, message: string, advice: string, checkpoint: { id: string } | null }>, marks: Array<{ kind: MarkKind, model: string | null, title: string, quote: string, quoteFrom: QuoteSource, should: string | null }>, subagentRuns: { totalCount: number, nodes: Array<{ id: string, status: RunStatus, promptPreview: string | null, replyPreview: string | null, replySize: number, session: { id: string } | null }> } };

export type TokenUseFragment = { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null };

export type StatsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
}>;


export type StatsQuery = { stats: { runCount: number, failureCount: number, usage: { input: number, output: number, cacheRead: number, cacheWrite: number, total: number, cost: number | null }, spend: { agent: { tokens: number, cost: number | null }, idleHeartbeats: { tokens: number, cost: number | null }, rewrittenCaches: { tokens: number, cost: number | null }, debugger: { tokens: number, cost: number | null }, experiments: { tokens: number, cost: number | null }, forks: { tokens: number, cost: number | null }, reviews: { tokens: number, cost: number | null } }, findings: Array<{ kind: FindingKind, runCount: number }>, tools: { totalCount: number, nodes: Array<{ name: string, callCount: number, errorCount: number, errorRate: number, p50DurationMs: number | null, p95DurationMs: number | null }> } } };

export type AmountFragment = { tokens: number, cost: number | null };

export type StatsGroupsQueryVariables = Exact<{
  filter?: RunFilter | null | undefined;
  by: StatsGrouping;
  timeZone?: string | null | undefined;
  first?: number | null | undefined;
  last?: number | null | undefined;
}>;


export type StatsGroupsQuery = { stats: { groups: { totalCount: number, nodes: Array<{ key: string | null, runCount: number, agentUsage: { total: number, cost: number | null } }> } } };

export type ToolCallDetailQueryVariables = Exact<{
  id: string | number;
  maxLength?: number | null | undefined;
  withArgs: boolean;
  withImages?: boolean;
}>;


export type ToolCallDetailQuery = { node:
    | { __typename: 'Checkpoint' }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall', args?: unknown, resultText: string | null, executedArgs?: unknown, basisNote: string | null, staleReason: string | null, resultSize: number, limit: { name: LimitName, message: string } | null, resultParts: Array<
        | { __typename: 'ImagePart', mimeType: string | null, size: number, data?: string | null }
        | { __typename: 'TextPart' }
        | { __typename: 'ThinkingPart' }
        | { __typename: 'ToolCallPart' }
        | { __typename: 'UnknownPart' }
      >, miss: { action: MissAction, difference: string } | null }
   | null };

export type MessageBodyFragment = { index: number, role: string, toolName: string | null, isError: boolean, preview: string, size: number, parts: Array<
    | { __typename: 'ImagePart', size: number, mimeType: string | null, data?: string | null }
    | { __typename: 'TextPart', size: number, text: string }
    | { __typename: 'ThinkingPart', size: number, redacted: boolean, text: string }
    | { __typename: 'ToolCallPart', toolName: string, args: unknown }
    | { __typename: 'UnknownPart', type: string }
  > };

export type MessagePageFragment = { totalCount: number, pageInfo: { hasPreviousPage: boolean, startCursor: string | null }, edges: Array<{ cursor: string, node: { index: number, role: string, toolName: string | null, isError: boolean, preview: string, size: number, parts: Array<
        | { __typename: 'ImagePart', size: number, mimeType: string | null, data?: string | null }
        | { __typename: 'TextPart', size: number, text: string }
        | { __typename: 'ThinkingPart', size: number, redacted: boolean, text: string }
        | { __typename: 'ToolCallPart', toolName: string, args: unknown }
        | { __typename: 'UnknownPart', type: string }
      > } }> };

export type ContextQueryVariables = Exact<{
  id: string | number;
  last: number;
  before?: string | null | undefined;
  maxLength?: number | null | undefined;
  withImages?: boolean;
}>;


export type ContextQuery = { node:
    | { __typename: 'Checkpoint', firstNewMessageIndex: number, systemPromptSize: number, systemPromptPreview: string | null, tools: { totalCount: number }, messages: { totalCount: number, pageInfo: { hasPreviousPage: boolean, startCursor: string | null }, edges: Array<{ cursor: string, node: { index: number, role: string, toolName: string | null, isError: boolean, preview: string, size: number, parts: Array<
              | { __typename: 'ImagePart', size: number, mimeType: string | null, data?: string | null }
              | { __typename: 'TextPart', size: number, text: string }
              | { __typename: 'ThinkingPart', size: number, redacted: boolean, text: string }
              | { __typename: 'ToolCallPart', toolName: string, args: unknown }
              | { __typename: 'UnknownPart', type: string }
            > } }> } }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type ModelOutputQueryVariables = Exact<{
  id: string | number;
  maxLength?: number | null | undefined;
  withImages?: boolean;
}>;


export type ModelOutputQuery = { node:
    | { __typename: 'Checkpoint', modelCall: { output: { index: number, role: string, toolName: string | null, isError: boolean, preview: string, size: number, parts: Array<
            | { __typename: 'ImagePart', size: number, mimeType: string | null, data?: string | null }
            | { __typename: 'TextPart', size: number, text: string }
            | { __typename: 'ThinkingPart', size: number, redacted: boolean, text: string }
            | { __typename: 'ToolCallPart', toolName: string, args: unknown }
            | { __typename: 'UnknownPart', type: string }
          > } | null } | null }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type MessageTextQueryVariables = Exact<{
  id: string | number;
  before?: string | null | undefined;
}>;


export type MessageTextQuery = { node:
    | { __typename: 'Checkpoint', messages: { nodes: Array<{ text: string }> } }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type SystemPromptQueryVariables = Exact<{
  id: string | number;
}>;


export type SystemPromptQuery = { node:
    | { __typename: 'Checkpoint', systemPrompt: string | null }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type ToolCatalogueQueryVariables = Exact<{
  id: string | number;
}>;


export type ToolCatalogueQuery = { node:
    | { __typename: 'Checkpoint', tools: { nodes: Array<{ name: string, description: string | null }> } }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type ContextMakeupQueryVariables = Exact<{
  id: string | number;
}>;


export type ContextMakeupQuery = { node:
    | { __typename: 'Checkpoint', contextMakeup: { size: number, parts: { nodes: Array<{ kind: ContextPartKind, label: string, size: number, share: number, sizeBefore: number | null, changed: boolean | null }> }, largestResults: Array<{ messageIndex: number, toolName: string, preview: string, size: number, share: number }> } }
    | { __typename: 'DebugRun' }
    | { __typename: 'Experiment' }
    | { __typename: 'Session' }
    | { __typename: 'ToolCall' }
   | null };

export type MakeCaseMutationVariables = Exact<{
  input: MakeCaseInput;
}>;


export type MakeCaseMutation = { makeCase: { case: { name: string, agentId: string | null, file: string, entry: string, content: string, leftOut: Array<string>, hiddenValues: number, notes: Array<string>, parts: Array<{ kind: CasePartKind, summary: string, items: Array<string> }> } | null, userErrors: Array<{ code: UserErrorCode, message: string }> } };

export type NoteCaseSavedMutationVariables = Exact<{
  input: MakeCaseInput;
}>;


export type NoteCaseSavedMutation = { noteCaseSaved: { userErrors: Array<{ message: string }> } };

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
export const BreakpointFactsFragmentDoc = new TypedDocumentString(`
    fragment BreakpointFacts on Breakpoint {
  id
  tool
  args
  agentId
  sessionKey
  scope
  modelCalls
  once
  onTimeout
  expiresAt
}
    `, {"fragmentName":"BreakpointFacts"}) as unknown as TypedDocumentString<BreakpointFactsFragment, unknown>;
export const PauseFactsFragmentDoc = new TypedDocumentString(`
    fragment PauseFacts on Pause {
  id
  toolName
  args
  inFork
  argsAreFixed
  isStep
  expiresAt
  breakpoint {
    onTimeout
  }
  run {
    id
    promptPreview
    agentId
    sessionKey
  }
}
    `, {"fragmentName":"PauseFacts"}) as unknown as TypedDocumentString<PauseFactsFragment, unknown>;
export const StepOriginsFragmentDoc = new TypedDocumentString(`
    fragment StepOrigins on Step {
  origin
  after {
    origin
  }
}
    `, {"fragmentName":"StepOrigins"}) as unknown as TypedDocumentString<StepOriginsFragment, unknown>;
export const CallBasisFragmentDoc = new TypedDocumentString(`
    fragment CallBasis on ToolCall {
  origin
  basis
}
    `, {"fragmentName":"CallBasis"}) as unknown as TypedDocumentString<CallBasisFragment, unknown>;
export const ComparedSideFragmentDoc = new TypedDocumentString(`
    fragment ComparedSide on Checkpoint {
  id
  error
  modelCall {
    model
    executed
    ...StepOrigins
    outputPreview
    error
  }
  toolCall {
    id
    name
    ...CallBasis
    ...StepOrigins
    argsPreview
    failed
  }
}
    fragment StepOrigins on Step {
  origin
  after {
    origin
  }
}
fragment CallBasis on ToolCall {
  origin
  basis
}`, {"fragmentName":"ComparedSide"}) as unknown as TypedDocumentString<ComparedSideFragment, unknown>;
export const ValueChangeFragmentDoc = new TypedDocumentString(`
    fragment ValueChange on JsonChange {
  path
  kind
  a
  b
}
    `, {"fragmentName":"ValueChange"}) as unknown as TypedDocumentString<ValueChangeFragment, unknown>;
export const TextChangeFragmentDoc = new TypedDocumentString(`
    fragment TextChange on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
    `, {"fragmentName":"TextChange"}) as unknown as TypedDocumentString<TextChangeFragment, unknown>;
export const ComparedStepFragmentDoc = new TypedDocumentString(`
    fragment ComparedStep on StepDiff {
  kind
  type
  description
  a {
    ...ComparedSide
  }
  b {
    ...ComparedSide
  }
  argsChanges {
    ...ValueChange
  }
  resultChanges {
    ...ValueChange
  }
  text {
    ...TextChange
  }
}
    fragment ComparedSide on Checkpoint {
  id
  error
  modelCall {
    model
    executed
    ...StepOrigins
    outputPreview
    error
  }
  toolCall {
    id
    name
    ...CallBasis
    ...StepOrigins
    argsPreview
    failed
  }
}
fragment ValueChange on JsonChange {
  path
  kind
  a
  b
}
fragment TextChange on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment StepOrigins on Step {
  origin
  after {
    origin
  }
}
fragment CallBasis on ToolCall {
  origin
  basis
}`, {"fragmentName":"ComparedStep"}) as unknown as TypedDocumentString<ComparedStepFragment, unknown>;
export const ExampleIdsFragmentDoc = new TypedDocumentString(`
    fragment ExampleIds on DebugRunConnection {
  nodes {
    id
    checkpoint(index: 0) {
      id
    }
  }
}
    `, {"fragmentName":"ExampleIds"}) as unknown as TypedDocumentString<ExampleIdsFragment, unknown>;
export const CheckedRunResultFragmentDoc = new TypedDocumentString(`
    fragment CheckedRunResult on CheckedRun {
  runId
  name
  outcome
  reason
  durationMs
  notes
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
    `, {"fragmentName":"CheckedRunResult"}) as unknown as TypedDocumentString<CheckedRunResultFragment, unknown>;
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
export const ExperimentReportFragmentDoc = new TypedDocumentString(`
    fragment ExperimentReport on Experiment {
  id
  kind
  status
  stopReason
  toolOptions
  supersededTrials
  estimatedTokens
  expectations
  expect
  tools
  trialCount
  plannedTrials
  elapsedMs
  run {
    id
    promptPreview
    modelCallCount
  }
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  spentUsage {
    total
    cost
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
      ...CheckedRunResult
    }
    sides {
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
      passingExample {
        id
      }
      failingExample {
        id
      }
    }
  }
  differences {
    distinguishable
    summary
  }
  fix {
    verdict
    summary
    advice
    patch
    paths
    instruction
    warnings
    refused
    appliedAt
    brokenRunIds
    withEdit {
      ...BlameSideResult
    }
    withoutEdit {
      ...BlameSideResult
    }
    checks {
      ...CheckedRunResult
    }
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    passRate {
      ...PassRate
    }
  }
  blame {
    verdict
    summary
    advice
    checkpoint {
      id
    }
    toolCall {
      after {
        id
      }
    }
    cause
    mayImprove
    places {
      location
      text
    }
    subagentRun {
      id
    }
    guesses {
      name
      state
      changed {
        ...BlameSideResult
      }
    }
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
fragment CheckedRunResult on CheckedRun {
  runId
  name
  outcome
  reason
  durationMs
  notes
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
}`, {"fragmentName":"ExperimentReport"}) as unknown as TypedDocumentString<ExperimentReportFragment, unknown>;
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
    message
  }
}
    `, {"fragmentName":"PlannedExperiment"}) as unknown as TypedDocumentString<PlannedExperimentFragment, unknown>;
export const ExperimentRowFragmentDoc = new TypedDocumentString(`
    fragment ExperimentRow on Experiment {
  id
  kind
  status
  createdAt
  expectations
  trialCount
  run {
    promptPreview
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
    appliedAt
  }
  check {
    runs {
      outcome
    }
  }
  variants {
    label
    passed
    failed
  }
}
    `, {"fragmentName":"ExperimentRow"}) as unknown as TypedDocumentString<ExperimentRowFragment, unknown>;
export const FileShapeFragmentDoc = new TypedDocumentString(`
    fragment FileShape on WorkspaceFile {
  kind
  mode
  target
}
    `, {"fragmentName":"FileShape"}) as unknown as TypedDocumentString<FileShapeFragment, unknown>;
export const ChangedFileFragmentDoc = new TypedDocumentString(`
    fragment ChangedFile on FileChange {
  path
  kind
  before {
    ...FileShape
  }
  after {
    ...FileShape
  }
}
    fragment FileShape on WorkspaceFile {
  kind
  mode
  target
}`, {"fragmentName":"ChangedFile"}) as unknown as TypedDocumentString<ChangedFileFragment, unknown>;
export const FolderEntryFragmentDoc = new TypedDocumentString(`
    fragment FolderEntry on WorkspaceFile {
  path
  name
  kind
  size
  target
  leftOutReason
}
    `, {"fragmentName":"FolderEntry"}) as unknown as TypedDocumentString<FolderEntryFragment, unknown>;
export const ProblemRowFragmentDoc = new TypedDocumentString(`
    fragment ProblemRow on Problem {
  id
  title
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
  checkpoint {
    id
  }
  action {
    kind
    command
    expect
    agentId
    run {
      id
      gateway
    }
  }
}
    `, {"fragmentName":"ProblemRow"}) as unknown as TypedDocumentString<ProblemRowFragment, unknown>;
export const RunRowFragmentDoc = new TypedDocumentString(`
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}
    `, {"fragmentName":"RunRow"}) as unknown as TypedDocumentString<RunRowFragment, unknown>;
export const RunFactsFragmentDoc = new TypedDocumentString(`
    fragment RunFacts on DebugRun {
  ...RunRow
  agentId
  sessionKey
  channel
  coarse
  incomplete
  notices
  promptSize
  usage {
    cost
  }
  spentUsage {
    total
    cost
  }
  session {
    id
  }
  parent {
    id
    promptPreview
    fork {
      promptVersion
    }
  }
  import {
    format
  }
  forkedFrom {
    id
  }
  fork {
    endReason
    laterTurns
    systemPromptAddition
    carriedInto {
      id
      promptPreview
    }
    carriedFrom {
      id
      promptPreview
    }
    divergedAt {
      id
    }
    toolPolicies {
      tool
      policy
    }
  }
  previousTurn {
    id
    promptPreview
  }
  nextTurn {
    id
    promptPreview
  }
  spawnedBy {
    id
    promptPreview
  }
  subagentRuns(first: 20) {
    nodes {
      id
      promptPreview
    }
  }
}
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`, {"fragmentName":"RunFacts"}) as unknown as TypedDocumentString<RunFactsFragment, unknown>;
export const MomentFragmentDoc = new TypedDocumentString(`
    fragment Moment on Checkpoint {
  id
  index
  boundary
  attempt
  createdAt
  origin
  error
  edits
  lossy
  forkable
  notForkableReason
  laterTurnOf {
    promptPreview
  }
  pause {
    action
    unattended
    waitedMs
  }
  modelCall {
    before {
      id
    }
    model
    origin
    executed
    durationMs
    contextTokens
    finishReason
    outputPreview
    outputSize
    usage {
      output
    }
  }
  toolCall {
    id
    name
    via
    ...CallBasis
    exitCode
    resultLost
    durationMs
    isError
    failed
    argsPreview
    argsSize
    resultPreview
    parent {
      id
    }
  }
}
    fragment CallBasis on ToolCall {
  origin
  basis
}`, {"fragmentName":"Moment"}) as unknown as TypedDocumentString<MomentFragment, unknown>;
export const TokenUseFragmentDoc = new TypedDocumentString(`
    fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}
    `, {"fragmentName":"TokenUse"}) as unknown as TypedDocumentString<TokenUseFragment, unknown>;
export const SessionRowFragmentDoc = new TypedDocumentString(`
    fragment SessionRow on Session {
  id
  key
  mode
  usage {
    ...TokenUse
  }
  turns(first: 1) {
    totalCount
  }
  lastTurn {
    status
    promptPreview
    startedAt
  }
}
    fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`, {"fragmentName":"SessionRow"}) as unknown as TypedDocumentString<SessionRowFragment, unknown>;
export const TurnOutlineFragmentDoc = new TypedDocumentString(`
    fragment TurnOutline on DebugRun {
  id
  status
  findingKinds
}
    `, {"fragmentName":"TurnOutline"}) as unknown as TypedDocumentString<TurnOutlineFragment, unknown>;
export const TurnFiguresFragmentDoc = new TypedDocumentString(`
    fragment TurnFigures on DebugRun {
  id
  status
  branchedFrom {
    id
  }
  peakContextTokens
  compactions {
    withinTurn
  }
}
    `, {"fragmentName":"TurnFigures"}) as unknown as TypedDocumentString<TurnFiguresFragment, unknown>;
export const FindingFactsFragmentDoc = new TypedDocumentString(`
    fragment FindingFacts on Finding {
  kind
  message
  advice
  checkpoint {
    id
  }
}
    `, {"fragmentName":"FindingFacts"}) as unknown as TypedDocumentString<FindingFactsFragment, unknown>;
export const MarkFactsFragmentDoc = new TypedDocumentString(`
    fragment MarkFacts on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}
    `, {"fragmentName":"MarkFacts"}) as unknown as TypedDocumentString<MarkFactsFragment, unknown>;
export const TurnFragmentDoc = new TypedDocumentString(`
    fragment Turn on DebugRun {
  id
  status
  mode
  trigger
  error
  startedAt
  durationMs
  modelCallCount
  peakContextTokens
  promptSize
  userWords(maxLength: $maxLength)
  usage {
    ...TokenUse
  }
  responses(last: 40) {
    totalCount
    nodes {
      kind
      size
      text(maxLength: $maxLength)
      checkpoint {
        id
        index
      }
      tools {
        name
        callCount
        failedCount
        checkpoint {
          id
        }
      }
    }
  }
  compactions {
    withinTurn
    droppedMessageCount
    tokensBefore
    summary
    checkpoint {
      id
      index
    }
  }
  findingKinds
  findings {
    ...FindingFacts
  }
  marks {
    ...MarkFacts
  }
  subagentRuns(first: 20) {
    totalCount
    nodes {
      id
      status
      promptPreview
      replyPreview
      replySize
      session {
        id
      }
    }
  }
}
    fragment MarkFacts on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}
fragment FindingFacts on Finding {
  kind
  message
  advice
  checkpoint {
    id
  }
}
fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`, {"fragmentName":"Turn"}) as unknown as TypedDocumentString<TurnFragment, unknown>;
export const AmountFragmentDoc = new TypedDocumentString(`
    fragment Amount on Spend {
  tokens
  cost
}
    `, {"fragmentName":"Amount"}) as unknown as TypedDocumentString<AmountFragment, unknown>;
export const MessageBodyFragmentDoc = new TypedDocumentString(`
    fragment MessageBody on Message {
  index
  role
  toolName
  isError
  preview
  size
  parts {
    __typename
    ... on TextPart {
      size
      text(maxLength: $maxLength)
    }
    ... on ThinkingPart {
      size
      redacted
      text(maxLength: $maxLength)
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      size
      mimeType
      data @include(if: $withImages)
    }
    ... on UnknownPart {
      type
    }
  }
}
    `, {"fragmentName":"MessageBody"}) as unknown as TypedDocumentString<MessageBodyFragment, unknown>;
export const MessagePageFragmentDoc = new TypedDocumentString(`
    fragment MessagePage on MessageConnection {
  totalCount
  pageInfo {
    hasPreviousPage
    startCursor
  }
  edges {
    cursor
    node {
      ...MessageBody
    }
  }
}
    fragment MessageBody on Message {
  index
  role
  toolName
  isError
  preview
  size
  parts {
    __typename
    ... on TextPart {
      size
      text(maxLength: $maxLength)
    }
    ... on ThinkingPart {
      size
      redacted
      text(maxLength: $maxLength)
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      size
      mimeType
      data @include(if: $withImages)
    }
    ... on UnknownPart {
      type
    }
  }
}`, {"fragmentName":"MessagePage"}) as unknown as TypedDocumentString<MessagePageFragment, unknown>;
export const BreakpointChangesDocument = new TypedDocumentString(`
    subscription BreakpointChanges {
  breakpointsChanged {
    breakpoints {
      ...BreakpointFacts
    }
    pauses {
      ...PauseFacts
    }
  }
}
    fragment BreakpointFacts on Breakpoint {
  id
  tool
  args
  agentId
  sessionKey
  scope
  modelCalls
  once
  onTimeout
  expiresAt
}
fragment PauseFacts on Pause {
  id
  toolName
  args
  inFork
  argsAreFixed
  isStep
  expiresAt
  breakpoint {
    onTimeout
  }
  run {
    id
    promptPreview
    agentId
    sessionKey
  }
}`) as unknown as TypedDocumentString<BreakpointChangesSubscription, BreakpointChangesSubscriptionVariables>;
export const PausedAtDocument = new TypedDocumentString(`
    query PausedAt($id: ID!) {
  pause(id: $id) {
    checkpoint {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<PausedAtQuery, PausedAtQueryVariables>;
export const PausedContextDocument = new TypedDocumentString(`
    query PausedContext($id: ID!, $last: Int!, $before: String, $maxLength: Int, $withImages: Boolean! = false) {
  pause(id: $id) {
    systemPrompt
    messages(last: $last, before: $before) {
      ...MessagePage
    }
  }
}
    fragment MessageBody on Message {
  index
  role
  toolName
  isError
  preview
  size
  parts {
    __typename
    ... on TextPart {
      size
      text(maxLength: $maxLength)
    }
    ... on ThinkingPart {
      size
      redacted
      text(maxLength: $maxLength)
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      size
      mimeType
      data @include(if: $withImages)
    }
    ... on UnknownPart {
      type
    }
  }
}
fragment MessagePage on MessageConnection {
  totalCount
  pageInfo {
    hasPreviousPage
    startCursor
  }
  edges {
    cursor
    node {
      ...MessageBody
    }
  }
}`) as unknown as TypedDocumentString<PausedContextQuery, PausedContextQueryVariables>;
export const PausedTextsDocument = new TypedDocumentString(`
    query PausedTexts($id: ID!, $before: String) {
  pause(id: $id) {
    systemPrompt
    messages(last: 1, before: $before) {
      nodes {
        text
      }
    }
  }
}
    `) as unknown as TypedDocumentString<PausedTextsQuery, PausedTextsQueryVariables>;
export const SetBreakpointDocument = new TypedDocumentString(`
    mutation SetBreakpoint($input: SetBreakpointInput!) {
  setBreakpoint(input: $input) {
    warning
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<SetBreakpointMutation, SetBreakpointMutationVariables>;
export const RemoveBreakpointDocument = new TypedDocumentString(`
    mutation RemoveBreakpoint($id: ID!) {
  removeBreakpoint(input: { id: $id }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<RemoveBreakpointMutation, RemoveBreakpointMutationVariables>;
export const ResumeDocument = new TypedDocumentString(`
    mutation Resume($input: ResumeInput!) {
  resume(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ResumeMutation, ResumeMutationVariables>;
export const CompareDocument = new TypedDocumentString(`
    query Compare($a: ID!, $b: ID!, $after: String) {
  run(id: $a) {
    diff(against: $b) {
      identical
      summary
      fileChanges(first: 1) {
        totalCount
      }
      runA {
        ...RunRow
      }
      runB {
        ...RunRow
      }
      tokens {
        a
        b
      }
      durationMs {
        a
        b
      }
      modelCallCount {
        a
        b
      }
      toolCallCount {
        a
        b
      }
      prompt {
        ...TextChange
      }
      systemPrompt {
        ...TextChange
      }
      reply {
        ...TextChange
      }
      steps(first: 200, after: $after) {
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          ...ComparedStep
        }
      }
    }
  }
}
    fragment ComparedStep on StepDiff {
  kind
  type
  description
  a {
    ...ComparedSide
  }
  b {
    ...ComparedSide
  }
  argsChanges {
    ...ValueChange
  }
  resultChanges {
    ...ValueChange
  }
  text {
    ...TextChange
  }
}
fragment ComparedSide on Checkpoint {
  id
  error
  modelCall {
    model
    executed
    ...StepOrigins
    outputPreview
    error
  }
  toolCall {
    id
    name
    ...CallBasis
    ...StepOrigins
    argsPreview
    failed
  }
}
fragment ValueChange on JsonChange {
  path
  kind
  a
  b
}
fragment TextChange on TextDiff {
  changed
  hunks {
    kind
    text
  }
}
fragment StepOrigins on Step {
  origin
  after {
    origin
  }
}
fragment CallBasis on ToolCall {
  origin
  basis
}
fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<CompareQuery, CompareQueryVariables>;
export const WholeValuesDocument = new TypedDocumentString(`
    query WholeValues($ids: [ID!]!, $ofArgs: Boolean!) {
  nodes(ids: $ids) {
    __typename
    ... on ToolCall {
      args @include(if: $ofArgs)
      resultText @skip(if: $ofArgs)
    }
  }
}
    `) as unknown as TypedDocumentString<WholeValuesQuery, WholeValuesQueryVariables>;
export const ExampleRunDocument = new TypedDocumentString(`
    query ExampleRun {
  authorized
  failed: runs(filter: { status: FAILED, isFork: false }, first: 1) {
    ...ExampleIds
  }
  latest: runs(filter: { isFork: false }, first: 1) {
    ...ExampleIds
  }
}
    fragment ExampleIds on DebugRunConnection {
  nodes {
    id
    checkpoint(index: 0) {
      id
    }
  }
}`) as unknown as TypedDocumentString<ExampleRunQuery, ExampleRunQueryVariables>;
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
fragment CheckedRunResult on CheckedRun {
  runId
  name
  outcome
  reason
  durationMs
  notes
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
fragment ExperimentReport on Experiment {
  id
  kind
  status
  stopReason
  toolOptions
  supersededTrials
  estimatedTokens
  expectations
  expect
  tools
  trialCount
  plannedTrials
  elapsedMs
  run {
    id
    promptPreview
    modelCallCount
  }
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  spentUsage {
    total
    cost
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
      ...CheckedRunResult
    }
    sides {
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
      passingExample {
        id
      }
      failingExample {
        id
      }
    }
  }
  differences {
    distinguishable
    summary
  }
  fix {
    verdict
    summary
    advice
    patch
    paths
    instruction
    warnings
    refused
    appliedAt
    brokenRunIds
    withEdit {
      ...BlameSideResult
    }
    withoutEdit {
      ...BlameSideResult
    }
    checks {
      ...CheckedRunResult
    }
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    passRate {
      ...PassRate
    }
  }
  blame {
    verdict
    summary
    advice
    checkpoint {
      id
    }
    toolCall {
      after {
        id
      }
    }
    cause
    mayImprove
    places {
      location
      text
    }
    subagentRun {
      id
    }
    guesses {
      name
      state
      changed {
        ...BlameSideResult
      }
    }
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
}`) as unknown as TypedDocumentString<ReadExperimentQuery, ReadExperimentQueryVariables>;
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
fragment CheckedRunResult on CheckedRun {
  runId
  name
  outcome
  reason
  durationMs
  notes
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
fragment ExperimentReport on Experiment {
  id
  kind
  status
  stopReason
  toolOptions
  supersededTrials
  estimatedTokens
  expectations
  expect
  tools
  trialCount
  plannedTrials
  elapsedMs
  run {
    id
    promptPreview
    modelCallCount
  }
  budget {
    maxTrials
    maxTokens
    maxCost
    maxDurationMs
  }
  spentUsage {
    total
    cost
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
      ...CheckedRunResult
    }
    sides {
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
      passingExample {
        id
      }
      failingExample {
        id
      }
    }
  }
  differences {
    distinguishable
    summary
  }
  fix {
    verdict
    summary
    advice
    patch
    paths
    instruction
    warnings
    refused
    appliedAt
    brokenRunIds
    withEdit {
      ...BlameSideResult
    }
    withoutEdit {
      ...BlameSideResult
    }
    checks {
      ...CheckedRunResult
    }
  }
  stepRates {
    step
    checkpoint {
      id
      index
    }
    passed
    failed
    passRate {
      ...PassRate
    }
  }
  blame {
    verdict
    summary
    advice
    checkpoint {
      id
    }
    toolCall {
      after {
        id
      }
    }
    cause
    mayImprove
    places {
      location
      text
    }
    subagentRun {
      id
    }
    guesses {
      name
      state
      changed {
        ...BlameSideResult
      }
    }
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
}`) as unknown as TypedDocumentString<ExperimentProgressSubscription, ExperimentProgressSubscriptionVariables>;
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
    message
  }
}`) as unknown as TypedDocumentString<PlanExperimentQuery, PlanExperimentQueryVariables>;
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
    message
  }
}`) as unknown as TypedDocumentString<PlanBlameQuery, PlanBlameQueryVariables>;
export const StartExperimentDocument = new TypedDocumentString(`
    mutation StartExperiment($input: StartExperimentInput!) {
  started: startExperiment(input: $input) {
    experiment {
      id
    }
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartExperimentMutation, StartExperimentMutationVariables>;
export const StartBlameDocument = new TypedDocumentString(`
    mutation StartBlame($input: StartBlameInput!) {
  started: startBlame(input: $input) {
    experiment {
      id
    }
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartBlameMutation, StartBlameMutationVariables>;
export const CancelExperimentDocument = new TypedDocumentString(`
    mutation CancelExperiment($id: ID!) {
  cancelExperiment(input: { id: $id }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<CancelExperimentMutation, CancelExperimentMutationVariables>;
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
    message
  }
}`) as unknown as TypedDocumentString<PlanCheckQuery, PlanCheckQueryVariables>;
export const StartCheckDocument = new TypedDocumentString(`
    mutation StartCheck($input: StartCheckInput!) {
  started: startCheck(input: $input) {
    experiment {
      id
    }
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartCheckMutation, StartCheckMutationVariables>;
export const ResumeExperimentDocument = new TypedDocumentString(`
    mutation ResumeExperiment($input: ResumeExperimentInput!) {
  resumeExperiment(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ResumeExperimentMutation, ResumeExperimentMutationVariables>;
export const DeleteExperimentDocument = new TypedDocumentString(`
    mutation DeleteExperiment($id: ID!) {
  deleteExperiment(input: { id: $id }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<DeleteExperimentMutation, DeleteExperimentMutationVariables>;
export const PinnedRunIdsDocument = new TypedDocumentString(`
    query PinnedRunIds($first: Int!) {
  runs(filter: { pinned: true, mode: LIVE }, first: $first) {
    totalCount
    nodes {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<PinnedRunIdsQuery, PinnedRunIdsQueryVariables>;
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
    message
  }
}`) as unknown as TypedDocumentString<PlanFixQuery, PlanFixQueryVariables>;
export const StartFixDocument = new TypedDocumentString(`
    mutation StartFix($input: StartFixInput!) {
  started: startFix(input: $input) {
    experiment {
      id
    }
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartFixMutation, StartFixMutationVariables>;
export const ApplyFixDocument = new TypedDocumentString(`
    mutation ApplyFix($id: ID!) {
  done: applyFix(input: { experimentId: $id }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ApplyFixMutation, ApplyFixMutationVariables>;
export const UndoFixDocument = new TypedDocumentString(`
    mutation UndoFix($id: ID!) {
  done: undoFix(input: { experimentId: $id }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<UndoFixMutation, UndoFixMutationVariables>;
export const ListExperimentsDocument = new TypedDocumentString(`
    query ListExperiments($after: String) {
  experiments(first: 30, after: $after) {
    nodes {
      ...ExperimentRow
    }
    pageInfo {
      hasNextPage
      endCursor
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
    promptPreview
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
    appliedAt
  }
  check {
    runs {
      outcome
    }
  }
  variants {
    label
    passed
    failed
  }
}`) as unknown as TypedDocumentString<ListExperimentsQuery, ListExperimentsQueryVariables>;
export const RunExperimentsDocument = new TypedDocumentString(`
    query RunExperiments($id: ID!, $after: String) {
  run(id: $id) {
    experiments(first: 10, after: $after) {
      nodes {
        ...ExperimentRow
      }
      pageInfo {
        hasNextPage
        endCursor
      }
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
    promptPreview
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
    appliedAt
  }
  check {
    runs {
      outcome
    }
  }
  variants {
    label
    passed
    failed
  }
}`) as unknown as TypedDocumentString<RunExperimentsQuery, RunExperimentsQueryVariables>;
export const RunningExperimentsDocument = new TypedDocumentString(`
    query RunningExperiments {
  experiments(status: RUNNING, first: 16) {
    nodes {
      id
      spentUsage {
        total
        cost
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RunningExperimentsQuery, RunningExperimentsQueryVariables>;
export const ExperimentIdsDocument = new TypedDocumentString(`
    query ExperimentIds($prefix: String!) {
  experiments(idPrefix: $prefix, first: 2) {
    nodes {
      id
    }
  }
}
    `) as unknown as TypedDocumentString<ExperimentIdsQuery, ExperimentIdsQueryVariables>;
export const ListTrialsDocument = new TypedDocumentString(`
    query ListTrials($id: ID!, $after: String) {
  experiment(id: $id) {
    trials(first: 100, after: $after) {
      nodes {
        label
        outcome
        reason
        tools
        run {
          id
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ListTrialsQuery, ListTrialsQueryVariables>;
export const TrialOfDocument = new TypedDocumentString(`
    query TrialOf($id: ID!) {
  run(id: $id) {
    experiment {
      id
    }
    trial {
      outcome
      reason
    }
  }
}
    `) as unknown as TypedDocumentString<TrialOfQuery, TrialOfQueryVariables>;
export const RunQuestionDocument = new TypedDocumentString(`
    query RunQuestion($id: ID!) {
  run(id: $id) {
    mode
    suggestedExpectation
    findings {
      expectation
    }
    answeredIn {
      id
    }
    experiments(first: 10) {
      nodes {
        expect
        tools
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RunQuestionQuery, RunQuestionQueryVariables>;
export const CallFilesDocument = new TypedDocumentString(`
    query CallFiles($id: ID!, $first: Int!) {
  node(id: $id) {
    __typename
    ... on ToolCall {
      fileChangesExact
      fileChanges(first: $first) {
        totalCount
        edges {
          cursor
          node {
            ...ChangedFile
          }
        }
      }
    }
  }
}
    fragment ChangedFile on FileChange {
  path
  kind
  before {
    ...FileShape
  }
  after {
    ...FileShape
  }
}
fragment FileShape on WorkspaceFile {
  kind
  mode
  target
}`) as unknown as TypedDocumentString<CallFilesQuery, CallFilesQueryVariables>;
export const CallFileDiffDocument = new TypedDocumentString(`
    query CallFileDiff($id: ID!, $after: String) {
  node(id: $id) {
    __typename
    ... on ToolCall {
      fileChanges(first: 1, after: $after) {
        nodes {
          diff {
            ...TextChange
          }
        }
      }
    }
  }
}
    fragment TextChange on TextDiff {
  changed
  hunks {
    kind
    text
  }
}`) as unknown as TypedDocumentString<CallFileDiffQuery, CallFileDiffQueryVariables>;
export const ComparedFilesDocument = new TypedDocumentString(`
    query ComparedFiles($a: ID!, $b: ID!, $first: Int!) {
  run(id: $a) {
    diff(against: $b) {
      fileChangesExact
      fileChanges(first: $first) {
        totalCount
        edges {
          cursor
          node {
            ...ChangedFile
          }
        }
      }
    }
  }
}
    fragment ChangedFile on FileChange {
  path
  kind
  before {
    ...FileShape
  }
  after {
    ...FileShape
  }
}
fragment FileShape on WorkspaceFile {
  kind
  mode
  target
}`) as unknown as TypedDocumentString<ComparedFilesQuery, ComparedFilesQueryVariables>;
export const ComparedFileDiffDocument = new TypedDocumentString(`
    query ComparedFileDiff($a: ID!, $b: ID!, $after: String) {
  run(id: $a) {
    diff(against: $b) {
      fileChanges(first: 1, after: $after) {
        nodes {
          diff {
            ...TextChange
          }
        }
      }
    }
  }
}
    fragment TextChange on TextDiff {
  changed
  hunks {
    kind
    text
  }
}`) as unknown as TypedDocumentString<ComparedFileDiffQuery, ComparedFileDiffQueryVariables>;
export const SnapshotStateDocument = new TypedDocumentString(`
    query SnapshotState($id: ID!) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      run {
        noWorkspaceReason
      }
      workspace {
        inexactReason
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SnapshotStateQuery, SnapshotStateQueryVariables>;
export const SnapshotFolderDocument = new TypedDocumentString(`
    query SnapshotFolder($id: ID!, $under: String!, $after: String) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      workspace {
        files(under: $under, recursive: false, first: 200, after: $after) {
          nodes {
            ...FolderEntry
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  }
}
    fragment FolderEntry on WorkspaceFile {
  path
  name
  kind
  size
  target
  leftOutReason
}`) as unknown as TypedDocumentString<SnapshotFolderQuery, SnapshotFolderQueryVariables>;
export const SnapshotFileDocument = new TypedDocumentString(`
    query SnapshotFile($id: ID!, $path: String!, $maxLength: Int) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      workspace {
        file(path: $path) {
          text(maxLength: $maxLength)
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SnapshotFileQuery, SnapshotFileQueryVariables>;
export const PlanForkDocument = new TypedDocumentString(`
    query PlanFork($input: ForkRunInput!) {
  forkPlan(input: $input) {
    callsModel
    executesTools
    executableTools
    exemptTools
    isolatesTools
    lookups
    lookupCandidates
    agentId
    needsToken
    warnings
    userErrors {
      field
      message
    }
    callGroups {
      count
      first {
        toolName
        basis
        staleReason
      }
    }
  }
}
    `) as unknown as TypedDocumentString<PlanForkQuery, PlanForkQueryVariables>;
export const StartForkDocument = new TypedDocumentString(`
    mutation StartFork($input: ForkRunInput!) {
  forkRun(input: $input) {
    run {
      id
    }
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartForkMutation, StartForkMutationVariables>;
export const CancelForkDocument = new TypedDocumentString(`
    mutation CancelFork($runId: ID!) {
  cancelFork(input: { runId: $runId }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<CancelForkMutation, CancelForkMutationVariables>;
export const DefaultPolicyDocument = new TypedDocumentString(`
    query DefaultPolicy($id: ID!, $edits: ForkEditsInput, $mode: ModelMode!, $agentId: String) {
  forkPlan(
    input: { checkpointId: $id, model: { mode: $mode }, edits: $edits, agentId: $agentId }
  ) {
    defaultPolicy
  }
}
    `) as unknown as TypedDocumentString<DefaultPolicyQuery, DefaultPolicyQueryVariables>;
export const ForkConfigDocument = new TypedDocumentString(`
    query ForkConfig($id: ID!) {
  run(id: $id) {
    fork {
      config
    }
  }
}
    `) as unknown as TypedDocumentString<ForkConfigQuery, ForkConfigQueryVariables>;
export const ChooseLookupsDocument = new TypedDocumentString(`
    mutation ChooseLookups($input: ChooseLookupsInput!) {
  chooseLookups(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ChooseLookupsMutation, ChooseLookupsMutationVariables>;
export const RunAgentDocument = new TypedDocumentString(`
    query RunAgent($id: ID!) {
  run(id: $id) {
    mode
    agentId
    agentRuntime {
      liveForks
    }
    root {
      mode
    }
  }
}
    `) as unknown as TypedDocumentString<RunAgentQuery, RunAgentQueryVariables>;
export const ProblemsDocument = new TypedDocumentString(`
    query Problems($states: [ProblemState!], $after: String) {
  problems(states: $states, first: 20, after: $after) {
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      ...ProblemRow
    }
  }
  open: problems(first: 0) {
    totalCount
  }
  fixed: problems(states: [FIXED], first: 0) {
    totalCount
  }
  dismissed: problems(states: [DISMISSED], first: 0) {
    totalCount
  }
  findingsPending
}
    fragment ProblemRow on Problem {
  id
  title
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
  checkpoint {
    id
  }
  action {
    kind
    command
    expect
    agentId
    run {
      id
      gateway
    }
  }
}`) as unknown as TypedDocumentString<ProblemsQuery, ProblemsQueryVariables>;
export const DismissProblemDocument = new TypedDocumentString(`
    mutation DismissProblem($input: ProblemInput!) {
  changed: dismissProblem(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<DismissProblemMutation, DismissProblemMutationVariables>;
export const ResolveProblemDocument = new TypedDocumentString(`
    mutation ResolveProblem($input: ProblemInput!) {
  changed: resolveProblem(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ResolveProblemMutation, ResolveProblemMutationVariables>;
export const ReopenProblemDocument = new TypedDocumentString(`
    mutation ReopenProblem($input: ProblemInput!) {
  changed: reopenProblem(input: $input) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ReopenProblemMutation, ReopenProblemMutationVariables>;
export const MarksDocument = new TypedDocumentString(`
    query Marks($id: ID!) {
  run(id: $id) {
    marks {
      ...MarkFacts
    }
  }
}
    fragment MarkFacts on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}`) as unknown as TypedDocumentString<MarksQuery, MarksQueryVariables>;
export const PlanReviewDocument = new TypedDocumentString(`
    query PlanReview($input: ReviewPlanInput!) {
  plan: reviewPlan(input: $input) {
    runIds
    readers {
      model
      provider
      turnCount
    }
    estimate {
      total
      cost
    }
    skipped {
      reason
    }
    userErrors {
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
    }
    skipped {
      reason
    }
    stoppedBecause
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<ReviewRunsMutation, ReviewRunsMutationVariables>;
export const TimelineDocument = new TypedDocumentString(`
    query Timeline($id: ID!, $after: String) {
  run(id: $id) {
    ...RunFacts
    checkpoints(first: 500, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        ...Moment
      }
    }
  }
}
    fragment RunFacts on DebugRun {
  ...RunRow
  agentId
  sessionKey
  channel
  coarse
  incomplete
  notices
  promptSize
  usage {
    cost
  }
  spentUsage {
    total
    cost
  }
  session {
    id
  }
  parent {
    id
    promptPreview
    fork {
      promptVersion
    }
  }
  import {
    format
  }
  forkedFrom {
    id
  }
  fork {
    endReason
    laterTurns
    systemPromptAddition
    carriedInto {
      id
      promptPreview
    }
    carriedFrom {
      id
      promptPreview
    }
    divergedAt {
      id
    }
    toolPolicies {
      tool
      policy
    }
  }
  previousTurn {
    id
    promptPreview
  }
  nextTurn {
    id
    promptPreview
  }
  spawnedBy {
    id
    promptPreview
  }
  subagentRuns(first: 20) {
    nodes {
      id
      promptPreview
    }
  }
}
fragment Moment on Checkpoint {
  id
  index
  boundary
  attempt
  createdAt
  origin
  error
  edits
  lossy
  forkable
  notForkableReason
  laterTurnOf {
    promptPreview
  }
  pause {
    action
    unattended
    waitedMs
  }
  modelCall {
    before {
      id
    }
    model
    origin
    executed
    durationMs
    contextTokens
    finishReason
    outputPreview
    outputSize
    usage {
      output
    }
  }
  toolCall {
    id
    name
    via
    ...CallBasis
    exitCode
    resultLost
    durationMs
    isError
    failed
    argsPreview
    argsSize
    resultPreview
    parent {
      id
    }
  }
}
fragment CallBasis on ToolCall {
  origin
  basis
}
fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<TimelineQuery, TimelineQueryVariables>;
export const RunTextsDocument = new TypedDocumentString(`
    query RunTexts($id: ID!, $maxLength: Int) {
  run(id: $id) {
    prompt(maxLength: $maxLength)
    reply(maxLength: $maxLength)
  }
}
    `) as unknown as TypedDocumentString<RunTextsQuery, RunTextsQueryVariables>;
export const CallBasesDocument = new TypedDocumentString(`
    query CallBases($ids: [ID!]!) {
  nodes(ids: $ids) {
    __typename
    ... on ToolCall {
      id
      basis
    }
  }
}
    `) as unknown as TypedDocumentString<CallBasesQuery, CallBasesQueryVariables>;
export const FindingsDocument = new TypedDocumentString(`
    query Findings($id: ID!) {
  run(id: $id) {
    findings {
      ...FindingFacts
      checkpoints(first: 200) {
        totalCount
        nodes {
          id
        }
      }
    }
  }
}
    fragment FindingFacts on Finding {
  kind
  message
  advice
  checkpoint {
    id
  }
}`) as unknown as TypedDocumentString<FindingsQuery, FindingsQueryVariables>;
export const RunsDocument = new TypedDocumentString(`
    query Runs($filter: RunFilter, $orderBy: RunOrder, $after: String) {
  runs(filter: $filter, orderBy: $orderBy, first: 100, after: $after) {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      ...RunRow
      parent {
        ...RunRow
      }
    }
  }
  heartbeats: runs(filter: { trigger: "heartbeat", status: COMPLETED }, first: 1) {
    totalCount
  }
}
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<RunsQuery, RunsQueryVariables>;
export const ToolNamesDocument = new TypedDocumentString(`
    query ToolNames {
  stats {
    tools(first: 200) {
      nodes {
        name
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ToolNamesQuery, ToolNamesQueryVariables>;
export const GatewaysDocument = new TypedDocumentString(`
    query Gateways {
  stats {
    groups(by: GATEWAY, first: 500) {
      nodes {
        key
      }
    }
  }
}
    `) as unknown as TypedDocumentString<GatewaysQuery, GatewaysQueryVariables>;
export const SearchDocument = new TypedDocumentString(`
    query Search($text: String!, $filter: RunFilter, $after: String) {
  search(text: $text, filter: $filter, first: 50, after: $after) {
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      field
      snippet
      matchStart
      matchLength
      run {
        id
        status
        promptPreview
        startedAt
        gateway
        session {
          id
        }
        fork {
          promptVersion
        }
      }
      checkpoint {
        id
        toolCall {
          name
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SearchQuery, SearchQueryVariables>;
export const ForkTreeDocument = new TypedDocumentString(`
    query ForkTree($id: ID!, $after: String) {
  run(id: $id) {
    root {
      ...RunRow
    }
    forkTree(first: 200, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        ...RunRow
      }
    }
  }
}
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<ForkTreeQuery, ForkTreeQueryVariables>;
export const PinRunDocument = new TypedDocumentString(`
    mutation PinRun($runId: ID!, $pinned: Boolean!) {
  pinRun(input: { runId: $runId, pinned: $pinned }) {
    userErrors {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<PinRunMutation, PinRunMutationVariables>;
export const RunsByPrefixDocument = new TypedDocumentString(`
    query RunsByPrefix($prefix: String!) {
  nodesByPrefix(prefix: $prefix) {
    __typename
    id
    ... on DebugRun {
      ...RunRow
    }
  }
}
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<RunsByPrefixQuery, RunsByPrefixQueryVariables>;
export const RunsByIdDocument = new TypedDocumentString(`
    query RunsById($ids: [ID!]!) {
  nodes(ids: $ids) {
    __typename
    ... on DebugRun {
      ...RunRow
    }
  }
}
    fragment RunRow on DebugRun {
  id
  status
  mode
  promptPreview
  replyPreview
  replySize
  error
  model
  trigger
  gateway
  pinned
  background
  findingKinds
  startedAt
  durationMs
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
  fork {
    modelMode
    promptVersion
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
  parent {
    id
  }
}`) as unknown as TypedDocumentString<RunsByIdQuery, RunsByIdQueryVariables>;
export const SessionDocument = new TypedDocumentString(`
    query Session {
  authorized
  latestCursor
}
    `) as unknown as TypedDocumentString<SessionQuery, SessionQueryVariables>;
export const RecorderDocument = new TypedDocumentString(`
    query Recorder {
  recorderStatus {
    recording
    problems
    conversationAccess
    servesFleet
    lastEventAt
  }
}
    `) as unknown as TypedDocumentString<RecorderQuery, RecorderQueryVariables>;
export const RunChangesDocument = new TypedDocumentString(`
    subscription RunChanges($after: String) {
  runUpdated(after: $after) {
    id
    cursor
  }
}
    `) as unknown as TypedDocumentString<RunChangesSubscription, RunChangesSubscriptionVariables>;
export const RunDeletionsDocument = new TypedDocumentString(`
    subscription RunDeletions($after: String) {
  runDeleted(after: $after) {
    id
    cursor
  }
}
    `) as unknown as TypedDocumentString<RunDeletionsSubscription, RunDeletionsSubscriptionVariables>;
export const SessionsDocument = new TypedDocumentString(`
    query Sessions($filter: RunFilter, $after: String) {
  sessions(filter: $filter, first: 50, after: $after) {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      ...SessionRow
    }
  }
}
    fragment SessionRow on Session {
  id
  key
  mode
  usage {
    ...TokenUse
  }
  turns(first: 1) {
    totalCount
  }
  lastTurn {
    status
    promptPreview
    startedAt
  }
}
fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`) as unknown as TypedDocumentString<SessionsQuery, SessionsQueryVariables>;
export const SessionsHoldingDocument = new TypedDocumentString(`
    query SessionsHolding($text: String!, $after: String) {
  search(text: $text, filter: { isFork: false }, first: 200, after: $after) {
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      field
      snippet
      run {
        id
        session {
          id
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<SessionsHoldingQuery, SessionsHoldingQueryVariables>;
export const SessionsByIdDocument = new TypedDocumentString(`
    query SessionsById($ids: [ID!]!) {
  nodes(ids: $ids) {
    __typename
    ... on Session {
      ...SessionRow
    }
  }
}
    fragment SessionRow on Session {
  id
  key
  mode
  usage {
    ...TokenUse
  }
  turns(first: 1) {
    totalCount
  }
  lastTurn {
    status
    promptPreview
    startedAt
  }
}
fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`) as unknown as TypedDocumentString<SessionsByIdQuery, SessionsByIdQueryVariables>;
export const SessionFactsDocument = new TypedDocumentString(`
    query SessionFacts($id: ID!) {
  node(id: $id) {
    __typename
    ... on Session {
      key
      mode
      usage {
        ...TokenUse
      }
      firstTurn {
        gateway
        spawnedBy {
          id
          promptPreview
        }
      }
    }
  }
}
    fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`) as unknown as TypedDocumentString<SessionFactsQuery, SessionFactsQueryVariables>;
export const SessionOutlineDocument = new TypedDocumentString(`
    query SessionOutline($id: ID!, $after: String) {
  node(id: $id) {
    __typename
    ... on Session {
      turns(first: 500, after: $after) {
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          ...TurnOutline
        }
      }
    }
  }
}
    fragment TurnOutline on DebugRun {
  id
  status
  findingKinds
}`) as unknown as TypedDocumentString<SessionOutlineQuery, SessionOutlineQueryVariables>;
export const FiguresOfTurnsDocument = new TypedDocumentString(`
    query FiguresOfTurns($ids: [ID!]!) {
  nodes(ids: $ids) {
    __typename
    ...TurnFigures
  }
}
    fragment TurnFigures on DebugRun {
  id
  status
  branchedFrom {
    id
  }
  peakContextTokens
  compactions {
    withinTurn
  }
}`) as unknown as TypedDocumentString<FiguresOfTurnsQuery, FiguresOfTurnsQueryVariables>;
export const TurnsDocument = new TypedDocumentString(`
    query Turns($ids: [ID!]!, $maxLength: Int) {
  nodes(ids: $ids) {
    __typename
    ...Turn
  }
}
    fragment MarkFacts on Mark {
  kind
  model
  title
  quote
  quoteFrom
  should
}
fragment FindingFacts on Finding {
  kind
  message
  advice
  checkpoint {
    id
  }
}
fragment Turn on DebugRun {
  id
  status
  mode
  trigger
  error
  startedAt
  durationMs
  modelCallCount
  peakContextTokens
  promptSize
  userWords(maxLength: $maxLength)
  usage {
    ...TokenUse
  }
  responses(last: 40) {
    totalCount
    nodes {
      kind
      size
      text(maxLength: $maxLength)
      checkpoint {
        id
        index
      }
      tools {
        name
        callCount
        failedCount
        checkpoint {
          id
        }
      }
    }
  }
  compactions {
    withinTurn
    droppedMessageCount
    tokensBefore
    summary
    checkpoint {
      id
      index
    }
  }
  findingKinds
  findings {
    ...FindingFacts
  }
  marks {
    ...MarkFacts
  }
  subagentRuns(first: 20) {
    totalCount
    nodes {
      id
      status
      promptPreview
      replyPreview
      replySize
      session {
        id
      }
    }
  }
}
fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}`) as unknown as TypedDocumentString<TurnsQuery, TurnsQueryVariables>;
export const StatsDocument = new TypedDocumentString(`
    query Stats($filter: RunFilter) {
  stats(filter: $filter) {
    runCount
    failureCount
    usage {
      ...TokenUse
    }
    spend {
      agent {
        ...Amount
      }
      idleHeartbeats {
        tokens
        cost
      }
      rewrittenCaches {
        tokens
        cost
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
    tools(first: 200) {
      totalCount
      nodes {
        name
        callCount
        errorCount
        errorRate
        p50DurationMs
        p95DurationMs
      }
    }
  }
}
    fragment TokenUse on Usage {
  input
  output
  cacheRead
  cacheWrite
  total
  cost
}
fragment Amount on Spend {
  tokens
  cost
}`) as unknown as TypedDocumentString<StatsQuery, StatsQueryVariables>;
export const StatsGroupsDocument = new TypedDocumentString(`
    query StatsGroups($filter: RunFilter, $by: StatsGrouping!, $timeZone: String, $first: Int, $last: Int) {
  stats(filter: $filter) {
    groups(by: $by, timeZone: $timeZone, first: $first, last: $last) {
      totalCount
      nodes {
        key
        runCount
        agentUsage {
          total
          cost
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<StatsGroupsQuery, StatsGroupsQueryVariables>;
export const ToolCallDetailDocument = new TypedDocumentString(`
    query ToolCallDetail($id: ID!, $maxLength: Int, $withArgs: Boolean!, $withImages: Boolean! = false) {
  node(id: $id) {
    __typename
    ... on ToolCall {
      args @include(if: $withArgs)
      resultText(maxLength: $maxLength)
      executedArgs @include(if: $withArgs)
      basisNote
      staleReason
      limit {
        name
        message
      }
      resultSize
      resultParts {
        __typename
        ... on ImagePart {
          mimeType
          size
          data @include(if: $withImages)
        }
      }
      miss {
        action
        difference
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ToolCallDetailQuery, ToolCallDetailQueryVariables>;
export const ContextDocument = new TypedDocumentString(`
    query Context($id: ID!, $last: Int!, $before: String, $maxLength: Int, $withImages: Boolean! = false) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      firstNewMessageIndex
      systemPromptSize
      systemPromptPreview
      tools(first: 1) {
        totalCount
      }
      messages(last: $last, before: $before) {
        ...MessagePage
      }
    }
  }
}
    fragment MessageBody on Message {
  index
  role
  toolName
  isError
  preview
  size
  parts {
    __typename
    ... on TextPart {
      size
      text(maxLength: $maxLength)
    }
    ... on ThinkingPart {
      size
      redacted
      text(maxLength: $maxLength)
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      size
      mimeType
      data @include(if: $withImages)
    }
    ... on UnknownPart {
      type
    }
  }
}
fragment MessagePage on MessageConnection {
  totalCount
  pageInfo {
    hasPreviousPage
    startCursor
  }
  edges {
    cursor
    node {
      ...MessageBody
    }
  }
}`) as unknown as TypedDocumentString<ContextQuery, ContextQueryVariables>;
export const ModelOutputDocument = new TypedDocumentString(`
    query ModelOutput($id: ID!, $maxLength: Int, $withImages: Boolean! = false) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      modelCall {
        output {
          ...MessageBody
        }
      }
    }
  }
}
    fragment MessageBody on Message {
  index
  role
  toolName
  isError
  preview
  size
  parts {
    __typename
    ... on TextPart {
      size
      text(maxLength: $maxLength)
    }
    ... on ThinkingPart {
      size
      redacted
      text(maxLength: $maxLength)
    }
    ... on ToolCallPart {
      toolName
      args
    }
    ... on ImagePart {
      size
      mimeType
      data @include(if: $withImages)
    }
    ... on UnknownPart {
      type
    }
  }
}`) as unknown as TypedDocumentString<ModelOutputQuery, ModelOutputQueryVariables>;
export const MessageTextDocument = new TypedDocumentString(`
    query MessageText($id: ID!, $before: String) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      messages(last: 1, before: $before) {
        nodes {
          text
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<MessageTextQuery, MessageTextQueryVariables>;
export const SystemPromptDocument = new TypedDocumentString(`
    query SystemPrompt($id: ID!) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      systemPrompt
    }
  }
}
    `) as unknown as TypedDocumentString<SystemPromptQuery, SystemPromptQueryVariables>;
export const ToolCatalogueDocument = new TypedDocumentString(`
    query ToolCatalogue($id: ID!) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      tools(first: 500) {
        nodes {
          name
          description
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ToolCatalogueQuery, ToolCatalogueQueryVariables>;
export const ContextMakeupDocument = new TypedDocumentString(`
    query ContextMakeup($id: ID!) {
  node(id: $id) {
    __typename
    ... on Checkpoint {
      contextMakeup {
        size
        parts(first: 500) {
          nodes {
            kind
            label
            size
            share
            sizeBefore
            changed
          }
        }
        largestResults {
          messageIndex
          toolName
          preview
          size
          share
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ContextMakeupQuery, ContextMakeupQueryVariables>;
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
      message
    }
  }
}
    `) as unknown as TypedDocumentString<NoteCaseSavedMutation, NoteCaseSavedMutationVariables>;