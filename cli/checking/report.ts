import { dollars } from '../../src/client/amounts.ts';
import { shortId } from '../../src/client/short-id.ts';
import { rateColumns } from '../experiments/plot.ts';
import type { Report } from '../experiments/service.ts';
import { count, duration, number, words } from '../output/format.ts';
import { type Column, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { dim, green, joined, red, type Text, truncate, yellow } from '../output/text.ts';
import { type Verdict, verdictsOf } from './verdict.ts';

const PROMPT_WIDTH = 24;
const CHANGE_WIDTH = 200;
const REPLY_WIDTH = 80;

const STYLES = { unchanged: green, changed: yellow, cannot_tell: red, error: red, skipped: dim, pending: dim };
const LABELS = {
  unchanged: 'unchanged',
  changed: 'changed',
  cannot_tell: 'cannot tell',
  error: 'could not be checked',
  skipped: 'skipped',
  pending: 'to come',
};

const COLUMNS: Column<Verdict>[] = [
  { title: 'RUN', cell: ({ runId }) => shortId(runId) },
  { title: 'FORK', cell: ({ forkId }) => forkId && shortId(forkId), dropOrder: 1 },
  { title: 'PROMPT', cell: ({ name, prompt }) => dim(truncate(name ?? prompt, PROMPT_WIDTH)), dropOrder: 2 },
  { title: 'AT', align: 'right', cell: ({ changes }) => changes[0]?.at?.toString() ?? 'end' },
  {
    title: 'FIRST CHANGE',
    wraps: true,
    cell: ({ changes: [first, ...rest] }) => [
      yellow(truncate(first?.description, CHANGE_WIDTH)),
      rest.length > 0 && dim(` and ${rest.length} more`),
    ],
  },
];

export function tally(verdicts: Verdict[]): Text {
  const groups = Map.groupBy(verdicts, ({ outcome }) => outcome);
  const outcomes = (Object.keys(LABELS) as Verdict['outcome'][]).filter((outcome) => groups.has(outcome));
  return joined(
    outcomes.map((outcome) => STYLES[outcome](`${groups.get(outcome)?.length} ${LABELS[outcome]}`)),
    ', ',
  );
}

/** What was seen beside the outcome: another reply, noise, trials that broke off. */
function printRemarks(out: Terminal, verdicts: Verdict[]): void {
  const remarked = verdicts.filter(({ reply, notes }) => reply !== null || notes.length > 0);
  const quoted = (text: string): Text => (text ? ['"', truncate(text, REPLY_WIDTH), '"'] : 'none');
  for (const { runId, reply, notes } of remarked) {
    const lead = `${shortId(runId)}  `;
    if (reply) out.block([yellow('The reply changed: '), dim(quoted(reply.before)), ' → ', quoted(reply.after)], lead);
    for (const note of notes) out.block(dim(note), lead);
  }
  if (remarked.length > 0) out.line();
}

type Side = NonNullable<Report['check']>['sides'][number];

const SIDE_COLUMNS: Column<Side>[] = [
  { title: 'MODEL', cell: ({ model, side }) => [model, side === 'CONTROL' && dim(' (control)')] },
  ...rateColumns<Side>(),
  {
    title: 'TOKENS A RUN',
    align: 'right',
    cell: ({ meanTokens }) => meanTokens !== null && number(Math.round(meanTokens)),
    dropOrder: 2,
  },
  { title: 'COST A RUN', align: 'right', cell: ({ meanCost }) => meanCost !== null && dollars(meanCost) },
  {
    title: 'TIME A RUN',
    align: 'right',
    cell: ({ meanDurationMs }) => meanDurationMs !== null && duration(Math.round(meanDurationMs)),
  },
];

/** Only where the check is of another model than the control's. */
function printModels(out: Terminal, sides: Side[]): void {
  const modelsOf = (wanted: Side['side']): string[] =>
    sides.filter(({ side }) => side === wanted).map(({ model }) => model);
  if (modelsOf('CONTROL').every((model) => modelsOf('CHANGE').includes(model))) return;
  printTable(out, SIDE_COLUMNS, sides);
  out.line();
}

export function printCheck(out: Terminal, report: Report): void {
  const verdicts = verdictsOf(report);
  const changed = verdicts.filter(({ outcome }) => outcome === 'changed');
  const unchecked = verdicts.filter(({ reason }) => reason !== null);
  printTable(out, COLUMNS, changed);
  if (changed.length > 0) out.line();
  printModels(out, report.check?.sides ?? []);
  printRemarks(out, verdicts);
  // One cause, such as an unknown model, tends to stop them all.
  for (const [reason, group] of Map.groupBy(unchecked, (verdict) => verdict.reason)) {
    const lead = group[0]?.outcome === 'skipped' ? dim('skipped: ') : red(`${words(group[0]?.outcome ?? '')}: `);
    out.block([reason, '\n', dim(group.map(({ runId }) => shortId(runId)).join(', '))], lead);
  }
  if (unchecked.length > 0) out.line();
  const replies = verdicts.filter(({ reply }) => reply !== null).length;
  out.block([
    `${count(verdicts.length, 'run')}: `,
    tally(verdicts),
    replies > 0 && yellow(`; ${replies} with another reply`),
  ]);
  if (changed[0]?.forkId) out.line(dim(`See a change with: ocdt diff ${shortId(changed[0].forkId)}`));
}
