/** The only code that writes to an agent's workspace. */

import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { access, lstat, open, readFile, realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MAX_TEXT_BYTES } from '../../fork/agent/text-files.ts';
import { isUserError, messageOf, systemCodeOf, UserError } from '../../model/errors.ts';
import { isAgentText } from '../../model/openclaw-workspace.ts';

const NEW_FILE_MODE = 0o644;

export interface OwnFile {
  realPath: string;
  /** Both are left out where there is no such file yet. */
  text?: string;
  mode?: number;
}

/** A file's text as it must be now, and as it is to be. With no text, there is no such file. */
export interface Replacement {
  path: string;
  from: string | undefined;
  to: string | undefined;
}

/** Throws a UserError unless this is one of the agent's instruction, skill or memory files, reached through no symlink. */
export async function readOwnFile(workspaceDir: string, path: string): Promise<OwnFile> {
  const refusal = (problem: string): UserError => new UserError('CONFLICT', `${path} ${problem}.`);
  if (!isAgentText(path)) throw refusal("is none of the agent's own instruction, skill and memory files");
  try {
    const realPath = join(await realpath(workspaceDir), path);
    if ((await realpath(dirname(realPath))) !== dirname(realPath)) throw refusal('lies behind a symlink');
    const found = await lstat(realPath).catch((error: unknown) =>
      systemCodeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
    );
    if (!found) return { realPath };
    if (found.isSymbolicLink()) throw refusal('is a symlink');
    if (!found.isFile()) throw refusal('is no regular file');
    if (found.size > MAX_TEXT_BYTES) throw refusal('is larger than 1 MB');
    const data = await readFile(realPath, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
    if (!isUtf8(data) || data.includes(0)) throw refusal('is not UTF-8 text');
    return { realPath, text: data.toString(), mode: found.mode & 0o777 };
  } catch (error) {
    throw isUserError(error) ? error : refusal(`cannot be read (${messageOf(error)})`);
  }
}

/** The name is always the same, so the next write clears away what a kill has left. */
const draftOf = ({ realPath }: OwnFile): string => join(dirname(realPath), `.${basename(realPath)}.ocdt`);

async function writeDraft(file: OwnFile, text: string): Promise<void> {
  // A rename would pass over a file that its owner has made read-only.
  if (file.text !== undefined) await access(file.realPath, constants.W_OK);
  await rm(draftOf(file), { force: true });
  await using draft = await open(draftOf(file), 'wx', 0o600);
  await draft.writeFile(text);
  await draft.chmod(file.mode ?? NEW_FILE_MODE);
  await draft.sync();
}

/**
 * Changes nothing unless every file is as `from` has it, or as `to` has it already, which is how a kill between two files
 * leaves them. Each file is replaced in one step. `beforeWriting` runs once nothing speaks against it any more.
 */
export async function replaceOwnFiles(
  workspaceDir: string,
  replacements: readonly Replacement[],
  { whenChanged, beforeWriting }: { whenChanged: string; beforeWriting?(): Promise<void> },
): Promise<void> {
  const readDue = async () => {
    const files = await Promise.all(
      replacements.map(async (each) => ({ ...each, ...(await readOwnFile(workspaceDir, each.path)) })),
    );
    const changed = files.find(({ text, from, to }) => text !== from && text !== to);
    if (changed) throw new UserError('CONFLICT', `${changed.path} ${whenChanged}`);
    return files.filter(({ text, to }) => text !== to);
  };
  const due = await readDue();
  try {
    for (const file of due) if (file.to !== undefined) await writeDraft(file, file.to);
    // The agent, or an editor, may have saved one while the drafts were written.
    await readDue();
    await beforeWriting?.();
    for (const file of due) await (file.to === undefined ? rm(file.realPath) : rename(draftOf(file), file.realPath));
  } catch (error) {
    throw isUserError(error) ? error : new UserError('UNAVAILABLE', `A file cannot be written: ${messageOf(error)}`);
  } finally {
    await Promise.allSettled(due.map((file) => rm(draftOf(file), { force: true })));
  }
}
