import { dollars } from '../../src/client/amounts.ts';
import { shortId } from '../../src/client/short-id.ts';
import type { ListedSessionFragment } from '../generated/graphql.ts';
import { ago, count, number, words } from '../output/format.ts';
import { type Column, ID_WIDTH, printFacts, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim, joined, type Text, truncate, yellow } from '../output/text.ts';
import type { SessionDetails, TurnTree } from '../service/sessions.ts';
import { statusLabel } from './status.ts';

const KEY_WIDTH = 40;
const BAR_WIDTH = 10;

const ifAny = (amount: number | null | undefined): string => (amount ? number(amount) : '');
const costIfAny = (cost: number | null | undefined): string => (cost ? dollars(cost) : '');

const SESSION_COLUMNS: Column<ListedSessionFragment>[] = [
  { title: 'LAST RUN', maxWidth: ID_WIDTH, cell: ({ lastTurn }) => lastTurn && shortId(lastTurn.id) },
  { title: 'SESSION', cell: ({ key }) => truncate(key, KEY_WIDTH), dropOrder: 1 },
  { title: 'TURNS', align: 'right', cell: ({ turns }) => number(turns.totalCount) },
  { title: 'ACTIVE', cell: ({ lastTurn }) => lastTurn && dim(ago(lastTurn.startedAt)), dropOrder: 2 },
  { title: 'CONTEXT', align: 'right', cell: ({ lastTurn }) => ifAny(lastTurn?.contextTokens), dropOrder: 4 },
  { title: 'TOKENS', align: 'right', cell: ({ usage }) => number(usage.total), dropOrder: 3 },
  { title: 'LAST PROMPT', cell: ({ lastTurn }) => lastTurn?.promptPreview },
];

export const printSessions = (out: Terminal, sessions: ListedSessionFragment[]): void =>
  printTable(out, SESSION_COLUMNS, sessions);

type TurnRow = TurnTree & { depth: number };

const flattened = (turns: TurnTree[], depth: number): TurnRow[] =>
  turns.flatMap((turn) => [{ ...turn, depth }, ...flattened(turn.spawned, depth + 1)]);

function marksOf({ compactions, findingKinds, branchedFrom }: TurnRow): Text[] {
  const compacted = compactions.map(
    ({ tokensBefore, withinTurn }) =>
      `compacted${withinTurn ? ' mid-turn' : ''}${tokensBefore ? ` at ${number(tokensBefore)}` : ''}`,
  );
  const found = findingKinds.filter((kind) => kind !== 'CONTEXT_LOST' || compacted.length === 0).map(words);
  const branch = branchedFrom ? [`branch of ${shortId(branchedFrom.id)}`] : [];
  return [...branch, ...compacted, ...found].map((mark) => yellow(`[${mark}]`));
}

function turnColumns(largestContext: number): Column<TurnRow>[] {
  const bar = (tokens: number): string => '▇'.repeat(Math.ceil((BAR_WIDTH * tokens) / Math.max(1, largestContext)));
  return [
    {
      title: 'RUN',
      maxWidth: ID_WIDTH,
      cell: ({ id, depth }) => [depth > 0 && dim(`${'  '.repeat(depth - 1)}↳ `), shortId(id)],
    },
    { title: 'STATUS', cell: ({ status }) => statusLabel(status) },
    { title: 'STARTED', cell: ({ startedAt }) => dim(ago(startedAt)), dropOrder: 4 },
    { title: 'CONTEXT', align: 'right', cell: ({ peakContextTokens }) => ifAny(peakContextTokens) },
    { title: '', cell: ({ peakContextTokens }) => dim(bar(peakContextTokens ?? 0)), dropOrder: 3 },
    { title: 'CACHE READ', align: 'right', cell: ({ usage }) => ifAny(usage.cacheRead), dropOrder: 1 },
    { title: 'WRITTEN', align: 'right', cell: ({ usage }) => ifAny(usage.cacheWrite), dropOrder: 1 },
    { title: 'COST', align: 'right', cell: ({ usage }) => costIfAny(usage.cost), dropOrder: 2 },
    { title: 'PROMPT', cell: (turn) => joined([...marksOf(turn), turn.promptPreview], ' ') },
  ];
}

export function printSession(out: Terminal, { key, mode, turns, usage, latest }: SessionDetails): void {
  const cache =
    usage.cacheRead + usage.cacheWrite > 0 && `${number(usage.cacheRead)} read, ${number(usage.cacheWrite)} written`;
  printFacts(out, [
    ['Session', joined([bold(key), mode === 'IMPORT' && 'imported', count(turns.totalCount, 'turn')])],
    ['Tokens', joined([number(usage.total), costIfAny(usage.cost)])],
    ['Cache', cache],
  ]);
  out.line();
  const rows = flattened(latest, 0);
  const largestContext = rows.reduce((largest, row) => Math.max(largest, row.peakContextTokens ?? 0), 0);
  printTable(out, turnColumns(largestContext), rows);
}
