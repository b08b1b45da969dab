/** All that forks, experiments and breakpoints need of the program that runs the agent. `test/host` checks a host against it. */
import type { Breakpoint, Resolution } from '../model/breakpoint.ts';
import type { CallTarget } from '../model/call-target.ts';
import type { ModelConfig } from '../model/checkpoint.ts';
import type { ToolDescription } from '../model/fork-config.ts';
import type { LimitHit } from '../model/limit.ts';
import type { Message, RequestedCall } from '../model/message.ts';
import type { RunFacts } from '../model/run.ts';
import type { CopyLocation } from '../model/workspace.ts';
import type { Effects, Scope } from './effects.ts';
import type { HistoryPort } from './history.ts';

/** File tools and the shell can act on a private copy. A look-up only reads, and an effect may change anything. */
export type ToolKind = 'file' | 'shell' | 'lookup' | 'effect';

/** What a call does, as far as its name and arguments tell. */
export interface CallTraits extends Effects {
  kind: ToolKind;
  /** The host does not know the tool, so its name had to tell. A guess is no ground for running it. */
  isGuess?: boolean;
  /** The shell command that the call starts. */
  command?: string;
  /** The call is about a command that runs in the background. */
  needsProcess?: boolean;
  /** What it acts on outside the workspace, such as `mail`. Left out, anything. */
  topics?: readonly string[];
  /** Which of its tool's operations it is, where the tool has several. */
  operation?: string;
  /** Set for an effect whose result only says that it worked, so that a dry run can stand in: what it would change. */
  dryRunWrites?: Scope;
  /** How the user can allow it as a look-up: by any pattern if it looks read-only, and by its name if that is unclear. */
  allowedBy?: 'pattern' | 'name';
  /** It hands a task to a sub-agent. */
  delegates?: boolean;
  /** Its result is a sub-agent's work, which no fork does again. */
  awaitsDelegate?: boolean;
  /** The arguments that only label the call, or say how long it may take. */
  captions?: readonly string[];
  /** The host ends the turn after it, with no further model call. */
  endsTurn?: boolean;
  /** For a call that writes one file: the text that it leaves there, if that can be told. */
  textAfter?(before: string | undefined): string | undefined;
  /** For a call that reads one file: its result when the file at `path` has this text, if that can be told. */
  resultFor?(text: string, path: string): string | undefined;
  /** For a call that reads files and cannot act on a private copy: its JSON result on these, given the one that it had on others. */
  resultFrom?(files: TextFiles, recorded?: { result: string; files: TextFiles }): Promise<string>;
  /** It tells the model about other tools. */
  readsCatalogue?: boolean;
}

/** The text files of a workspace, by their paths from its root. */
export interface TextFiles {
  text(path: string): Promise<string | undefined>;
  under(folder: string): Promise<string[]>;
}

/** With no text, there is no such file. */
export interface TextFile {
  path: string;
  text: string | undefined;
}

export interface DescribedCall extends CallTraits {
  toolName: string;
  /** In one spelling, so that two calls which mean the same are equal. */
  args: unknown;
}

/** Runs nothing and needs no gateway, since recordings are read without one too. */
export type DescribeCall = (toolName: string, args: unknown, workspaceDir: string | undefined) => DescribedCall;

/** On whose behalf a fork acts. The host must give it no more than these facts and today's config both allow. */
export interface ForkSubject {
  /** The source's facts. An import has only the agent that the user named, its workspace and `senderIsOwner: false`. */
  facts: RunFacts;
  imported: boolean;
  /** The runtime that the fork, or an ancestor, left for the built-in one. Its own limits on the shell and files are not known. */
  rerunFrom?: string;
  /** The model that answered the source at the fork point. */
  model?: ModelConfig;
  /** Other models that some of what is sent has been with, as `provider/model`. Their privacy settings hold too. */
  alsoSeenBy?: string[];
  /** Those in the source's tool catalogue at the fork point. Empty for an import. */
  toolNames: string[];
}

export interface ModelRequest {
  forkRunId: string;
  subject: ForkSubject;
  model: ModelConfig;
  /** With the debug context block, if there is one. */
  systemPrompt: string | undefined;
  /** As recorded: the port applies the host's rules to turn these into a request. */
  tools: unknown[];
  /** They replace those of the tools that the request carries, recorded or not. */
  descriptions?: ToolDescription[];
  messages: Message[];
  /** The skills whose files the fork has changed, for a runtime that lists them outside the system prompt. */
  skills?: TextFile[];
  signal: AbortSignal;
}

export type Prices = Record<'input' | 'output' | 'cacheRead' | 'cacheWrite', number>;

/** One of the host's agents, as its config has it now. */
export interface AgentSetup {
  agentId: string;
  /** As `provider/model`. */
  model: string;
  runtime: string;
}

export interface ModelPort {
  agents?(): Promise<AgentSetup[]>;
  /**
   * The model that `ref` names, or else the subject's. Calls no model. Throws a UserError if it cannot be used, or if
   * the privacy settings that the subject's conversation is under cannot be applied to it.
   */
  resolve(subject: ForkSubject, ref: string | undefined): Promise<ModelConfig>;
  /** The `provider/model` that the host uses for the agent's small tasks, if it can be used. */
  cheapModel?(subject: ForkSubject): Promise<string | undefined>;
  /** Whether the config lists models for this one's provider, and it is not among them. It may work all the same. */
  isUnlisted?(model: ModelConfig): Promise<boolean>;
  /** The `provider/model` of each model that the subject's agent is configured to use, in the order of its fallbacks. */
  modelsOf?(subject: ForkSubject): Promise<string[]>;
  /** The definitions that a request with these recorded `tools` carries, which can be fewer and have unrecorded ones. */
  toolsSent?(request: AgentRequest, tools: unknown[]): Promise<unknown[]>;
  /** Where calls to this model use up an allowance that the live agent needs too: what an estimate must say of that. */
  allowanceOf?(subject: ForkSubject, model: ModelConfig): Promise<string | undefined>;
  /** In US dollars for a million tokens, where the host knows them. */
  prices?(subject: ForkSubject, model: ModelConfig): Promise<Prices | undefined>;
  /** One request, never retried. A provider's error is an assistant message with `stopReason: "error"`, or a rejection. */
  complete(request: ModelRequest): Promise<Message>;
  describeAgent(request: AgentRequest): Promise<AgentToday>;
  /** The system prompt as the host would have made it with these files. */
  withFiles?(subject: ForkSubject, systemPrompt: string, files: TextFile[]): Promise<string>;
}

export interface AgentRequest {
  subject: ForkSubject;
  model: ModelConfig | undefined;
  /** What it says of the source's session is to stay. */
  recordedPrompt?: string;
  /** Calls that have `readsCatalogue`. The host refuses any other. */
  calls?: RequestedCall[];
  signal: AbortSignal;
}

/** What the agent would be given if it ran now. */
export interface AgentToday {
  systemPrompt: string;
  tools: unknown[];
  /** The folders of its skills, wherever they lie. */
  skillDirs?: string[];
  /** One for each of the request's calls. */
  results?: (Message | undefined)[];
}

/** A call made from inside one of the requested calls, such as by a Code Mode script. */
export interface NestedCall extends CallTarget {
  toolCallId: string;
  parentToolCallId: string;
}

export interface ToolRequest {
  forkRunId: string;
  subject: ForkSubject;
  /** The model that asked for the calls, once the fork has gone live. It may not be the source's. */
  liveModel?: ModelConfig;
  /** As the model asked for them, wrappers included. Each was cleared to run as `targetOf(call)` and as nothing else. */
  calls: RequestedCall[];
  /** When set, the calls act on this copy and on nothing else. Any tool but the file tools and the shell is refused. */
  copy?: CopyLocation;
  /** Comes with `copy`. What it points the model to outside the workspace, such as skills, is readable in the copy. */
  systemPrompt?: string;
  /**
   * By call id, the id that the source's same call got for its background command: `backgroundIdOf` its result.
   * The fork's command then goes by that id, so that the recorded `process` calls find it.
   */
  recordedBackgroundIds?: Record<string, string>;
  /** The fork's conversation so far, for tools whose results depend on earlier calls. */
  conversation?(): Promise<Message[]>;
  /** Ask before any other tool runs. A string is the reason for which it must be blocked. Records the call. */
  admit(call: NestedCall): Promise<string | undefined>;
  /** Tell the outcome of each call that `admit` let through. */
  nestedFinished(toolCallId: string, outcome: { result: unknown; isError?: boolean; limit?: LimitHit }): void;
  /** Tell what a call waits for, such as an exec approval, and `undefined` once it goes on. */
  onWaiting?(what: string | undefined): void;
  signal: AbortSignal;
}

export interface RefusalRequest extends Pick<ToolRequest, 'subject' | 'liveModel' | 'calls'> {
  /** Whether the calls would be given a `copy`. */
  isolated?: boolean;
}

/** Why the file tools, or the shell, cannot be isolated for a source on this machine. Absent where they can. */
export interface IsolationObstacles {
  files?: string;
  shell?: string;
}

export interface ToolOutcome {
  /** The `toolResult` message that a model would see. */
  result: Message;
  durationMs?: number;
  /** The port turned the call down without showing it to the host; `result` has the reason. */
  refused?: boolean;
  /** The call ran into a limit that a real turn does not have. */
  limit?: LimitHit;
}

export interface ToolPort {
  /** Runs nothing. Throws a UserError if tools cannot safely be run for this subject at all. */
  check(subject: ForkSubject): Promise<void>;
  /** Runs nothing. For each call, the reason with which `execute` would turn it down, if any. */
  refusals(request: RefusalRequest): Promise<(string | undefined)[]>;
  isolation(subject: ForkSubject): Promise<IsolationObstacles>;
  /** The folder that an agent works in today. Throws a UserError if there is no such agent. */
  workspaceOf?(agentId: string): Promise<string | undefined>;
  /** Really runs the calls, and gives one outcome for each, in their order. */
  execute(request: ToolRequest): Promise<ToolOutcome[]>;
  /** Ends all that the fork still has running, such as background commands. Call it however the fork ends. */
  release(forkRunId: string): Promise<void>;
  /** Releases every fork, for when whoever ran them has gone. The port can be used again afterwards. */
  close?(): Promise<void>;
}

/** A tool call of a live run that the gateway is holding. */
export interface HeldCall {
  holdId: number;
  /** The host's id for the run. */
  runId: string;
  toolName: string;
  args: unknown;
  /** Why the arguments cannot be changed, where the runtime does not allow that. */
  fixedArgs?: string;
  /** When the gateway ends the hold by itself. */
  expiresAt: number;
}

export interface Watch {
  breakpoint: Breakpoint;
  /** From now on, matching calls are held. */
  onReady(): void;
  /** The call waits for the answer. Undefined means that nobody decided. */
  onHeld(call: HeldCall): Promise<Resolution | undefined>;
  /** The gateway let go of the call without an answer: its time was up, or its run was aborted. */
  onReleased(holdId: number): void;
  signal: AbortSignal;
}

/** The gateway matches and times live calls itself, so that no fault of the debugger's process can hold a run for long. */
export interface HoldPort {
  /** Lasts until the signal is aborted, which ends its holds too. */
  watch(watch: Watch): Promise<void>;
}

/**
 * The ports are absent with no gateway, and a fork that needs one is then refused before it starts. Their calls cross a
 * process boundary, so every method is async, and takes and gives plain data, but for callbacks and a `signal`.
 */
export interface HostPorts {
  model?: ModelPort;
  tools?: ToolPort;
  /** For breakpoints in live runs. No fork gets it. */
  holds?: HoldPort;
  /** For importing the sessions from before the plugin was installed. */
  history?: HistoryPort;
}

export interface Host extends HostPorts {
  describeCall: DescribeCall;
}
