import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec } from '../command.ts';
import { SearchDocument, type SearchQuery } from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, limitOption } from '../options.ts';
import { ago, words } from '../output/format.ts';
import { type Column, ID_WIDTH, printTable } from '../output/table.ts';
import { bold, dim, joined, type Text, yellow } from '../output/text.ts';
import { collect } from '../service/pages.ts';

type Hit = SearchQuery['search']['nodes'][number];

/** On a terminal, little stands before the match, so that the edge does not cut it off. */
const LEAD_LENGTH = 12;

function snippetOf({ snippet, matchStart, matchLength }: Hit, isCut: boolean): Text {
  const before = [...snippet.slice(0, matchStart)];
  const lead = isCut && before.length > LEAD_LENGTH ? ['…', ...before.slice(-LEAD_LENGTH)] : before;
  const end = matchStart + matchLength;
  return [lead.join(''), bold(yellow(snippet.slice(matchStart, end))), snippet.slice(end)];
}

export const search: CommandSpec<FilterOptions & { limit: number }> = {
  usage: 'search <text...>',
  summary: 'Find text in prompts, replies, arguments and results',
  details:
    'It also finds errors, system prompts, summaries of compactions, and the ids of runs and sessions. The text has no syntax, and matches any part of a word or a path, in any case.',
  examples: ['ocdt search "permission denied"', 'ocdt search /etc/hosts --since 7d'],
  options: () => [limitOption('the most hits to list').default(20), ...filterOptions()],
  async run({ service, out, err, flags }, text, options) {
    const variables = { text: text.join(' '), filter: filterOf(options) };
    const { items, more } = await collect(
      async (page) => (await service.request(SearchDocument, { ...variables, ...page })).search,
      options.limit,
    );
    if (flags.json) return void out.json(items);
    const columns: Column<Hit>[] = [
      { title: 'RUN', cell: (hit) => shortId(hit.run.id), maxWidth: ID_WIDTH },
      { title: 'AT', align: 'right', cell: (hit) => String(hit.checkpoint.index) },
      { title: 'STARTED', cell: (hit) => dim(ago(hit.run.startedAt)), dropOrder: 2 },
      { title: 'IN', cell: (hit) => dim(joined([hit.checkpoint.toolCall?.name, words(hit.field)], ' ')), dropOrder: 1 },
      { title: 'TEXT', cell: (hit) => snippetOf(hit, Number.isFinite(out.width)) },
    ];
    printTable(out, columns, items);
    if (items.length === 0) err.block('Nothing was found.');
    if (more) err.block(dim('There are older hits: raise --limit to see them.'));
  },
};
