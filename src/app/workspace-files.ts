import { isUtf8 } from 'node:buffer';
import { textDiff } from '../diff/text-diff.ts';
import type { TextDiff } from '../diff/types.ts';
import type { CheckpointHeader } from '../model/checkpoint.ts';
import { UserError } from '../model/errors.ts';
import { canonicalPath } from '../model/openclaw-tools.ts';
import type { ToolStep } from '../model/steps.ts';
import type { FileChange, FileEntry, Snapshot, TreeEntry } from '../model/workspace.ts';
import { type CallChanges, changesOfCall } from '../workspace/call-changes.ts';
import { isWithinGit } from '../workspace/snapshots/git-folders.ts';
import { requireToken } from './caller.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';

/** A checkpoint's snapshot, with the folder that it was taken of. */
export interface CheckpointFiles extends Snapshot {
  workspaceDir: string | undefined;
}

/** Undefined where the files were not recorded, or did not come with an import. */
export async function snapshotAt(
  { services }: AppContext,
  { workspace }: CheckpointHeader,
): Promise<Snapshot | undefined> {
  return typeof workspace?.tree === 'string' && (await services.workspaces.has(workspace.tree)) ? workspace : undefined;
}

/** `path` is relative to the workspace, or absolute as the model would write it. */
export async function findEntry(
  { services }: AppContext,
  { tree, workspaceDir }: CheckpointFiles,
  path: string,
): Promise<FileEntry | undefined> {
  const relative = canonicalPath(path, workspaceDir);
  return relative.startsWith('/') ? undefined : services.workspaces.entry(tree, relative);
}

/** What is in a folder. A listing goes into a `.git` folder only if it starts there. */
export async function listEntries(
  context: AppContext,
  files: CheckpointFiles,
  { under, recursive }: { under: string; recursive: boolean },
): Promise<FileEntry[]> {
  const { workspaces } = context.services;
  const folder = await findEntry(context, files, under);
  if (folder?.kind !== 'folder') {
    throw new UserError('NOT_FOUND', `The snapshot has no folder ${JSON.stringify(under)}.`, 'under');
  }
  if (!recursive) return workspaces.children(folder);
  const entries = await workspaces.list(files.tree, folder.path);
  const showsGit = isWithinGit(folder.path);
  return entries.filter(({ path }) => path !== folder.path && (showsGit || !/(^|\/)\.git\//.test(path)));
}

export async function listLeftOut({ services }: AppContext, { tree }: Snapshot): Promise<FileEntry[]> {
  return (await services.workspaces.list(tree)).filter(({ kind }) => kind === 'left_out');
}

/** Undefined for anything but a file. */
export async function readBytes({ services, caller }: AppContext, entry: TreeEntry): Promise<Buffer | undefined> {
  requireToken(caller, "Reading a file's contents");
  return entry.kind === 'file' ? services.workspaces.read(entry) : undefined;
}

/** Undefined for anything but a file of UTF-8 text. */
export async function readText(context: AppContext, entry: TreeEntry): Promise<string | undefined> {
  const bytes = await readBytes(context, entry);
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** Undefined unless each side that exists is a text file. */
export async function diffOfChange(context: AppContext, { before, after }: FileChange): Promise<TextDiff | undefined> {
  const [a, b] = [before ? await readText(context, before) : '', after ? await readText(context, after) : ''];
  return a === undefined || b === undefined ? undefined : textDiff(a, b);
}

/** Undefined where the files were not recorded. */
export async function fileChangesOf(
  { services, loaders }: ReadContext,
  call: ToolStep<CheckpointHeader>,
): Promise<CallChanges | undefined> {
  if (!call.after?.workspace) return undefined;
  return changesOfCall(call, {
    snapshots: services.workspaces,
    workspaceDir: (await loaders.runOf(call.first)).workspaceDir,
    argsOf: ({ first, after }) => loaders.value(after?.refs?.executedArgs ?? first.refs?.args),
  });
}
