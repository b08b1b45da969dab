import type { Terminal } from './terminal.ts';
import { dim, fit, type Text, widthOf } from './text.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): Text;
  align?: 'right';
  /** On a narrow terminal, the column with the highest number goes first. */
  dropOrder?: number;
  /** For the last column: it goes on in further lines, and is not cut. */
  wraps?: boolean;
}

const GAP = '  ';
const LAST_COLUMN_WIDTH = 32;

/** The last column takes the room that the others leave. A column with nothing in it is left out. */
export function printTable<Row>(out: Terminal, columns: Column<Row>[], rows: readonly Row[]): void {
  if (rows.length === 0) return;
  let shown = columns
    .map((column) => {
      const cells = rows.map((row) => column.cell(row));
      const content = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0);
      return {
        ...column,
        content,
        cells: [dim(column.title), ...cells],
        width: Math.max(content, column.title.length),
      };
    })
    .filter(({ content }) => content > 0);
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
