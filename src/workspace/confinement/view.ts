import { existsSync, lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, parse, relative, sep } from 'node:path';
import type { CopyLocation } from '../../model/workspace.ts';
import { type MountedPath, mountedPathsOf } from '../copies/mounted-paths.ts';
import { spellingsOf } from '../copies/paths.ts';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';
import { findProgram, pathFolders } from './bubblewrap.ts';
import { credentialsAmong, type Mount, readableMounts, withoutGitLogins } from './machine-view.ts';

/** As in Linux. */
const MAX_SYMLINKS = 40;

/** The gateway's environment holds its keys, so a command gets only these of its variables. */
const INHERITED = /^(USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|TMPDIR|NO_COLOR|JAVA_HOME|GOROOT|VIRTUAL_ENV)$/;

/** What the agent's host adds to a fork's view of the machine, and takes from it. */
export interface Surroundings {
  pathPrepend?: string[];
  skillDirs?: string[];
  /** What must not be readable, besides the copy's own `hidden`. */
  hidden?: string[];
}

/** The file system as a fork has it. Its commands get this as mounts, and its file tools by `locate`. */
export interface View {
  copy: CopyLocation;
  /** The copy's files, at each of the workspace's paths. */
  workspace: Mount[];
  /** The temporary folders and a home folder, which start empty and are the fork's own. */
  temporary: Mount[];
  readable: Mount[];
  /** Real paths that are covered wherever they would show. */
  hidden: string[];
  path: string[];
  variables: Record<string, string | undefined>;
  shell: string;
}

export async function viewOf(copy: CopyLocation, surroundings: Surroundings = {}): Promise<View> {
  const workspaceDirs = spellingsOf(copy.workspaceDir);
  const secret = [...(copy.hidden ?? []), ...(surroundings.hidden ?? []), dirname(copy.scratchDir)].map(realPathOf);
  const skillDirs = (surroundings.skillDirs ?? [])
    .flatMap(spellingsOf)
    .filter((dir) => !workspaceDirs.some((workspaceDir) => isWithin(dir, workspaceDir)))
    .filter((dir) => !secret.some((path) => isWithin(path, realPathOf(dir))));
  const hidden = [...secret, ...(await credentialsAmong(skillDirs))];
  const path = [...new Set([...(surroundings.pathPrepend ?? []), ...pathFolders()])];
  const shell = userShell();
  const programs = [...path, dirname(process.execPath), dirname(shell)];
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const readable = readableMounts({ pathFolders: programs, skillDirs, workspaceDirs, hidden });
  return {
    copy,
    workspace: workspaceDirs.map((target) => ({ source: copy.dir, target })),
    temporary: await temporaryMounts(copy),
    readable: await Promise.all(readable.map((mount) => withoutGitLogins(mount, copy.scratchDir))),
    hidden,
    path,
    variables: { ...Object.fromEntries(inherited), HOME: homedir(), PATH: path.join(delimiter) },
    shell,
  };
}

async function temporaryMounts({ rootDir }: CopyLocation): Promise<Mount[]> {
  // A service's account may have one of the system's folders as its home, or none at all.
  const isSystem = (folder: string) =>
    folder === '/' || !existsSync(folder) || /^\/(usr(\/s?bin)?|s?bin|dev)$/.test(folder);
  const folders = { tmp: '/tmp', 'var-tmp': '/var/tmp', tmpdir: tmpdir(), home: homedir() };
  const mounts = Object.entries(folders)
    .map(([name, target]) => ({ source: join(rootDir, name), target }))
    .filter(({ target }, at, all) => !isSystem(target) && all.findIndex((other) => other.target === target) === at);
  await Promise.all(mounts.map(({ source }) => mkdir(source, { recursive: true })));
  return mounts;
}

/** As OpenClaw picks it. */
function userShell(): string {
  const shell = process.env.SHELL ?? '';
  if (basename(shell) === 'fish') return findProgram('bash') ?? '/bin/sh';
  return ['', 'false', 'nologin'].includes(basename(shell)) ? (findProgram('sh') ?? '/bin/sh') : shell;
}

/** Where a path leads in a view. `path` is its name there with no symlink in it, and `at` is the machine's file. */
export type Place = { path: string } & (
  | { kind: 'workspace' | 'temporary' | 'readable'; at: string }
  /** `at` is today's file. If `isChanged`, a command has changed it or a folder above it, and only a command can tell how. */
  | { kind: 'mounted'; at: string; mounted: MountedPath; isChanged: boolean }
  | { kind: 'outside' }
);

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Follows an absolute path as a confined command would, so an absolute symlink leads to the fork's files too. */
export async function locate(view: View, path: string): Promise<Place> {
  const mountedPaths = await mountedPathsOf(view.copy);
  let place = placeOf(view, mountedPaths, parse(path).root);
  const names = path.slice(place.path.length).split(sep);
  let links = 0;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = placeOf(view, mountedPaths, join(place.path, name));
    const isLink = 'at' in next && !(next.kind === 'mounted' && next.isChanged) && statsOf(next.at)?.isSymbolicLink();
    if (!isLink) place = next;
    else if (++links > MAX_SYMLINKS) throw new Error(`ELOOP: too many symbolic links encountered, '${path}'`);
    else {
      const target = readlinkSync(next.at);
      names.unshift(...target.split(sep));
      if (isAbsolute(target)) place = placeOf(view, mountedPaths, parse(target).root);
    }
  }
  return place;
}

function placeOf(view: View, mountedPaths: MountedPath[], path: string): Place {
  const kinds = ['workspace', 'temporary', 'readable'] as const;
  const [mount] = kinds
    .flatMap((kind) => view[kind].filter(({ target }) => isWithin(path, target)).map((found) => ({ ...found, kind })))
    .sort((a, b) => b.target.length - a.target.length);
  if (!mount) return { kind: 'outside', path };
  const at = join(mount.source, relative(mount.target, path));
  const isCovered = (file: string, source: string) =>
    view.hidden.some((hidden) => isWithin(file, hidden) && isWithin(hidden, source));
  if (mount.kind === 'readable' && isCovered(at, mount.source)) return { kind: 'outside', path };

  const mounted = mountedPaths.find((candidate) => isWithin(at, join(view.copy.dir, candidate.path)));
  if (!mounted) return { kind: mount.kind, path, at };
  const within = relative(join(view.copy.dir, mounted.path), at);
  const today = join(mounted.source, within);
  if (isCovered(today, mounted.source)) return { kind: 'outside', path };
  const changed = mounted.changesDir ? readdirSync(mounted.changesDir) : [];
  const isChanged = within === '' ? changed.length > 0 : changed.includes(within.split(sep)[0] ?? '');
  return { kind: 'mounted', path, at: today, mounted, isChanged };
}
