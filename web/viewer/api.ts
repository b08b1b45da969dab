import { createClient, type TypedDocument } from '../../src/client/client.ts';
import { ClientError } from '../../src/client/errors.ts';
import { signedFetch, storedToken } from '../token.ts';
import { inFormWords } from './refusals.ts';

export const client = createClient({ url: location.origin, token: storedToken });

export function request<Result, Variables>(
  document: TypedDocument<Result, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Result> {
  return client.request(document, variables, { signal });
}

/** A REST call. Rejects with the service's own words. */
export async function rest(path: string, init?: RequestInit, send = signedFetch): Promise<Response> {
  const response = await send(path, init).catch((cause: unknown) => {
    throw new ClientError('UNREACHABLE', `No Debug Service answers at ${location.origin}.`, { cause });
  });
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
  throw new ClientError(error?.code ?? 'UNREACHABLE', error?.message ?? `The service answered ${response.status}.`);
}

export function throwUserErrors({ userErrors }: { userErrors: { message: string }[] }): void {
  if (userErrors.length > 0) throw new Error(userErrors.map(({ message }) => inFormWords(message)).join('\n'));
}

export interface Page<Item> {
  nodes: Item[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** Reads pages from `after` on, up to the end or to `limit` pages, and joins them into one. */
export async function readPages<Answer, Item>(
  read: (after: string | null) => Promise<Answer>,
  pageOf: (answer: Answer) => Page<Item>,
  { after = null, limit = Number.POSITIVE_INFINITY }: { after?: string | null; limit?: number } = {},
): Promise<{ last: Answer; nodes: Item[]; hasMore: boolean; endCursor: string | null }> {
  const nodes: Item[] = [];
  let endCursor = after;
  for (let count = 1; ; count++) {
    const last = await read(endCursor);
    const page = pageOf(last);
    nodes.push(...page.nodes);
    endCursor = page.pageInfo.endCursor ?? endCursor;
    if (!page.pageInfo.hasNextPage || count >= limit)
      return { last, nodes, hasMore: page.pageInfo.hasNextPage, endCursor };
  }
}

/** Reads through `nodes(ids)`, so many at a time. Those that are gone are left out. */
export async function readNodes<Node extends { __typename: string }, Name extends Node['__typename']>(
  ids: readonly string[],
  type: Name,
  atOnce: number,
  read: (ids: string[]) => Promise<{ nodes: (Node | null)[] }>,
): Promise<Extract<Node, { __typename: Name }>[]> {
  const found: (Node | null)[] = [];
  for (let from = 0; from < ids.length; from += atOnce)
    found.push(...(await read(ids.slice(from, from + atOnce))).nodes);
  return found.filter((node): node is Extract<Node, { __typename: Name }> => node?.__typename === type);
}

/** Narrows what `node(id)` gave. */
export function nodeOf<Node extends { __typename: string }, Name extends Node['__typename']>(
  { node }: { node: Node | null },
  type: Name,
  missing = 'This step is no longer in the store.',
): Extract<Node, { __typename: Name }> {
  if (node?.__typename !== type) throw new Error(missing);
  return node as Extract<Node, { __typename: Name }>;
}

export function existing<Run>(run: Run | null, id: string): Run {
  if (run === null) throw new Error(`There is no run "${id}". It may have been deleted.`);
  return run;
}

export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
