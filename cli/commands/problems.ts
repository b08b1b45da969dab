import { Option } from 'commander';
import { shortProblemId } from '../../src/client/wording.ts';
import type { CommandSpec, Context } from '../command.ts';
import { accepted, CliError, invalid } from '../errors.ts';
import {
  DismissProblemDocument,
  OneProblemDocument,
  ProblemState,
  ProblemsAsideDocument,
  ProblemsDocument,
  ReopenProblemDocument,
  ResolveProblemDocument,
} from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, isNarrowed, limitOption } from '../options.ts';
import { count, words } from '../output/format.ts';
import { dim, yellow } from '../output/text.ts';
import { collect } from '../service/pages.ts';
import { printProblem } from '../views/problem.ts';

const CHANGES = { dismiss: DismissProblemDocument, fixed: ResolveProblemDocument, reopen: ReopenProblemDocument };
type Change = keyof typeof CHANGES;
const CHANGE_NAMES = Object.keys(CHANGES) as Change[];

type ProblemsOptions = FilterOptions & Partial<Record<Change | 'all', boolean>> & { limit: number };

async function list({ service, out, err, flags }: Context, options: ProblemsOptions): Promise<undefined> {
  const filter = filterOf({ ...options, heartbeats: true });
  const states = options.all ? Object.values(ProblemState) : undefined;
  const { findingsPending, closed } = await service.request(ProblemsAsideDocument);
  const { items, more } = await collect(
    async (page) => (await service.request(ProblemsDocument, { filter, states, ...page })).problems,
    options.limit,
  );
  if (findingsPending) err.block(yellow('Some runs have yet to be looked at, so there may be more in a moment.'));
  if (flags.json) return void out.json(items);
  for (const [at, problem] of items.entries()) {
    if (at > 0) out.line();
    printProblem(out, problem, false);
  }
  if (items.length === 0) {
    const among = isNarrowed(filter) ? ' in these runs' : '';
    out.block(
      `No ${closed.totalCount > 0 && !options.all ? 'open ' : ''}problems${among}. "ocdt runs" lists the runs.`,
    );
  }
  if (more) err.block(dim('There are more: raise --limit.'));
  if (closed.totalCount > 0 && !options.all) {
    err.block(dim(`--all adds ${count(closed.totalCount, 'fixed or dismissed problem')}.`));
  }
}

export const problems: CommandSpec<ProblemsOptions> = {
  usage: 'problems [problem]',
  summary: "Rank the agent's problems, each with its next step",
  details:
    'Groups findings, errors and marks by their cause. The most harmful comes first. It calls no model. ' +
    'A problem is named by its id, or by the start of it.',
  examples: ['ocdt problems', 'ocdt problems --since 7d --agent main', 'ocdt problems 5be1 --dismiss'],
  options: () => [
    limitOption('the most problems to list').default(10),
    new Option('--all', 'with those that are fixed or dismissed, too'),
    new Option('--dismiss', 'close it for good').conflicts(['fixed', 'reopen']),
    new Option('--fixed', 'close it until it comes back, after a fix by hand').conflicts('reopen'),
    new Option('--reopen', 'take either back'),
    ...filterOptions('heartbeats', 'withTrials', 'problem'),
  ],
  async run(context, [typed], options) {
    const { service, out, flags } = context;
    const change = CHANGE_NAMES.find((name) => options[name]);
    if (typed === undefined) {
      if (change) throw invalid(`--${change} needs a problem's id, which "ocdt problems" lists.`);
      return list(context, options);
    }
    if (change) {
      const { changed } = await service.request(CHANGES[change], { input: { problemId: typed } });
      accepted(changed);
      const { problem } = changed;
      if (flags.json || !problem) return void out.json(problem);
      return void out.line(`${shortProblemId(problem.id)} is ${words(problem.state)}: `, problem.title);
    }
    const { problem } = await service.request(OneProblemDocument, { id: typed });
    if (!problem) throw new CliError('NOT_FOUND', `There is no problem whose id starts with "${typed}".`);
    return void (flags.json ? out.json(problem) : printProblem(out, problem, true));
  },
};
