import type { Loaders } from '../src/app/loaders.ts';
import type { DebugRun } from '../src/model/run.ts';
import type { RunFilter, RunPosition } from '../src/store/contracts/filter.ts';
import { badCursor, keyedPage, type Page, type PageArgs } from './paging.ts';

const cursorOf = ({ startedAt, runId }: DebugRun): string => Buffer.from(`${startedAt} ${runId}`).toString('base64url');

function positionOf(cursor: string | undefined, name: string): RunPosition | undefined {
  if (cursor === undefined) return undefined;
  const [, startedAt, runId] = /^(-?[\d.]+) (.+)$/s.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (runId === undefined || Number.isNaN(Number(startedAt))) throw badCursor(name);
  return { startedAt: Number(startedAt), runId };
}

export function runPage(
  loaders: Loaders,
  args: PageArgs,
  filter: RunFilter,
  order: 'newest' | 'oldest',
): Page<DebugRun> {
  return keyedPage(args, {
    cursorOf,
    count: () => loaders.counts.load(filter),
    async read({ after, before, backward, limit }) {
      const bounds = [positionOf(after, 'after'), positionOf(before, 'before')];
      const [olderThan, newerThan] = order === 'newest' ? bounds : bounds.reverse();
      const first = (order === 'newest') !== backward ? 'newest' : 'oldest';
      return loaders.queries.load({ filter, olderThan, newerThan, first, limit });
    },
  });
}
