/** What the stand-ins for Claude Code's own tools share: where a call acts, and its way to the fork's files. */
import { constants, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import type { JsonObject } from '../../../../src/model/json.ts';
import { LimitError } from '../../../../src/model/limit.ts';
import { type FileAccess, locateForTool, pathForTool } from '../../../../src/workspace/confinement/file-access.ts';
import { statsOf, type View } from '../../../../src/workspace/confinement/view.ts';
import { writingWithin } from '../../../../src/workspace/copies/paths.ts';

/** What the program would keep in its memory from one call to the next, and the copy that the calls act on. */
export interface NativeSession {
  view: View;
  /** The folder that the program was started in. */
  root: string;
  /** Where the shell is now. A `cd` lasts, and file tools follow it. */
  cwd: string;
  /** The files whose text the model has seen. */
  seen: Set<string>;
  signal: AbortSignal;
}

export interface NativeResult {
  content: string | JsonObject[];
  isError?: boolean;
  details?: JsonObject;
}

export type NativeTool = (args: JsonObject, session: NativeSession) => Promise<NativeResult>;

/** This runs in the gateway, which must not hold a file of any size. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export const failure = (content: string): NativeResult => ({ content, isError: true });

/** The program words a call that it turns down before running it in this way. */
export const rejection = (problem: string): NativeResult => failure(`<tool_use_error>${problem}</tool_use_error>`);

export const notPossible = (what: string): LimitError =>
  new LimitError({ name: 'refused_tool', message: `A fork on Claude Code cannot ${what}.` });

export const whereWeAre = ({ cwd }: NativeSession): string => `Note: your current working directory is ${cwd}.`;

/** As the model knows it. */
export const wholePath = (given: unknown, { cwd }: Pick<NativeSession, 'cwd'>): string =>
  resolve(
    cwd,
    String(given).replace(/^~(?=$|\/)/, () => homedir()),
  );

/** The machine's file that stands for `path` in the fork. Rejects with a LimitError if the copy has none that could. */
export async function findFile(
  { view, signal }: NativeSession,
  path: string,
  access: FileAccess,
): Promise<{ at: string; stats: Stats | undefined }> {
  const at = await pathForTool(view, await locateForTool(view, path, access, signal), access);
  return { at, stats: statsOf(at) };
}

/** Takes a path that `findFile` gave. */
export async function readFound(at: string): Promise<Buffer> {
  const file = await open(at, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw notPossible('open a special file, or one over 16 MiB');
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** Takes a path that `findFile` gave. Follows no symlink that a command has made since. */
export function writeFound({ view: { copy } }: NativeSession, at: string, text: string): Promise<void> {
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = constants;
  return writingWithin(copy.rootDir, relative(copy.rootDir, at), async (path) => {
    const file = await open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK);
    await file.writeFile(text).finally(() => file.close());
  });
}

/** In the program's way: `106.3KB`. */
export function sizeInWords(bytes: number): string {
  const [amount, unit] = bytes < 1024 ** 2 ? [bytes / 1024, 'KB'] : [bytes / 1024 ** 2, 'MB'];
  return `${Number(amount.toFixed(1))}${unit}`;
}
