import { count } from '../client/amounts.ts';
import { describeChange } from '../model/change.ts';
import type { Experiment, InvalidCause, Probe, Trial, Variant } from '../model/experiment.ts';
import { rerunCaveat } from '../model/runtimes.ts';
import { addUsage, NO_USAGE, type Usage } from '../model/usage.ts';
import { areBiased, describeBias } from './answers.ts';
import { outOf, type Rate, rateOf, SIGNIFICANCE, type Tally, tallyOf, twoSidedFisherTest } from './statistics.ts';

/** What a group of trials came to. */
export interface GroupResult extends Tally {
  invalid: number;
  /** Left out too where so many trials are invalid that the others do not stand for the agent. */
  passRate?: Rate;
  /** Then it says why. */
  bias?: string;
  /** The commonest first, each with the reason of its latest trial. */
  invalidCauses: { cause: InvalidCause; count: number; reason: string }[];
  /** The distinct sequences of tools, the commonest first. */
  paths: (Tally & { tools: string[]; count: number; runId?: string; passingRunId?: string; failingRunId?: string })[];
  spent: Usage;
}

export type VariantResult = Variant & GroupResult;

/** `step` counts from 1. */
export type StepResult = GroupResult & { step: number; checkpointId: string };

export interface Difference {
  a: VariantResult;
  b: VariantResult;
  pValue: number;
  distinguishable: boolean;
}

const spentOn = (trials: readonly Trial[]): Usage => trials.reduce((all, { spent }) => addUsage(all, spent), NO_USAGE);

/** Leaves out those that ran under other tool options. To keep only the valid ones of them would bias the rest. */
export const countedTrials = ({ supersededTrials = 0 }: Experiment, trials: readonly Trial[]): Trial[] =>
  trials.slice(supersededTrials);

const commonestFirst = <T extends { count: number }>(groups: T[]): T[] => groups.sort((a, b) => b.count - a.count);

export function resultOfGroup(trials: Trial[]): GroupResult {
  const tally = tallyOf(trials);
  const invalid = trials.filter(({ outcome }) => outcome === 'invalid');
  const byCause = Map.groupBy(invalid, ({ invalidCause = 'error' }) => invalidCause);
  const finished = trials.filter(({ outcome, results }) => outcome !== 'invalid' || results.length > 0);
  const byPath = Map.groupBy(finished, ({ path }) => JSON.stringify(path));
  return {
    ...tally,
    invalid: invalid.length,
    ...(areBiased(trials) ? { bias: describeBias(trials) } : { passRate: rateOf(tally) }),
    invalidCauses: commonestFirst(
      [...byCause].map(([cause, group]) => ({ cause, count: group.length, reason: group.at(-1)?.reason ?? '' })),
    ),
    paths: commonestFirst(
      [...byPath.values()].map((group) => ({
        ...tallyOf(group),
        tools: group[0]?.path ?? [],
        count: group.length,
        runId: group[0]?.runId,
        passingRunId: group.find(({ outcome }) => outcome === 'pass')?.runId,
        failingRunId: group.find(({ outcome }) => outcome === 'fail')?.runId,
      })),
    ),
    spent: spentOn(trials),
  };
}

export function variantResults({ design }: Experiment, trials: readonly Trial[]): VariantResult[] {
  if (design.kind !== 'comparison') return [];
  const byVariant = Map.groupBy(trials, ({ variant }) => variant);
  return design.variants.map((variant, at) => ({ ...variant, ...resultOfGroup(byVariant.get(at) ?? []) }));
}

/** Whether a trial reruns the source itself with no change. */
export const isRerun = ({ sections, role = 'control', inSubagent }: Probe): boolean =>
  sections.length === 0 && role === 'control' && !inSubagent;

/** The pass rate from each fork point that a search tried with nothing blanked, in the run's order. */
export function stepResults(trials: readonly Trial[]): StepResult[] {
  const reruns = trials.filter(({ probe }) => probe && isRerun(probe));
  return [...Map.groupBy(reruns, ({ probe }) => probe?.forkPoint ?? 0)]
    .sort(([a], [b]) => a - b)
    .map(([forkPoint, group]) => ({
      step: forkPoint + 1,
      checkpointId: group[0]?.checkpointId ?? '',
      ...resultOfGroup(group),
    }));
}

/**
 * Each variant against the first at its fork point, or with one variant, each fork point against the one before. Holm's method keeps
 * the chance of any false difference at 0.05, however many there are.
 */
export function differencesOf(variants: readonly VariantResult[]): Difference[] {
  const byForkPoint = [...Map.groupBy(variants, ({ checkpointId }) => checkpointId).values()];
  const pairs =
    byForkPoint.length === variants.length
      ? variants.map((b, at) => ({ a: variants[at - 1], b }))
      : byForkPoint.flatMap(([a, ...others]) => others.map((b) => ({ a, b })));
  const differences = pairs.flatMap(({ a, b }) =>
    a ? [{ a, b, pValue: a.bias || b.bias ? 1 : twoSidedFisherTest(a, b), distinguishable: false }] : [],
  );
  for (const [rank, difference] of differences.toSorted((a, b) => a.pValue - b.pValue).entries()) {
    if (difference.pValue > SIGNIFICANCE / (differences.length - rank)) break;
    difference.distinguishable = true;
  }
  return differences;
}

export function describeDifference({ a, b, distinguishable }: Difference): string {
  if (a.bias || b.bias) return `"${a.label}" and "${b.label}" cannot be compared, since too many trials were invalid.`;
  if (!distinguishable) return `"${a.label}" (${outOf(a)}) and "${b.label}" (${outOf(b)}) cannot be told apart.`;
  const [better, worse] = (a.passRate?.value ?? 0) > (b.passRate?.value ?? 0) ? [a, b] : [b, a];
  return `"${better.label}" (${outOf(better)}) passes more often than "${worse.label}" (${outOf(worse)}).`;
}

/** What the trials' forks had to say, with how many did. The side that a change is set against is meant to be as recorded. */
export function noticesOf({ design }: Pick<Experiment, 'design'>, trials: readonly Trial[]): string[] {
  const changed =
    design.kind === 'comparison' ? design.variants.map(({ settings }) => describeChange(settings).length > 0) : [];
  const isBaseline = ({ check, variant = 0 }: Trial): boolean =>
    check?.side === 'control' || (changed.includes(true) && !changed[variant]);
  const notices = trials.flatMap((trial) => (isBaseline(trial) ? [] : (trial.notices ?? [])));
  const reruns = Map.groupBy(trials, ({ rerunFrom }) => rerunFrom);
  return [
    ...[...reruns].flatMap(([runtime, { length }]) =>
      runtime ? rerunCaveat(`${count(length, 'trial')} ran`, runtime) : [],
    ),
    ...[...Map.groupBy(notices, (notice) => notice)].map(
      ([notice, { length }]) => `${count(length, 'trial')}: ${notice}`,
    ),
  ];
}
