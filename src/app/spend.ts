import { invalidInput } from '../model/errors.ts';
import { addSpend, addUsage, NO_SPEND, NO_USAGE, type Spend, spendOf } from '../model/usage.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { RunGroup, WasteStats } from '../store/contracts/reader.ts';
import { awaitFindings } from './problems.ts';
import type { AppContext } from './services.ts';

export type StatsGrouping = 'agent' | 'model' | 'trigger' | 'day' | 'gateway';

export interface StatsGroup extends Omit<RunGroup, 'key'> {
  key: string | undefined;
}

export interface SpendReport extends WasteStats {
  agent: Spend;
  debugger: Spend;
  forks: Spend;
  experiments: Spend;
  reviews: Spend;
}

/** Gives days as `2026-09-30`. */
function dayFormatOf(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-CA', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  } catch {
    throw invalidInput('timeZone', `"${timeZone}" is no time zone, such as Europe/Paris`);
  }
}

const joined = (key: string, groups: RunGroup[]): StatsGroup => ({
  key,
  runs: groups.reduce((sum, { runs }) => sum + runs, 0),
  failures: groups.reduce((sum, { failures }) => sum + failures, 0),
  usage: groups.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
  agentUsage: groups.map(({ agentUsage }) => agentUsage).reduce(addUsage, NO_USAGE),
});

/** Days come in their order. Other groups go by what the agent spent, the most first. */
export async function groupStats(
  { services, gone }: AppContext,
  filter: RunFilter,
  by: StatsGrouping,
  timeZone: string,
): Promise<StatsGroup[]> {
  const { reader } = services.store;
  const format = dayFormatOf(timeZone);
  if (by === 'day') {
    const quarters = (await reader.groups(filter, 'quarterHour', gone)).sort((a, b) => Number(a.key) - Number(b.key));
    return [...Map.groupBy(quarters, ({ key }) => format.format(Number(key)))].map(([day, same]) => joined(day, same));
  }
  return (await reader.groups(filter, by, gone))
    .map((group) => ({ ...group, key: group.key?.toString() }))
    .sort(
      (a, b) =>
        (b.agentUsage.cost ?? 0) - (a.agentUsage.cost ?? 0) ||
        b.agentUsage.total - a.agentUsage.total ||
        b.runs - a.runs ||
        (a.key ?? '').localeCompare(b.key ?? ''),
    );
}

/** An experiment keeps its own count, which has its judges and the trials that were since deleted. */
async function experimentSpend({ services, gone }: AppContext, filter: RunFilter): Promise<Spend> {
  const { startedAfter = -Infinity, startedBefore = Infinity, experimentId, includeTrials: _, ...ofSource } = filter;
  const experiments = (await services.experiments.list()).filter(
    (each) =>
      each.createdAt >= startedAfter &&
      each.createdAt < startedBefore &&
      (experimentId ?? each.experimentId) === each.experimentId,
  );
  const isAboutAll = Object.values(ofSource).every((value) => value === undefined);
  let spend = NO_SPEND;
  for (const { sourceRunIds, spending } of experiments) {
    const filters = isAboutAll ? [] : sourceRunIds.map((runId) => ({ ...ofSource, runId }));
    const isAbout = isAboutAll || (await services.store.reader.count(filters, gone)).includes(1);
    if (isAbout) spend = addSpend(spend, spendOf(spending.usage));
  }
  return spend;
}

export async function readSpend(context: AppContext, filter: RunFilter): Promise<SpendReport> {
  const { services, gone } = context;
  const { reader } = services.store;
  await awaitFindings(context);
  // Trials count with their experiment.
  const ofRuns = { ...filter, includeTrials: undefined };
  const [modes, waste, reviews, experiments] = await Promise.all([
    filter.experimentId === undefined ? reader.groups(ofRuns, 'mode', gone) : [],
    reader.waste(ofRuns, gone),
    reader.reviewSpend(ofRuns, gone),
    experimentSpend(context, filter),
  ]);
  const forks = spendOf(modes.find(({ key }) => key === 'fork')?.usage ?? NO_USAGE);
  return {
    ...waste,
    agent: modes.map(({ agentUsage }) => spendOf(agentUsage)).reduce(addSpend, NO_SPEND),
    debugger: [forks, experiments, reviews].reduce(addSpend),
    forks,
    experiments,
    reviews,
  };
}
