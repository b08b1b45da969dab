import {
  type ChangedFilesFragment,
  type ChangedTextFragment,
  type FileChangeKind,
  FileDiffsDocument,
  FileDiffTextsDocument,
} from '../generated/graphql.ts';
import { number } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim, green, red, type Text, yellow } from '../output/text.ts';
import { collect } from '../service/pages.ts';
import type { Service } from '../service/service.ts';

const MARKS: Record<FileChangeKind, Text> = { ADDED: green('+'), MODIFIED: yellow('~'), DELETED: red('-') };
const FILES_WITH_TEXT = 10;
const MAX_SHOWN_CHANGE_LENGTH = 4000;

/** The files that one call changed, a line each. */
export function printChangedFiles(out: Terminal, call: ChangedFilesFragment, indent = ''): void {
  const { nodes, totalCount } = call.fileChanges;
  for (const { path, kind } of nodes) out.row(indent, MARKS[kind], ' ', path);
  if (totalCount > nodes.length) out.row(indent, dim(`and ${number(totalCount - nodes.length)} more files`));
  if (totalCount > 0 && !call.fileChangesExact) out.row(indent, dim('something else may have made these changes'));
}

export interface FileDiffs {
  /** Null where the runs' files were not compared. */
  exact: boolean | null;
  /** The first few have their `diff`, for a caller with the token. */
  changes: { path: string; kind: FileChangeKind; diff?: ChangedTextFragment | null }[];
}

export async function readFileDiffs(service: Service, a: string, b: string): Promise<FileDiffs> {
  let exact: boolean | null = null;
  let mayRead = false;
  const { items } = await collect(async (page) => {
    const { authorized, run } = await service.request(FileDiffsDocument, { a, b, ...page });
    exact = run?.diff?.fileChangesExact ?? null;
    mayRead = authorized;
    return run?.diff?.fileChanges;
  });
  if (!mayRead || items.length === 0) return { exact, changes: items };
  // Files too large for one answer are still listed.
  const answer = await service.request(FileDiffTextsDocument, { a, b, first: FILES_WITH_TEXT }).catch(() => undefined);
  const texts = answer?.run?.diff?.fileChanges.nodes ?? [];
  return { exact, changes: items.map((change, at) => ({ ...change, ...texts[at] })) };
}

const changedLength = ({ hunks }: ChangedTextFragment): number =>
  hunks.reduce((sum, { kind, text }) => sum + (kind === 'SAME' ? 0 : text.length), 0);

export function printFileDiffs(
  out: Terminal,
  { exact, changes }: FileDiffs,
  showText: (diff: ChangedTextFragment) => Text,
): void {
  if (changes.length === 0) return;
  out.line();
  out.row(bold('Files at the end'), !exact && dim('  a snapshot is inexact'));
  for (const { path, kind, diff } of changes) {
    out.row(MARKS[kind], ' ', path);
    if (diff?.changed && changedLength(diff) <= MAX_SHOWN_CHANGE_LENGTH) out.block(showText(diff), '    ');
  }
}
