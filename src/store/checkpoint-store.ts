import { z } from 'zod';
import { expandHome } from '../client/local/addresses.ts';
import type { Checkpoint, CheckpointInput, ExpandedContext, ToolCallRecord } from '../model/checkpoint.ts';
import { invalidInput, UserError, validate } from '../model/errors.ts';
import { snapshot } from '../model/json.ts';
import { type DebugRun, RUN_MODES, RUN_STATUSES } from '../model/run.ts';
import { plainCheckpointWrite } from '../recording/checkpoint-write.ts';
import type { Write, WriteSink } from '../recording/write.ts';
import { optionsSchema } from '../settings.ts';
import { defaultLogger, type Logger } from '../util/logger.ts';
import type { ChangeFeed } from './contracts/change-feed.ts';
import type { ExperimentStore } from './contracts/experiments.ts';
import type { ProblemStore } from './contracts/problems.ts';
import type { StoreReader } from './contracts/reader.ts';
import type { TextSearch } from './contracts/search.ts';
import type { Backend } from './contracts/store.ts';
import type { Upkeep } from './contracts/upkeep.ts';
import type { DiskBackend, DiskOptions } from './disk/disk-backend.ts';
import { openExperiments } from './disk/experiments/disk-experiments.ts';
import { openSnapshots } from './disk/extensions.ts';
import { type BackendLease, leaseBackend } from './disk/shared-backends.ts';
import type { FileArchive } from './file-store.ts';
import { NO_EXPERIMENTS, NO_FILES } from './gateway-only.ts';
import { expandContext, withContent } from './reading.ts';

export interface StoreOptions {
  storeDir?: string;
  maxRuns?: number;
  logger?: Logger;
}

const runSchema = z.looseObject({
  runId: z
    .string()
    .min(1)
    .refine((id) => id.isWellFormed() && !id.includes('\0'), 'must be well-formed text with no NUL'),
  mode: z.enum(RUN_MODES),
  status: z.enum(RUN_STATUSES),
  startedAt: z.number(),
});

/** A null means left out. Checkpoints and the ledger have files of their own, and come through `appendCheckpoint`. */
function metadataOf<Run extends Partial<DebugRun>>(run: Run): Run {
  const isEmptyList = (key: string, value: unknown): boolean => {
    if (!['checkpoints', 'toolLedger'].includes(key) || !Array.isArray(value)) return false;
    if (value.length === 0) return true;
    throw invalidInput(key, 'a run holds only metadata; add its steps with appendCheckpoint');
  };
  const entries = Object.entries(snapshot(run)).filter(([key, value]) => !isEmptyList(key, value));
  return Object.fromEntries(entries.map(([key, value]) => [key, value ?? undefined])) as Run;
}

function ledgerOf(checkpoints: readonly Checkpoint[]): ToolCallRecord[] {
  return checkpoints
    .filter((checkpoint) => checkpoint.boundary === 'after_tool_call')
    .map(
      ({ toolCallId, toolName = '', args, result, isError, durationMs, origin, parentToolCallId, checkpointId }) => ({
        toolCallId,
        toolName,
        args,
        result,
        isError,
        durationMs,
        origin,
        parentToolCallId,
        checkpointId,
      }),
    );
}

/** Runs and their checkpoints. A write has been made when its promise resolves, and a read sees every earlier write. */
export class CheckpointStore {
  readonly storeDir: string;
  readonly #heldWrites: (() => Promise<void> | undefined)[] = [];
  readonly #options: DiskOptions;
  readonly #openFleet: (() => Promise<Backend>) | undefined;
  #lease: BackendLease | undefined;
  #opening: Promise<Backend> | undefined;
  #fleet: Backend | undefined;

  constructor(options?: StoreOptions);
  /** @internal With `openFleet`, the runs are in a fleet's database, and `storeDir` holds none. */
  constructor(options: StoreOptions, openFleet: (() => Promise<Backend>) | undefined);
  constructor({ logger = defaultLogger, storeDir, maxRuns }: StoreOptions = {}, openFleet?: () => Promise<Backend>) {
    this.#openFleet = openFleet;
    const settings = validate(optionsSchema, { storeDir, maxRuns }, 'options');
    this.storeDir = expandHome(settings.storeDir);
    this.#options = { storeDir: this.storeDir, maxRuns: settings.maxRuns, logger };
  }

  /** @internal Whether the runs are in a fleet's database. */
  get isFleet(): boolean {
    return this.#openFleet !== undefined;
  }

  /** Opens the folder, making it if need be, and closes the runs that a crash left open. */
  async init(): Promise<void> {
    if (this.#openFleet) return this.#initFleet(this.#openFleet);
    this.#lease ??= leaseBackend(this.#options);
    try {
      await this.#lease.backend.ready;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async #initFleet(open: () => Promise<Backend>): Promise<void> {
    this.#opening ??= open();
    const opening = this.#opening;
    const backend = await opening.catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    });
    if (this.#opening === opening) this.#fleet = backend;
  }

  /** Writes what waits, and lets other processes have the folder. */
  async close(): Promise<void> {
    const lease = this.#lease;
    this.#lease = undefined;
    const opening = this.#opening;
    this.#opening = undefined;
    this.#fleet = undefined;
    await lease?.release();
    await opening?.then(
      (backend) => backend.close(),
      () => {},
    );
  }

  /** @internal */
  get isOpen(): boolean {
    return this.#lease !== undefined || this.#fleet !== undefined;
  }

  /** @internal */
  get writer(): WriteSink {
    return this.#backend.writer;
  }

  /** @internal */
  get reader(): StoreReader {
    return this.#backend.reader;
  }

  /** @internal */
  get changes(): ChangeFeed {
    return this.#backend.changes;
  }

  /** @internal */
  get textSearch(): TextSearch {
    return this.#backend.textSearch;
  }

  /** @internal */
  get upkeep(): Upkeep {
    return this.#backend.upkeep;
  }

  /** @internal */
  get problems(): ProblemStore {
    return this.#backend.problems;
  }

  /** @internal */
  get files(): FileArchive {
    return this.isFleet ? NO_FILES : this.#disk.extensions.get(openSnapshots);
  }

  /** @internal */
  get experiments(): ExperimentStore {
    return this.isFleet ? NO_EXPERIMENTS : this.#disk.extensions.get(openExperiments);
  }

  get #backend(): Backend {
    return this.#fleet ?? this.#disk;
  }

  get #disk(): DiskBackend {
    if (!this.#lease) throw new UserError('UNAVAILABLE', 'The store is not open: call init() first.');
    return this.#lease.backend;
  }

  /** @internal */
  awaitBeforeReading(heldWrites: () => Promise<void> | undefined): void {
    this.#heldWrites.push(heldWrites);
  }

  /** @internal The reader, once it shows every earlier write. */
  async current(): Promise<StoreReader> {
    await Promise.all(this.#heldWrites.map((heldWrites) => heldWrites()));
    const { writer, reader } = this;
    await writer.settled();
    return reader;
  }

  async saveRun(run: DebugRun): Promise<void> {
    validate(runSchema, run, 'run');
    await this.#write({ runId: run.runId, run: metadataOf(run) });
  }

  async updateRun(runId: string, patch: Partial<DebugRun>): Promise<void> {
    const { runId: _fixed, ...changes } = metadataOf(patch);
    validate(runSchema.partial(), changes, 'patch');
    await this.#write({ runId, patch: changes });
  }

  async appendCheckpoint(checkpoint: CheckpointInput): Promise<void> {
    await this.#write(plainCheckpointWrite(checkpoint));
  }

  #write(write: Write): Promise<void> {
    return new Promise((resolve, reject) => {
      this.writer.write({ ...write, done: (error) => (error ? reject(error) : resolve()) });
    });
  }

  async getRun(runId: string): Promise<DebugRun | undefined> {
    const [run] = await (await this.current()).runs([runId]);
    return run && snapshot(run);
  }

  /** Newest `startedAt` first. */
  async listRuns(limit?: number): Promise<DebugRun[]> {
    validate(z.number().int().nonnegative().optional(), limit, 'limit');
    const [runs = []] = await (await this.current()).query([{ limit }]);
    return runs.map(snapshot);
  }

  /** In order, each with its own step's content. Empty for an unknown run. */
  async getCheckpoints(runId: string): Promise<Checkpoint[]> {
    const reader = await this.current();
    return this.#reading(runId, async () => {
      const [headers = []] = await reader.headers([runId]);
      return withContent(reader, headers.map(snapshot));
    });
  }

  /** The run's finished tool calls, in the order in which they finished. */
  async getToolLedger(runId: string): Promise<ToolCallRecord[]> {
    return ledgerOf(await this.getCheckpoints(runId));
  }

  /** The whole conversation at a checkpoint, or undefined if there is no such checkpoint. */
  async getContext(checkpointId: string): Promise<ExpandedContext | undefined> {
    const reader = await this.current();
    const [runId] = await reader.locate([checkpointId]);
    if (runId === undefined) return undefined;
    return this.#reading(runId, async () => {
      const [ref] = await reader.contextRefs([checkpointId]);
      return ref && expandContext(reader, ref);
    });
  }

  /** If the run is deleted meanwhile, the read sees all of it or none. */
  #reading<T>(runId: string, read: () => Promise<T>): Promise<T> {
    const release = this.upkeep.holdContent(runId);
    return read().finally(release);
  }
}
