import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { figure, median, megabytes, type Row, spread, table, verdict } from '../support/report.ts';
import type { Growth, Pair, WorkspaceCosts } from '../work/workspace.ts';

const ratioOf = ({ ours, theirs }: Pair<number[]>): number => median(ours) / median(theirs);

/** Snapshots beside `git add -A && git write-tree` into a shadow repository, and a fork's copy beside `cp -a`. */
export const workspace: Row = async ({ dir, quick }) => {
  const [snapshots, copies] = quick ? [10, 2] : [100, 5];
  for (const files of quick ? [200, 2000] : [200, 20_000]) {
    const costs = await apart<WorkspaceCosts>('workspace.costs', join(dir, String(files)), files, snapshots, copies);
    const { firstMs, snapshotMs, copyMs, firstBytes, addedBytes, changedBytes } = costs;
    table(
      [`${figure(files)} files`, 'Ours', 'git, or cp -a'],
      [
        ['The first snapshot, ms', figure(firstMs.ours), figure(firstMs.theirs)],
        ['The first snapshot, MB', megabytes(firstBytes.ours), megabytes(firstBytes.theirs)],
        ['A snapshot after one changed file, ms', spread(snapshotMs.ours), spread(snapshotMs.theirs)],
        [
          `${snapshots} of those, whose changed files hold ${megabytes(changedBytes)} MB, MB`,
          megabytes(addedBytes.ours),
          megabytes(addedBytes.theirs),
        ],
        ['A copy, ms', spread(copyMs.ours), spread(copyMs.theirs)],
      ],
    );
    verdict(`a snapshot of ${figure(files)} files, beside git's`, ratioOf(snapshotMs), 'at most', 1);
    // A small workspace's figure is mostly the database's empty pages.
    if (files > 200)
      verdict("the first snapshot's bytes, beside git's", firstBytes.ours / firstBytes.theirs, 'at most', 1.3);
    // Each change also stores the listings of the folders above its file.
    verdict(`what ${snapshots} snapshots add, beside the changed files`, addedBytes.ours / changedBytes, 'at most', 2);
    verdict(`a copy of ${figure(files)} files, beside cp -a`, ratioOf(copyMs), 'at most', 1);
  }
  const turns = quick ? 5 : 50;
  const { files, first, last } = await apart<Growth>('workspace.growth', join(dir, 'growth'), turns);
  table(
    ['A SQLite database and a log that each gain a row a turn', 'MB'],
    [
      ['The two files', megabytes(files)],
      ['The store after their first snapshot', megabytes(first)],
      [`The store after ${turns} turns`, megabytes(last)],
    ],
  );
  verdict(`the store after ${turns} turns, beside the two files`, last / files, 'at most', 1.4);
};
