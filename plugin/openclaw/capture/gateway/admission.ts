import { LRUCache } from 'lru-cache';
import { isRecord } from '../../../../src/model/json.ts';
import { previewOf, textOf } from '../../../../src/model/message.ts';
import { isBackgroundSession, isHiddenSession } from '../../../../src/model/openclaw-sessions.ts';
import type { Exclusions } from '../../../../src/recording/exclusions.ts';
import type { Runtime } from '../../host.ts';
import type { HookContext } from '../host-events.ts';
import { SessionAncestry } from './ancestry.ts';

const REMEMBERED = 5000;
const FINGERPRINT_LENGTH = 100;

/** Whether a run is recorded, and as what. */
export interface Verdict {
  recorded: boolean;
  background?: boolean;
  /** The run whose conversation this one works on. */
  derivedFromRunId?: string;
}

const LEFT_OUT: Verdict = { recorded: false };

interface Memory {
  runs: LRUCache<string, Verdict & { sessionKey?: string }>;
  /** The latest run of each session. */
  sessions: LRUCache<string, { runId: string; recorded: boolean }>;
  /** Who wrote each of the latest recorded outputs, by its fingerprint. */
  outputs: LRUCache<string, { runId: string; sessionKey: string }>;
}

const KEY: unique symbol = Symbol.for('@ocdb/plugin/admission');

/** A reload loads this module anew while runs go on, so what was decided about them is kept outside it. */
function sharedMemory(): Memory {
  const holder = globalThis as { [KEY]?: Memory };
  holder[KEY] ??= {
    runs: new LRUCache({ max: REMEMBERED }),
    sessions: new LRUCache({ max: REMEMBERED }),
    outputs: new LRUCache({ max: REMEMBERED }),
  };
  return holder[KEY];
}

function fingerprintOf(message: unknown): string | undefined {
  if (!isRecord(message) || message.role !== 'assistant' || typeof message.timestamp !== 'number') return undefined;
  return JSON.stringify([message.timestamp, message.model, previewOf(textOf(message), FINGERPRINT_LENGTH)]);
}

/** Decides which runs are recorded. In doubt, a run is left out. */
export class Admission {
  readonly #ancestry: SessionAncestry;
  readonly #memory = sharedMemory();

  constructor(runtime: Runtime, exclusions: Exclusions) {
    this.#ancestry = new SessionAncestry(runtime, exclusions);
  }

  /** What was decided about the run, if anything. Callers choose run ids, so one can come again in another session. */
  verdictOn(runId: string, { sessionKey, agentId }: HookContext): Verdict | undefined {
    const known = this.#memory.runs.get(runId);
    if (this.#ancestry.isNamedPrivate(sessionKey ?? known?.sessionKey, agentId)) return known && LEFT_OUT;
    return sessionKey === undefined || sessionKey === known?.sessionKey ? known : undefined;
  }

  /** Decides on a run as it opens. A run in a hidden session stays undecided until its `history` is given. */
  decide(runId: string, context: HookContext, history: unknown[] | undefined): Verdict | undefined {
    const { sessionKey } = context;
    if (sessionKey !== undefined && isHiddenSession(sessionKey) && !history) return undefined;
    // If judging throws, this stands.
    this.#remember(runId, sessionKey, LEFT_OUT);
    const verdict = this.#judge(context, history ?? []);
    this.#remember(runId, sessionKey, verdict);
    return verdict;
  }

  /** The session's latest run, which any message written there belongs to. */
  runOf(sessionKey: string): string | undefined {
    return this.#memory.sessions.get(sessionKey)?.runId;
  }

  /** A run can be admitted, and then wait for the session's earlier one to end. This says that its turn has come. */
  attemptBegan(runId: string, sessionKey: string, { recorded }: Verdict): void {
    this.#memory.sessions.set(sessionKey, { runId, recorded });
  }

  /** Notes a message of a recorded run, by which a hidden session can later be traced to it. */
  wrote(runId: string, sessionKey: string, message: unknown): void {
    const fingerprint = fingerprintOf(message);
    if (fingerprint) this.#memory.outputs.set(fingerprint, { runId, sessionKey });
  }

  #remember(runId: string, sessionKey: string | undefined, verdict: Verdict): void {
    this.#memory.runs.set(runId, { ...verdict, sessionKey });
  }

  #judge({ agentId, sessionKey, trigger, inputProvenance }: HookContext, history: unknown[]): Verdict {
    if (this.#ancestry.isNamedPrivate(sessionKey, agentId)) return LEFT_OUT;
    if (sessionKey === undefined) return { recorded: true };
    const sender = inputProvenance?.sourceSessionKey;
    if (sender !== undefined && sender !== sessionKey) {
      if (this.#isKnownPrivate(sender) ?? isHiddenSession(sender)) return LEFT_OUT;
      if (this.#mayBePrivate(sender)) return LEFT_OUT;
    }
    if (isHiddenSession(sessionKey)) return this.#traced(history);
    if (this.#mayBePrivate(sessionKey)) return LEFT_OUT;
    const isBackground =
      isBackgroundSession(sessionKey) || trigger === 'memory' || inputProvenance?.kind === 'inter_session';
    return { recorded: true, background: isBackground || undefined };
  }

  /** No hook names a hidden session's source. It is public only if its conversation ends in an output that was recorded. */
  #traced(history: unknown[]): Verdict {
    const last = history.findLast((message) => isRecord(message) && message.role !== 'custom');
    const source = this.#memory.outputs.get(fingerprintOf(last) ?? '');
    if (!source || this.#mayBePrivate(source.sessionKey)) return LEFT_OUT;
    return { recorded: true, background: true, derivedFromRunId: source.runId };
  }

  #mayBePrivate(sessionKey: string): boolean {
    return this.#ancestry.mayBePrivate(sessionKey, (ancestor) => this.#isKnownPrivate(ancestor));
  }

  /** What a run that is left out starts or says to another session is left out too. */
  #isKnownPrivate(sessionKey: string): boolean | undefined {
    const latest = this.#memory.sessions.get(sessionKey);
    return latest && !latest.recorded;
  }
}
