import { figure } from '../client/amounts.ts';
import type { FileComparison } from '../model/workspace.ts';
import { inline } from './excerpt.ts';
import type { DiffCheckpoint } from './types.ts';

const NAMED_PATHS = 5;

function treesOf(checkpoints: readonly DiffCheckpoint[]): { first?: string; last?: string } {
  return {
    first: checkpoints.find(({ workspace }) => workspace)?.workspace?.tree,
    last: checkpoints.at(-1)?.workspace?.tree,
  };
}

/** Whether the runs left other files behind. Where neither changed any, what differed before them is not their doing. */
export function leftOtherFiles(a: readonly DiffCheckpoint[], b: readonly DiffCheckpoint[]): boolean {
  const [treesA, treesB] = [treesOf(a), treesOf(b)];
  if (treesA.last === undefined || treesB.last === undefined || treesA.last === treesB.last) return false;
  return treesA.first !== treesA.last || treesB.first !== treesB.last;
}

const quotedIfOdd = (path: string): string => inline(/^[\p{L}\p{N}._/-]+$/u.test(path) ? path : JSON.stringify(path));

export function filesSentence(files: FileComparison | undefined): string {
  if (!files) return 'The files at the end differ.';
  const { length } = files.changes;
  const named = files.changes.slice(0, NAMED_PATHS).map(({ path }) => quotedIfOdd(path));
  if (length > NAMED_PATHS) named.push('…');
  return `Files at the end: ${figure(length)} ${length === 1 ? 'differs' : 'differ'} (${named.join(', ')}).`;
}
