import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { lstat, readdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { holdsCredentials, isCredentialPath } from '../snapshots/credentials.ts';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';

/** A file or folder of the machine, and where a confined command sees it. */
export interface Mount {
  source: string;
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
/** These hold many links, and all stay within the system's folders. */
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;
/** What the programs of a `bin` folder load from beside it. */
const LIBRARIES = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];
/** The code of a package whose program is linked from a folder on the path. */
const PACKAGE_CODE = ['bin', 'build', 'dist', 'src', 'node_modules', 'package.json'];
const GIT_SETTINGS = ['.gitconfig', '.config/git/config'];
/** Git's identity, and the toolchains that version managers start through shims. */
const IN_HOME = [
  ...GIT_SETTINGS,
  '.config/git/ignore',
  '.rustup',
  '.pyenv',
  '.rbenv',
  '.asdf',
  '.volta',
  '.tool-versions',
  '.local/share/mise/installs',
  '.local/share/uv/python',
];
const MAX_LINK_HOPS = 8;

/** `~/.local` is no package: its `share` holds keyrings and the logins of programs. */
const isPackageFolder = (folder: string): boolean => ![homedir(), join(homedir(), '.local')].includes(folder);

function besideBin(folder: string): string[] {
  if (basename(folder) !== 'bin') return [];
  const names = isPackageFolder(dirname(folder)) ? [...LIBRARIES, 'share'] : LIBRARIES;
  return names.map((name) => join(dirname(folder), name));
}

/** The files that a program is likely to need. Never its whole folder, which may hold its user's settings and keys. */
function installationOf(program: string): string[] {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (modules) return [modules];
  const folder = dirname(program);
  const root = PACKAGE_CODE.includes(basename(folder)) ? dirname(folder) : folder;
  const code = isPackageFolder(root) && existsSync(join(root, 'package.json')) ? [...PACKAGE_CODE, 'lib'] : [];
  return [basename(folder) === 'bin' ? folder : program, ...besideBin(folder), ...code.map((name) => join(root, name))];
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Where the links of a folder lead, hop by hop, if they end at a program. */
function linkedPrograms(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
  return links.flatMap((link) => {
    const stats = attempt(() => statSync(link));
    if (!stats?.isFile() || (stats.mode & 0o111) === 0) return [];
    const hops = [link];
    for (const hop of hops) {
      const target = hops.length <= MAX_LINK_HOPS ? attempt(() => readlinkSync(hop)) : undefined;
      if (target !== undefined) hops.push(resolve(dirname(hop), target));
    }
    return [...hops.slice(1), realPathOf(link)];
  });
}

/** The folders on the path, and the installations that their links lead to, such as those of pipx, uv and npm. */
function programPaths(pathFolders: string[]): string[] {
  const folders = new Set(pathFolders.filter(isAbsolute).map((folder) => resolve(folder)));
  const paths = new Set([...folders].flatMap((folder) => [folder, ...besideBin(folder)]));
  for (const folder of folders) {
    for (const program of SYSTEM_PROGRAMS.test(folder) ? [] : linkedPrograms(folder)) {
      for (const path of installationOf(program)) paths.add(path);
      // A virtual environment links to its interpreter in turn.
      if (basename(dirname(program)) === 'bin') folders.add(dirname(program));
    }
  }
  return [...paths];
}

export interface Needs {
  pathFolders: string[];
  skillDirs: string[];
  workspaceDirs: string[];
  /** Real paths. */
  hidden: string[];
}

/**
 * The parts of the machine that a fork may read: the system's folders, the programs on its path and its skills.
 * The rest is not there at all, which keeps out the user's files and the places where sockets usually are.
 */
export function readableMounts({ pathFolders, skillDirs, workspaceDirs, hidden }: Needs): Mount[] {
  const home = realPathOf(homedir());
  const mounts: Mount[] = [];
  const showsThrough = ({ target: folder }: Mount, path: string) =>
    isWithin(path, folder) &&
    ![home, ...hidden].some((covered) => isWithin(path, covered) && isWithin(covered, folder));
  const inHome = IN_HOME.map((path) => join(homedir(), path));
  const candidates = [...SYSTEM, ...programPaths(pathFolders), ...inHome, ...skillDirs];
  for (const target of candidates.sort((a, b) => a.length - b.length)) {
    if (mounts.some((mount) => showsThrough(mount, target)) || !existsSync(target)) continue;
    const source = realPathOf(target);
    const isPrivate = hidden.includes(source) || (isWithin(home, source) && !SYSTEM.includes(target));
    const inWorkspace = workspaceDirs.some((dir) => isWithin(target, dir) || isWithin(source, dir));
    if (!isPrivate && !inWorkspace) mounts.push({ source, target });
  }
  return mounts;
}

/** Git's settings are needed for the user's name. Where they hold a token too, a copy without it is mounted. */
export async function withoutGitLogins(mount: Mount, scratchDir: string): Promise<Mount> {
  if (!GIT_SETTINGS.some((path) => join(homedir(), path) === mount.target)) return mount;
  const isLogin = (line: string): boolean => holdsCredentials('.gitconfig', Buffer.from(line));
  const lines = (await readFile(mount.source, 'utf8').catch(() => '')).split('\n');
  if (!lines.some(isLogin)) return mount;
  const source = join(scratchDir, randomUUID());
  const blanked = (line: string): string => (line.trimStart().startsWith('[') ? '[withheld]' : '');
  await writeFile(source, lines.map((line) => (isLogin(line) ? blanked(line) : line)).join('\n'));
  return { ...mount, source };
}

/** The entries below `root` that `isSecret` picks. It follows no symlink, and does not look into what it has picked. */
async function secretsIn(root: string, isSecret: (path: string, isFolder: boolean) => Promise<boolean> | boolean) {
  const secrets: string[] = [];
  const folders = [realPathOf(root)];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink() || ['node_modules', '.venv', '.git'].includes(entry.name)) continue;
      if (await isSecret(path, entry.isDirectory())) secrets.push(path);
      else if (entry.isDirectory()) folders.push(path);
    }
  }
  return secrets;
}

/** A gateway that runs as root owns the passwords and host keys of /etc, so its commands could read them. */
const restrictedFiles = new LRUCache<string, string[]>({
  max: 1,
  ttl: 60_000,
  fetchMethod: (root) =>
    secretsIn(root, async (path) => (((await lstat(path).catch(() => undefined))?.mode ?? 0o4) & 0o4) === 0),
});

/** The real paths of the credentials that lie within what `readableMounts` gives. */
export async function credentialsAmong(skillDirs: string[]): Promise<string[]> {
  const inSkills = await Promise.all(skillDirs.map((dir) => secretsIn(dir, isCredentialPath)));
  return [...((await restrictedFiles.fetch('/etc')) ?? []), ...inSkills.flat()];
}

/** The Unix sockets that are bound to a path now. A read-only mount does not stop a connection to one. */
export async function boundSockets(): Promise<string[]> {
  const table = await readFile('/proc/net/unix', 'utf8');
  const paths = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = '']) => path));
  return [...paths].filter((path) => existsSync(path)).map(realPathOf);
}
