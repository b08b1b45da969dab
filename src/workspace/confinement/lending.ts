import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, cp, lstat, mkdir, opendir, rename, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { CopyLocation } from '../../model/workspace.ts';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';
import { writingWithin } from './paths.ts';

export type FileAccess = 'read' | 'list' | 'write';

/** A lent folder within both limits is copied, since a mount point cannot be removed, as by `rm -rf dist`. */
const SMALL = { entries: 300, bytes: 8 * 1024 * 1024 };
const MAX_READ_BYTES = 64 * 1024 * 1024;

/** A lent path that is too large to copy. */
export interface Loan {
  /** Within the workspace. */
  path: string;
  /** Today's file or folder. */
  source: string;
  /** Holds what the fork's commands change in a folder. Absent for a file, which is read-only. */
  changesDir?: string;
}

const underWay = new Map<string, Promise<Loan | undefined>>();

/** Copies the small lent folders into the copy, the first time, and gives those that have to be mounted. */
export async function loansOf(copy: CopyLocation): Promise<Loan[]> {
  const loans: Loan[] = [];
  for (const path of copy.lent) {
    const loan = await lend(copy, path);
    if (loan) loans.push(loan);
  }
  return loans;
}

/**
 * File tools work on the copy's folder, and see none of the shell's mounts. So a mounted file that one is about to read
 * is put there first. Throws if the tool cannot be given a true view of `path`.
 */
export async function lendToFileTool(copy: CopyLocation, path: string, access: FileAccess): Promise<void> {
  const lent = copy.lent.find((folder) => isWithin(join(copy.dir, path), join(copy.dir, folder)));
  const loan = lent === undefined ? undefined : await lend(copy, lent);
  if (!loan) return;
  const refuse = (what: string) =>
    new Error(`${loan.path} was not recorded, and is lent from today's workspace. File tools cannot ${what}.`);
  if (access !== 'read') throw refuse(`${access === 'list' ? 'list' : 'change'} it`);

  const within = relative(loan.path, path);
  const changed = loan.changesDir && join(loan.changesDir, within);
  const root = changed && existsSync(changed) ? (loan.changesDir ?? loan.source) : loan.source;
  const file = realPathOf(join(root, within));
  if (!isWithin(file, realPathOf(root))) throw refuse('follow a link out of it');
  const stats = await lstat(file).catch(() => undefined);
  if (stats && stats.size > MAX_READ_BYTES) throw refuse('read a file of this size from it');

  await writingWithin(copy.dir, path, async (at) => {
    if (stats?.isDirectory()) return void (await mkdir(at, { recursive: true }));
    // The overlay marks a deleted file with a device.
    if (!stats?.isFile()) return rm(at, { force: true });
    const staged = join(copy.scratchDir, randomUUID());
    await copyFile(file, staged);
    await rename(staged, at);
  });
}

function lend(copy: CopyLocation, path: string): Promise<Loan | undefined> {
  const stateDir = join(copy.scratchDir, 'lent', createHash('sha256').update(path).digest('hex').slice(0, 16));
  const loan = underWay.get(stateDir) ?? copyOrMount(copy, path, stateDir).finally(() => underWay.delete(stateDir));
  underWay.set(stateDir, loan);
  return loan;
}

/** `stateDir` tells what was decided the first time: it has `changes` for a mounted folder, and is empty otherwise. */
async function copyOrMount(copy: CopyLocation, path: string, stateDir: string): Promise<Loan | undefined> {
  const source = join(realPathOf(copy.workspaceDir), path);
  const changesDir = join(stateDir, 'changes');
  const stats = realPathOf(source) === source ? await lstat(source).catch(() => undefined) : undefined;
  if (!stats?.isDirectory()) return stats?.isFile() ? { path, source } : undefined;
  if (existsSync(stateDir)) return existsSync(changesDir) ? { path, source, changesDir } : undefined;

  if (!(await isSmall(source))) {
    await mkdir(changesDir, { recursive: true });
    return { path, source, changesDir };
  }
  const staged = join(copy.scratchDir, randomUUID());
  await cp(source, staged, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  await writingWithin(copy.dir, path, (at) => rename(staged, at));
  await mkdir(stateDir, { recursive: true });
  return undefined;
}

/** A folder that holds a socket, or anything that cannot be read, is not small: it cannot be copied. */
async function isSmall(folder: string): Promise<boolean> {
  let entries = 0;
  let bytes = 0;
  const folders = [folder];
  try {
    for (const current of folders) {
      for await (const entry of await opendir(current)) {
        const path = join(current, entry.name);
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isFile()) bytes += (await lstat(path)).size;
        else if (!entry.isSymbolicLink()) return false;
        if (++entries > SMALL.entries || bytes > SMALL.bytes) return false;
      }
    }
    return true;
  } catch {
    return false;
  }
}
