import { ClientError, errorOf, type ResponseError } from './errors.ts';
import { LatestCursorDocument } from './generated/graphql.ts';
import { type SubscribeOptions, subscribe } from './subscribe.ts';

/** An operation's text with its types, as GraphQL Code Generator makes it with `documentMode: "string"`. A plain string fits too. */
export interface TypedDocument<Result, Variables> {
  __apiType?: (variables: Variables) => Result;
  toString(): string;
}

export interface ClientOptions {
  /** The service's address. The default is `http://127.0.0.1:7887`. */
  url?: string;
  /** Needed for real effects, and for everything under `auth: "all"`. A function is asked before each request. */
  token?: string | (() => string | undefined | Promise<string | undefined>);
}

export interface Client {
  /** Runs a query or a mutation. Rejects with a ClientError; a mutation's `userErrors` are data. */
  request<Result, Variables>(
    document: TypedDocument<Result, Variables>,
    variables?: NoInfer<Variables>,
    options?: { signal?: AbortSignal },
  ): Promise<Result>;
  /**
   * Follows a subscription, and connects again by itself. If the operation takes `$after` and selects `cursor`,
   * it then goes on where it was, so that nothing is lost or repeated.
   */
  subscribe<Result, Variables>(
    document: TypedDocument<Result, Variables>,
    variables?: NoInfer<Variables>,
    options?: SubscribeOptions,
  ): AsyncGenerator<Result, void>;
}

export function createClient({ url = 'http://127.0.0.1:7887', token: given }: ClientOptions = {}): Client {
  const endpoint = `${url.replace(/\/(graphql\/?)?$/, '')}/graphql`;
  const token = async (): Promise<string | undefined> => (typeof given === 'function' ? given() : given);

  const client: Client = {
    async request<Result, Variables>(
      document: TypedDocument<Result, Variables>,
      variables?: Variables,
      { signal }: { signal?: AbortSignal } = {},
    ) {
      const bearer = await token();
      const headers = {
        'content-type': 'application/json',
        accept: 'application/json',
        ...(bearer && { authorization: `Bearer ${bearer}` }),
      };
      const body = JSON.stringify({ query: document.toString(), variables });
      let answer: { data?: Result; errors?: ResponseError[] };
      try {
        answer = (await (
          await fetch(endpoint, { method: 'POST', headers, body, signal, redirect: 'error' })
        ).json()) as typeof answer;
      } catch (error) {
        signal?.throwIfAborted();
        throw new ClientError('UNREACHABLE', `No Debug Service answers at ${url}.`, { cause: error });
      }
      if (answer.errors) throw errorOf(answer.errors);
      if (!answer.data) throw new ClientError('UNREACHABLE', `What answers at ${url} is not a Debug Service.`);
      return answer.data;
    },
    subscribe(document, variables, options) {
      const latestCursor = async (): Promise<string> => (await client.request(LatestCursorDocument)).latestCursor;
      return subscribe({
        ...options,
        url: endpoint,
        query: document.toString(),
        variables: { ...variables },
        token,
        latestCursor,
      });
    },
  };
  return client;
}
