import { isDeepStrictEqual } from 'node:util';
import { Option } from 'commander';
import { casesOfSuite } from '../checking/choose.ts';
import { readSuite } from '../checking/suite.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CliError, invalid } from '../errors.ts';
import { expectationsOf } from '../experiments/expect-options.ts';
import { launch } from '../experiments/follow.ts';
import { findExperiment, idOfStarted, type Report, readExperiment } from '../experiments/service.ts';
import { type ApplyOptions, conclude, undo } from '../fixing/apply.ts';
import {
  AllSearchesDocument,
  EarlierSearchesDocument,
  type EarlierSearchFragment,
  PlanFixDocument,
  StartFixDocument,
} from '../generated/graphql.ts';
import { repeatable } from '../options.ts';
import { findRun } from '../service/ids.ts';
import { collect } from '../service/pages.ts';
import type { Service } from '../service/service.ts';
import { runAndSentence, type SearchOptions, searchInputOf, searchOptions } from './why.ts';

interface FixOptions extends SearchOptions, ApplyOptions {
  undo?: boolean;
  except?: string[];
}

const namesExperiment = (typed: string | undefined): typed is string => typed?.startsWith('exp-') === true;

/** The searches for a cause or a fix, the newest first. */
async function searchesOf(service: Service, runId: string): Promise<EarlierSearchFragment[]> {
  const { run } = await service.request(EarlierSearchesDocument, { id: runId });
  return run?.experiments.nodes.filter(({ kind }) => kind === 'BLAME' || kind === 'FIX') ?? [];
}

async function appliedFix(service: Service, typed: string | undefined): Promise<string> {
  if (namesExperiment(typed)) return findExperiment(service, typed);
  const searches =
    typed === undefined
      ? (await collect(async (page) => (await service.request(AllSearchesDocument, page)).experiments)).items
      : await searchesOf(service, await findRun(service, typed));
  const appliedAt = ({ fix }: EarlierSearchFragment): string => fix?.appliedAt ?? '';
  const [last] = searches.filter(appliedAt).sort((a, b) => appliedAt(b).localeCompare(appliedAt(a)));
  if (last) return last.id;
  throw new CliError(
    'NOT_FOUND',
    `No fix is applied${typed === undefined ? '' : ' for that run. With no run, --undo takes back the last one'}.`,
  );
}

/** Equal for the service's expectations and for the input that gave them. */
const plainly = (expect: unknown): unknown =>
  JSON.parse(JSON.stringify([expect].flat()), (key, value) => {
    if (key === 'not') return value || undefined;
    return key === 'status' && typeof value === 'string' ? value.toLowerCase() : value;
  });

/** The run's last search for such a fix, if it ended in a proof that checked these cases. */
async function provedBefore(
  { service }: Context,
  { runId, expect, cases }: { runId: string | number; expect: unknown; cases: { runId: string | number }[] },
): Promise<Report | undefined> {
  const searches = await searchesOf(service, String(runId));
  const last = searches.find((each) => each.kind === 'FIX' && isDeepStrictEqual(plainly(each.expect), plainly(expect)));
  if (last?.status !== 'COMPLETED' || last.fix?.verdict !== 'PROVED') return undefined;
  const report = await readExperiment(service, last.id);
  const checked = [report.run?.id, ...(report.fix?.checks ?? []).map((each) => each.runId)];
  return cases.every((each) => checked.includes(String(each.runId))) ? report : undefined;
}

export const fix: CommandSpec<FixOptions> = {
  usage: 'fix [run] [sentence]',
  summary: 'Find the smallest edit that makes a run pass, prove it, and print the patch',
  details:
    "Goes on from the run's last why, with its expectation if none is given. Confirms the edit on fresh trials, and " +
    "checks the agent's saved cases and recent good runs under it. It spends tokens, and only --apply writes a file. " +
    'Exits with 0 only for a proved fix. In place of the run, exp-… names an earlier fix.',
  examples: ["ocdt fix last 'It should have asked before sending'", 'ocdt fix 3f2a --apply', 'ocdt fix --undo'],
  options: () => [
    new Option(
      '--apply',
      'write the patch: at a terminal after asking, and elsewhere only one that was printed before',
    ).conflicts(['dryRun', 'detach']),
    new Option('--undo', 'take back an applied fix').conflicts(['apply', 'dryRun', 'detach']),
    new Option('--suite <file>', "check this suite's cases too, and offer to save the run there"),
    repeatable('--except <run>', 'do not check this run, since the fix is meant to change it too'),
    ...searchOptions(),
  ],
  async run(context, args, options) {
    const { service } = context;
    const [typed, sentence] = runAndSentence(args);
    if (options.undo) return undo(context, await appliedFix(service, typed));
    const isSaid = sentence !== undefined || expectationsOf(options).length > 0;
    if (namesExperiment(typed)) {
      const report = await readExperiment(service, await findExperiment(service, typed));
      if (report.kind !== 'FIX' || isSaid) throw invalid('To search for a fix, name the run and not an experiment.');
      return conclude(context, report, options);
    }
    const runId = await findRun(service, typed ?? 'last');
    const searches = await searchesOf(service, runId);
    const [last] = searches;
    const asked = {
      ...options,
      agent: options.agent ?? searches.find(({ kind }) => kind === 'BLAME')?.agentId ?? undefined,
      ...(last && !isSaid && { expect: [JSON.stringify(last.expect)] }),
    };
    const suite =
      options.suite === undefined ? undefined : await casesOfSuite(context, readSuite(options.suite), options);
    const except = await Promise.all((options.except ?? []).map((each) => findRun(service, each)));
    const input = {
      ...(await searchInputOf(context, sentence === undefined ? [runId] : [runId, sentence], asked)),
      cases: (suite?.cases ?? []).filter((each) => !except.includes(String(each.runId))),
      except,
    };
    const earlier = options.apply && (await provedBefore(context, input));
    if (earlier) return conclude(context, earlier, options);
    const { plan } = await service.request(PlanFixDocument, { input });
    const start = async (lookups: string[] | undefined): Promise<string> =>
      idOfStarted((await service.request(StartFixDocument, { input: { ...input, lookups } })).started);
    return launch(context, options, plan, start, (_, report) => conclude(context, report, options));
  },
};
