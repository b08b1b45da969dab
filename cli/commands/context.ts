import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { CliError } from '../errors.ts';
import { ContextMakeupDocument, type ContextPartRowFragment, LastModelCallDocument } from '../generated/graphql.ts';
import { count, number, words } from '../output/format.ts';
import { type Column, printTable } from '../output/table.ts';
import { bold, dim, joined, type Text, yellow } from '../output/text.ts';
import { existing, findTarget } from '../service/ids.ts';
import type { Service } from '../service/service.ts';

/** Smaller parts are summed up in one line, unless they changed. */
const MIN_SHARE = 0.01;

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const sumOf = (parts: ContextPartRowFragment[], field: 'size' | 'share'): number =>
  parts.reduce((sum, part) => sum + part[field], 0);

function changeOf({ size, sizeBefore, changed }: ContextPartRowFragment): Text {
  if (!changed || sizeBefore === null) return '';
  if (sizeBefore === 0 || size === 0) return yellow(size === 0 ? 'gone' : 'new');
  return yellow(
    size === sizeBefore ? 'changed' : `${size > sizeBefore ? '+' : '-'}${number(Math.abs(size - sizeBefore))}`,
  );
}

const SIZE_COLUMNS: Column<{ size: number; share: number }>[] = [
  { title: 'SHARE', align: 'right', cell: ({ share }) => percent(share) },
  { title: 'CHARACTERS', align: 'right', cell: ({ size }) => number(size) },
];

const PART_COLUMNS: Column<ContextPartRowFragment & { isHeading?: boolean }>[] = [
  ...SIZE_COLUMNS,
  { title: 'SINCE LAST TURN', align: 'right', cell: changeOf },
  { title: 'PART', cell: ({ label, isHeading }) => (isHeading ? bold(label) : ['  ', label]) },
];

/** Each kind's sum, and under it its parts. */
function rowsOf(parts: ContextPartRowFragment[], full: boolean) {
  return [...Map.groupBy(parts, ({ kind }) => kind)].flatMap(([kind, ofKind]) => {
    const sum = (label: string, summed: ContextPartRowFragment[]): ContextPartRowFragment => ({
      kind,
      label,
      size: sumOf(summed, 'size'),
      share: sumOf(summed, 'share'),
      sizeBefore: null,
      changed: null,
    });
    const { shown = [], small = [] } = Object.groupBy(ofKind, ({ share, changed }) =>
      full || changed || share >= MIN_SHARE ? 'shown' : 'small',
    );
    const rest = small.length > 1 ? [sum(count(small.length, 'smaller part'), small)] : small;
    return [{ ...sum(words(kind), ofKind), isHeading: true }, ...shown, ...rest];
  });
}

async function lastModelCall(service: Service, runId: string): Promise<string> {
  const id = (await service.request(LastModelCallDocument, { id: runId })).run?.modelCalls.nodes[0]?.before?.id;
  if (id === undefined) throw new CliError('NOT_FOUND', 'The run has no model call, so it has no context to show.');
  return id;
}

export const showContext: CommandSpec<{ at?: string; full?: boolean }> = {
  usage: 'context [run]',
  summary: "Show what fills a model call's context",
  details: 'The run is "last" unless one is named, and the call is its last unless --at names a checkpoint.',
  examples: ['ocdt context', 'ocdt context 3f2a --at 1 --full'],
  options: () => [
    new Option('--at <checkpoint>', 'a checkpoint, by its index or id'),
    new Option('--full', 'list the small parts too'),
  ],
  async run({ service, out, flags }, [typed = 'last'], { at, full = false }) {
    const { runId, checkpoint } = await findTarget(service, typed, at);
    const id = checkpoint?.id ?? (await lastModelCall(service, runId));
    const { node } = await service.request(ContextMakeupDocument, { id });
    const { index, contextMakeup } = existing(node?.__typename === 'Checkpoint' ? node : undefined, id);
    const { size, parts, largestResults } = contextMakeup;
    if (flags.json) return void out.json({ runId, index, size, parts: parts.nodes, largestResults });
    out.line(`At checkpoint ${index}, the context has ${count(size, 'character')}.`);
    out.line();
    printTable(out, PART_COLUMNS, rowsOf(parts.nodes, full));
    if (largestResults.length === 0) return;
    out.line();
    const result: Column<(typeof largestResults)[number]> = {
      title: 'LARGEST RESULTS',
      cell: ({ toolName, messageIndex, preview }) => joined([toolName, dim(`message ${messageIndex}`), preview]),
    };
    printTable(out, [...SIZE_COLUMNS, result], largestResults);
  },
};
