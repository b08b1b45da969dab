import { Option } from 'commander';
import { withoutPrices } from '../../src/client/experiments.ts';
import {
  DEFAULT_REVIEW_TURNS,
  MAX_PLANNED_TURNS,
  MAX_REVIEWED_AT_ONCE,
  REVIEW_BUDGET,
} from '../../src/client/review.ts';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec, Context } from '../command.ts';
import { accepted, EXIT, invalid } from '../errors.ts';
import { spendOf } from '../experiments/report.ts';
import { spendOptions } from '../experiments/terms.ts';
import {
  PlanReviewDocument,
  type PlanReviewQuery,
  ReviewRunsDocument,
  type ReviewRunsMutation,
} from '../generated/graphql.ts';
import { confirm, isInteractive } from '../io.ts';
import { type FilterOptions, filterOf, filterOptions, wholeNumber } from '../options.ts';
import { count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim } from '../output/text.ts';
import { findRun } from '../service/ids.ts';
import { printMarks } from '../views/remarks.ts';
import { WARNING } from '../views/status.ts';

interface ReviewOptions extends FilterOptions {
  limit?: number;
  reader?: string;
  as?: string;
  maxTokens?: number;
  maxCost?: number;
  yes?: boolean;
  dryRun?: boolean;
}

type Plan = PlanReviewQuery['reviewPlan'];
type Outcome = Omit<ReviewRunsMutation['reviewRuns'], 'userErrors'>;

const IDS_SHOWN = 5;

function printSkipped(err: Terminal, skipped: Plan['skipped']): void {
  for (const [reason, same] of Map.groupBy(skipped, (turn) => turn.reason)) {
    const ids = same.slice(0, IDS_SHOWN).map(({ runId }) => shortId(runId));
    const named = ids.join(', ') + (same.length > IDS_SHOWN ? ' and more' : '');
    err.block(dim(`${count(same.length, 'turn')} left out (${named}): ${reason}`));
  }
}

function printPlan(to: Terminal, { readers, estimate, skipped }: Plan): void {
  for (const { provider, model, turnCount } of readers) {
    to.block([bold(provider ?? model), ` would read ${count(turnCount, 'turn')}, with ${model}.`]);
  }
  to.line(readers.length > 0 ? `That takes about ${spendOf(estimate)}.` : 'There is no turn to review.');
  printSkipped(to, skipped);
}

/** Each request gets what is left of the budget. */
async function reviewAll(
  { service, err }: Context,
  { runIds, readers }: Plan,
  options: ReviewOptions,
): Promise<Outcome> {
  const { maxTokens = REVIEW_BUDGET.maxTokens, maxCost = REVIEW_BUDGET.maxCost, reader: model, as: agentId } = options;
  const spent = { total: 0, cost: 0 };
  const all: Outcome = { readCount: 0, droppedCount: 0, marked: [], skipped: [], spent, stoppedBecause: null };
  const batches = readers.flatMap((reader) =>
    Array.from({ length: Math.ceil(reader.turnCount / MAX_REVIEWED_AT_ONCE) }, (_, at) => ({
      reader,
      turns: reader.runIds.slice(at * MAX_REVIEWED_AT_ONCE, (at + 1) * MAX_REVIEWED_AT_ONCE),
    })),
  );
  for (const { reader, turns } of batches) {
    if (all.stoppedBecause) break;
    const left = { maxTokens: maxTokens - spent.total, maxCost: maxCost - spent.cost };
    if (left.maxTokens <= 0 || left.maxCost <= 0) return { ...all, stoppedBecause: 'The budget is used up.' };
    err.progress(`Read ${all.readCount} of ${count(runIds.length, 'turn')}`);
    const limits = reader.hasPrices ? left : { maxTokens: left.maxTokens };
    const input = { runIds: turns, readers: [reader.model], ...limits, model, agentId };
    const part = accepted((await service.request(ReviewRunsDocument, { input })).reviewRuns);
    all.readCount += part.readCount;
    all.droppedCount += part.droppedCount;
    all.marked.push(...part.marked);
    all.skipped.push(...part.skipped);
    all.stoppedBecause = part.stoppedBecause;
    spent.total += part.spent.total;
    spent.cost += part.spent.cost ?? 0;
  }
  return all;
}

function printOutcome({ out, err }: Context, { marked, readCount, droppedCount, spent, skipped }: Outcome): void {
  for (const { id, promptPreview, marks } of marked) {
    out.line();
    out.block([bold(shortId(id)), '  ', promptPreview]);
    printMarks(out, marks);
  }
  out.line();
  out.line(`Read ${count(readCount, 'turn')} and marked ${marked.length}, for ${spendOf(spent)}.`);
  if (droppedCount > 0) out.line(`Dropped ${count(droppedCount, 'mark')} that did not quote the record.`);
  printSkipped(err, skipped);
  if (marked.length > 0) err.line(dim('"ocdt problems" groups the marks with the findings.'));
}

export const review: CommandSpec<ReviewOptions> = {
  usage: 'review [runs...]',
  summary: 'Have a cheap model mark the turns that were corrected or went wrong',
  details:
    "Sends each turn, with the user's next message, to the gateway's cheap model. It first names the provider and " +
    'asks. A turn is paid for once, unless it got no verdict and you name it. With no runs named, it takes the newest that have not been reviewed.',
  examples: ['ocdt review --dry-run', 'ocdt review --since 7d --max-cost 0.25', 'ocdt review last --yes'],
  options: () => [
    new Option('-n, --limit <count>', `the most turns (default: ${DEFAULT_REVIEW_TURNS})`).argParser(
      wholeNumber(1, MAX_PLANNED_TURNS),
    ),
    new Option('--reader <model>', 'the provider/model that reads them'),
    new Option('--as <agent>', 'the local agent whose models read imported turns'),
    new Option('--dry-run', 'only say who would read what'),
    new Option('-y, --yes', 'do not ask first'),
    ...spendOptions(REVIEW_BUDGET).map((option) => option.helpGroup('Budget (hard limits):')),
    ...filterOptions('status', 'gateway', 'heartbeats', 'withTrials'),
  ],
  async run(context, typed, options) {
    const { service, out, err, io, flags } = context;
    const runIds = typed.length > 0 ? await Promise.all(typed.map((name) => findRun(service, name))) : undefined;
    const { limit, reader: model, as: agentId } = options;
    const input = { runIds, filter: filterOf({ ...options, heartbeats: true }), limit, model, agentId };
    const plan = accepted((await service.request(PlanReviewDocument, { input })).reviewPlan);
    const unpriced = options.maxCost !== undefined && plan.readers.find(({ hasPrices }) => !hasPrices);
    if (unpriced) throw invalid(`--max-cost: ${withoutPrices(unpriced.model)}`);
    if (options.dryRun) {
      if (flags.json) out.json(plan);
      else printPlan(out, plan);
      return EXIT.ok;
    }

    printPlan(err, plan);
    if (plan.runIds.length === 0 && !flags.json) return EXIT.ok;
    if (plan.runIds.length > 0 && !options.yes) {
      if (!isInteractive(io)) throw invalid('Nothing was sent. Add --yes to send those turns.');
      if (!(await confirm(io, 'Send them?'))) return EXIT.ok;
    }
    const outcome = await reviewAll(context, plan, options).finally(() => err.progress());
    if (flags.json) out.json(outcome);
    else printOutcome(context, outcome);
    if (outcome.stoppedBecause) err.block(`Stopped early. ${outcome.stoppedBecause}`, WARNING);
    return outcome.stoppedBecause && outcome.readCount === 0 ? EXIT.error : EXIT.ok;
  },
};
