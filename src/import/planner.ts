import type { DebugRun } from '../model/run.ts';
import { hashOf } from '../recording/content.ts';
import { RunWriter } from '../recording/run-writer.ts';
import type { NewCheckpoint, Write } from '../recording/write.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import type { StoredObject } from '../store/file-store.ts';
import { createPacer } from '../util/pacer.ts';
import {
  type Identity,
  importedRunId,
  type RunClaims,
  type RunSink,
  type StoredParts,
  type Warnings,
} from './format.ts';
import { type Quota, RunSize, requireRoom, sizeOfFiles } from './quota.ts';
import { recordingOf } from './recorded-turns.ts';

export interface RunPlan {
  runId: string;
  startedAt: number;
  /** False where the store has all of the run. */
  isWanted: boolean;
  /** The store has none of it, and is to get none. */
  isLeftOut?: boolean;
  /** It is left out because the gateway has recorded it, as the run `runId`. */
  wasRecorded?: boolean;
  alreadyStored: number;
  bytes: number;
  /** What was noted on the stored run here, and has to outlast its growth. */
  marks?: Pick<DebugRun, 'pinned' | 'tracedCheckpoints'>;
}

/** Whether a turn of the file is to be passed over. */
export type LeavesOut = (turn: RunClaims) => Promise<boolean>;

interface PlannerParts {
  reader: StoreReader;
  /** Keeps a run from being deleted until the import ends, so that its plan stays true. */
  hold(runId: string): void;
  quota: Quota;
  warnings: Warnings;
  leavesOut?: LeavesOut;
  /** Whose transcript this is, where the host says so. */
  sessionKey?: string;
}

/** A run of the file, as the dry run wrote it. */
interface Draft {
  runId: string;
  claims: RunClaims;
  size: RunSize;
  /** The fingerprint of each checkpoint. */
  steps: string[];
  outcome: Partial<DebugRun>;
}

const newDraft = (runId: string, claims: RunClaims): Draft => ({
  runId,
  claims,
  size: new RunSize(),
  steps: [],
  outcome: {},
});

/** Leaves out times and the system prompt, which a later bundle of the same session may have lost. */
const fingerprintOf = ({ boundary, refs, context, toolCallId }: NewCheckpoint): string =>
  hashOf([boundary, context?.messages, toolCallId, refs?.prompt, refs?.output, refs?.args, refs?.result].join());

/** Whether the file knows more of how a run ended than the store does. */
function lacksEnding(stored: DebugRun, outcome: Partial<DebugRun>): boolean {
  const isOpen = stored.status === 'running' || stored.status === 'interrupted';
  if (isOpen && (stored.status !== outcome.status || stored.error !== outcome.error)) return true;
  return (outcome.deliveries?.length ?? 0) > (stored.deliveries?.length ?? 0);
}

/** A dry run. It stores nothing, and finds each run's id, what the store lacks of it, and whether that fits the quota. */
export class Planner implements RunSink {
  readonly plans: RunPlan[] = [];
  readonly #parts: PlannerParts;
  readonly #pacer = createPacer();
  /** A digest of the steps planned under each id. */
  readonly #claimed = new Map<string, string>();
  #addedBytes = 0;
  /** Runs share files and history, so what came with a run that is not stored now counts for the next new one. */
  #uncountedBytes = 0;
  #draft = newDraft('', { format: 'transcript', startedAt: 0 });

  constructor(parts: PlannerParts) {
    this.#parts = parts;
  }

  open(identity: Identity, claims: RunClaims): RunWriter {
    const runId = importedRunId(identity);
    this.#draft = newDraft(runId, claims);
    const run: DebugRun = { runId, mode: 'import', status: 'running', startedAt: claims.startedAt };
    return new RunWriter({ write: (write) => this.#note(write) }, run);
  }

  keep(parts: StoredParts): void {
    this.#draft.size.addParts(parts);
  }

  async keepFiles(objects: readonly StoredObject[]): Promise<void> {
    this.#uncountedBytes += sizeOfFiles(objects);
  }

  pace(): Promise<void> | undefined {
    return this.#pacer();
  }

  async close(): Promise<string> {
    const plan = await this.#plan();
    this.plans.push(plan);
    requireRoom(this.#parts.quota, this.#addedBytes);
    return plan.runId;
  }

  #note(write: Write): void {
    const { checkpoint, patch } = write;
    const draft = this.#draft;
    this.keep(write);
    if (patch?.status) draft.outcome = patch;
    if (patch && (patch.status || !checkpoint)) draft.size.addToRecord(patch);
    if (!checkpoint) return;
    draft.steps.push(fingerprintOf(checkpoint));
    draft.size.addCheckpoint(checkpoint);
  }

  async #stored(runId: string): Promise<DebugRun | undefined> {
    this.#parts.hold(runId);
    return (await this.#parts.reader.runs([runId]))[0];
  }

  /** How many checkpoints a stored run has, and the first that differs from the draft's, or -1. */
  async #compareWith(stored: DebugRun | undefined): Promise<{ length: number; parting: number }> {
    const { steps } = this.#draft;
    const [headers = []] = stored ? await this.#parts.reader.headers([stored.runId]) : [];
    const parting = headers.findIndex((header, at) => at < steps.length && fingerprintOf(header) !== steps[at]);
    return { length: headers.length, parting };
  }

  /** Stored steps are never rewritten, so a turn that went another way under the same identity gets a further id. */
  async #plan(): Promise<RunPlan> {
    const { steps, size, outcome, claims } = this.#draft;
    const { startedAt } = claims;
    const { reader, sessionKey, leavesOut } = this.#parts;
    const recorded = await recordingOf(reader, claims, outcome.endedAt ?? startedAt, sessionKey);
    if (recorded || (await leavesOut?.(claims))) {
      this.#uncountedBytes += size.contentBytes;
      const { runId } = recorded ?? this.#draft;
      return {
        runId,
        startedAt,
        isWanted: false,
        isLeftOut: true,
        wasRecorded: !!recorded,
        alreadyStored: 0,
        bytes: 0,
      };
    }
    const digest = hashOf(steps.join());
    let rival: string | undefined;
    for (let { runId } = this.#draft; ; ) {
      const claim = this.#claimed.get(runId);
      if (claim === digest) return { runId, startedAt, isWanted: false, alreadyStored: 0, bytes: 0 };
      const stored = await this.#stored(runId);
      const { length, parting } = await this.#compareWith(stored);
      if (claim || parting >= 0 || (stored && stored.mode !== 'import')) {
        rival = runId;
        runId = importedRunId([runId, parting >= 0 ? steps[parting] : digest]);
        continue;
      }
      this.#claimed.set(runId, digest);
      if (rival && !stored) this.#parts.warnings.add(`${runId} is another version of ${rival}: their steps differ.`);
      const isWanted = !stored || steps.length > length || (steps.length === length && lacksEnding(stored, outcome));
      const counted = stored?.import?.bytes ?? 0;
      const bytes = Math.max(size.bytes + this.#uncountedBytes, counted);
      if (isWanted) {
        this.#addedBytes += bytes - counted;
        this.#uncountedBytes = 0;
      }
      const marks = { pinned: stored?.pinned || undefined, tracedCheckpoints: stored?.tracedCheckpoints };
      return { runId, startedAt, isWanted, alreadyStored: length, bytes, marks };
    }
  }
}
