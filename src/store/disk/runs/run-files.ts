import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import { systemCodeOf } from '../../../model/errors.ts';
import { parseObject } from '../../../model/json.ts';
import type { DebugRun } from '../../../model/run.ts';
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, replaceFile } from '../../../util/private-files.ts';
import { isCurrent, type ReadValue, upgradeCheckpoint, upgradeRun } from '../../upgrade.ts';
import type { Pause } from '../background.ts';
import { appendLines, folderNameOf, readTail, sizeOf } from '../layout.ts';
import {
  type CheckpointLine,
  checkpointLines,
  ledgerLines,
  lineParser,
  type Pack,
  type ParsedLine,
  plainLine,
  type ReadPack,
} from './lines.ts';

export const RUN_FILE = 'run.json';
const CHECKPOINTS = 'checkpoints.jsonl';
const LEDGER = 'tool-ledger.jsonl';
const TAIL_BYTES = 16 * 1024;
const HASH = /(?<=")[\w-]{22}(?=")/g;
const PACK = /(?<="pack":")[\w-]{22}(?=")/g;

/** A run and the sequence number of its last change. */
export interface RunRecord {
  run: DebugRun;
  seq: number;
}

/** The current text for a file that an earlier release wrote. */
export interface Rewrite {
  path: string;
  text: string;
  /** False once the file has been written to or deleted. */
  isUpToDate(): boolean;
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

/**
 * The three files in each run's folder. A damaged record is skipped with a warning, and left as it is. An old one is
 * given in its current form.
 */
export class RunFiles {
  readonly #storeDir: string;
  readonly #warn: (message: string) => void;
  readonly #readPack: ReadPack;
  readonly #readValue: ReadValue = (hash) => {
    const json = this.#readPack(hash);
    return json === undefined ? undefined : JSON.parse(json);
  };

  constructor(storeDir: string, warn: (message: string) => void, readPack: ReadPack) {
    this.#readPack = readPack;
    this.#storeDir = storeDir;
    this.#warn = warn;
  }

  folderOf(runId: string): string {
    return join(this.#storeDir, folderNameOf(runId));
  }

  has(runId: string): boolean {
    return existsSync(this.folderOf(runId));
  }

  hasFolder(name: string): boolean {
    return existsSync(join(this.#storeDir, name));
  }

  async folderNames(): Promise<string[]> {
    const names: string[] = [];
    for await (const { name } of await opendir(this.#storeDir, { bufferSize: 512 })) {
      if (!name.startsWith('.')) names.push(name);
    }
    return names;
  }

  /** Everything in a folder and its packs that looks like a hash. It does not parse, so a damaged record keeps its content. */
  *hashesIn(folderName: string): Generator<string> {
    const texts = [RUN_FILE, CHECKPOINTS].map((name) => readText(join(this.#storeDir, folderName, name)) ?? '');
    for (const pack of new Set(texts[1]?.match(PACK))) texts.push(this.#readPack(pack) ?? '');
    for (const text of texts) for (const [hash] of text.matchAll(HASH)) yield hash;
  }

  readRun(runId: string): RunRecord | undefined {
    const record = this.readRunIn(folderNameOf(runId));
    // On a file system that ignores case, the folder may be another run's.
    return record?.run.runId === runId ? record : undefined;
  }

  readRunIn(folderName: string): RunRecord | undefined {
    const path = join(this.#storeDir, folderName, RUN_FILE);
    const text = readText(path);
    if (text === undefined) return undefined;
    const { v: version, seq, ...run } = parseObject(text) ?? {};
    if (typeof run.runId === 'string' && 'startedAt' in run && 'mode' in run) {
      const stored = run as unknown as DebugRun;
      return {
        run: isCurrent(version) ? stored : upgradeRun(stored, this.#readValue),
        seq: typeof seq === 'number' ? seq : 0,
      };
    }
    this.#warn(`${path} is damaged, so that run is left out.`);
    return undefined;
  }

  #parser(runId: string): (line: string) => ParsedLine | undefined {
    const parse = lineParser(runId, this.#readPack);
    let run: DebugRun | undefined;
    return (line) => {
      const parsed = parse(line);
      if (!parsed?.isOld) return parsed;
      run ??= this.readRun(runId)?.run;
      return run && { ...parsed, checkpoint: upgradeCheckpoint(parsed.checkpoint, { run, read: this.#readValue }) };
    };
  }

  readCheckpoints(runId: string): CheckpointHeader[] {
    const path = join(this.folderOf(runId), CHECKPOINTS);
    const headers: CheckpointHeader[] = [];
    const parse = this.#parser(runId);
    (readText(path) ?? '').split('\n').forEach((line, at) => {
      if (line === '') return;
      const header = parse(line)?.checkpoint;
      if (header) headers.push(Object.assign(header, { index: headers.length }));
      else this.#warn(`Line ${at + 1} of ${path} is damaged, so that checkpoint is left out.`);
    });
    return headers;
  }

  /** One checkpoint, without parsing the others. Undefined if the last line that has its id is another's. */
  findCheckpoint(runId: string, checkpointId: string): CheckpointLine | undefined {
    const path = join(this.folderOf(runId), CHECKPOINTS);
    // It is mostly one of the last that is wanted.
    return (
      this.#findIn(readTail(path, TAIL_BYTES), runId, checkpointId) ??
      this.#findIn(readBytes(path), runId, checkpointId)
    );
  }

  #findIn(bytes: Buffer | undefined, runId: string, checkpointId: string): CheckpointLine | undefined {
    const at = bytes?.lastIndexOf(`"checkpointId":${JSON.stringify(checkpointId)}`) ?? -1;
    if (!bytes || at < 0) return undefined;
    const text = bytes.toString('utf8', bytes.lastIndexOf('\n', at) + 1, bytes.indexOf('\n', at));
    const line = this.#parser(runId)(text)?.checkpoint;
    return line?.checkpointId === checkpointId ? line : undefined;
  }

  /** Appends the checkpoints, then replaces `run.json`. On a failure the appends are undone, so it can be tried again. */
  write(record: RunRecord, checkpoints: readonly CheckpointLine[], isNew: boolean, pack?: Pack): void {
    const folder = this.folderOf(record.run.runId);
    if (isNew && !existsSync(join(folder, RUN_FILE))) {
      // The run exists once its run.json does. Whatever an earlier try left here was never announced.
      mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
      writeFileSync(join(folder, CHECKPOINTS), checkpointLines(checkpoints, pack), { mode: OWNER_ONLY_FILE });
      writeFileSync(join(folder, LEDGER), ledgerLines(checkpoints, pack), { mode: OWNER_ONLY_FILE });
      this.writeRun(record);
      return;
    }
    const lengths = new Map<string, number>();
    try {
      for (const [name, lines] of [
        [CHECKPOINTS, checkpointLines(checkpoints, pack)],
        [LEDGER, ledgerLines(checkpoints, pack)],
      ] as const) {
        if (lines === '') continue;
        const path = join(folder, name);
        lengths.set(path, sizeOf(path));
        appendLines(path, lines);
      }
      this.writeRun(record);
    } catch (error) {
      for (const [path, length] of lengths) if (sizeOf(path) > length) truncateSync(path, length);
      throw error;
    }
  }

  writeRun({ run, seq }: RunRecord): void {
    replaceFile(join(this.folderOf(run.runId), RUN_FILE), plainLine({ seq, ...run }));
  }

  /** Undefined if there is nothing to rewrite. */
  upgradedRun(runId: string): Rewrite | undefined {
    const path = join(this.folderOf(runId), RUN_FILE);
    const old = readText(path);
    const record = isCurrent(parseObject(old ?? '')?.v) ? undefined : this.readRun(runId);
    return (
      record && { path, text: plainLine({ seq: record.seq, ...record.run }), isUpToDate: () => readText(path) === old }
    );
  }

  /** The same. A packed line stays as it is, because written out it would be many times as long. */
  async upgradedCheckpoints(runId: string, pause: Pause): Promise<Rewrite | undefined> {
    const path = join(this.folderOf(runId), CHECKPOINTS);
    const bytes = readBytes(path);
    if (!bytes) return undefined;
    const old = bytes.toString();
    const parse = this.#parser(runId);
    const lines: string[] = [];
    for (const line of old.split(/(?<=\n)/)) {
      const parsed = parse(line);
      lines.push(parsed?.isOld && !parsed.isPacked ? plainLine(parsed.checkpoint) : line);
      await pause();
    }
    const text = lines.join('');
    return text === old ? undefined : { path, text, isUpToDate: () => readBytes(path)?.equals(bytes) === true };
  }

  /** After a crash: adds what the ledger lacks. */
  completeLedger(runId: string, checkpoints: readonly CheckpointLine[]): void {
    const path = join(this.folderOf(runId), LEDGER);
    const listed = new Set((readText(path) ?? '').split('\n').map((line) => parseObject(line)?.checkpointId));
    appendLines(path, ledgerLines(checkpoints.filter(({ checkpointId }) => !listed.has(checkpointId))));
  }

  /** After a crash: removes a folder that never got its run.json. */
  removeIfNeverWritten(runId: string): void {
    const folder = this.folderOf(runId);
    if (!existsSync(join(folder, RUN_FILE))) rmSync(folder, { recursive: true, force: true });
  }

  bytesOf(runId: string): number {
    const folder = this.folderOf(runId);
    return sizeOf(join(folder, RUN_FILE)) + sizeOf(join(folder, CHECKPOINTS)) + sizeOf(join(folder, LEDGER));
  }
}
