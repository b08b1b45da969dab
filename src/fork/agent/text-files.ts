import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import type { DescribedCall, TextFiles } from '../../host/contract.ts';
import type { ChangedFile } from '../../model/fork-config.ts';
import { canonicalPath } from '../../model/openclaw-tools.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { SnapshotReader } from '../../workspace/workspaces.ts';

/** Larger files reach a model only in parts. */
export const MAX_TEXT_BYTES = 1024 * 1024;

const OUTPUT_REDIRECTION = />[>|]? ?[^\s;&|<>]+/g;
const FILE_ENDING = /\w\.[a-z]\w{0,9}$/i;

export const textIn = (data: Buffer | undefined): string | undefined =>
  data && isUtf8(data) ? data.toString() : undefined;

/** Undefined where no text file stands there. */
export async function textOnDisk(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() && found.size <= MAX_TEXT_BYTES ? textIn(await readFile(path)) : undefined;
}

export async function wasSavedSince(path: string, time: number): Promise<boolean> {
  return ((await stat(path).catch(() => undefined))?.mtimeMs ?? 0) > time;
}

/** The files that a call is known to have read. A command names them in its text, and a search in its result. */
export function filesReadBy(call: DescribedCall, result: string, workspaceDir: string): string[] {
  const naming = call.command?.replace(OUTPUT_REDIRECTION, ' ') ?? (call.resultFrom ? result : '');
  const named = naming.split(/[^\w.~/-]+/).filter((word) => FILE_ENDING.test(word));
  return [...call.reads.files, ...named.map((name) => canonicalPath(name, workspaceDir))];
}

/** A snapshot's files, and over them those that no snapshot can hold. */
export function textFilesOf(
  reader: SnapshotReader | undefined,
  snapshot: Snapshot | undefined,
  unrecorded: readonly ChangedFile[] = [],
): TextFiles {
  return {
    async text(path) {
      const over = unrecorded.find((file) => file.path === path);
      if (over) return over.text;
      const entry = snapshot && (await reader?.entry(snapshot.tree, path));
      return entry?.kind === 'file' ? textIn(await reader?.read(entry)) : undefined;
    },
    async under(folder) {
      const entries = (snapshot && (await reader?.list(snapshot.tree, folder))) ?? [];
      const over = unrecorded.filter(({ path }) => path.startsWith(`${folder}/`));
      return [...new Set([...entries.filter(({ kind }) => kind === 'file'), ...over].map(({ path }) => path))];
    },
  };
}
