import { isAbsolute } from 'node:path';
import { LimitError, type LimitHit } from '../../model/limit.ts';
import { backgroundIdOf } from '../../model/openclaw-results.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';
import type { DecidedCall } from '../decide/call-decider.ts';
import { ForkStop } from '../stop.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';

const NO_FILES = "The fork's files are not known here.";
const FROM_TODAY = "What was not recorded, such as ignored folders and large files, came from that day's workspace.";

/** A command that names a temporary or home folder, or leaves a job running. */
const LEAVES_WORKSPACE = /\/tmp\b|\bmktemp\b|\$\{?(HOME|TMPDIR)\b|~\/|(?<![&>|])&(?![&>])/;
/** An install needs the network, so today's folder is the nearest that a copy can get to what it left. */
const INSTALLS = /\b(npm|pnpm|yarn|bun|pip3?|uv|poetry|bundle|composer|cargo|go) (add|ci|get|i|install|sync|update)\b/;

/** Calls of one model output that were answered from the recording, and the files that they started on. */
interface ReusedBatch {
  calls: DecidedCall[];
  files: Snapshot;
}

/** Has the host run calls in the copy, and throws their results away. */
export type Rerun = (calls: readonly DecidedCall[], copy: PrivateCopy) => Promise<unknown>;

/** A fork's private copy, which is made at first need and then kept at the fork's files. */
export class ForkCopy {
  /** The limit on disk, memory or processes that has stopped the fork. */
  exceeded: LimitHit | undefined;
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  readonly #rerun: Rerun;
  readonly #reused: ReusedBatch[] = [];
  #copy: Promise<PrivateCopy> | undefined;
  #tree: string | undefined;

  constructor(job: ForkJob, out: ForkWriter, rerun: Rerun) {
    this.#job = job;
    this.#out = out;
    this.#rerun = rerun;
  }

  /** Whether a copy could hold anything that the fork's snapshots do not. */
  get mayHoldMore(): boolean {
    return this.#copy !== undefined || this.#reused.length > 0;
  }

  /** Takes the calls of a model output, and the files before them. */
  noteAnswers(decided: readonly DecidedCall[], files: Snapshot | undefined): void {
    const calls = decided.filter(
      ({ action, policy, call, match, reused }) =>
        action === 'reuse' &&
        policy === 'isolate' &&
        (call.kind === 'file' || (call.command !== undefined && this.#job.fork.isolation?.shell === undefined)) &&
        call.writes.files.length > 0 &&
        !call.reads.outside &&
        !INSTALLS.test(call.command ?? '') &&
        match?.record?.origin !== 'FORBIDDEN' &&
        !reused?.before?.lossy?.length,
    );
    if (files && calls.length > 0) this.#reused.push({ calls, files });
  }

  /**
   * The copy, holding these files. A snapshot lacks what a reused call wrote to an ignored or a temporary folder, so
   * such calls are first run there, each on the files that it had.
   */
  async at(files: Snapshot | undefined): Promise<PrivateCopy> {
    if (!files) throw new Error(NO_FILES);
    for (const batch of this.#reused.splice(0)) {
      const isUnseen = await Promise.all(batch.calls.map((call) => this.#mayLeaveUnseen(call, files)));
      if (!isUnseen.includes(true)) continue;
      await this.#rerun(batch.calls, await this.#moveTo(batch.files));
      this.#tree = undefined;
    }
    return this.#moveTo(files);
  }

  async scan(copy: PrivateCopy): Promise<Snapshot> {
    this.#tree = undefined;
    const files = await copy.scan();
    this.#tree = files.tree;
    return files;
  }

  /** Removes the copy, or hands it to whoever asked to keep it. */
  async close(): Promise<void> {
    const { parts, options } = this.#job;
    const copy = await this.#copy?.catch(() => undefined);
    if (!copy) return;
    await copy.killCommands();
    // The checkpoints must keep the copy's snapshots before the copy lets go of them.
    await parts.store.writer.settled();
    if (options.keepCopy && !this.exceeded) options.keepCopy(copy);
    else await copy.remove();
  }

  get #place(): { workspaces: Workspaces; workspaceDir: string } {
    const { workspaces } = this.#job.parts;
    const { workspaceDir } = this.#job.fork.subject.facts;
    if (!workspaces || workspaceDir === undefined) throw new Error(NO_FILES);
    return { workspaces, workspaceDir };
  }

  async #mayLeaveUnseen({ call, match }: DecidedCall, files: Snapshot): Promise<boolean> {
    if (LEAVES_WORKSPACE.test(call.command ?? '') || backgroundIdOf(match?.result) !== undefined) return true;
    const named = call.command === undefined ? call.writes.files : undefined;
    if (named?.some((path) => isAbsolute(path) || path.startsWith('~'))) return true;
    const { workspaces } = this.#place;
    const entries = named
      ? await Promise.all(named.map((path) => workspaces.entry(files.tree, path)))
      : await workspaces.list(files.tree);
    return entries.some(
      (entry) =>
        entry?.kind === 'left_out' &&
        entry.name !== '__pycache__' &&
        (named !== undefined || ['ignored', 'excluded', 'too_large'].includes(entry.reason)),
    );
  }

  async #moveTo(files: Snapshot): Promise<PrivateCopy> {
    const { workspaces, workspaceDir } = this.#place;
    if (!this.#copy) this.#tree = files.tree;
    this.#copy ??= workspaces.checkOut(files, { workspaceDir }).then((copy) => {
      // A job in the background can pass a limit while no call is under way.
      const { signal } = this.#job.lifetime;
      copy.overLimit.addEventListener('abort', () => this.#stopIfLimit(copy.overLimit.reason), { signal });
      return copy;
    });
    const moved = this.#copy.then(async (copy) => {
      if (this.#tree !== files.tree) await copy.moveTo(files);
      return copy;
    });
    moved.catch((error: unknown) => this.#stopIfLimit(error));
    const copy = await moved;
    this.#tree = files.tree;
    if (copy.mountPoints.length > 0) this.#out.notice(FROM_TODAY);
    return copy;
  }

  #stopIfLimit(error: unknown): void {
    if (!(error instanceof LimitError)) return;
    this.exceeded = error.hit;
    this.#out.hitLimit(error.hit);
    this.#job.lifetime.stop(new ForkStop('aborted', 'resource_limit', error.message));
  }
}
