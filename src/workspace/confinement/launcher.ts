import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import type { CopyLocation } from '../../model/workspace.ts';
import { isWithin, realPathOf } from '../snapshots/private-paths.ts';
import { bubblewrapPath, canOverlayIn, findProgram, NAMESPACES, pathFolders } from './bubblewrap.ts';
import { loansOf } from './lending.ts';
import { boundSockets, covers, type Layer, type Mount, readableMounts } from './machine-view.ts';
import { leadsThroughLink, spellingsOf } from './paths.ts';
import { socketFilter } from './socket-filter.ts';

export interface ConfinedCommand {
  command: string;
  /** As the command sees it. By default the workspace. */
  cwd?: string;
  env?: Record<string, unknown>;
  pathPrepend?: string[];
  /** What must not be readable, besides the copy's own `hidden`. */
  hidden?: string[];
}

/** A script that runs one command confined, when `/bin/sh` is given its name in its folder. */
export interface Launcher {
  dir: string;
  name: string;
}

/** The gateway's environment holds its keys, so a command gets only these of its variables. */
const INHERITED = /^(USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|NO_COLOR|JAVA_HOME|GOROOT|VIRTUAL_ENV)$/;
const FILTER_DESCRIPTOR = 9;

/** Its folder is in the copy's scratch folder, where the command cannot see it, and goes with the copy. */
export async function writeLauncher(copy: CopyLocation, confined: ConfinedCommand): Promise<Launcher> {
  const name = `ocdt-${randomBytes(6).toString('hex')}`;
  const dir = join(copy.scratchDir, 'commands', name);
  await mkdir(dir, { recursive: true });
  const path = [...(confined.pathPrepend ?? []), ...pathFolders()];
  const inherited = Object.entries(process.env).filter(([variable]) => INHERITED.test(variable));
  const env = { ...Object.fromEntries(inherited), HOME: homedir(), PATH: path.join(delimiter), ...confined.env };
  const words = [
    // Bubblewrap's own process is visible to the command, so it too must start with no environment.
    ...[findProgram('env') ?? 'env', '-i', bubblewrapPath(), ...NAMESPACES],
    ...(await mountArguments(copy, dir, path, confined.hidden ?? [])),
    ...Object.entries(env).flatMap(([variable, value]) => ['--setenv', variable, String(value)]),
    ...['--chdir', confined.cwd ?? copy.workspaceDir, '--seccomp', String(FILTER_DESCRIPTOR)],
    ...['--', userShell(), '-c', confined.command],
  ];
  await writeFile(join(dir, 'filter'), socketFilter());
  await writeFile(join(dir, name), `exec ${words.map(quoted).join(' ')} ${FILTER_DESCRIPTOR}<filter\n`);
  return { dir, name };
}

async function mountArguments(
  copy: CopyLocation,
  dir: string,
  path: string[],
  alsoHidden: string[],
): Promise<string[]> {
  const workspaceDirs = spellingsOf(copy.workspaceDir);
  const hidden = [...(copy.hidden ?? []), ...alsoHidden, dirname(copy.scratchDir)].map(realPathOf);
  const programs = [...path, dirname(process.execPath), dirname(userShell())];
  const readable = readableMounts(programs, workspaceDirs, hidden);
  const sockets = await boundSockets();
  const scratch = await scratchMounts(copy);
  const files = workspaceDirs.map((target) => ({ source: copy.dir, target }));
  const lent = await lentMounts(copy, dir, workspaceDirs);
  const layers: Layer[] = [
    ...readable.map(({ source, target }) => ({ words: ['--ro-bind', source], target })),
    ...lent.layers,
    ...covers([...readable, ...lent.mounts], [...hidden, ...sockets]),
    ...[...scratch, ...files].map(({ source, target }) => ({ words: ['--bind', source], target })),
  ];
  // A mount hides those made below it earlier, so the outer ones go first.
  layers.sort((a, b) => a.target.length - b.target.length);
  await assertReachable([...scratch, ...files], layers);
  const mounts = layers.flatMap(({ words, target }) => [...words, target]);
  return ['--dev', '/dev', '--proc', '/proc', ...mounts, '--remount-ro', '/'];
}

/** A temporary folder and a home folder, which start empty and which the fork's commands share. */
async function scratchMounts(copy: CopyLocation): Promise<Mount[]> {
  // A service's account may have one of the system's folders as its home, or none at all.
  const isSystem = (folder: string) =>
    folder === '/' || !existsSync(folder) || /^\/(usr(\/s?bin)?|s?bin|dev)$/.test(folder);
  const mounts = [
    { source: join(copy.scratchDir, 'tmp'), target: '/tmp' },
    { source: join(copy.scratchDir, 'home'), target: homedir() },
  ].filter(({ target }) => !isSystem(target));
  await Promise.all(mounts.map(({ source }) => mkdir(source, { recursive: true })));
  return mounts;
}

async function lentMounts(copy: CopyLocation, dir: string, workspaceDirs: string[]) {
  const gitObjects = (copy.gitObjects ?? []).map(({ source, target }) => ({
    source,
    path: target,
    changesDir: undefined,
  }));
  const mounts: Mount[] = [];
  const layers: Layer[] = [];
  for (const { source, path, changesDir } of [...(await loansOf(copy)), ...gitObjects]) {
    for (const target of workspaceDirs.map((workspaceDir) => join(workspaceDir, path))) {
      mounts.push({ source, target });
      if (changesDir && (await canOverlayIn(copy.scratchDir))) {
        // Mounting empties the work folder, so commands that run at once cannot share one.
        const workDir = join(dir, `work-${mounts.length}`);
        await mkdir(workDir);
        layers.push({ words: ['--overlay-src', source, '--overlay', changesDir, workDir], target });
      } else layers.push({ words: ['--ro-bind', source], target });
    }
  }
  return { mounts, layers };
}

/** Bubblewrap makes mount points while it can still write to the machine, so none may be behind a command's symlink. */
async function assertReachable(writable: Mount[], layers: Layer[]): Promise<void> {
  for (const { target } of layers) {
    const around = writable.findLast((mount) => mount.target !== target && isWithin(target, mount.target));
    if (around && (await leadsThroughLink(around.source, relative(around.target, target)))) {
      throw new Error(`The command did not run: an earlier one put a symlink on the way to ${target}.`);
    }
  }
}

/** As OpenClaw picks it. */
function userShell(): string {
  const shell = process.env.SHELL ?? '';
  if (basename(shell) === 'fish') return findProgram('bash') ?? '/bin/sh';
  return ['', 'false', 'nologin'].includes(basename(shell)) ? (findProgram('sh') ?? '/bin/sh') : shell;
}

function quoted(word: string): string {
  if (word.includes('\0')) throw new Error('The command did not run: it holds a NUL character.');
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
