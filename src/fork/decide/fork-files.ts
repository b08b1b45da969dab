import { backgroundIdOf } from '../../model/openclaw-results.ts';
import type { Snapshot } from '../../model/workspace.ts';
import { type Answer, reuseOf } from '../answers/answer.ts';
import type { ForkPoint } from '../prepare/fork-point.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { changedFiles, type KnownCall, type LedgerRecord, type RecordedBatch, recordedCall } from './known-call.ts';

export interface AnsweredCall extends Answer {
  readonly call: KnownCall;
}

const NOT_IN_COPY = "it changed files in the recording, and the fork's copy lacks those changes";
const NOT_APPLIED = 'A call that changes files was answered without running, so its changes are missing.';
const LACKS_CHANGE = 'A change that was made between two turns is missing.';

/**
 * The files that a fork has. A recorded result holds when its call and the files before it are the fork's: it is then
 * reused, and the files move on as they did in the recording. Any other isolated call has to run.
 */
export class ForkFiles {
  /** Undefined where the files were not recorded, and in a plan once a tool would have run. */
  snapshot: Snapshot | undefined;
  /** Why the fork's files may lack what the calls before the fork point did. */
  readonly doubt: string | undefined;
  /** Whether every batch so far was the recorded one, on the recorded files. */
  repeatsRecording: boolean;
  /** A tool has run whose changes a snapshot may not show: to ignored folders, or from the background. */
  hasUnseenChanges = false;
  readonly #fork: PreparedFork;
  readonly #inherited: Set<LedgerRecord>;
  /** The recorded batch that comes next, for as long as the fork has repeated every one. */
  #nextPosition: number | undefined;
  /** A late scan shows what later calls did. After a batch that wrote nothing, a fork that goes its own way has these files. */
  #beforeLateScan: Snapshot | undefined;

  constructor(fork: PreparedFork) {
    this.#fork = fork;
    this.#inherited = new Set(fork.records.inherited);
    this.snapshot = fork.files;
    const next = fork.records.reusable[0]?.batch;
    this.repeatsRecording = fork.files === fork.forkPoint.at.workspace;
    this.#nextPosition = this.repeatsRecording ? next?.position : undefined;
    // No snapshot is taken between two calls of a batch, so those on either side have to tell.
    if (!next?.records.some((record) => this.#inherited.has(record)) || !fork.files || !changedFiles(next)) return;
    const writers = next.records.filter((record) => this.#wroteFiles(record));
    const done = writers.filter((record) => this.#inherited.has(record)).length;
    if (this.repeatsRecording) this.snapshot = done > 0 && done === writers.length ? next.filesAfter : next.filesBefore;
    if (done > 0 && (done < writers.length || !this.repeatsRecording)) {
      this.doubt =
        'the fork point lies between calls that changed files together, so the changes of those before it are missing';
    }
  }

  /** The hash of the files, if nothing else can have changed. */
  get certainTree(): string | undefined {
    return this.hasUnseenChanges || this.snapshot?.inexact !== undefined ? undefined : this.snapshot?.tree;
  }

  /** Gives a batch's final answers, in which isolated calls whose recorded results hold are reused. Moves the files on. */
  settle<Call extends AnsweredCall>(decisions: readonly Call[]): Call[] {
    if (decisions.length === 0) return [];
    const answered = decisions.filter(({ action }) => action !== 'deny');
    const writers = answered.filter((decision) => this.#mayWriteFiles(decision));
    const batch = (writers[0] ?? answered[0])?.match?.record?.batch;
    const followed = batch && this.#canFollow(batch, writers) ? batch : undefined;

    const isolated = decisions.filter(({ action }) => action === 'isolate');
    const holds = (decision: AnsweredCall): boolean =>
      !this.#needsProcess(decision, followed) &&
      !this.#lacksUnseenChange(decision) &&
      ((followed && decision.match?.record?.batch === followed) ||
        (writers.length === 0 && this.#holdsAlone(decision)));
    // The calls of a batch may depend on each other, so where one that writes is about, they all run or none does.
    const held = new Set(writers.length > 0 && !isolated.every(holds) ? [] : isolated.filter(holds));
    const isReused = (decision: Call): boolean => decision.action === 'reuse' || held.has(decision);

    const movesOn = followed && writers.every(isReused) ? followed : undefined;
    const isWhole = movesOn && decisions.every((each) => isReused(each) && each.match?.record?.batch === movesOn);
    this.#nextPosition = isWhole && movesOn.position === this.#nextPosition ? movesOn.position + 1 : undefined;
    this.repeatsRecording = this.#nextPosition !== undefined;
    const isolates = this.#fork.isolation !== undefined;
    // A mock under isolation is the user's word that nothing else happened.
    const unapplied = new Set(
      movesOn ? [] : writers.filter((each) => isReused(each) || (each.action === 'mock' && !isolates)),
    );
    const known = this.#beforeLateScan ?? this.snapshot;
    this.#beforeLateScan = writers.length === 0 && movesOn?.filesAfter?.inexact !== undefined ? known : undefined;
    this.snapshot = movesOn ? movesOn.filesAfter : known;
    if (unapplied.size > 0 && this.snapshot) this.snapshot = { ...this.snapshot, inexact: NOT_APPLIED };

    return decisions.map((decision) => {
      const { match, call, basis } = decision;
      if (!match || !isReused(decision)) return decision;
      const doubt = held.has(decision) && !call.reads.outside ? undefined : match.stale;
      const stale = doubt ?? (isolates && unapplied.has(decision) ? NOT_IN_COPY : undefined);
      return { ...decision, ...reuseOf({ ...match, stale }, held.has(decision) ? 'reused' : basis) };
    });
  }

  /** Takes the files after calls have run. Undefined where they cannot be told. */
  ran(decisions: readonly AnsweredCall[], files: Snapshot | undefined): void {
    const isSeen = ({ call }: AnsweredCall): boolean =>
      call.writes.files.length === 0 || (call.kind === 'file' && files?.tree !== this.snapshot?.tree);
    if (!decisions.every(isSeen)) this.hasUnseenChanges = true;
    const inexact = files?.inexact ?? (this.#fork.isolation && this.snapshot?.inexact);
    this.#beforeLateScan = undefined;
    this.snapshot = files && { tree: files.tree, ...(inexact !== undefined && { inexact }) };
  }

  /** Says whether the fork's files lack a change that was made between the two turns. */
  enterTurn(previous: ForkPoint, next: ForkPoint): boolean {
    const [left, found] = [previous.checkpoints.at(-1)?.workspace, next.at.workspace];
    if (this.snapshot && left?.tree === this.snapshot.tree) {
      this.#beforeLateScan = undefined;
      this.snapshot = found ?? this.snapshot;
      return false;
    }
    const lacksChange = left !== undefined && left.tree !== found?.tree;
    // A private copy is what it is, but results that are reused stand for the user's files.
    if (lacksChange && this.snapshot && !this.#fork.isolation)
      this.snapshot = { ...this.snapshot, inexact: LACKS_CHANGE };
    return lacksChange;
  }

  #wroteFiles(record: LedgerRecord): boolean {
    return recordedCall(record, this.#fork.describe).writes.files.length > 0;
  }

  #mayWriteFiles({ action, call, match }: AnsweredCall): boolean {
    const record = match?.record;
    const goesAsRecorded =
      action === 'reuse' || action === 'mock' || (action === 'isolate' && this.#startsAlike(record?.batch));
    return record && goesAsRecorded ? this.#wroteFiles(record) : call.writes.files.length > 0;
  }

  #startsAlike(batch: RecordedBatch | undefined): boolean {
    if (!batch?.filesBefore || !batch.filesAfter) return false;
    if (batch.position === this.#nextPosition) return true;
    const isExact = batch.filesBefore.inexact === undefined && batch.filesAfter.inexact === undefined;
    return isExact && batch.filesBefore.tree === this.certainTree;
  }

  /** Whether the fork's calls that write files are those of the batch, on the same files. */
  #canFollow(batch: RecordedBatch, writers: readonly AnsweredCall[]): boolean {
    const isCutShort = batch.position === this.#nextPosition;
    const recorded = batch.records.filter(
      (record) => !(isCutShort && this.#inherited.has(record)) && this.#wroteFiles(record),
    );
    const isSame = ({ action, match }: AnsweredCall, at: number): boolean =>
      (action === 'reuse' || action === 'isolate') && match?.record === recorded[at];
    return this.#startsAlike(batch) && writers.length === recorded.length && writers.every(isSame);
  }

  #holdsAlone({ match }: AnsweredCall): boolean {
    const batch = match?.record?.batch;
    return batch !== undefined && !changedFiles(batch) && this.#startsAlike(batch);
  }

  /** On equal snapshots, a result of the files is stale only for a skipped call whose writes they may not show. */
  #lacksUnseenChange({ call, match }: AnsweredCall): boolean {
    return match?.stale !== undefined && !call.reads.outside && match.record?.batch?.position !== this.#nextPosition;
  }

  /** A reused command leaves no process to ask later, so one that went to the background is reused only in a plain repeat. */
  #needsProcess({ call, match }: AnsweredCall, followed: RecordedBatch | undefined): boolean {
    const concernsProcess = call.needsProcess === true || backgroundIdOf(match?.result) !== undefined;
    return concernsProcess && (followed === undefined || followed.position !== this.#nextPosition);
  }
}
