interface Page<Item> {
  nodes: Item[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

const PAGE_SIZE = 200;

/** Reads a connection up to `limit` items. `more` says whether any are left. */
export async function collect<Item>(
  read: (page: { first: number; after: string | undefined }) => Promise<Page<Item> | null | undefined>,
  limit = Number.POSITIVE_INFINITY,
  after?: string,
): Promise<{ items: Item[]; more: boolean; cursor: string | undefined }> {
  const items: Item[] = [];
  let cursor = after;
  let more = true;
  while (more && items.length < limit) {
    const page = await read({ first: Math.min(PAGE_SIZE, limit - items.length), after: cursor });
    items.push(...(page?.nodes ?? []));
    more = page?.pageInfo.hasNextPage ?? false;
    cursor = page?.pageInfo.endCursor ?? cursor;
  }
  return { items, more, cursor };
}
