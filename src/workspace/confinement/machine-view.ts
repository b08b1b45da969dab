import { existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';

/** A file or folder of the machine, and where a confined command sees it. */
export interface Mount {
  source: string;
  target: string;
}

/** One step of building a command's file system: bubblewrap's words, which end in `target`. */
export interface Layer {
  words: string[];
  target: string;
}

const SYSTEM = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/etc',
  '/opt',
  '/nix/store',
  '/run/current-system',
  '/home/linuxbrew/.linuxbrew',
];
/** What the programs of a `bin` folder load from beside it. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
/** Git's identity, and the toolchains that version managers start through shims. */
const IN_HOME = [
  '.gitconfig',
  '.config/git/config',
  '.config/git/ignore',
  '.rustup',
  '.pyenv',
  '.rbenv',
  '.asdf',
  '.volta',
  '.tool-versions',
];

/**
 * The parts of the machine that a confined command may read: the system's folders and the programs on its path.
 * The rest is not there at all, which keeps out the user's files and the places where sockets usually are.
 */
export function readableMounts(pathFolders: string[], workspaceDirs: string[], hidden: string[]): Mount[] {
  const programs = pathFolders.filter(isAbsolute).flatMap((folder) => {
    const beside = basename(folder) === 'bin' ? BESIDE_BIN.map((name) => join(dirname(folder), name)) : [];
    return [resolve(folder), ...beside];
  });
  const home = realPathOf(homedir());
  const mounts: Mount[] = [];
  const showsThrough = ({ target: folder }: Mount, path: string) =>
    isWithin(path, folder) &&
    ![home, ...hidden].some((covered) => isWithin(path, covered) && isWithin(covered, folder));
  const candidates = [...SYSTEM, ...programs, ...IN_HOME.map((path) => join(homedir(), path))];
  for (const target of candidates.sort((a, b) => a.length - b.length)) {
    if (mounts.some((mount) => showsThrough(mount, target)) || !existsSync(target)) continue;
    const source = realPathOf(target);
    const isPrivate = hidden.includes(source) || (isWithin(home, source) && !SYSTEM.includes(target));
    const inWorkspace = workspaceDirs.some((dir) => isWithin(target, dir) || isWithin(source, dir));
    if (!isPrivate && !inWorkspace) mounts.push({ source, target });
  }
  return mounts;
}

/** Covers each of `paths` that shows through one of the mounts. All are real paths. */
export function covers(mounts: Mount[], paths: string[]): Layer[] {
  return mounts.flatMap(({ source, target }) =>
    [...new Set(paths)].flatMap((path) => {
      const stats = isWithin(path, source) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      if (!stats) return [];
      const words = stats.isDirectory() ? ['--tmpfs'] : ['--ro-bind', '/dev/null'];
      return { words, target: join(target, relative(source, path)) };
    }),
  );
}

/** The Unix sockets that are bound to a path now. A read-only mount does not stop a connection to one. */
export async function boundSockets(): Promise<string[]> {
  const table = await readFile('/proc/net/unix', 'utf8');
  const paths = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = '']) => path));
  return [...paths].filter((path) => existsSync(path)).map(realPathOf);
}
