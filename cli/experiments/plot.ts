import { percent } from '../../src/client/amounts.ts';
import type { PassRateFragment } from '../generated/graphql.ts';
import { spark } from '../output/bars.ts';
import { type Column, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { cyan, dim, type Text } from '../output/text.ts';

type Rate = PassRateFragment | null | undefined;

interface Rated {
  passed: number;
  failed: number;
  passRate: Rate;
  void?: number;
}

const PLOT_WIDTH = 21;
const MAX_SPARKS = 30;

const PLOT_TITLE = `0%${'50%'.padStart(10)}${'100%'.padStart(PLOT_WIDTH - 12)}`;

const rateInWords = (rate: Rate): Text =>
  rate ? [percent(rate.value).padStart(4), dim(` (${percent(rate.low)} to ${percent(rate.high)})`)] : dim('   ?');

/** A rate as a dot on a scale from 0 to 1, within the line of its interval. */
function intervalPlot(rate: Rate): Text {
  if (!rate) return dim('·'.repeat(PLOT_WIDTH));
  const [low = 0, value = 0, high = 0] = [rate.low, rate.value, rate.high].map((share) =>
    Math.round(share * (PLOT_WIDTH - 1)),
  );
  return [
    dim('·'.repeat(low)),
    cyan(`${'─'.repeat(value - low)}●${'─'.repeat(high - value)}`),
    dim('·'.repeat(PLOT_WIDTH - 1 - high)),
  ];
}

export function rateColumns<Row extends Rated>(): Column<Row>[] {
  return [
    { title: 'PASSED', align: 'right', cell: ({ passed, failed }) => `${passed}/${passed + failed}` },
    { title: 'INVALID', align: 'right', cell: (row) => (row.void ? String(row.void) : '') },
    { title: PLOT_TITLE, cell: ({ passRate }) => intervalPlot(passRate), dropOrder: 1 },
    { title: 'RATE (95% INTERVAL)', cell: ({ passRate }) => rateInWords(passRate) },
  ];
}

/** The two sides on which a cause or a fix was confirmed. */
export function printFreshTrials(out: Terminal, sides: ((Rated & { label: string }) | null | undefined)[]): void {
  const rows = sides.flatMap((side) => side ?? []);
  printTable(
    out,
    [{ title: 'FRESH TRIALS', cell: ({ label }) => label }, ...rateColumns<(typeof rows)[number]>()],
    rows,
  );
  if (rows.length > 0) out.line();
}

/** The pass rate along a run in one line: a bar for each step, or for each few of a long run, and a dot where none was tried. */
export function sparkline(stepCount: number, rates: { step: number; passed: number; failed: number }[]): Text {
  const stepsPerBar = Math.ceil(stepCount / MAX_SPARKS);
  const bars = Map.groupBy(rates, ({ step }) => Math.floor((step - 1) / stepsPerBar));
  return Array.from({ length: Math.ceil(stepCount / stepsPerBar) }, (_, at) => {
    const group = bars.get(at) ?? [];
    const passed = group.reduce((sum, rate) => sum + rate.passed, 0);
    const size = group.reduce((sum, rate) => sum + rate.failed, passed);
    return size === 0 ? dim('·') : spark(passed / size);
  });
}
