import type { ObjectRef } from '@pothos/core';
import { builder, type Types } from './builder.ts';
import { DEFAULT_PAGE_SIZE, type Edge, type Page } from './paging.ts';

const PageInfo = builder.objectRef<Page<unknown>>('PageInfo').implement({
  description: 'Where a page lies in its list.',
  fields: (t) => ({
    hasNextPage: t.boolean({ description: 'Whether items follow this page.', resolve: (page) => page.hasNextPage() }),
    hasPreviousPage: t.boolean({
      description: 'Whether items precede this page.',
      resolve: (page) => page.hasPreviousPage(),
    }),
    startCursor: t.string({
      description: "The first item's cursor: pass it as `before` for the previous page.",
      nullable: true,
      resolve: async (page) => (await page.edges())[0]?.cursor,
    }),
    endCursor: t.string({
      description: "The last item's cursor: pass it as `after` for the next page.",
      nullable: true,
      resolve: async (page) => (await page.edges()).at(-1)?.cursor,
    }),
  }),
});

export const pageArgs = builder.args((t) => ({
  first: t.int({
    description: `How many items to take from the start. With neither this nor \`last\`, ${DEFAULT_PAGE_SIZE}.`,
  }),
  after: t.string({ description: 'Only items after this cursor.' }),
  last: t.int({ description: 'How many items to take from the end.' }),
  before: t.string({ description: 'Only items before this cursor.' }),
}));

/** Defines `<Type>Connection` and `<Type>Edge`. */
export function connectionOf<T extends object>(
  node: ObjectRef<Types, T>,
  plural: string,
  { counted = true } = {},
): ObjectRef<Types, Page<T>> {
  const type = node as unknown as ObjectRef<Types, object>;
  const edge = builder.objectRef<Edge<object>>(`${node.name}Edge`).implement({
    description: `One of a page of ${plural}, with its place in the list.`,
    fields: (t) => ({
      cursor: t.exposeString('cursor', { description: 'Pass it as `after` or `before` to go on from here.' }),
      node: t.field({ type, description: 'The item.', resolve: (item) => item.node }),
    }),
  });
  const connection = builder.objectRef<Page<T>>(`${node.name}Connection`);
  connection.implement({
    description: `A page of ${plural}.`,
    fields: (t) => ({
      nodes: t.field({
        type: [type],
        description: `The ${plural}.`,
        resolve: async (page) => (await page.edges()).map((item) => item.node),
      }),
      edges: t.field({
        type: [edge],
        description: `The ${plural} with their cursors.`,
        resolve: (page) => page.edges(),
      }),
      pageInfo: t.field({
        type: PageInfo,
        description: 'How to get the pages around this one.',
        resolve: (page) => page,
      }),
      ...(counted && {
        totalCount: t.int({
          description: `How many ${plural} all pages hold.`,
          resolve: (page) => page.totalCount?.() ?? 0,
        }),
      }),
    }),
  });
  return connection;
}
