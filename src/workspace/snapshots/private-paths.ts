import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { DEFAULT_STATE_FOLDER, holdsState } from '../../model/openclaw-workspace.ts';

/** A folder has no snapshot, for the reason in the message. */
export class NotRecorded extends Error {}

/** True for the folder itself, too. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** The places that are never recorded, and never shown to a fork. */
export class PrivatePaths {
  readonly #storeDirs: string[];
  readonly #stateDirs: string[];
  readonly all: readonly string[];

  constructor(storeDir: string, stateDir: string | undefined, others: readonly string[] = []) {
    this.#storeDirs = [storeDir, join(homedir(), '.ocdt')].map(realPathOf);
    this.#stateDirs = [...(stateDir ? [stateDir] : []), join(homedir(), DEFAULT_STATE_FOLDER)].map(realPathOf);
    this.all = [...this.#storeDirs, ...this.#stateDirs, ...others.map(realPathOf)];
  }

  /** The real path of a workspace. Throws NotRecorded if it must not, or cannot, be recorded. */
  admit(workspaceDir: string): string {
    const dir = realPathOf(workspaceDir);
    const refuse = (reason: string): NotRecorded => new NotRecorded(`The workspace ${workspaceDir} ${reason}.`);
    if (!isAbsolute(workspaceDir)) throw refuse('is not an absolute path');
    if (dirname(dir) === dir) throw refuse('is a root folder, which is never recorded');
    if (isWithin(realPathOf(homedir()), dir) || /^\/(home|Users)(\/[^/]+)?$|^\/root$/.test(dir)) {
      throw refuse('is or holds a home folder, which is never recorded');
    }
    if (this.#storeDirs.some((store) => isWithin(dir, store))) throw refuse("is in the debugger's store");
    if (this.#stateDirs.some((state) => holdsState(relative(state, dir).replaceAll(sep, '/'))))
      throw refuse("holds OpenClaw's own state");
    if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw refuse('is not a folder that exists');
    return dir;
  }
}
