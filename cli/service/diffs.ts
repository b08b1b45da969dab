import { type FileDiffs, readFileDiffs } from '../files/changes.ts';
import {
  DiffDocument,
  type DiffOutlineFragment,
  type DiffStepFragment,
  DiffStepsDocument,
} from '../generated/graphql.ts';
import { existing } from './ids.ts';
import { collect } from './pages.ts';
import type { Service } from './service.ts';

export type Diff = DiffOutlineFragment & { steps: DiffStepFragment[]; files?: FileDiffs };

export async function readDiff(service: Service, a: string, b: string, onlyDifferences = true): Promise<Diff> {
  const diff = existing((await service.request(DiffDocument, { a, b })).run?.diff, a);
  if (diff.identical && onlyDifferences) return { ...diff, steps: [] };
  const steps = await collect(
    async (page) => (await service.request(DiffStepsDocument, { a, b, onlyDifferences, ...page })).run?.diff?.steps,
  );
  return { ...diff, steps: steps.items, files: await readFileDiffs(service, a, b) };
}
