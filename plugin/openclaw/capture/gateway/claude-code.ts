import type { ChildProcess } from 'node:child_process';
import { channel } from 'node:diagnostics_channel';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { CLAUDE_CODE } from '../../../../src/model/claude-code.ts';
import type { Runtime } from '../../host.ts';
import type { HookContext, TranscriptPlace } from '../host-events.ts';

const MAX_ATTEMPTS = 1000;
/** The program is started within seconds of `llm_input`, unless one is running already. */
const START_LIMIT_MS = 120_000;

/** Node tells of each process that anything in the gateway starts. */
const newProcesses = channel('child_process');

interface Attempt {
  session: HookContext;
  found(place: TranscriptPlace): void;
  isFound?: boolean;
  /** The last row that OpenClaw had noted before the attempt. */
  earlierRowId?: string;
}

interface Parts {
  runtime: Runtime;
  /** Keeps a fault from the gateway. */
  guarded(work: () => void): void;
}

/** The id of the session that these arguments have Claude Code begin and keep. */
function newSessionIn(args: readonly string[] = []): string | undefined {
  const isKept = args.includes('--permission-prompt-tool') && !args.includes('--no-session-persistence');
  return isKept && args.includes('--session-id') ? args[args.indexOf('--session-id') + 1] : undefined;
}

/**
 * Finds the Claude Code session of each recorded attempt. OpenClaw notes one only after a turn has succeeded, and never
 * the one that it begins to announce a sub-agent's result. Those are told from the arguments of the program's process.
 */
export class ClaudeSessions {
  readonly #parts: Parts;
  readonly #recorded = new LRUCache<string, Attempt>({ max: MAX_ATTEMPTS });
  /** The attempts that may yet start the program, private ones too. */
  readonly #starting = new LRUCache<string, true>({ max: MAX_ATTEMPTS, ttl: START_LIMIT_MS });
  #isWatching = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Call this for every attempt on Claude Code, so that a private one's process is never taken for another's. */
  began(runId: string): void {
    this.#starting.set(runId, true);
    this.#watch();
  }

  /** The attempt has a process, or is over. */
  isUnderWay(runId: string): void {
    if (this.#starting.delete(runId)) this.#watch();
  }

  follow(runId: string, session: HookContext, found: Attempt['found']): void {
    const attempt: Attempt = { session, found };
    this.#recorded.set(runId, attempt);
    // This reads OpenClaw's database, so it waits until the hook has returned.
    setImmediate(this.#parts.guarded, () => {
      const noted = this.#notedFor(session);
      attempt.earlierRowId = noted?.resumeCheckpointId;
      if (noted && !attempt.isFound) this.#tell(attempt, noted.sessionId);
    });
  }

  ended(runId: string): void {
    this.isUnderWay(runId);
    const attempt = this.#recorded.get(runId);
    if (!attempt) return;
    this.#recorded.delete(runId);
    const noted = this.#notedFor(attempt.session);
    const isNew = noted && (noted.resumeCheckpointId !== attempt.earlierRowId || !attempt.isFound);
    if (isNew) this.#tell(attempt, noted.sessionId, noted.resumeCheckpointId);
  }

  #watch(): void {
    this.#starting.purgeStale();
    const isNeeded = this.#starting.size > 0;
    if (isNeeded === this.#isWatching) return;
    this.#isWatching = isNeeded;
    newProcesses[isNeeded ? 'subscribe' : 'unsubscribe'](this.#onProcess);
  }

  /** The process gets its arguments right after this is called. */
  readonly #onProcess = (message: unknown): void =>
    process.nextTick(this.#parts.guarded, () => {
      const sessionId = newSessionIn((message as { process: ChildProcess }).process.spawnargs);
      const [runId, ...others] = this.#starting.keys();
      this.#watch();
      if (sessionId === undefined || runId === undefined || others.length > 0) return;
      this.isUnderWay(runId);
      const attempt = this.#recorded.get(runId);
      if (attempt) this.#tell(attempt, sessionId);
    });

  #notedFor({ agentId, sessionKey }: HookContext) {
    if (!agentId || !sessionKey) return undefined;
    const entry = this.#parts.runtime.agent.session.getSessionEntry({ agentId, sessionKey });
    return entry?.cliSessionBindings?.[CLAUDE_CODE];
  }

  #tell(attempt: Attempt, sessionId: string, lastRowId?: string): void {
    const folder = resolve(process.env.CLAUDE_CONFIG_DIR?.trim() || join(homedir(), '.claude'), 'projects');
    attempt.isFound = true;
    attempt.found({ runtime: CLAUDE_CODE, folder, sessionId, lastRowId });
  }
}
