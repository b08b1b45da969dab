import type { Terminal } from './terminal.ts';
import { dim, fit, type Text, widthOf } from './text.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): Text;
  align?: 'right';
  /** On a narrow terminal, the column with the highest number goes first. */
  dropOrder?: number;
  /** For the first column: a wider cell does not widen it. On a terminal, that cell gets a line of its own. */
  maxWidth?: number;
  /** For the last column: it goes on in further lines, and is not cut. */
  wraps?: boolean;
}

/** Room for any random id as `shortId` cuts it, with a gateway's name of ordinary length. */
export const ID_WIDTH = 32;

const GAP = '  ';
const LAST_COLUMN_WIDTH = 32;

/** The last column takes the room that the others leave. A column with nothing in it is left out. */
export function printTable<Row>(out: Terminal, columns: Column<Row>[], rows: readonly Row[]): void {
  if (rows.length === 0) return;
  let shown = columns
    .map((column) => {
      const cells = rows.map((row) => column.cell(row));
      const widths = cells.map(widthOf);
      const fitting = widths.filter((width) => width <= (column.maxWidth ?? width));
      return {
        ...column,
        isEmpty: widths.every((width) => width === 0),
        cells: [dim(column.title), ...cells],
        width: fitting.reduce((widest, width) => Math.max(widest, width), column.title.length),
      };
    })
    .filter(({ isEmpty }) => !isEmpty);
  const needed = (): number =>
    shown.slice(0, -1).reduce((sum, { width }) => sum + width + GAP.length, 0) +
    Math.min(LAST_COLUMN_WIDTH, shown.at(-1)?.width ?? 0);
  for (const spare of shown
    .filter((column) => column.dropOrder)
    .sort((a, b) => Number(b.dropOrder) - Number(a.dropOrder))) {
    if (needed() > out.width) shown = shown.filter((column) => column !== spare);
  }
  for (let at = 0; at <= rows.length; at += 1) {
    const lead = shown.slice(0, -1).map(({ cells, width, align }) => [fit(cells[at], width, align), GAP]);
    const [first] = shown;
    if (first && lead.length > 0 && widthOf(first.cells[at]) > first.width) {
      const isTerminal = Number.isFinite(out.width);
      if (isTerminal) out.block(first.cells[at]);
      lead[0] = [isTerminal ? fit('', first.width) : first.cells[at], GAP];
    }
    const last = shown.at(-1);
    if (last?.wraps) out.block(last.cells[at], lead);
    else out.row(lead, last?.cells[at]);
  }
}

/** Labelled values, one under the other. Those with no value are left out. */
export function printFacts(out: Terminal, facts: [label: string, value: Text][]): void {
  const known = facts.filter(([, value]) => widthOf(value) > 0);
  const width = Math.max(0, ...known.map(([label]) => label.length));
  for (const [label, value] of known) out.block(value, dim(label.padEnd(width), GAP));
}
