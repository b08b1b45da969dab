import { createReadStream } from 'node:fs';
import type { ToolPort } from '../host/contract.ts';
import type { HistoryPort, PastSession } from '../host/history.ts';
import { isUserError, messageOf } from '../model/errors.ts';
import type { RunClaims } from './format.ts';
import { type ImportTarget, importRuns } from './import-runs.ts';

const MAX_WARNINGS = 100;
/** These are faults of one transcript. Any other would meet every later one too. */
const OF_ONE_SESSION = new Set(['CONFLICT', 'INVALID_INPUT', 'UNRECOGNIZED_FORMAT', 'TOO_LARGE']);

/** How far an import of the host's history has come. */
export interface HistoryProgress {
  running: boolean;
  sessions: number;
  sessionsDone: number;
  /** Sessions that the exclusions keep out, or that the host hides. */
  privateSessions: number;
  /** Sessions that could not be read. Each has a warning. */
  failedSessions: number;
  /** Turns that were added, or have grown. */
  imported: number;
  /** Turns that the store had already, recorded or imported. */
  known: number;
  warnings: string[];
  /** Why it stopped before the end. */
  error?: string;
}

/** Brings in the sessions that the host has kept, one after the other. What is stored stays if it is cut off. */
export class HistoryImport {
  readonly #store: ImportTarget;
  readonly #host: HistoryPort;
  readonly #quotaBytes: number;
  readonly #tools: ToolPort | undefined;
  readonly #closed = new AbortController();
  #work: Promise<void> | undefined;
  /** Of the latest import since the service started. */
  progress: HistoryProgress | undefined;

  constructor(store: ImportTarget, host: HistoryPort, tools: ToolPort | undefined, quotaBytes: number) {
    this.#store = store;
    this.#host = host;
    this.#tools = tools;
    this.#quotaBytes = quotaBytes;
  }

  /** Joins an import that is under way. */
  start(): HistoryProgress {
    if (this.progress?.running) return this.progress;
    const counts = { sessions: 0, sessionsDone: 0, privateSessions: 0, failedSessions: 0, imported: 0, known: 0 };
    const progress: HistoryProgress = { running: true, ...counts, warnings: [] };
    this.progress = progress;
    this.#work = this.#importAll(progress)
      .catch((error: unknown) => {
        progress.error = messageOf(error);
      })
      .finally(() => {
        progress.running = false;
      });
    return progress;
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error('The service stopped. Import the history again to complete it.'));
    await this.#work;
  }

  async #importAll(progress: HistoryProgress): Promise<void> {
    const sessions = await this.#host.sessions();
    progress.sessions = sessions.length;
    for (const session of sessions) {
      this.#closed.signal.throwIfAborted();
      const warn = (message: string): void => {
        if (progress.warnings.length === MAX_WARNINGS) return;
        progress.warnings.push(`${session.sessionKey ?? session.sessionId}: ${message}`);
      };
      try {
        if (await this.#host.isPrivate(session)) progress.privateSessions += 1;
        else await this.#importOne(session, progress, warn);
      } catch (error) {
        this.#closed.signal.throwIfAborted();
        if (isUserError(error) && !OF_ONE_SESSION.has(error.code)) throw error;
        progress.failedSessions += 1;
        warn(messageOf(error));
      }
      progress.sessionsDone += 1;
    }
  }

  async #importOne(session: PastSession, progress: HistoryProgress, warn: (message: string) => void): Promise<void> {
    const source = await this.#open(session);
    if (!source) return;
    const { agentId, sessionKey, sessionId } = session;
    // The host itself says whose turns these are, so a fix may go to that agent's files.
    const workspaceDir = await this.#tools?.workspaceOf?.(agentId);
    const home = workspaceDir === undefined ? undefined : { agentId, workspaceDir };
    const { imported, runIds, warnings } = await importRuns(this.#store, source, {
      quotaBytes: this.#quotaBytes,
      session: { agentId, home, sessionKey, sessionId },
      leavesOut: (turn) => this.#isFromPrivateSession(turn),
    });
    progress.imported += imported;
    progress.known += runIds.length - imported;
    // A session with no turn is usual here, so only damaged lines are worth a word.
    for (const { line, message } of warnings) if (line !== undefined) warn(message);
  }

  async #isFromPrivateSession({ sender }: RunClaims): Promise<boolean> {
    return sender !== undefined && this.#host.isPrivate(sender);
  }

  /** Gives nothing for a session that has no transcript. */
  async #open(session: PastSession): Promise<AsyncIterable<Uint8Array> | undefined> {
    const { signal } = this.#closed;
    if (session.file !== undefined) return createReadStream(session.file, { signal });
    const host = this.#host;
    let page = await host.read(session);
    async function* pages(): AsyncGenerator<Uint8Array> {
      for (; ; page = await host.read(session, page.next)) {
        signal.throwIfAborted();
        yield Buffer.from(page.lines);
        if (page.next === undefined) return;
      }
    }
    return page.lines === '' ? undefined : pages();
  }
}
