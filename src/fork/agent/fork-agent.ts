import type { DescribedCall, TextFiles } from '../../host/contract.ts';
import type { ChangedFile, ResolvedAgent } from '../../model/fork-config.ts';
import { type Message, resultText } from '../../model/message.ts';
import { isSkillFile } from '../../model/openclaw-workspace.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { Describe } from '../decide/known-call.ts';
import { descendantsOf, type ForkPoint, type RecordedCall } from '../prepare/fork-point.ts';
import { answeredCallsIn, type Rewritten, readsFile, rewritten, saying } from './rewrite.ts';
import { textFilesOf } from './text-files.ts';

export const UNCHANGED: ResolvedAgent = { files: [] };

/** The agent that a fork has, which may be the recorded one, and what that makes of recorded results. */
export class ForkAgent {
  readonly resolved: ResolvedAgent;
  /** The files at the fork point. */
  readonly files: Snapshot | undefined;
  readonly #workspaces: Workspaces | undefined;
  /** Each with its recorded text. */
  readonly #changed: ChangedFile[];
  /** Those that the fork's snapshots do not have. */
  readonly #laidOver: ChangedFile[];

  /**
   * Where commands run in a private copy, the changed files go into the fork's snapshot. Elsewhere the snapshot has to
   * follow the recording, as reused commands do, so they are only laid over what the model sees.
   */
  static async of(
    workspaces: Workspaces | undefined,
    resolved: ResolvedAgent,
    recorded: Snapshot | undefined,
    runsCommands: boolean,
  ): Promise<ForkAgent> {
    const old = textFilesOf(workspaces, recorded);
    const changed: ChangedFile[] = [];
    for (const file of resolved.files) {
      const before = file.isUnrecorded ? file.before : await old.text(file.path);
      changed.push({ ...file, before });
    }
    const stored = runsCommands ? changed.filter(({ isUnrecorded }) => !isUnrecorded) : [];
    const files = recorded && stored.length > 0 ? await workspaces?.withFiles(recorded, stored) : recorded;
    const laidOver = changed.filter((file) => !stored.includes(file));
    return new ForkAgent(workspaces, resolved, files, changed, laidOver);
  }

  private constructor(
    workspaces: Workspaces | undefined,
    resolved: ResolvedAgent,
    files: Snapshot | undefined,
    changed: ChangedFile[],
    laidOver: ChangedFile[],
  ) {
    this.#workspaces = workspaces;
    this.resolved = resolved;
    this.files = files;
    this.#changed = changed;
    this.#laidOver = laidOver;
  }

  /** The fork's text files, where they are known and its caller may read them. */
  filesAt(snapshot: Snapshot | undefined): TextFiles | undefined {
    return this.#workspaces && snapshot && textFilesOf(this.#workspaces, snapshot, this.#laidOver);
  }

  /** The results before the fork point that differ for this agent, by their place in the conversation. */
  async inConversation({ messages, at, toolSteps }: ForkPoint, describe: Describe): Promise<Map<number, Rewritten>> {
    const changed = new Map<number, Rewritten>();
    if (this.resolved === UNCHANGED) return changed;
    // A file that the agent went on to write was another file when it was read.
    const written = new Set<string>();
    const calls = answeredCallsIn(
      messages.map(({ message }) => message),
      describe,
    );
    const scripts = new Map(
      toolSteps.flatMap((step) => (step.nested.length > 0 ? [[step.after?.refs?.result, step]] : [])),
    );
    for (const { index, call: asked, result } of calls.toReversed()) {
      const call = withNestedReads(asked, scripts.get(messages[index]?.hash), describe);
      const isAffected =
        call.readsCatalogue || this.#changed.some(({ path }) => !written.has(path) && readsFile(call, path));
      const outcome = isAffected
        ? await this.ofRecorded(call, result, { recorded: at.workspace, now: this.files, written })
        : { result };
      if (outcome.result !== result || outcome.doubt) changed.set(index, outcome);
      for (const path of call.writes.files) written.add(path);
    }
    return changed;
  }

  /** A recorded result as this agent would get it. `written` has the files that are no longer as the change left them. */
  async ofRecorded(
    call: DescribedCall,
    result: Message,
    files: { recorded: Snapshot | undefined; now: Snapshot | undefined; written: ReadonlySet<string> },
  ): Promise<Rewritten> {
    const changed = this.#changed.filter(({ path }) => !files.written.has(path) && readsFile(call, path));
    const text = resultText(result);
    const aboutTools = call.readsCatalogue && this.resolved.results?.find(({ before }) => before === text);
    if (aboutTools) return { result: saying(result, aboutTools.after) };
    const isKnown = this.#workspaces && files.recorded && files.now && files.now.inexact === undefined;
    const mayDiffer = changed.length > 0 || (isKnown && files.recorded?.tree !== files.now?.tree);
    if (!call.resultFrom || !mayDiffer) return rewritten(call, result, changed);
    const asRecorded = this.#laidOver.map((file) => ({ ...file, text: file.before }));
    const recorded = { result: text, files: textFilesOf(this.#workspaces, files.recorded, asRecorded) };
    const now = textFilesOf(this.#workspaces, files.now, this.#laidOver);
    const json = await call.resultFrom(now, recorded);
    return { result: json === text ? result : saying(result, json, { details: JSON.parse(json) }), isFromFiles: true };
  }

  /** The result of a call that ran on files which lack some of the changes. */
  ofOutcome(call: DescribedCall, result: Message, written: ReadonlySet<string>): Rewritten {
    const lacking = (files: ChangedFile[]): ChangedFile[] =>
      files.filter(({ path, isSaved }) => !isSaved && !written.has(path) && readsFile(call, path));
    const outcome = rewritten(call, result, lacking(this.#laidOver));
    // The host reads a skill for a script from the real folder, whichever copy the script works on.
    const isScript = call.kind === 'shell' && call.command === undefined && !call.needsProcess;
    const skills = this.#changed.filter((file) => isSkillFile(file.path) && !this.#laidOver.includes(file));
    return isScript ? { ...outcome, result: rewritten(call, outcome.result, lacking(skills)).result } : outcome;
  }
}

/** A recorded script has read what the calls that it made have read. */
export function withNestedReads(
  call: DescribedCall,
  step: RecordedCall | undefined,
  describe: Describe,
): DescribedCall {
  const nested = step ? descendantsOf(step).flatMap(({ name, first }) => describe(name, first.args).reads.files) : [];
  return nested.length === 0 ? call : { ...call, reads: { ...call.reads, files: [...call.reads.files, ...nested] } };
}

/**
 * A script that calls other tools than those of a copy cannot run again, and on other files it cannot be reused. So where
 * there is one, text that only a model reads is not put into the files.
 */
export function needsRecordedFiles({ files }: ResolvedAgent, { toolSteps }: ForkPoint, describe: Describe): boolean {
  const staysOut = ({ name, first }: RecordedCall): boolean =>
    !['file', 'shell'].includes(describe(name, first.args).kind);
  return files.every(({ path }) => path.endsWith('.md')) && toolSteps.some(({ nested }) => nested.some(staysOut));
}
