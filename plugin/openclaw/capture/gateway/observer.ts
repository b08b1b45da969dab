import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../../src/model/errors.ts';
import { isRecord } from '../../../../src/model/json.ts';
import type { Exclusions } from '../../../../src/recording/exclusions.ts';
import type { Runtime } from '../../host.ts';
import { isExecutorRun } from '../../live.ts';
import { readSessionFacts } from '../../session-facts.ts';
import {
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
import { contextFields } from './fields.ts';
import { ForwardedRun } from './forwarded-run.ts';
import { outputsBetween } from './transcript.ts';

const MAX_OPEN_RUNS = 1000;

export interface ObserverParts {
  runtime: Runtime;
  /** Asked at each event. */
  exclusions(): Exclusions;
  /** Gets plain data that the host may change later, so it must copy or serialise it before it returns. */
  forward<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HostContext): void;
  onFault(message: string): void;
}

/** The gateway's half of recording. It passes on the events of the runs that may be recorded, and nothing of any other. */
export class HostObserver {
  readonly #parts: ObserverParts;
  readonly #admission: Admission;
  readonly #runs = new LRUCache<string, ForwardedRun>({ max: MAX_OPEN_RUNS });

  constructor(parts: ObserverParts) {
    this.#parts = parts;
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

  /** Whether the run's events are passed on. Nothing of any other run may leave the gateway. */
  records(runId: string): boolean {
    return this.#runs.has(runId);
  }

  #observe<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HookContext): void {
    const { sessionKey } = context;
    // `before_message_write` names only the session, which has one run at a time.
    const runId = name === 'before_message_write' ? this.#admission.runOf(sessionKey ?? '') : context.runId;
    if (!runId || isExecutorRun(runId) || runId.includes(':compaction:')) return;
    const verdict = this.#verdictOn(runId, name, event, context);
    if (verdict && sessionKey && name === 'llm_input') this.#admission.attemptBegan(runId, sessionKey, verdict);
    if (!verdict?.recorded) return;

    const run = this.#runs.get(runId) ?? new ForwardedRun();
    this.#runs.set(runId, run);
    const { background, derivedFromRunId } = verdict;
    const forwarded = { ...contextFields(context), runId, background, derivedFromRunId, at: run.now() };
    const fields = run.take(name, event);
    if (name === 'lifecycle' && isEnding(fields as Lifecycle)) {
      this.#forwardEnding(run, fields as Lifecycle, forwarded);
      return;
    }
    this.#parts.forward(name, fields, forwarded);
    if (sessionKey && 'message' in event) this.#admission.wrote(runId, sessionKey, event.message);
    if (name !== 'llm_input') return;
    run.context = forwarded;
    this.#forwardFactsSoon(event as LlmInput, forwarded);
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

  /** This reads OpenClaw's database, so it waits until the hook has returned. */
  #forwardFactsSoon({ provider, model }: LlmInput, context: HostContext): void {
    const { runtime, forward } = this.#parts;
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
