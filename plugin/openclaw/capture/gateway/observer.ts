import { LRUCache } from 'lru-cache';
import { CLAUDE_CODE } from '../../../../src/model/claude-code.ts';
import { messageOf } from '../../../../src/model/errors.ts';
import { isRecord } from '../../../../src/model/json.ts';
import type { Exclusions } from '../../../../src/recording/exclusions.ts';
import type { Runtime } from '../../host.ts';
import { isExecutorRun } from '../../live.ts';
import { readSessionFacts } from '../../session-facts.ts';
import {
  contextFields,
  eventFields,
  type HookContext,
  type HostContext,
  type HostEventName,
  type HostEvents,
  isEnding,
  type Lifecycle,
  type LlmInput,
  OPENING_EVENTS,
} from '../host-events.ts';
import { Admission, type Verdict } from './admission.ts';
import { ClaudeSessions } from './claude-code.ts';
import { codexTranscriptOf, isCodexSubagent, toolProgressOf } from './codex.ts';
import { outputsBetween } from './transcript.ts';

const MAX_OPEN_RUNS = 1000;
/** The two clocks drift apart a little by themselves. */
const CLOCK_TOLERANCE_MS = 1000;
const TOOL_EVENTS: ReadonlySet<HostEventName> = new Set(['before_tool_call', 'after_tool_call', 'tool_progress']);

/** The little that the gateway's side remembers of a run whose events it forwards. */
interface ForwardedRun {
  /** That of the latest attempt. The lifecycle's events come with less. */
  context?: HostContext;
  /** The model for which the session's facts were read. */
  factsReadFor?: string;
  /** The time of the last output before the attempt. */
  historyEnd?: unknown;
  attemptIsOver?: boolean;
  isOnCodex?: boolean;
  /** Whether a hook has reported a model call of the attempt, as only the built-in runtime does. */
  reportsModelCalls?: boolean;
  /** When the host began a model call that no hook reports, by the wall clock. */
  askedAgainAt?: number;
  wallAtTickZero: number;
}

/** The time, which goes on rising within the run if the clock is set back. */
function timeIn(run: ForwardedRun): number {
  const [wall, tick] = [Date.now(), performance.now()];
  const expected = Math.round(run.wallAtTickZero + tick);
  if (wall < expected - CLOCK_TOLERANCE_MS) return expected;
  run.wallAtTickZero = wall - tick;
  return wall;
}

const timeOfOutput = (message: unknown): unknown =>
  isRecord(message) && message.role === 'assistant' ? message.timestamp : undefined;

/** Notes the event, and gives the part of it that is worth forwarding, if any. */
function take<Name extends HostEventName>(
  run: ForwardedRun,
  name: Name,
  event: HostEvents[Name],
): HostEvents[Name] | undefined {
  const fields = eventFields(name, event);
  if (OPENING_EVENTS.has(name)) Object.assign(run, { attemptIsOver: false, askedAgainAt: undefined });
  if (name === 'llm_output') run.attemptIsOver = true;
  if (name === 'llm_input') run.isOnCodex = false;
  if (name === 'llm_input' || name === 'model_call_started') run.reportsModelCalls = name === 'model_call_started';
  if ('historyMessages' in fields) run.historyEnd = timeOfOutput(fields.historyMessages.findLast(timeOfOutput));
  if ('message' in fields && isRecord(fields.message) && fields.message.role === 'custom') return undefined;
  if ('phase' in fields && !isEnding(fields)) {
    // Within an attempt, the hooks tell all that these do.
    if (run.context && !run.attemptIsOver) return undefined;
    if (run.attemptIsOver && fields.phase === 'start') run.askedAgainAt ??= Date.now();
  }
  if (name !== 'agent_end' || !('messages' in fields) || run.historyEnd === undefined) return fields;
  // It repeats the whole conversation, of which only the attempt's own part is read.
  const start = fields.messages.findIndex((message) => timeOfOutput(message) === run.historyEnd) + 1;
  return { ...fields, messages: fields.messages.slice(start) };
}

/** Whether the run's next tool call should wait for the scan of the workspace that this event may start. */
function startsScan({ reportsModelCalls }: ForwardedRun, name: HostEventName): boolean {
  return reportsModelCalls ? name === 'model_call_started' : TOOL_EVENTS.has(name);
}

export interface ObserverParts {
  runtime: Runtime;
  /** Asked at each event. */
  exclusions(): Exclusions;
  /** Gets plain data that the host may change later, so it must copy or serialise it before it returns. */
  forward<Name extends HostEventName>(
    name: Name,
    event: HostEvents[Name],
    context: HostContext,
    startsScan?: boolean,
  ): void;
  onFault(message: string): void;
}

/** The gateway's half of recording. It passes on the events of the runs that may be recorded, and nothing of any other. */
export class HostObserver {
  readonly #parts: ObserverParts;
  readonly #admission: Admission;
  readonly #claude: ClaudeSessions;
  readonly #runs = new LRUCache<string, ForwardedRun>({ max: MAX_OPEN_RUNS });

  constructor(parts: ObserverParts) {
    this.#parts = parts;
    this.#claude = new ClaudeSessions({ ...parts, guarded: (work) => this.#guarded('runtime_transcript', work) });
    this.#admission = new Admission(parts.runtime, parts.exclusions(), (runId) => {
      this.#runs.delete(runId);
      parts.forward('excluded', {}, { runId, at: Date.now() });
    });
  }

  /** Never throws: OpenClaw blocks the user's run when some hooks do. */
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HookContext): void {
    this.#guarded(name, () => {
      this.#admission.use(this.#parts.exclusions());
      if (name === 'subagent_spawned') this.#spawned(context);
      else this.#observe(name, event, context);
    });
  }

  /** Never throws. */
  codexTurnStarts(runId: string, threadId: string): void {
    this.#guarded('runtime_transcript', () => {
      const run = this.#runs.get(runId);
      const context = run?.context;
      if (!run || context?.agentId === undefined) return;
      run.isOnCodex = true;
      this.receive('runtime_transcript', codexTranscriptOf(this.#parts.runtime, context.agentId, threadId), context);
    });
  }

  /** Takes an event of the stream `tool`, on any runtime. Never throws. */
  toolProgressed(data: Record<string, unknown>, { runId = '', agentId }: HookContext): void {
    const progress = toolProgressOf(data);
    if (!progress) return;
    // A sub-agent's event does not name its parent. All that it leads to there is a scan of the agent's workspace.
    const runIds = isCodexSubagent(runId)
      ? [...this.#runs].filter(([, run]) => run.context?.agentId === agentId).map(([id]) => id)
      : [runId];
    for (const id of runIds) {
      if (this.#runs.get(id)?.isOnCodex) this.receive('tool_progress', progress, { runId: id });
    }
  }

  /** Whether the run's events are passed on. Nothing of any other run may leave the gateway. */
  records(runId: string): boolean {
    return this.#runs.has(runId);
  }

  #observe<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HookContext): void {
    const { sessionKey } = context;
    // `before_message_write` names only the session, which has one run at a time.
    const runId = name === 'before_message_write' ? this.#admission.runOf(sessionKey ?? '') : context.runId;
    if (!runId || isExecutorRun(runId) || runId.includes(':compaction:')) return;
    const isOnClaudeCode = name === 'llm_input' && (event as LlmInput).provider === CLAUDE_CODE;
    if (isOnClaudeCode) this.#claude.began(runId);
    if (name === 'before_tool_call' || name === 'agent_end') this.#claude.isUnderWay(runId);
    const verdict = this.#verdictOn(runId, name, event, context);
    if (verdict && sessionKey && name === 'llm_input') this.#admission.attemptBegan(runId, sessionKey, verdict);
    if (!verdict?.recorded) return;

    const run = this.#runs.get(runId) ?? { wallAtTickZero: Date.now() - performance.now() };
    this.#runs.set(runId, run);
    const { background, derivedFromRunId } = verdict;
    const fields = take(run, name, event);
    if (!fields) return;
    const mayOpen = OPENING_EVENTS.has(name) || name === 'lifecycle';
    const forwarded = {
      ...(mayOpen && { ...contextFields(context), background, derivedFromRunId }),
      runId,
      at: timeIn(run),
    };
    if (name === 'lifecycle' && isEnding(fields as Lifecycle)) {
      this.#guarded('runtime_transcript', () => this.#claude.ended(runId));
      this.#forwardEnding(run, fields as Lifecycle, forwarded);
      return;
    }
    this.#parts.forward(name, fields, forwarded, startsScan(run, name));
    if (sessionKey && 'message' in event) this.#admission.wrote(runId, sessionKey, event.message);
    if (name !== 'llm_input') return;
    run.context = forwarded;
    this.#forwardFactsSoon(run, event as LlmInput, forwarded);
    if (!isOnClaudeCode) return;
    this.#claude.follow(runId, context, (place) => {
      if (this.records(runId)) this.#parts.forward('runtime_transcript', place, { runId, at: timeIn(run) });
    });
  }

  /** Where the host made model calls that no hook reported, the ending waits for their outputs. */
  #forwardEnding({ context: session, askedAgainAt }: ForwardedRun, ending: Lifecycle, context: HostContext): void {
    const { forward } = this.#parts;
    this.#runs.delete(context.runId);
    if (askedAgainAt === undefined || !session) {
      forward('lifecycle', ending, context);
      return;
    }
    void outputsBetween(session, askedAgainAt, Date.now()).then((writtenOutputs) => {
      this.#guarded('lifecycle', () => {
        forward('lifecycle', { ...ending, writtenOutputs }, context);
        this.#admission.wrote(context.runId, session.sessionKey ?? '', writtenOutputs.at(-1));
      });
    });
  }

  #verdictOn(runId: string, name: HostEventName, event: unknown, context: HookContext): Verdict | undefined {
    const known = this.#admission.verdictOn(runId);
    // Only an opening event can tell that an id is used again: a tool's hooks may name the session by another key.
    const isNewRun = OPENING_EVENTS.has(name) && !this.#admission.wasDecidedFor(runId, context.sessionKey);
    if (known && !isNewRun && name !== 'before_model_resolve') return known;
    const fields = isRecord(event) ? event : {};
    // A run can fail before any hook. Without its session's key, it might be a private one.
    const failedEarly = name === 'lifecycle' && fields.phase === 'error' && context.sessionKey !== undefined;
    if (!OPENING_EVENTS.has(name) && !failedEarly) return undefined;
    const history = fields.messages ?? fields.historyMessages;
    return this.#admission.decide(runId, context, {
      prompt: typeof fields.prompt === 'string' ? fields.prompt : '',
      history: Array.isArray(history) ? history : undefined,
    });
  }

  #spawned({ runId, requesterSessionKey = '', childSessionKey = '' }: HookContext): void {
    if (!this.#admission.spawned(requesterSessionKey, childSessionKey)) return;
    const requesterRunId = this.#admission.runOf(requesterSessionKey);
    if (!runId || !requesterRunId || !this.#admission.verdictOn(requesterRunId)?.recorded) return;
    this.#parts.forward('subagent_spawned', { runId }, { runId, derivedFromRunId: requesterRunId, at: Date.now() });
  }

  /** This reads OpenClaw's database, so it waits until the hook has returned. Only a fallback model has other facts. */
  #forwardFactsSoon(run: ForwardedRun, { provider, model }: LlmInput, context: HostContext): void {
    const { runtime, forward } = this.#parts;
    if (run.factsReadFor === `${provider}/${model}`) return;
    run.factsReadFor = `${provider}/${model}`;
    setImmediate(() => {
      this.#guarded('llm_input', () => {
        forward('session_facts', readSessionFacts(runtime, context, provider, model), context);
      });
    });
  }

  #guarded(name: HostEventName, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#parts.onFault(`A ${name} event was not recorded: ${messageOf(error)}`);
    }
  }
}
