import { LRUCache } from 'lru-cache';
import { isRecord } from '../../../../src/model/json.ts';
import { previewOf, textOf } from '../../../../src/model/message.ts';
import { senderOfPrompt } from '../../../../src/model/openclaw-prompts.ts';
import { announcerOf, isBackgroundSession, isHiddenSession } from '../../../../src/model/openclaw-sessions.ts';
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

/** What a run's first events tell of it. */
export interface Opening {
  prompt: string;
  history: unknown[] | undefined;
}

const LEFT_OUT: Verdict = { recorded: false };

interface Memory {
  leftOneOut?: boolean;
  runs: LRUCache<string, Verdict & Pick<HookContext, 'sessionKey' | 'agentId'> & { under: Exclusions }>;
  /** The latest run of each session. */
  sessions: LRUCache<string, { runId: string; recorded: boolean }>;
  /** Sessions that spawned a private sub-agent. One announcement can hold the results of several. */
  withPrivateChild: LRUCache<string, true>;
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
    withPrivateChild: new LRUCache({ max: REMEMBERED }),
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
  readonly #runtime: Runtime;
  readonly #onExcluded: (runId: string) => void;
  readonly #memory = sharedMemory();
  #ancestry: SessionAncestry;

  /** `onExcluded` is told of a run that was admitted, and that new exclusions leave out from now on. */
  constructor(runtime: Runtime, exclusions: Exclusions, onExcluded: (runId: string) => void) {
    this.#runtime = runtime;
    this.#onExcluded = onExcluded;
    this.#ancestry = new SessionAncestry(runtime, exclusions);
  }

  use(exclusions: Exclusions): void {
    if (exclusions !== this.#ancestry.exclusions) this.#ancestry = new SessionAncestry(this.#runtime, exclusions);
  }

  /** What was decided about the run, if anything. It is judged again if the exclusions have changed since. */
  verdictOn(runId: string): Verdict | undefined {
    const known = this.#memory.runs.get(runId);
    if (!known?.recorded || known.under === this.#ancestry.exclusions) return known;
    const { sessionKey, agentId, derivedFromRunId } = known;
    let stays = false;
    this.#remember(runId, known, LEFT_OUT);
    try {
      stays =
        !this.#ancestry.isNamedPrivate(sessionKey, agentId) &&
        (sessionKey === undefined || !this.#mayBePrivate(sessionKey)) &&
        (derivedFromRunId === undefined || this.verdictOn(derivedFromRunId)?.recorded !== false);
    } finally {
      if (stays) this.#remember(runId, known, known);
      else this.#onExcluded(runId);
    }
    return stays ? known : LEFT_OUT;
  }

  /** Callers choose run ids, so one can come again in another session. */
  wasDecidedFor(runId: string, sessionKey: string | undefined): boolean {
    return this.#memory.runs.get(runId)?.sessionKey === sessionKey;
  }

  /** Decides on a run as it opens. A run in a hidden session stays undecided until its `history` is given. */
  decide(runId: string, context: HookContext, opening: Opening): Verdict | undefined {
    const { sessionKey } = context;
    if (sessionKey !== undefined && isHiddenSession(sessionKey) && !opening.history) return undefined;
    // If judging throws, this stands.
    this.#remember(runId, context, LEFT_OUT);
    const verdict = this.#judge(runId, context, opening);
    this.#remember(runId, context, verdict);
    if (!verdict.recorded) this.#memory.leftOneOut = true;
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

  /** Notes a sub-agent, and says whether it may be named. */
  spawned(requesterSessionKey: string, childSessionKey: string): boolean {
    const isPrivate = this.#ancestry.isNamedPrivate(childSessionKey);
    if (isPrivate) this.#memory.withPrivateChild.set(requesterSessionKey, true);
    return !isPrivate;
  }

  /** Notes a message of a recorded run, by which a hidden session can later be traced to it. */
  wrote(runId: string, sessionKey: string, message: unknown): void {
    const fingerprint = fingerprintOf(message);
    if (fingerprint) this.#memory.outputs.set(fingerprint, { runId, sessionKey });
  }

  #remember(runId: string, { sessionKey, agentId }: HookContext, verdict: Verdict): void {
    this.#memory.runs.set(runId, { ...verdict, sessionKey, agentId, under: this.#ancestry.exclusions });
  }

  #judge(runId: string, context: HookContext, { prompt, history = [] }: Opening): Verdict {
    const { agentId, sessionKey, trigger, inputProvenance } = context;
    if (this.#ancestry.isNamedPrivate(sessionKey, agentId)) return LEFT_OUT;
    if (sessionKey === undefined) return { recorded: true };
    const isAnnouncement = announcerOf(runId) !== undefined;
    if (isAnnouncement && this.#memory.withPrivateChild.has(sessionKey)) return LEFT_OUT;
    // Most hooks get no provenance, so the header that the host puts on the prompt counts too.
    const sender = senderOfPrompt(prompt);
    const senderKey = inputProvenance?.sourceSessionKey ?? sender?.sessionKey;
    if (senderKey !== undefined && senderKey !== sessionKey && this.#sentByPrivate(senderKey)) return LEFT_OUT;
    if (isHiddenSession(sessionKey)) return this.#traced(history);
    if (this.#mayBePrivate(sessionKey)) return LEFT_OUT;
    const isRelayed = isAnnouncement || sender !== undefined || inputProvenance?.kind === 'inter_session';
    const isBackground = isRelayed || isBackgroundSession(sessionKey) || trigger === 'memory';
    return { recorded: true, background: isBackground || undefined };
  }

  #sentByPrivate(senderKey: string): boolean {
    const known = this.#isKnownPrivate(senderKey);
    // A sub-agent's entry may be gone by the time that its result is announced.
    if (known !== undefined) return known || this.#ancestry.isNamedPrivate(senderKey);
    return isHiddenSession(senderKey) || this.#mayBePrivate(senderKey);
  }

  /** No hook names a hidden session's source. It is public only if its conversation ends in an output that was recorded. */
  #traced(history: unknown[]): Verdict {
    const last = history.findLast((message) => isRecord(message) && message.role !== 'custom');
    const source = this.#memory.outputs.get(fingerprintOf(last) ?? '');
    if (!source || this.#mayBePrivate(source.sessionKey)) return LEFT_OUT;
    return { recorded: true, background: true, derivedFromRunId: source.runId };
  }

  #mayBePrivate(sessionKey: string): boolean {
    // Until a session is known to be private, none can descend from one, and the turn is spared a database read.
    if (!this.#ancestry.excludesAny && !this.#memory.leftOneOut) return this.#ancestry.isNamedPrivate(sessionKey);
    return this.#ancestry.mayBePrivate(sessionKey, (ancestor) => this.#isKnownPrivate(ancestor));
  }

  /** What a run that is left out starts or says to another session is left out too. */
  #isKnownPrivate(sessionKey: string): boolean | undefined {
    const latest = this.#memory.sessions.get(sessionKey);
    return latest && !(latest.recorded && this.verdictOn(latest.runId)?.recorded !== false);
  }
}
