import { UserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import { type Content, hashOf } from '../recording/content.ts';
import { RunWriter } from '../recording/run-writer.ts';
import type { NewCheckpoint, Write } from '../recording/write.ts';
import type { StoreBackend } from '../store/backend.ts';
import { createPacer } from '../util/pacer.ts';
import type { RunClaims, RunSink, StoredParts } from './format.ts';
import { importedRunId } from './ids.ts';
import { inMib } from './limits.ts';
import type { Warnings } from './warnings.ts';

/** What the store spends on a run's folder and index row, and on a link of a conversation. */
const RUN_BYTES = 1024;
const LINK_BYTES = 64;

export interface RunPlan {
  runId: string;
  startedAt: number;
  /** False where the store has all of the run. */
  isWanted: boolean;
  alreadyStored: number;
  bytes: number;
  pinned?: boolean;
}

export interface Quota {
  limit: number;
  used: number;
}

/** A RunWriter only ever calls `write`. */
export const writerInto = (write: (write: Write) => void, run: DebugRun, alreadyStored = 0): RunWriter =>
  new RunWriter({ write }, run, alreadyStored);

/** Leaves out times and the system prompt, which a later bundle of the same session may have lost. */
const fingerprintOf = ({ boundary, refs, context, toolCallId }: NewCheckpoint): string =>
  hashOf([boundary, context?.messages, toolCallId, refs?.prompt, refs?.output, refs?.args, refs?.result].join());

/** A dry run. It stores nothing, and finds each run's id, what the store lacks of it, and whether that fits the quota. */
export class Planner implements RunSink {
  readonly plans: RunPlan[] = [];
  readonly #backend: StoreBackend;
  readonly #quota: Quota;
  readonly #warnings: Warnings;
  readonly #pacer = createPacer();
  /** A digest of the steps planned under each id. */
  readonly #claimed = new Map<string, string>();
  #addedBytes = 0;
  #run = { runId: '', startedAt: 0, bytes: 0, steps: [] as string[], outcome: {} as Partial<DebugRun> };

  constructor(backend: StoreBackend, quota: Quota, warnings: Warnings) {
    this.#backend = backend;
    this.#quota = quota;
    this.#warnings = warnings;
  }

  open(identity: unknown[], { startedAt }: RunClaims): RunWriter {
    const runId = importedRunId(identity);
    this.#run = { runId, startedAt, bytes: RUN_BYTES, steps: [], outcome: {} };
    return writerInto((write) => this.#measure(write), { runId, mode: 'import', status: 'running', startedAt });
  }

  /** Counts the parts and lets go of them, as the store would. */
  keep({ contents = [], conversation }: StoredParts): void {
    for (const content of contents) this.#count(content);
    for (let link = conversation; link?.unstored; ) {
      const { parent, message } = link.unstored;
      this.#count(message);
      this.#run.bytes += LINK_BYTES;
      link.unstored = undefined;
      link = parent;
    }
  }

  pace(): Promise<void> | undefined {
    return this.#pacer();
  }

  async close(): Promise<string> {
    const plan = await this.#place();
    this.plans.push(plan);
    const { limit, used } = this.#quota;
    if (this.#addedBytes > 0 && used + this.#addedBytes > limit) {
      throw new UserError(
        'QUOTA_EXCEEDED',
        `Imported runs take ${inMib(used)} of their quota of ${inMib(limit)}, and this file needs at least ` +
          `${inMib(this.#addedBytes)} more. Delete some, or raise importQuotaMb. Nothing was imported.`,
      );
    }
    return plan.runId;
  }

  #count(content: Content): void {
    this.#run.bytes += Buffer.byteLength(content.json ?? '');
    content.json = undefined;
  }

  #measure(write: Write): void {
    this.keep(write);
    const { checkpoint, patch } = write;
    if (patch?.status) this.#run.outcome = patch;
    if (patch && !checkpoint) this.#run.bytes += JSON.stringify(patch).length;
    if (!checkpoint) return;
    this.#run.steps.push(fingerprintOf(checkpoint));
    this.#run.bytes += JSON.stringify(checkpoint).length;
  }

  /** Stored steps are never rewritten, so a turn that went another way under the same identity gets a further id. */
  async #place(): Promise<RunPlan> {
    const { steps, bytes, outcome, startedAt } = this.#run;
    const digest = hashOf(steps.join());
    let rival: string | undefined;
    for (let { runId } = this.#run; ; ) {
      const claim = this.#claimed.get(runId);
      if (claim === digest) return { runId, startedAt, isWanted: false, alreadyStored: 0, bytes };
      const [stored] = await this.#backend.runs([runId]);
      const [headers = []] = stored ? await this.#backend.headers([runId]) : [];
      const parting = headers.findIndex((header, at) => at < steps.length && fingerprintOf(header) !== steps[at]);
      if (claim || parting >= 0 || (stored && stored.mode !== 'import')) {
        rival = runId;
        runId = importedRunId([runId, parting >= 0 ? steps[parting] : digest]);
        continue;
      }
      this.#claimed.set(runId, digest);
      if (rival && !stored) this.#warnings.add(`${runId} is another version of ${rival}: their steps differ.`);
      const isOpen = stored?.status === 'running' || stored?.status === 'interrupted';
      const lacksEnd = isOpen && (stored.status !== outcome.status || stored.error !== outcome.error);
      const isWanted = !stored || steps.length > headers.length || (steps.length === headers.length && lacksEnd);
      const counted = stored?.import?.bytes ?? 0;
      if (isWanted) this.#addedBytes += Math.max(0, bytes - counted);
      const plan = { runId, startedAt, isWanted, alreadyStored: headers.length, bytes: Math.max(bytes, counted) };
      return stored?.pinned ? { ...plan, pinned: true } : plan;
    }
  }
}
