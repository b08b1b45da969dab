import { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec, Context } from '../command.ts';
import { invalid } from '../errors.ts';
import { finish, follow, showReport } from '../experiments/follow.ts';
import { shortExperimentId, spendOf } from '../experiments/report.ts';
import { findExperiment, granted, readExperiment } from '../experiments/service.ts';
import { type TermOptions, termOptions, termsOf } from '../experiments/terms.ts';
import {
  CancelExperimentDocument,
  DeleteExperimentDocument,
  type ExperimentRowFragment,
  ListExperimentsDocument,
  ResumeExperimentDocument,
} from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { limitOption } from '../options.ts';
import { ago, words } from '../output/format.ts';
import { type Column, printTable } from '../output/table.ts';
import { dim } from '../output/text.ts';
import { collect } from '../service/pages.ts';

interface ExperimentsOptions extends TermOptions {
  limit?: number;
  resume?: boolean;
  cancel?: boolean;
  delete?: boolean;
}

const DEFAULT_LIMIT = 20;

const COLUMNS: Column<ExperimentRowFragment>[] = [
  { title: 'EXPERIMENT', cell: ({ id }) => shortExperimentId(id) },
  { title: 'KIND', cell: ({ kind }) => words(kind), dropOrder: 3 },
  { title: 'RUN', cell: ({ run }) => run && shortId(run.id) },
  { title: 'STARTED', cell: ({ createdAt }) => dim(ago(createdAt)), dropOrder: 2 },
  { title: 'STATUS', cell: ({ status }) => words(status) },
  { title: 'ANSWER', cell: ({ blame, fix }) => words((fix ?? blame)?.verdict ?? '') },
  { title: 'TRIALS', align: 'right', cell: ({ trialCount }) => String(trialCount) },
  { title: 'SPENT', cell: ({ spentUsage }) => dim(spendOf(spentUsage)), dropOrder: 1 },
  { title: 'EXPECTED', cell: ({ expectations }) => expectations.join(', and ') },
];

async function list({ service, out, err, flags }: Context, limit: number): Promise<undefined> {
  const { items, more } = await collect(
    async (page) => (await service.request(ListExperimentsDocument, page)).experiments,
    limit,
  );
  if (flags.json) return void out.json(items);
  printTable(out, COLUMNS, items);
  if (items.length === 0) err.block('There is no experiment yet. Start one with "ocdt why" or "ocdt experiment".');
  if (more) err.block(dim('There are more: raise --limit.'));
}

export const experiments: CommandSpec<ExperimentsOptions> = {
  usage: 'experiments [experiment]',
  summary: 'List experiments, or show, resume, cancel or delete one',
  details: 'An experiment is named by its id, by the start of it, or as "last".',
  examples: [
    'ocdt experiments',
    'ocdt experiments last --resume --max-trials 400',
    "ocdt experiments last --resume --mock 'web_search=No results.'",
    'ocdt experiments 91c0 --delete',
  ],
  options: () => [
    limitOption(`the most to list (default: ${DEFAULT_LIMIT})`),
    new Option('--resume', 'go on with one that ended early; with tool options, run it afresh under them').conflicts([
      'cancel',
      'delete',
    ]),
    new Option('--cancel', 'stop it, and keep its finished trials').conflicts('delete'),
    new Option('--delete', 'delete it with its trials'),
    ...termOptions('With --resume, new limits (they count what it has spent; left out, they stay):'),
  ],
  async run(context, [typed], options) {
    const { service, out, flags, io } = context;
    const terms = termsOf(options);
    if (
      !options.resume &&
      Object.values(terms)
        .flatMap((term) => Object.values(term ?? {}))
        .some((term) => term !== undefined)
    ) {
      throw invalid('A new budget or tool option needs --resume.');
    }
    if (typed === undefined) {
      if (options.resume || options.cancel || options.delete)
        throw invalid('Name the experiment, by its id or as "last".');
      return list(context, options.limit ?? DEFAULT_LIMIT);
    }
    const id = await findExperiment(service, typed);
    if (options.resume) {
      return interruptible(io, async (signal) => {
        granted((await service.request(ResumeExperimentDocument, { input: { id, ...terms } })).resumeExperiment);
        return finish(context, await follow(context, id, signal));
      });
    }
    if (options.delete) {
      granted((await service.request(DeleteExperimentDocument, { id })).deleteExperiment);
      return void (flags.json ? out.json({ deleted: id }) : out.line(`Deleted ${id}.`));
    }
    if (options.cancel) granted((await service.request(CancelExperimentDocument, { id })).cancelExperiment);
    return void showReport(context, await readExperiment(service, id));
  },
};
