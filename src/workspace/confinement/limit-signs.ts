import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { LimitHit } from '../../model/limit.ts';
import { mountedPathsOf } from '../copies/mounted-paths.ts';
import { diskLimitHit } from '../copies/watch.ts';
import { isWithin } from '../snapshots/private-paths.ts';
import { absolutePath, type CommandWords, wordsOf } from './command-words.ts';
import { mountedPathHit } from './copy-in.ts';
import { locate, statsOf, type View } from './view.ts';

/** The kernel does not say when a command meets its confinement, so its words and its output have to tell. */
export interface EndedCommand {
  /** Empty where only the output is known, as for a poll of a background command. */
  command: string;
  cwd: string;
  output: string;
  exitCode: number | undefined;
}

const MAX_PATHS = 200;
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
const SEES_PROCESSES = new Set('kill killall lsof netstat pgrep pidof pkill ps ss top'.split(' '));

export const outsideHit = (path: string): LimitHit => ({
  name: 'outside_copy',
  message: `${path} is outside the workspace, so a private copy does not have it as a real turn would.`,
});

/** The limit of the private copy that a command has run into, if it shows the signs of one. */
export async function limitMetBy(view: View, ended: EndedCommand): Promise<LimitHit | undefined> {
  const { command, cwd, output, exitCode } = ended;
  const words = wordsOf(command, cwd);
  const onlyReads = !exitCode && words.programs.length > 0 && words.programs.every(({ name }) => READERS.has(name));
  const lines = onlyReads ? [] : output.split('\n');
  const says = (sign: RegExp): string[] => lines.filter((line) => sign.test(line));

  if (exitCode === FILE_TOO_LARGE_EXIT || says(FILE_TOO_LARGE).length > 0) {
    return diskLimitHit(view.copy.limits.diskBytes);
  }
  if (says(NO_NETWORK).length > 0) {
    const message = 'A command in a private copy has no network, and reaches no server that it did not start itself.';
    return { name: 'network', message };
  }
  if (words.programs.some(({ name }) => SEES_PROCESSES.has(name)) && !/\$!|%\d/.test(command)) {
    return { name: 'other_processes', message: 'A command in a private copy sees no processes but its own.' };
  }
  const [readOnly, mountPoint] = [says(READ_ONLY), says(MOUNT_POINT)];
  for (const { path, changesDir } of await mountedPathsOf(view.copy)) {
    const isNamed = [...readOnly, ...mountPoint].some((line) => line.includes(basename(path)));
    const isDatabase = !changesDir && readOnly.some((line) => line.includes('database'));
    if (isNamed || isDatabase) return mountedPathHit(path, 'the command could not change or remove it');
  }
  const missing = await missingPath(view, ended, words);
  if (missing !== undefined) return outsideHit(missing);
  if (readOnly.length === 0) return undefined;
  return { name: 'outside_copy', message: 'A command in a private copy cannot write outside the workspace.' };
}

/** A path that the command wanted, which the machine has and the fork has not. */
async function missingPath(view: View, ended: EndedCommand, words: CommandWords): Promise<string | undefined> {
  const { command, cwd, output, exitCode } = ended;
  const complaints = output.split('\n').filter((line) => NOT_THERE.test(line));
  const inComplaints = complaints.flatMap((line) => line.match(/[^\s'"`‘’:,()]*\/[^\s'"`‘’:,()]+/g) ?? []);
  const programs = complaints.length > 0 ? words.programs.map(({ name }) => name) : [];
  const candidates = new Set([
    cwd,
    ...inComplaints.map((word) => absolutePath(word, cwd)),
    ...words.paths,
    ...programs.flatMap((name) => view.path.map((folder) => join(folder, name)).find(existsSync) ?? []),
  ]);
  const hidesErrors = HIDES_ERRORS.test(command.replaceAll('2>&1', ''));
  const wentWrong = Boolean(exitCode) || complaints.length > 0 || hidesErrors;
  for (const candidate of [...candidates].slice(0, MAX_PATHS)) {
    const place = await locate(view, candidate).catch(() => undefined);
    if (!place || place.path === '/' || /^\/(dev|proc)(\/|$)/.test(place.path)) continue;
    const { path } = place;
    const isComplainedOf = complaints.some((line) => [path, candidate].some((name) => line.includes(basename(name))));
    // A write fails where the file's folder is missing.
    const isOnMachine =
      existsSync(path) || (isComplainedOf && dirname(path) !== '/' && (await lacksFolder(view, path)));
    if (place.kind === 'outside' && isOnMachine && wentWrong) return path;
    if (place.kind !== 'temporary') continue;
    if (path === homedir() && words.paths.includes(candidate)) return path;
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
