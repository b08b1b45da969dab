import { messageOf, UserError } from '../model/errors.ts';
import { defined } from '../model/json.ts';
import type { DebugRun } from '../model/run.ts';
import { RunWriter } from '../recording/run-writer.ts';
import type { Write } from '../recording/write.ts';
import type { Store } from '../store/contracts/store.ts';
import type { ObjectLease, StoredObject } from '../store/file-store.ts';
import { createPacer } from '../util/pacer.ts';
import type { Identity, RunClaims, RunSink, StoredParts } from './format.ts';
import { importedCheckpointId } from './format.ts';
import type { RunPlan } from './planner.ts';

/** How far an import may run ahead of the disk. Live runs share the queue, and wait behind it. */
const BACKLOG = { writes: 48, bytes: 256 * 1024 };

interface Destination extends Pick<Store, 'writer' | 'upkeep'> {
  /** Keeps a workspace's files until the checkpoints that name them are written. */
  lease: ObjectLease;
}

/** Carries out a Planner's plans. */
export class StoreSink implements RunSink {
  readonly #store: Destination;
  readonly #plans: Iterator<RunPlan, undefined>;
  readonly #pacer = createPacer();
  #plan: RunPlan | undefined;
  #checkpoints = 0;
  #backlog = { writes: 0, bytes: 0 };

  constructor(store: Destination, plans: RunPlan[]) {
    this.#store = store;
    this.#plans = plans.values();
  }

  open(
    _identity: Identity,
    { format, originalRunId, home, sender: _, promptText: __, ...facts }: RunClaims,
  ): RunWriter {
    const plan = this.#plans.next().value;
    if (!plan) throw new Error('The file gave more runs than were planned.');
    const { runId, bytes, marks, alreadyStored } = plan;
    this.#plan = plan;
    this.#checkpoints = alreadyStored;
    const origin = { format, originalRunId, importedAt: Date.now(), bytes, forAgentId: home?.agentId };
    const run: DebugRun = {
      ...facts,
      ...marks,
      workspaceDir: home?.workspaceDir,
      runId,
      mode: 'import',
      status: 'running',
      import: defined(origin),
    };
    // Later runs build on a stored run's conversation, so its content is still offered. The store keeps it once.
    const write = (change: Write): void => (plan.isWanted ? this.#write(change) : this.keep(change));
    return new RunWriter({ write }, defined(run), alreadyStored);
  }

  keep({ contents, conversation }: StoredParts): void {
    // No run would own it. A later run stores what it needs of it, as its history.
    if (this.#plan?.isLeftOut) return;
    this.#write({ runId: this.#plan?.runId ?? '', contents, conversation });
  }

  keepFiles(objects: readonly StoredObject[]): Promise<void> {
    return this.#store.lease.put(objects);
  }

  pace(): Promise<void> | undefined {
    const { writes, bytes } = this.#backlog;
    return writes > BACKLOG.writes || bytes > BACKLOG.bytes ? this.#catchUp() : this.#pacer();
  }

  async close(): Promise<string> {
    const runId = this.#plan?.runId ?? '';
    this.#plan = undefined;
    await this.pace();
    return runId;
  }

  /** Waits for the disk, and throws if it failed or the store was closed. */
  async flush(): Promise<void> {
    await this.#store.writer.settled();
    const fault = await this.#store.upkeep.status().then((status) => status.writeError, messageOf);
    if (fault === undefined) return;
    throw new UserError('UNAVAILABLE', `The import stopped part-way (${fault}). Import the file again to complete it.`);
  }

  /** Leaves no run open after a failure. */
  abandon(): void {
    if (!this.#plan?.isWanted) return;
    const patch = { status: 'interrupted', error: 'The import stopped before the end of this run.' } as const;
    this.#store.writer.write({ runId: this.#plan.runId, patch });
  }

  async #catchUp(): Promise<void> {
    this.#backlog = { writes: 0, bytes: 0 };
    await this.flush();
    // A batch is committed without yielding, so the next one must not follow at once.
    await this.#pacer();
  }

  #write(write: Write): void {
    if (write.checkpoint) write.checkpoint.checkpointId = importedCheckpointId(write.runId, this.#checkpoints++);
    const contents = [...(write.contents ?? []), write.conversation?.unstored?.message];
    const held = [...new Set(contents)].reduce((sum, content) => sum + (content?.json?.length ?? 0), 0);
    write.bytes = Math.max(write.bytes ?? 0, held);
    this.#backlog.writes += 1;
    this.#backlog.bytes += write.bytes;
    this.#store.writer.write(write);
  }
}
