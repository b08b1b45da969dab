import { posix } from 'node:path';
import { applyPatch, structuredPatch } from 'diff';
import type { DescribedCall, TextFile } from '../../host/contract.ts';
import { UserError } from '../../model/errors.ts';
import type { ChangedFile, FileEdit } from '../../model/fork-config.ts';
import { defined, isRecord } from '../../model/json.ts';
import { resultText } from '../../model/message.ts';
import { canonicalPath } from '../../model/openclaw-tools.ts';
import { shapesAgent } from '../../model/openclaw-workspace.ts';
import type { TreeEntry } from '../../model/workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { answeredCallsIn } from './rewrite.ts';
import { filesReadBy, textFilesOf, textIn, textOnDisk, wasSavedSince } from './text-files.ts';

const WITHIN_A_FILE = 'lies within a file';

interface RecordedResult {
  call: DescribedCall;
  text: string;
}

/** The results that the source had: those of earlier turns, and all of its own. */
export function recordedResults({ cut, turns, describe }: PreparedFork): RecordedResult[] {
  const earlier = answeredCallsIn(
    cut.messages.map(({ message }) => message),
    describe,
  ).map(({ call, result }) => ({ call, result }));
  const own = turns
    .flatMap(({ toolSteps }) => toolSteps)
    .map(({ name, first, after }) => ({ call: describe(name, first.args), result: after?.result }));
  return [...earlier, ...own].flatMap(({ call, result }) =>
    isRecord(result) && !result.isError ? { call, text: resultText(result) } : [],
  );
}

/** Collects the files that a fork is to have in place of the recorded ones. */
export class AgentFiles {
  readonly changed = new Map<string, ChangedFile>();
  /** Those of which the host's prompt, recorded or today's, has another text. */
  readonly forPrompt = new Map<string, TextFile>();
  readonly #workspaces: Workspaces | undefined;
  readonly #fork: PreparedFork;
  readonly #dir: string | undefined;

  constructor(workspaces: Workspaces | undefined, fork: PreparedFork) {
    this.#workspaces = workspaces;
    this.#fork = fork;
    this.#dir = fork.subject.facts.workspaceDir;
  }

  async takeTodays(skillDirs: string[]): Promise<void> {
    const folders = skillDirs.map((dir) => `${canonicalPath(dir, this.#dir)}/`);
    const isAgents = (path: string): boolean => shapesAgent(path) || folders.some((folder) => path.startsWith(folder));
    const isCompared = await this.#compareSnapshots(isAgents);
    if (this.#dir === undefined || this.#fork.subject.imported) return;
    // Of a file that no snapshot has, the recording knows only what the source read.
    for (const { call, text: read } of recordedResults(this.#fork)) {
      for (const path of filesReadBy(call, read, this.#dir).filter(isAgents)) {
        if (isCompared && (await this.#placeOf(path)) === 'recorded') continue;
        const real = posix.resolve(this.#dir, path);
        if (!(await wasSavedSince(real, this.#fork.cut.source.startedAt))) continue;
        const text = await textOnDisk(real);
        const before = call.resultFor?.(read) ?? this.changed.get(path)?.before;
        if (text !== undefined)
          this.changed.set(path, defined({ path, text, before, isUnrecorded: true, isSaved: true }));
      }
    }
  }

  /** Takes what has changed since the source ended. What the source wrote itself is its work, which the fork has yet to do. */
  async #compareSnapshots(isAgents: (path: string) => boolean): Promise<boolean> {
    const workspaces = this.#workspaces;
    const { files: start, turns } = this.#fork;
    const end = turns.at(-1)?.checkpoints.findLast(({ workspace }) => workspace)?.workspace;
    const today = start && end && this.#dir !== undefined ? await workspaces?.scanToday(this.#dir) : undefined;
    if (!workspaces || !start || !end || !today) return false;
    const read = async (entry: TreeEntry | undefined) => (entry?.kind === 'file' ? workspaces.read(entry) : undefined);

    const ownWork = (await workspaces.changes(start.tree, end.tree)).filter(({ path }) => isAgents(path));
    for (const { path, before } of ownWork) this.forPrompt.set(path, { path, text: textIn(await read(before)) });
    for (const { path, before, after } of await workspaces.changes(end.tree, today.tree)) {
      if (!isAgents(path) || [before, after].some((entry) => entry?.kind === 'folder' || entry?.kind === 'left_out'))
        continue;
      const data = await read(after);
      let text = textIn(data);
      const atStart = this.forPrompt.get(path);
      if (atStart) {
        if (text !== undefined) text = undone(text, atStart.text ?? '', textIn(await read(before)) ?? '');
        atStart.text = text;
      }
      const base64 = text === undefined ? data?.toString('base64') : undefined;
      const kind =
        after?.kind === 'symlink' ? { target: after.target } : after?.kind === 'file' && { mode: after.mode };
      this.changed.set(path, defined({ path, text, base64, ...kind }));
    }
    return true;
  }

  async editAll(): Promise<void> {
    const { files = [] } = this.#fork.config.edits ?? {};
    for (const [n, edit] of files.entries()) await this.#edit(edit, `edits.files.${n}.path`);
  }

  async #edit({ path: given, text: whole, append, current }: FileEdit, field: string): Promise<void> {
    const path = canonicalPath(given, this.#dir ?? this.#fork.cut.source.workspaceDir);
    const refuse = (problem: string): UserError =>
      new UserError('INVALID_INPUT', `${field}: ${given} ${problem}.`, field);
    const place = await this.#placeOf(path);
    const entry =
      place === 'recorded' && this.#fork.files ? await this.#workspaces?.entry(this.#fork.files.tree, path) : undefined;
    if (entry?.kind === 'folder') throw refuse('is a folder');
    if (place === WITHIN_A_FILE) throw refuse(place);
    // Programs in a private copy would go on using the real file, but a model's view of it can be rewritten.
    if (place !== 'recorded' && !path.endsWith('.md')) {
      throw refuse(`${place}, and of such files only Markdown can be changed`);
    }
    const onDisk = async (): Promise<string | undefined> => {
      if (this.#dir === undefined) throw refuse('cannot be read, since this run has no workspace here');
      return textOnDisk(posix.resolve(this.#dir, path));
    };
    const isUnrecorded = place !== 'recorded' || undefined;
    const recorded = isUnrecorded
      ? await onDisk().catch(() => undefined)
      : await textFilesOf(this.#workspaces, this.#fork.files).text(path);
    const earlier = this.changed.get(path);
    let text = whole;
    if (current) text = await onDisk();
    if (current && text === undefined && recorded === undefined)
      throw refuse('is no text file, today or in the recording');
    if (append !== undefined) {
      const start = (earlier ? earlier.text : isUnrecorded ? await onDisk() : recorded) ?? '';
      text = [start, append].map((part) => (part === '' || part.endsWith('\n') ? part : `${part}\n`)).join('');
    }
    this.changed.set(
      path,
      defined({ path, text, mode: earlier?.mode, before: isUnrecorded && (earlier?.before ?? recorded), isUnrecorded }),
    );
    this.forPrompt.set(path, { path, text });
  }

  /** `recorded` if the fork's snapshot has or can have a file there, and else why not. */
  async #placeOf(path: string): Promise<string> {
    const { files } = this.#fork;
    if (posix.isAbsolute(path) || path.startsWith('../')) return 'lies outside the workspace';
    if (!files || !this.#workspaces) return 'was not recorded';
    for (let within = path; within !== '.'; within = posix.dirname(within)) {
      const entry = await this.#workspaces.entry(files.tree, within);
      if (entry?.kind === 'symlink') return 'lies behind a symlink';
      if (entry?.kind === 'left_out') return `is left out of snapshots (${entry.reason})`;
      if (entry) return entry.kind === 'file' && within !== path ? WITHIN_A_FILE : 'recorded';
    }
    return 'recorded';
  }
}

/** `text` without the change from `before` to `after`, where that can still be told apart. */
function undone(text: string, before: string, after: string): string {
  const result = applyPatch(text, structuredPatch('', '', after, before, '', '', { context: 0 }));
  return result === false ? text : result;
}
