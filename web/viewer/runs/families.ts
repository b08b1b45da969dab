import { shortId } from '../../../src/client/short-id.ts';

interface Member {
  id: string;
  startedAt: string;
  parent: { id: string } | null;
}

export interface Nested<Run> {
  run: Run;
  depth: number;
}

/** Puts forks under their parents, oldest first. A family stands where its first member stood in `runs`. */
export function nestForks<Run extends Member>(runs: readonly Run[]): Nested<Run>[] {
  const byId = new Map(runs.map((run) => [run.id, run]));
  const parentOf = (run: Run): Run | undefined => (run.parent ? byId.get(run.parent.id) : undefined);
  const rootOf = (run: Run): Run => {
    const parent = parentOf(run);
    return parent ? rootOf(parent) : run;
  };
  const children = Map.groupBy(byId.values(), parentOf);
  const family = (run: Run, depth: number): Nested<Run>[] => [
    { run, depth },
    ...(children.get(run) ?? [])
      .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
      .flatMap((child) => family(child, depth + 1)),
  ];
  return [...new Set([...byId.values()].map(rootOf))].flatMap((root) => family(root, 0));
}

export function forkName({ id, fork }: { id: string; fork: { promptVersion: string | null } | null }): string {
  return fork?.promptVersion || shortId(id);
}
