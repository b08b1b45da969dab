import { shortId } from '../../src/client/short-id.ts';
import type { PlannedExperimentFragment } from '../generated/graphql.ts';
import { count, duration, number, progressBar, words } from '../output/format.ts';
import { type Column, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, cyan, dim, green, joined, red, type Text, yellow } from '../output/text.ts';
import { intervalPlot, PLOT_TITLE, rateInWords, sparkline } from './plot.ts';
import type { Report } from './service.ts';

export type Estimate = NonNullable<PlannedExperimentFragment['estimate']>;
type Blame = NonNullable<Report['blame']>;
type Group = Pick<Report['variants'][number], 'passed' | 'failed' | 'passRate'> & { void?: number };

const PATHS_SHOWN = 4;
const LINES_SHOWN = 12;
const VERDICTS = { CONFIRMED: green('confirmed'), LIKELY: yellow('likely'), INCONCLUSIVE: yellow('inconclusive') };

const dollars = (cost: number): string => `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;

export const spendOf = ({ total, cost }: { total: number; cost?: number | null }): string =>
  `${number(total)} tokens${cost ? `, ${dollars(cost)}` : ''}`;

export const shortExperimentId = (id: string): string => id.slice(0, 'exp-'.length + 8);

export function printEstimate(
  out: Terminal,
  { trials, modelCalls, tokens, cost, isolated, notes, budget }: Estimate,
): void {
  const spend = spendOf({ total: tokens, cost });
  const limits = spendOf({ total: budget.maxTokens, cost: budget.maxCost });
  out.block(`about ${count(trials, 'trial')}, ${count(modelCalls, 'model call')}, ${spend}`, dim('Estimate  '));
  out.block(`${count(budget.maxTrials, 'trial')}, ${limits}, ${duration(budget.maxDurationMs)}`, dim('At most   '));
  out.block(
    isolated ? 'in private copies of the files where they can be; the rest reused' : 'reused from the recording',
    dim('Tools     '),
  );
  for (const note of notes) out.block(dim(note));
}

export function progressOf({
  trialCount,
  plannedTrials,
  budget,
  spentUsage,
  run,
  stepRates,
  blame,
  voids,
}: Report): Text {
  const voidCount = voids.reduce((sum, group) => sum + group.count, 0);
  return joined([
    plannedTrials
      ? [cyan(progressBar(trialCount, plannedTrials)), ` ${trialCount}/${plannedTrials}`]
      : [
          'steps ',
          sparkline(run?.modelCallCount ?? 1, stepRates),
          ` ${trialCount} of at most ${budget.maxTrials} trials`,
        ],
    voidCount > 0 && yellow(`${voidCount} void`),
    spendOf(spentUsage),
    blame?.location ? `narrowing down ${blame.location}` : blame?.checkpoint && 'confirming a step',
  ]);
}

function rateColumns<Row extends Group>(): Column<Row>[] {
  return [
    { title: 'PASSED', align: 'right', cell: ({ passed, failed }) => `${passed}/${passed + failed}` },
    { title: 'VOID', align: 'right', cell: (row) => (row.void ? String(row.void) : '') },
    { title: PLOT_TITLE, cell: ({ passRate }) => intervalPlot(passRate), dropOrder: 1 },
    { title: 'RATE (95% INTERVAL)', cell: ({ passRate }) => rateInWords(passRate) },
  ];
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

function printGuiltyText(out: Terminal, { text, location, line }: Blame): void {
  if (!text) return;
  const lines = text.split('\n');
  out.block(bold(location));
  for (const [at, content] of lines.slice(0, LINES_SHOWN).entries()) {
    out.block(red(content), dim(`${at === 0 && line ? String(line).padStart(4) : '    '} │ `));
  }
  if (lines.length > LINES_SHOWN) out.line(dim(`     │ and ${lines.length - LINES_SHOWN} more lines`));
  out.line();
}

function printBlame(out: Terminal, { stepRates, run }: Report, blame: Blame): void {
  printTable(
    out,
    [
      { title: 'RERUN AT', align: 'right', cell: ({ checkpoint }) => checkpoint?.index.toString() },
      ...rateColumns<Report['stepRates'][number]>(),
      { title: '', cell: ({ checkpoint }) => checkpoint?.id === blame.checkpoint?.id && red('◀ guilty') },
    ],
    stepRates,
  );
  out.line();
  printGuiltyText(out, blame);
  const sides = [blame.withoutCause, blame.withCause].flatMap((side) => side ?? []);
  printTable(
    out,
    [{ title: 'FRESH TRIALS', cell: ({ label }) => label }, ...rateColumns<(typeof sides)[number]>()],
    sides,
  );
  if (sides.length > 0) out.line();
  out.block([bold(VERDICTS[blame.verdict]), ': ', blame.summary]);
  out.block(blame.advice, dim('Next: '));
  if (blame.cause === 'SYSTEM_PROMPT' && run) {
    out.line(dim('Prove the fix, with the same expectations: '), `ocdt experiment ${shortId(run.id)} --current-prompt`);
  }
  const { passingRun, failingRun } = blame;
  if (passingRun && failingRun) {
    out.line(dim('A failing and a passing fork: '), `ocdt diff ${shortId(failingRun.id)} ${shortId(passingRun.id)}`);
  }
}

export function printReport(out: Terminal, report: Report): void {
  const { id, blame, status, stopReason, voids, trialCount, spentUsage, elapsedMs, expectations } = report;
  out.block(expectations.join(', and ') || 'the run completes', dim('Expected: '));
  out.line();
  if (blame) printBlame(out, report, blame);
  else printComparison(out, report);
  out.line();
  for (const group of voids) out.block(group.reason, yellow(`${group.count} void, ${words(group.cause)}: `));
  if (voids.some(({ cause }) => cause === 'MISSED_RESULT')) {
    out.block(dim("These may be the very trials that would pass. Give that tool a result, with --mock 'tool=result'."));
  }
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
  if (report.estimatedTokens > 0) {
    out.block(dim(`${number(report.estimatedTokens)} of those tokens are estimated: their calls reported no usage.`));
  }
  if (!stopReason) return;
  out.block(yellow(stopReason));
  out.line(dim('Go on, with any higher --max-* limit: '), `ocdt experiments ${shortExperimentId(id)} --resume`);
}
