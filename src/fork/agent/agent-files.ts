import { posix } from 'node:path';
import { applyPatch, structuredPatch } from 'diff';
import type { DescribedCall, TextFile } from '../../host/contract.ts';
import { invalidInput } from '../../model/errors.ts';
import type { ChangedFile, FileEdit } from '../../model/fork-config.ts';
import { defined, isRecord } from '../../model/json.ts';
import { resultText } from '../../model/message.ts';
import { canonicalPath } from '../../model/openclaw-tools.ts';
import { isPersonalFile, shapesAgent } from '../../model/openclaw-workspace.ts';
import type { TreeEntry } from '../../model/workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { answeredCallsIn } from './rewrite.ts';
import { filesReadBy, textIn, textOnDisk, wasSavedSince } from './text-files.ts';

const WITHIN_A_FILE = 'lies within a file';

interface RecordedResult {
  call: DescribedCall;
  text: string;
}

/** The results that the source had: those of earlier turns, and all of its own. */
export function recordedResults({ forkPoint, turns, describe }: PreparedFork): RecordedResult[] {
  const earlier = answeredCallsIn(
    forkPoint.messages.map(({ message }) => message),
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
    const { imported } = this.#fork.subject;
    if (this.#dir === undefined) return;
    // Of a file that no snapshot has, the recording knows only what the source read.
    for (const { call, text: read } of recordedResults(this.#fork)) {
      for (const path of filesReadBy(call, read, this.#dir).filter(isAgents)) {
        if (isCompared && (await this.#placeOf(path)) === 'recorded') continue;
        const real = posix.resolve(this.#dir, path);
        // A checkout's times say nothing of an import, and a file may ask for no more than the agent's texts.
        if (imported ? !path.endsWith('.md') : !(await wasSavedSince(real, this.#fork.forkPoint.source.startedAt)))
          continue;
        const text = await textOnDisk(real);
        const before = call.resultFor?.(read, path) === read ? read : this.changed.get(path)?.before;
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

    const ownWork = (await workspaces.changes(start.tree, end.tree)).filter(({ path }) => isAgents(path));
    for (const { path, before } of ownWork)
      this.forPrompt.set(path, { path, text: (await fileOf(workspaces, path, before)).text });
    for (const { path, before, after } of await workspaces.changes(end.tree, today.tree)) {
      if (!after && this.#fork.subject.imported && (await lacksItsKind(workspaces, today.tree, path))) {
        if (!this.forPrompt.has(path))
          this.forPrompt.set(path, {
            path,
            text: textIn(before?.kind === 'file' ? await workspaces.read(before) : undefined),
          });
        continue;
      }
      if (!isAgents(path) || [before, after].some((entry) => entry?.kind === 'folder' || entry?.kind === 'left_out'))
        continue;
      const file = await fileOf(workspaces, path, after);
      const atStart = this.forPrompt.get(path);
      if (atStart) {
        file.text &&= undone(file.text, atStart.text ?? '', (await fileOf(workspaces, path, before)).text ?? '');
        atStart.text = file.text;
      }
      this.changed.set(path, file);
    }
    return true;
  }

  async editAll(): Promise<void> {
    const { files = [] } = this.#fork.config.edits ?? {};
    for (const [n, edit] of files.entries()) await this.#edit(edit, `edits.files.${n}.path`);
  }

  async #edit(edit: FileEdit, field: string): Promise<void> {
    const path = canonicalPath(edit.path, this.#dir ?? this.#fork.forkPoint.source.workspaceDir);
    const refuse = (problem: string): never => {
      throw invalidInput(field, `${edit.path} ${problem}.`);
    };
    const place = await this.#placeOf(path);
    if (place === WITHIN_A_FILE) refuse(place);
    // Programs in a private copy would go on using the real file, but a model's view of it can be rewritten.
    if (place !== 'recorded' && !path.endsWith('.md'))
      refuse(`${place}, and of such files only Markdown can be changed`);
    if (this.#dir === undefined && edit.text === undefined)
      refuse('cannot be read, since this run has no workspace here');

    const start = place === 'recorded' ? await this.#recordedFile(path, edit, refuse) : await this.#realFile(path);
    const file = edit.current ? start : (this.changed.get(path) ?? start);
    if (edit.current && place !== 'recorded' && file.text === undefined) refuse('is no text file today');
    if (edit.append !== undefined && file.base64 !== undefined) refuse('is not UTF-8 text');
    const text = edit.text ?? (edit.append === undefined ? undefined : asLines(file.text ?? '') + asLines(edit.append));
    const edited = text === undefined ? file : { ...file, text, base64: undefined, isSaved: undefined };
    this.changed.set(path, defined(edited));
    this.forPrompt.set(path, { path, text: edited.text });
  }

  /** The file that an edit starts from. Today's comes from a scan, which leaves out what must not be stored. */
  async #recordedFile(path: string, { current }: FileEdit, refuse: (problem: string) => never): Promise<ChangedFile> {
    const workspaces = this.#workspaces as Workspaces;
    const recorded = await workspaces.entry(this.#fork.files?.tree ?? '', path);
    const today = current ? await workspaces.scanToday(this.#dir ?? '') : undefined;
    if (current && !today) refuse('cannot be read, since the workspace cannot be scanned today');
    const entry = today ? await workspaces.entry(today.tree, path) : recorded;
    if (entry?.kind === 'folder' || recorded?.kind === 'folder') refuse('is a folder');
    if (entry?.kind === 'left_out') refuse(`is left out of snapshots (${entry.reason})`);
    if (current && !entry && !recorded) refuse('is no file, today or in the recording');
    return fileOf(workspaces, path, entry);
  }

  async #realFile(path: string): Promise<ChangedFile> {
    const text = this.#dir === undefined ? undefined : await textOnDisk(posix.resolve(this.#dir, path));
    return { path, text, before: this.changed.get(path)?.before ?? text, isUnrecorded: true, isSaved: true };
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

/** Memory is often kept out of a repository. So where a checkout has none of this kind, a case's own is not deleted. */
async function lacksItsKind(workspaces: Workspaces, tree: string, path: string): Promise<boolean> {
  if (!isPersonalFile(path)) return false;
  const ofKind = await workspaces.list(tree, path.split('/')[0]);
  return !ofKind.some((entry) => entry.kind === 'file' && shapesAgent(entry.path));
}

/** `text` without the change from `before` to `after`, where that can still be told apart. */
function undone(text: string, before: string, after: string): string {
  const result = applyPatch(text, structuredPatch('', '', after, before, '', '', { context: 0 }));
  return result === false ? text : result;
}

const asLines = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

async function fileOf(workspaces: Workspaces, path: string, entry: TreeEntry | undefined): Promise<ChangedFile> {
  if (entry?.kind !== 'file') return entry?.kind === 'symlink' ? { path, target: entry.target } : { path };
  const data = await workspaces.read(entry);
  const text = textIn(data);
  return { path, mode: entry.mode, ...(text === undefined ? { base64: data.toString('base64') } : { text }) };
}
