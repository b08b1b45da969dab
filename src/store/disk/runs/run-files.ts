import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { BOUNDARIES, type CheckpointHeader } from '../../../model/checkpoint.ts';
import { systemCodeOf } from '../../../model/errors.ts';
import { isRecord, type JsonObject, toJson } from '../../../model/json.ts';
import type { DebugRun } from '../../../model/run.ts';
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, replaceFile } from '../../../util/private-files.ts';
import { appendLines, FORMAT_VERSION, folderNameOf, sizeOf } from '../layout.ts';

const RUN = 'run.json';
const CHECKPOINTS = 'checkpoints.jsonl';
const LEDGER = 'tool-ledger.jsonl';
const LINE_START = `{"v":${FORMAT_VERSION},`;
const HASH = /(?<=")[\w-]{22}(?=")/g;

export type CheckpointLine = Omit<CheckpointHeader, 'index'>;

/** A run and the sequence number of its last change. */
export interface RunRecord {
  run: DebugRun;
  seq: number;
}

function readBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(systemCodeOf(error) ?? '')) return undefined;
    throw error;
  }
}

const readText = (path: string): string | undefined => readBytes(path)?.toString();

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function parseCheckpoint(line: string): CheckpointLine | undefined {
  // Cutting the version from the text is much cheaper than taking it out of the object.
  const fields = parseObject(line.startsWith(LINE_START) ? `{${line.slice(LINE_START.length)}` : line) ?? {};
  const isWhole =
    typeof fields.checkpointId === 'string' &&
    typeof fields.seq === 'number' &&
    BOUNDARIES.some((name) => name === fields.boundary);
  return isWhole ? (fields as unknown as CheckpointLine) : undefined;
}

const toLines = (records: readonly object[]): string =>
  records.map((record) => `${toJson({ v: FORMAT_VERSION, ...record })}\n`).join('');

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

  async folderNames(): Promise<string[]> {
    const names: string[] = [];
    for await (const { name } of await opendir(this.#storeDir, { bufferSize: 512 })) {
      if (!name.startsWith('.')) names.push(name);
    }
    return names;
  }

  /** Everything in a folder that looks like a hash. It does not parse, so a damaged record keeps its content. */
  *hashesIn(folderName: string): Generator<string> {
    for (const name of [RUN, CHECKPOINTS]) {
      for (const [hash] of (readText(join(this.#storeDir, folderName, name)) ?? '').matchAll(HASH)) yield hash;
    }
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
      const header = parseCheckpoint(line);
      if (header) headers.push(Object.assign(header, { index: headers.length }));
      else this.#warn(`Line ${at + 1} of ${path} is damaged, so that checkpoint is left out.`);
    });
    return headers;
  }

  /** One checkpoint, without parsing the others. Undefined if the last line that has its id is another's. */
  findCheckpoint(runId: string, checkpointId: string): CheckpointLine | undefined {
    const bytes = readBytes(join(this.folderOf(runId), CHECKPOINTS));
    const at = bytes?.lastIndexOf(`"checkpointId":${JSON.stringify(checkpointId)}`) ?? -1;
    if (!bytes || at < 0) return undefined;
    const line = parseCheckpoint(bytes.toString('utf8', bytes.lastIndexOf('\n', at) + 1, bytes.indexOf('\n', at)));
    return line?.checkpointId === checkpointId ? line : undefined;
  }

  /** Appends the checkpoints, then replaces `run.json`. On a failure the appends are undone, so it can be tried again. */
  write(record: RunRecord, checkpoints: readonly CheckpointLine[], isNew: boolean): void {
    const folder = this.folderOf(record.run.runId);
    if (isNew && !existsSync(join(folder, RUN))) {
      // The run exists once its run.json does. Whatever an earlier try left here was never announced.
      mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
      writeFileSync(join(folder, CHECKPOINTS), toLines(checkpoints), { mode: OWNER_ONLY_FILE });
      writeFileSync(join(folder, LEDGER), toLines(ledgerOf(checkpoints)), { mode: OWNER_ONLY_FILE });
      this.writeRun(record);
      return;
    }
    const lengths = new Map<string, number>();
    try {
      for (const [name, records] of [
        [CHECKPOINTS, checkpoints],
        [LEDGER, ledgerOf(checkpoints)],
      ] as const) {
        if (records.length === 0) continue;
        const path = join(folder, name);
        lengths.set(path, sizeOf(path));
        appendLines(path, toLines(records));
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

  /** After a crash: adds what the ledger lacks. */
  mend(runId: string, checkpoints: readonly CheckpointLine[]): void {
    const path = join(this.folderOf(runId), LEDGER);
    const listed = new Set((readText(path) ?? '').split('\n').map((line) => parseObject(line)?.checkpointId));
    appendLines(path, toLines(ledgerOf(checkpoints).filter((entry) => !listed.has(entry.checkpointId))));
  }

  /** After a crash: removes a folder that never got its run.json. */
  discardUnborn(runId: string): void {
    const folder = this.folderOf(runId);
    if (!existsSync(join(folder, RUN))) rmSync(folder, { recursive: true, force: true });
  }

  bytesOf(runId: string): number {
    const folder = this.folderOf(runId);
    return sizeOf(join(folder, RUN)) + sizeOf(join(folder, CHECKPOINTS)) + sizeOf(join(folder, LEDGER));
  }
}
