import type {
  Blame,
  BlameDesign,
  ComparisonDesign,
  Experiment,
  Probe,
  Trial,
  TrialSettings,
} from '../../model/experiment.ts';
import { blankingOf, contextUnits, unitById } from '../context-units.ts';
import { explain } from '../explain.ts';
import { searchForCause } from '../search/cause.ts';
import { pathInWorkspace } from './inspector.ts';
import type { ExperimentParts } from './parts.ts';
import type { Source } from './source.ts';

/** A trial that has yet to run. */
export interface Job extends Pick<Trial, 'checkpointId' | 'variant' | 'probe'> {
  settings: TrialSettings;
}

/** Gives the trials to run next, which are none once the work is done, and a search's answer so far. */
export type Schedule = (trials: readonly Trial[], trialsLeft: number) => { jobs: Job[]; blame?: Blame };

/** A trial that was cut short by a rate limit or by the experiment's own end says nothing of its variant or its cut. */
const isRepeated = ({ voidCause }: Trial): boolean => voidCause === 'rate_limit' || voidCause === 'stopped';

/** The variants take turns, so that a budget that ends early leaves each with about as many trials. */
function comparisonSchedule({ variants, repeat }: ComparisonDesign): Schedule {
  return (trials) => {
    const done = Map.groupBy(
      trials.filter((trial) => !isRepeated(trial)),
      ({ variant }) => variant,
    );
    const jobs: Job[] = [];
    for (let round = 0; round < repeat; round += 1) {
      for (const [variant, { checkpointId, settings }] of variants.entries()) {
        if (round >= (done.get(variant)?.length ?? 0)) jobs.push({ checkpointId, settings, variant });
      }
    }
    return { jobs };
  };
}

async function recordedFiles(
  { workspaces }: ExperimentParts,
  source: Source,
  paths: string[],
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const tree = source.steps[0]?.before.workspace?.tree;
  if (tree === undefined || !(await workspaces.has(tree))) return files;
  for (const path of paths) {
    const entry = await workspaces.entry(tree, pathInWorkspace(path, source.run.workspaceDir));
    if (entry?.kind === 'file') files.set(path, new TextDecoder().decode(await workspaces.read(entry)));
  }
  return files;
}

async function blameSchedule(parts: ExperimentParts, { settings }: BlameDesign, source: Source): Promise<Schedule> {
  const { steps, opening } = source;
  const units = contextUnits(opening, steps);
  const files = await recordedFiles(
    parts,
    source,
    units.flatMap(({ path }) => path ?? []),
  );
  const jobOf = (probe: Probe): Job => {
    const checkpointId = steps[probe.cut]?.before.checkpointId ?? '';
    if (probe.blanked.length === 0) return { checkpointId, settings, probe };
    const { edits, mocks } = blankingOf(probe.blanked.flatMap((id) => unitById(units, id) ?? []));
    return { checkpointId, settings: { ...settings, edits, mocks: [...mocks, ...(settings.mocks ?? [])] }, probe };
  };
  return (trials, trialsLeft) => {
    const history = trials.flatMap((trial) =>
      trial.probe && !isRepeated(trial) ? { ...trial, probe: trial.probe } : [],
    );
    const finding = searchForCause(steps.length, units, history, trialsLeft);
    return {
      jobs: finding.next.map(jobOf),
      blame: explain(finding, { steps, fileText: (path) => files.get(path) }, history),
    };
  };
}

export async function scheduleOf(parts: ExperimentParts, { design }: Experiment, source: Source): Promise<Schedule> {
  return design.kind === 'blame' ? blameSchedule(parts, design, source) : comparisonSchedule(design);
}
