import { dollars } from '../../src/client/amounts.ts';
import { shortId } from '../../src/client/short-id.ts';
import { inFlagTerms } from '../advice.ts';
import { printCheck, tally } from '../checking/report.ts';
import { verdictsOf } from '../checking/verdict.ts';
import { printFix } from '../fixing/report.ts';
import type { PlannedExperimentFragment } from '../generated/graphql.ts';
import { progressBar } from '../output/bars.ts';
import { count, duration, number, words } from '../output/format.ts';
import { printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, cyan, dim, joined, type Text, yellow } from '../output/text.ts';
import { printBlame, stageOf } from './blame-report.ts';
import { rateColumns, sparkline } from './plot.ts';
import type { Report } from './service.ts';

export type Estimate = NonNullable<PlannedExperimentFragment['estimate']>;

const PATHS_SHOWN = 4;

export const spendOf = ({ total, cost }: { total: number; cost?: number | null }): string =>
  `${count(total, 'token')}${cost ? `, ${dollars(cost)}` : ''}`;

export const shortExperimentId = (id: string): string => id.slice(0, 'exp-'.length + 8);

export function printEstimate(out: Terminal, estimate: Estimate): void {
  const { upTo, isolated, notes, budget, passedOver } = estimate;
  const expense = ({ trials, modelCalls, tokens, cost }: Estimate['upTo']): string =>
    `${count(trials, 'trial')}, ${count(modelCalls, 'model call')}, ${spendOf({ total: tokens, cost })}`;
  const limits = spendOf({ total: budget.maxTokens, cost: estimate.cost && budget.maxCost });
  out.block(`about ${expense(estimate)}`, dim('Estimate  '));
  // The upper figures are cut to the budget, and say nothing once the first ones pass it.
  const isWithinBudget = estimate.tokens <= budget.maxTokens && (estimate.cost ?? 0) <= budget.maxCost;
  if (isWithinBudget) out.block(expense(upTo), dim('Or up to  '));
  out.block(`${count(budget.maxTrials, 'trial')}, ${limits}, ${duration(budget.maxDurationMs)}`, dim('Stops at  '));
  out.block(
    isolated ? 'in private copies of the files where they can be; the rest reused' : 'reused from the recording',
    dim('Tools     '),
  );
  if (estimate.lookups.length > 0) out.block(`really made with ${estimate.lookups.join(', ')}`, dim('Look-ups  '));
  if (estimate.lookupCandidates.length > 0) {
    out.block(`${estimate.lookupCandidates.join(', ')}, by their names; --lookup allows them`, dim('Read-only '));
  }
  for (const note of notes) out.block(dim(note));
  for (const { runId, reason } of passedOver) out.block(yellow(inFlagTerms(reason)), `${shortId(runId)}  `);
}

export function progressOf(report: Report): Text {
  const { trialCount, plannedTrials, budget, spentUsage, run, stepRates, blame, check, voids } = report;
  if (check) {
    const decided = verdictsOf(report).filter(({ outcome }) => outcome !== 'pending');
    const bar = [cyan(progressBar(decided.length, check.runs.length || 1)), ` ${decided.length}/${check.runs.length}`];
    return joined([bar, decided.length > 0 && tally(decided), count(trialCount, 'trial'), spendOf(spentUsage)]);
  }
  if (report.fix) {
    const { checks, withEdit } = report.fix;
    const decided = checks.filter(({ outcome }) => outcome !== 'PENDING').length;
    const stage = withEdit
      ? `checking other runs, ${decided}/${checks.length}`
      : blame?.verdict !== 'CONFIRMED' && blame && stageOf(blame);
    return joined([`${trialCount} of at most ${budget.maxTrials} trials`, spendOf(spentUsage), stage]);
  }
  const invalid = voids.reduce((sum, group) => sum + group.count, 0);
  const counted = trialCount - report.supersededTrials;
  return joined([
    plannedTrials
      ? [cyan(progressBar(counted, plannedTrials)), ` ${counted}/${plannedTrials}`]
      : [
          'steps ',
          sparkline(run?.modelCallCount ?? 1, stepRates),
          ` ${trialCount} of at most ${budget.maxTrials} trials`,
        ],
    invalid > 0 && yellow(`${invalid} invalid`),
    spendOf(spentUsage),
    blame && stageOf(blame),
  ]);
}

function printComparison(out: Terminal, { variants, differences }: Report): void {
  printTable(
    out,
    [
      { title: 'VARIANT', cell: ({ label }) => label },
      ...rateColumns<Report['variants'][number]>(),
      { title: 'SPENT', cell: ({ spentUsage }) => dim(spendOf(spentUsage)), dropOrder: 2 },
    ],
    variants,
  );
  for (const { label, changes } of variants.filter(({ changes }) => changes.length > 0))
    out.block(dim(`${label}: ${changes.join('; ')}`));
  for (const { label, bias } of variants) if (bias) out.block(yellow(`"${label}" has no rate: ${bias}`));
  if (differences.length > 0) out.line();
  for (const { summary, distinguishable } of differences) out.block(distinguishable ? bold(summary) : summary);
  for (const { label, paths } of variants.filter(({ paths }) => paths.length > 0)) {
    out.line();
    out.block(dim(`${count(paths.length, 'path')} of "${label}"`));
    for (const { tools, count: times, passed, example } of paths.slice(0, PATHS_SHOWN)) {
      const lead = `${String(times).padStart(4)}×  `;
      out.block(
        [tools.join(' → ') || 'no tool', dim(`  ${passed} passed${example ? `; one is ${shortId(example.id)}` : ''}`)],
        lead,
      );
    }
    if (paths.length > PATHS_SHOWN) out.line(dim(`       and ${paths.length - PATHS_SHOWN} more`));
  }
}

/** Every kind ends with what it spent. */
export function printSpend(out: Terminal, report: Report): void {
  const { id, status, trialCount, spentUsage, estimatedTokens, elapsedMs } = report;
  out.block(
    dim(
      joined([
        shortExperimentId(id),
        words(status),
        count(trialCount, 'trial'),
        spendOf(spentUsage),
        duration(elapsedMs),
      ]),
    ),
  );
  if (estimatedTokens > 0)
    out.block(dim(`${number(estimatedTokens)} of those tokens are estimated: their calls reported no usage.`));
}

/** A recorded name goes into a command only if no shell could take it for more. */
const PLAIN_NAME = /^\w[\w.-]*$/;

function printWaysOut(out: Terminal, { unansweredTools }: Report, resume: string): void {
  if (unansweredTools.length === 0) return;
  const tools = unansweredTools.filter(({ toolName }) => PLAIN_NAME.test(toolName));
  const lookups = tools.filter(({ canLookUp }) => canLookUp).map(({ toolName }) => toolName);
  out.block(dim('The invalid trials may be the very ones that would pass.'));
  if (lookups.length > 0) {
    out.block(dim('If these tools only read, let trials really call them:'));
    out.line(`  ${resume} --lookup ${lookups.join(',')}`);
  }
  out.block(dim('To give a tool a result:'));
  out.line(`  ${resume} --mock '${tools[0]?.toolName ?? 'tool'}=result'`);
}

export function printReport(out: Terminal, report: Report): void {
  const { id, blame, check, stopReason, voids, expectations, toolOptions, supersededTrials } = report;
  if (!check) out.block(expectations.join(', and ') || 'the run completes', dim('Expected: '));
  if (toolOptions.length > 0) out.block(toolOptions.join('; '), dim('In every trial: '));
  if (!check) out.line();
  if (check) printCheck(out, report);
  else if (report.fix) printFix(out, report.fix);
  else if (blame) printBlame(out, report, blame);
  else if (report.kind === 'COMPARISON') printComparison(out, report);
  out.line();
  for (const notice of report.notices) out.block(yellow(notice));
  const resume = `ocdt experiments ${shortExperimentId(id)} --resume`;
  for (const group of check ? [] : voids)
    out.block(group.reason, yellow(`${group.count} invalid, ${words(group.cause)}: `));
  for (const { caveat } of report.standIns) out.block(yellow(caveat));
  printWaysOut(out, report, resume);
  if (supersededTrials > 0)
    out.block(dim(`Its first ${count(supersededTrials, 'trial')} had other tool options, and do not count.`));
  printSpend(out, report);
  if (!stopReason) return;
  out.block(yellow(stopReason));
  const isSpent = report.status === 'STOPPED' && !report.fix && blame?.mayImprove === false;
  if (!isSpent) out.line(dim('Go on, with any higher --max-* limit: '), resume);
}
