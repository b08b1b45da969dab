import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { LimitHit } from '../../model/limit.ts';
import { mountedPathsOf } from '../copies/mounted-paths.ts';
import { diskLimitHit } from '../copies/watch.ts';
import { gitDirsOf } from '../snapshots/git-config.ts';
import { isWithin } from '../snapshots/private-paths.ts';
import { absolutePath, type CommandWords, wordsOf } from './command-words.ts';
import { mountedPathHit } from './copy-in.ts';
import { locate, statsOf, type View } from './view.ts';

/** The kernel does not say when a command meets its confinement, so its words and its output have to tell. */
export interface EndedCommand {
  /** Empty where only the output is known, as for a poll of a background command. */
  command: string;
  cwd: string;
  /** The variables that the call itself gave. */
  env?: Record<string, unknown>;
  output: string;
  exitCode: number | undefined;
}

/** This runs on the gateway's thread, so the work on a long output is bounded. */
const MAX_PATHS = 100;
const MAX_COMPLAINTS = 50;
const MAX_LINE_LENGTH = 1000;
/** 128 and the number of SIGXFSZ. */
const FILE_TOO_LARGE_EXIT = 153;

const NO_NETWORK =
  /Could not resolve|Temporary failure in name resolution|Network is unreachable|Connection refused|(Failed to|Couldn't) connect|\b(EAI_AGAIN|ENETUNREACH|ECONNREFUSED)\b/i;
const FILE_TOO_LARGE = /File size limit exceeded|File too large|\bEFBIG\b/i;
const READ_ONLY = /Read-only file system|readonly database|\bEROFS\b/i;
const MOUNT_POINT = /resource busy|cross-device link|\b(EBUSY|EXDEV)\b/i;
const NOT_THERE =
  /No such file|not found|Permission denied|Directory nonexistent|(cannot|can't|unable to) (find|open|access|cd|chdir)|does not exist|\b(ENOENT|EACCES)\b/i;
/** A command that does these goes on without a word when a file is missing. */
const HIDES_ERRORS = /[2&]>|\|\||\[ -[defrsx] |\btest -[defrsx] /;
/** What these print is the text of files, such as a log of someone else's errors. */
const READERS = new Set('awk cat cd cut diff echo git grep head jq nl rg sed sort tail uniq wc'.split(' '));
const SET_BY_SHELL = /^(PWD|OLDPWD|SHLVL)$/;
const SEES_PROCESSES = new Set('kill killall lsof netstat pgrep pidof pkill ps ss top'.split(' '));

export const outsideHit = (path: string): LimitHit => ({
  name: 'outside_copy',
  message: `${path} is outside the workspace, so a private copy does not have it as a real turn would.`,
});

/** The limit of the private copy that a command has run into, if it shows the signs of one. */
export async function limitMetBy(view: View, ended: EndedCommand): Promise<LimitHit | undefined> {
  const { command, cwd, output, exitCode } = ended;
  const words = wordsOf(command, cwd);
  const names = words.programs.map(({ name }) => name);
  const onlyReads = !exitCode && names.length > 0 && names.every((name) => READERS.has(name));
  const lines = output
    .split('\n')
    .filter((line) => !onlyReads || [...names, 'fatal'].some((name) => line.startsWith(`${name}: `)))
    .map((line) => line.slice(0, MAX_LINE_LENGTH));
  const says = (sign: RegExp): string[] => lines.filter((line) => sign.test(line));

  if (exitCode === FILE_TOO_LARGE_EXIT || says(FILE_TOO_LARGE).length > 0) {
    return diskLimitHit(view.copy.limits.diskBytes);
  }
  if (says(NO_NETWORK).length > 0) {
    const message = 'A command in a private copy has no network, and reaches no server that it did not start itself.';
    return { name: 'network', message };
  }
  if (names.some((name) => SEES_PROCESSES.has(name)) && !/\$!|%\d/.test(command)) {
    return { name: 'other_processes', message: 'A command in a private copy sees no processes but its own.' };
  }
  const [readOnly, mountPoint] = [says(READ_ONLY), says(MOUNT_POINT)];
  for (const { path, changesDir } of await mountedPathsOf(view.copy)) {
    const isNamed = [...readOnly, ...mountPoint].some((line) => line.includes(basename(path)));
    const isDatabase = !changesDir && readOnly.some((line) => line.includes('database'));
    if (isNamed || isDatabase) return mountedPathHit(path, 'the command could not change or remove it');
  }
  const variable = withheldVariable(view, ended, exitCode ? lines : []);
  if (variable !== undefined) {
    const message = `A command in a private copy does not get the variable ${variable}, since any may hold a key.`;
    return { name: 'environment', message };
  }
  const missing =
    (says(/not a git repository/).length > 0 ? gitFolderOutside(view.copy.workspaceDir) : undefined) ??
    (await missingPath(view, ended, words, says(NOT_THERE).slice(0, MAX_COMPLAINTS)));
  if (missing !== undefined) return outsideHit(missing);
  if (readOnly.length === 0) return undefined;
  return { name: 'outside_copy', message: 'A command in a private copy cannot write outside the workspace.' };
}

/** A variable of the gateway's that the command uses and does not set, or that its failure names. */
function withheldVariable(
  { variables }: View,
  { command, env = {} }: EndedCommand,
  lines: string[],
): string | undefined {
  const named = [...(command.match(/(?<=\$\{?)[A-Z]\w+/g) ?? []), ...(lines.join('\n').match(/\b[A-Z]+_\w+/g) ?? [])];
  return named.find(
    (name) =>
      process.env[name] &&
      !(name in variables || name in env || SET_BY_SHELL.test(name) || command.includes(`${name}=`)),
  );
}

/** That of a linked worktree, or of a repository which the workspace is a part of. */
function gitFolderOutside(workspaceDir: string): string | undefined {
  for (let dir = workspaceDir; dir !== dirname(dir); dir = dirname(dir)) {
    const git = gitDirsOf(dir);
    if (git) return isWithin(git.own, workspaceDir) ? undefined : git.own;
  }
  return undefined;
}

/** A path that the command wanted, which the machine has and the fork has not. */
async function missingPath(
  view: View,
  { command, cwd, exitCode }: EndedCommand,
  words: CommandWords,
  complaints: string[],
): Promise<string | undefined> {
  // The fork's home folder is there, and empty.
  if (words.paths.some((path) => resolve(path) === homedir()) && !isWithin(homedir(), cwd)) return homedir();
  const hidesErrors = HIDES_ERRORS.test(command.replaceAll('2>&1', ''));
  if (!exitCode && complaints.length === 0 && !hidesErrors) return undefined;
  const inComplaints = complaints.flatMap((line) => line.match(/[^\s'"`‘’:,()]*\/[^\s'"`‘’:,()]+/g) ?? []);
  const programs = complaints.length > 0 ? words.programs.map(({ name }) => name) : [];
  const candidates = new Set([
    cwd,
    ...inComplaints.map((word) => absolutePath(word, cwd)),
    ...words.paths,
    ...programs.flatMap((name) => view.path.map((folder) => join(folder, name)).find(existsSync) ?? []),
  ]);
  for (const candidate of [...candidates].slice(0, MAX_PATHS)) {
    const place = await locate(view, candidate).catch(() => undefined);
    if (!place || place.path === '/' || /^\/(dev|proc)(\/|$)/.test(place.path)) continue;
    const { path } = place;
    const isComplainedOf = complaints.some((line) => [path, candidate].some((name) => line.includes(basename(name))));
    // A write fails where the file's folder is missing.
    const isOnMachine =
      existsSync(path) || (isComplainedOf && dirname(path) !== '/' && (await lacksFolder(view, path)));
    if (place.kind === 'outside' && isOnMachine) return path;
    if (place.kind !== 'temporary') continue;
    // The source's turn may have left a file in the real /tmp that this command makes and removes again.
    const isWanted = isComplainedOf || (hidesErrors && isWithin(path, homedir()));
    if (isOnMachine && isWanted && !statsOf(place.at)) return path;
  }
  return undefined;
}

async function lacksFolder(view: View, path: string): Promise<boolean> {
  const folder = await locate(view, dirname(path));
  return existsSync(folder.path) && !('at' in folder && statsOf(folder.at));
}
