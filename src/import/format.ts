import { hash } from 'node:crypto';
import { IMPORT_PREFIX } from '../model/ids.ts';
import type { JsonObject } from '../model/json.ts';
import type { DebugRun } from '../model/run.ts';
import type { RunWriter } from '../recording/run-writer.ts';
import type { Write } from '../recording/write.ts';
import type { StoredObject } from '../store/file-store.ts';

export interface Row {
  value: JsonObject;
  /** Its number in the spool. */
  row: number;
  line: number;
  /** A damaged line that came just before it. */
  gapAt: number | undefined;
}

/** `known` proves that the file is of this format. `possible` may be anyone's row. `damaged` is skipped with a warning. */
export type Verdict = 'known' | 'possible' | 'damaged';

/** Reads one kind of file: first it notes where each row belongs, then it turns the rows into runs. */
export interface Format {
  /** Undefined for a row that is not of this format. */
  note(row: Row): Verdict | undefined;
  /** Called once, after the last row. */
  link(): Promise<void>;
  /** Called twice, and must write the same both times. */
  convert(sink: RunSink): Promise<void>;
}

/** A local agent and its workspace, as the importer and the host name them. No file has a say in it. */
export interface AgentHome {
  agentId: string;
  workspaceDir: string;
}

/** All that a file may say of a run. What gives a run authority here, or keeps it from retention, is not among it. */
export interface RunClaims
  extends Pick<
    DebugRun,
    | 'startedAt'
    | 'background'
    | 'agentId'
    | 'sessionKey'
    | 'sessionId'
    | 'trigger'
    | 'channel'
    | 'thinkingLevel'
    | 'runtime'
    | 'spawnedByRunId'
  > {
  format: 'transcript' | 'trajectory-bundle' | 'trajectory' | 'export' | 'claude-code' | 'codex';
  originalRunId?: string;
  home?: AgentHome;
  /** Set where another session sent the prompt. */
  sender?: { sessionKey?: string };
  /** Set where the file has none of the host's ids, so that only its prompt tells the turn. */
  promptText?: string;
}

export type StoredParts = Pick<Write, 'contents' | 'conversation'>;

/**
 * Tells a turn from every other, and stays the same while its file grows. A run's id is made from it, so it must not
 * change between versions either: that holds for the conversation before the turn, which is part of it.
 */
export type Identity = unknown[];

/** Takes a file's runs, one at a time. */
export interface RunSink {
  open(identity: Identity, claims: RunClaims): RunWriter;
  /** Stores content ahead of the checkpoint that names it. */
  keep(parts: StoredParts): void;
  /** The same for the files and folders of a workspace. */
  keepFiles(objects: readonly StoredObject[]): Promise<void>;
  /** Await it after each step: it lets the disk and the event loop catch up. */
  pace(): Promise<void> | undefined;
  /** Gives the run's id. */
  close(): Promise<string>;
}

const digest = (parts: unknown[], length: number): string => hash('sha256', JSON.stringify(parts)).slice(0, length);

// No id is taken from a file, so none can name anything that was recorded here.

export const importedRunId = (identity: unknown[]): string => IMPORT_PREFIX + digest(identity, 20);

export const importedCheckpointId = (runId: string, index: number): string => `ckp-${digest([runId, index], 16)}`;

export interface ImportWarning {
  line?: number;
  message: string;
}

const MAX_WARNINGS = 100;

/** Keeps the first warnings, one for each line, and counts the rest. */
export class Warnings {
  count = 0;
  readonly #kept: ImportWarning[] = [];
  #lastLine: number | undefined;

  add(message: string, line?: number): void {
    if (line !== undefined && line === this.#lastLine) return;
    this.#lastLine = line;
    this.count += 1;
    if (this.count <= MAX_WARNINGS) this.#kept.push(line === undefined ? { message } : { line, message });
  }

  list(): ImportWarning[] {
    const rest = this.count - this.#kept.length;
    return rest > 0 ? [...this.#kept, { message: `${rest} more warnings were left out.` }] : [...this.#kept];
  }
}
