import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { BOUNDARIES, type CheckpointHeader } from '../model/checkpoint.ts';
import { systemCodeOf } from '../model/errors.ts';
import { isRecord, type JsonObject } from '../model/json.ts';
import type { DebugRun } from '../model/run.ts';
import { FORMAT_VERSION, folderNameOf, OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, replaceFile, sizeOf } from './layout.ts';

const RUN = 'run.json';
const CHECKPOINTS = 'checkpoints.jsonl';
const LEDGER = 'tool-ledger.jsonl';

export type CheckpointLine = Omit<CheckpointHeader, 'index'>;

/** A run and the sequence number of its last change. */
export interface RunRecord {
  run: DebugRun;
  seq: number;
}

function readText(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return undefined;
    throw error;
  }
}

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const toLines = (records: object[]): string =>
  records.map((record) => `${JSON.stringify({ v: FORMAT_VERSION, ...record })}\n`).join('');

function ledgerOf(checkpoints: readonly CheckpointLine[]): { checkpointId: string }[] {
  return checkpoints
    .filter((checkpoint) => checkpoint.boundary === 'after_tool_call')
    .map(({ checkpointId, toolCallId, parentToolCallId, toolName, origin, isError, durationMs, refs }) => ({
      ...{ checkpointId, toolCallId, parentToolCallId, toolName },
      ...{ origin, isError, durationMs, refs },
    }));
}

/** The three files in each run's folder. A damaged record is skipped with a warning, and left as it is. */
export class RunFiles {
  readonly #storeDir: string;
  readonly #warn: (message: string) => void;

  constructor(storeDir: string, warn: (message: string) => void) {
    this.#storeDir = storeDir;
    this.#warn = warn;
  }

  folderOf(runId: string): string {
    return join(this.#storeDir, folderNameOf(runId));
  }

  has(runId: string): boolean {
    return existsSync(this.folderOf(runId));
  }

  folderNames(): string[] {
    return readdirSync(this.#storeDir).filter((name) => !name.startsWith('.'));
  }

  readRun(runId: string): RunRecord | undefined {
    const record = this.readRunIn(folderNameOf(runId));
    // On a file system that ignores case, the folder may be another run's.
    return record?.run.runId === runId ? record : undefined;
  }

  readRunIn(folderName: string): RunRecord | undefined {
    const path = join(this.#storeDir, folderName, RUN);
    const text = readText(path);
    if (text === undefined) return undefined;
    const { v: _version, seq, ...run } = parseObject(text) ?? {};
    if (
      typeof run.runId === 'string' &&
      typeof run.startedAt === 'number' &&
      typeof run.status === 'string' &&
      typeof run.mode === 'string'
    ) {
      return { run: run as unknown as DebugRun, seq: typeof seq === 'number' ? seq : 0 };
    }
    this.#warn(`${path} is damaged, so that run is left out.`);
    return undefined;
  }

  readCheckpoints(runId: string): CheckpointHeader[] {
    const path = join(this.folderOf(runId), CHECKPOINTS);
    const headers: CheckpointHeader[] = [];
    (readText(path) ?? '').split('\n').forEach((line, at) => {
      if (line === '') return;
      const { v: _version, ...header } = parseObject(line) ?? {};
      if (
        typeof header.checkpointId === 'string' &&
        typeof header.seq === 'number' &&
        BOUNDARIES.some((name) => name === header.boundary)
      ) {
        header.index = headers.length;
        headers.push(header as unknown as CheckpointHeader);
      } else {
        this.#warn(`Line ${at + 1} of ${path} is damaged, so that checkpoint is left out.`);
      }
    });
    return headers;
  }

  /** Appends the checkpoints, then replaces `run.json`. On a failure the appends are undone, so it can be tried again. */
  write(record: RunRecord, checkpoints: readonly CheckpointLine[], isNew: boolean): void {
    const folder = this.folderOf(record.run.runId);
    if (isNew) {
      mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
      // Without this, a crash before the last write below would leave checkpoints that belong to no run.
      if (checkpoints.length > 0)
        this.writeRun({ ...record, run: { ...record.run, status: 'running', totals: undefined } });
    }
    const lengths = new Map<string, number>();
    try {
      for (const [name, records] of [
        [CHECKPOINTS, [...checkpoints]],
        [LEDGER, ledgerOf(checkpoints)],
      ] as const) {
        if (records.length === 0 && !isNew) continue;
        const path = join(folder, name);
        lengths.set(path, sizeOf(path));
        appendFileSync(path, toLines([...records]), { mode: OWNER_ONLY_FILE });
      }
      this.writeRun(record);
    } catch (error) {
      for (const [path, length] of lengths) if (sizeOf(path) > length) truncateSync(path, length);
      throw error;
    }
  }

  writeRun({ run, seq }: RunRecord): void {
    replaceFile(join(this.folderOf(run.runId), RUN), toLines([{ seq, ...run }]));
  }

  /** After a crash: ends a torn last line, so that it costs no other, and adds what the ledger lacks. */
  mend(runId: string, checkpoints: readonly CheckpointLine[]): void {
    for (const name of [CHECKPOINTS, LEDGER]) {
      const path = join(this.folderOf(runId), name);
      const text = readText(path) ?? '';
      const listed = new Set(name === LEDGER ? text.split('\n').map((line) => parseObject(line)?.checkpointId) : []);
      const lacking = name === LEDGER ? ledgerOf(checkpoints).filter((entry) => !listed.has(entry.checkpointId)) : [];
      const addition = (text === '' || text.endsWith('\n') ? '' : '\n') + toLines(lacking);
      if (addition) appendFileSync(path, addition, { mode: OWNER_ONLY_FILE });
    }
  }

  bytesOf(runId: string): number {
    const folder = this.folderOf(runId);
    return sizeOf(join(folder, RUN)) + sizeOf(join(folder, CHECKPOINTS)) + sizeOf(join(folder, LEDGER));
  }
}
