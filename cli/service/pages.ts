import { ClientError } from '../../src/client/errors.ts';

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
  let pageSize = PAGE_SIZE;
  while (more && items.length < limit) {
    const first = Math.min(pageSize, limit - items.length);
    let page: Page<Item> | null | undefined;
    try {
      page = await read({ first, after: cursor });
    } catch (error) {
      // Items vary in size, and a page of large ones can pass the limit on one answer.
      if (first === 1 || !(error instanceof ClientError) || error.code !== 'TOO_LARGE') throw error;
      pageSize = Math.ceil(first / 4);
      continue;
    }
    items.push(...(page?.nodes ?? []));
    more = page?.pageInfo.hasNextPage ?? false;
    cursor = page?.pageInfo.endCursor ?? cursor;
  }
  return { items, more, cursor };
}
