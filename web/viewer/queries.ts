import { keepPreviousData, type Query, QueryClient, useQuery } from '@tanstack/react-query';
import type { TypedDocument } from '../../src/client/client.ts';
import { ClientError, messageOf } from '../../src/client/errors.ts';
import { nodeOf, request } from './api.ts';

const RETRY_MS = 3000;

/** A type, not an interface, because a query's `meta` has to be a plain record. */
export type Freshness = {
  /** Whether a change to this run calls for loading again. So do a new connection and a return to the tab. */
  watch?(runId: string): boolean;
  /** The least time between two loads that changes call for. */
  pauseMs?: number;
  /** For a costly load: the pause is at least this many times as long as the load took. */
  restFactor?: number;
  /** For what no subscription tells of. */
  pollMs?: number;
  /** Whether this answer is one to ask for again soon. */
  retryIf?(answer: unknown): boolean;
  /** What else the answer depends on. It is loaded again when this changes. */
  version?: unknown;
};

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: Freshness;
  }
}

/** Views share the answer for a key, so it holds a name and all that the answer depends on. */
type Key = [name: string, ...inputs: unknown[]];

export interface Loaded<Data> {
  data?: Data;
  error?: string;
  /** There is no answer for this key yet. `data` may still be that of the key before. */
  stale: boolean;
}

export const everyRun = (): boolean => true;

const queryClient = new QueryClient({
  defaultOptions: {
    // The service is local, so it answers while the browser is offline. Recorded text goes with the view that showed it.
    queries: { networkMode: 'always', gcTime: 0, retry: false },
  },
});
queryClient.mount();

/** Asking again would get the same refusal. */
const LASTING = ['INVALID_INPUT', 'NOT_FOUND', 'TOO_LARGE', 'UNAUTHORIZED', 'FORBIDDEN', 'UNSUPPORTED'];

const mayPass = (error: unknown): boolean => error instanceof ClientError && !LASTING.includes(error.code);

export function useLoaded<Data extends NonNullable<unknown> | null>(
  key: Key,
  load: (signal: AbortSignal, previous: Data | undefined) => Promise<Data>,
  freshness: Freshness = {},
): Loaded<Data> {
  const queryKey = freshness.version === undefined ? key : [...key, freshness.version];
  const { data, error, isPending, isPlaceholderData } = useQuery<Data>(
    {
      queryKey,
      queryFn: ({ signal }) => load(signal, queryClient.getQueryData<Data>(queryKey)),
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        mayPass(state.error) || freshness.retryIf?.(state.data) ? RETRY_MS : (freshness.pollMs ?? false),
      meta: freshness,
    },
    queryClient,
  );
  return { data, error: error ? messageOf(error) : undefined, stale: isPending || isPlaceholderData };
}

/** For an answer that a subscription brings. */
export const setLoaded = (key: Key, data: unknown): void => void queryClient.setQueryData(key, data);

export function useRequest<Result extends object, Variables>(
  document: TypedDocument<Result, Variables>,
  variables: NoInfer<Variables>,
  freshness?: Freshness,
): Loaded<Result> {
  return useLoaded([String(document), variables], (signal) => request(document, variables, signal), freshness);
}

/** For an operation that reads `node(id)`. */
export function useNode<Node extends { __typename: string }, Name extends Node['__typename'], Variables>(
  document: TypedDocument<{ node: Node | null }, Variables>,
  variables: NoInfer<Variables>,
  type: Name,
  freshness?: Freshness,
): Loaded<Extract<Node, { __typename: Name }>> {
  const load = async (signal: AbortSignal): Promise<Extract<Node, { __typename: Name }>> =>
    nodeOf(await request(document, variables, signal), type);
  return useLoaded([String(document), variables, type], load, freshness);
}

/** The queries that are being refreshed, each with whether another change has come meanwhile. */
const refreshing = new Map<Query, boolean>();

/** One load at a time, however fast changes come. Invalidating at each would cancel every load of a busy run. */
async function refresh(query: Query): Promise<void> {
  const isUnderWay = refreshing.has(query);
  refreshing.set(query, true);
  if (isUnderWay) return;
  while (refreshing.get(query)) {
    // A load that began before the change may have missed it.
    await query.promise?.catch(() => {});
    refreshing.set(query, false);
    const began = performance.now();
    await queryClient.invalidateQueries({ predicate: (candidate) => candidate === query });
    const { pauseMs = 200, restFactor = 0 } = query.meta ?? {};
    await new Promise((resolve) => setTimeout(resolve, Math.max(pauseMs, restFactor * (performance.now() - began))));
  }
  refreshing.delete(query);
}

/** Loads again what watches this run. With no id, anything may have changed. */
export function noteChange(runId?: string): void {
  for (const query of queryClient.getQueryCache().getAll()) {
    if (runId === undefined || query.meta?.watch?.(runId)) void refresh(query);
  }
}
