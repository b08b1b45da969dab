import { CloseCode, createClient } from 'graphql-ws/client';
import { backOffMs } from '../util/back-off.ts';
import { ClientError, errorOf, type ResponseError } from './errors.ts';

export interface SubscribeOptions {
  /** Ends the subscription. So does leaving the loop over it. */
  signal?: AbortSignal;
  /** Told when the connection is made, and each time that it is lost. */
  onConnectionChange?(connected: boolean): void;
}

export interface Subscription extends SubscribeOptions {
  url: string;
  query: string;
  variables: Record<string, unknown>;
  token(): Promise<string | undefined>;
  latestCursor(): Promise<string>;
}

const BACK_OFF = { firstMs: 100, maxMs: 3000 };
const PASSING = new Set(['UNREACHABLE', 'UNAVAILABLE', 'SUBSCRIBER_TOO_SLOW']);
/** The close codes after which trying again would only fail again. */
const FATAL_CLOSE_CODES = new Map<unknown, string>([
  [CloseCode.Forbidden, 'UNAUTHORIZED'],
  [CloseCode.Unauthorized, 'UNAUTHORIZED'],
  [CloseCode.BadRequest, 'INVALID_INPUT'],
  [CloseCode.InternalServerError, 'INTERNAL'],
  [CloseCode.InternalClientError, 'INTERNAL'],
  [CloseCode.BadResponse, 'PROTOCOL_ERROR'],
  [CloseCode.SubprotocolNotAcceptable, 'PROTOCOL_ERROR'],
  [CloseCode.SubscriberAlreadyExists, 'PROTOCOL_ERROR'],
  [CloseCode.TooManyInitialisationRequests, 'PROTOCOL_ERROR'],
  // The WebSocket protocol's own.
  [1002, 'PROTOCOL_ERROR'],
  [1003, 'PROTOCOL_ERROR'],
  [1007, 'PROTOCOL_ERROR'],
  [1008, 'FORBIDDEN'],
  [1009, 'TOO_LARGE'],
  [1010, 'PROTOCOL_ERROR'],
  [1011, 'INTERNAL'],
]);

/** graphql-ws rejects with a list of errors, a close event, or the socket's error. */
function asClientError(error: unknown): ClientError {
  if (error instanceof ClientError) return error;
  if (Array.isArray(error)) return errorOf(error as ResponseError[]);
  const { code, reason } = (error ?? {}) as { code?: unknown; reason?: unknown };
  return new ClientError(FATAL_CLOSE_CODES.get(code) ?? 'UNREACHABLE', String(reason || 'The connection was lost.'), {
    cause: error,
  });
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    signal?.addEventListener('abort', done);
  });
}

function cursorOf(data: unknown): string {
  const [event] = Object.values(data as Record<string, { cursor?: unknown; checkpoint?: { cursor?: unknown } }>);
  const cursor = event?.cursor ?? event?.checkpoint?.cursor;
  if (typeof cursor === 'string') return cursor;
  throw new ClientError(
    'INVALID_INPUT',
    "A subscription that takes $after must select its event's cursor, with no alias, to be resumed.",
  );
}

/** One connection's events. */
async function* connect<Result>(
  subscription: Subscription,
  after: unknown,
  connected: () => void,
): AsyncGenerator<Result> {
  const { url, query, variables, signal } = subscription;
  const token = await subscription.token();
  if (signal?.aborted) return;
  const socket = createClient({
    url: url.replace(/^http/, 'ws'),
    connectionParams: { token },
    retryAttempts: 0,
    on: { connected },
  });
  const events = socket.iterate<Result>({ query, variables: { ...variables, after } });
  const leave = (): void => void events.return?.();
  signal?.addEventListener('abort', leave);
  try {
    for await (const { data, errors } of events) {
      if (errors) throw errorOf(errors);
      if (data) yield data;
    }
  } catch (error) {
    // A lost connection is an event. An Error is a message that graphql-ws could not make sense of.
    if (!(error instanceof Error) || error instanceof ClientError) throw error;
    throw new ClientError('PROTOCOL_ERROR', error.message, { cause: error });
  } finally {
    signal?.removeEventListener('abort', leave);
    Promise.resolve(socket.dispose()).catch(() => {});
  }
}

/** Connects again whenever the connection is lost, and goes on from the last event's cursor. */
export async function* subscribe<Result>(subscription: Subscription): AsyncGenerator<Result, void> {
  const { query, variables, signal, onConnectionChange } = subscription;
  const resumes = /\$after\b/.test(query) && /\bcursor\b/.test(query);
  let after = variables.after ?? undefined;
  let failures = 0;
  const connected = (): void => {
    failures = 0;
    onConnectionChange?.(true);
  };
  while (!signal?.aborted) {
    try {
      // Without this, what happened during an outage before the first event would be lost.
      if (resumes) after ??= await subscription.latestCursor();
      for await (const data of connect<Result>(subscription, after, connected)) {
        if (resumes) after = cursorOf(data);
        yield data;
      }
    } catch (error) {
      const failure = asClientError(error);
      if (!PASSING.has(failure.code)) throw failure;
    }
    if (signal?.aborted) return;
    onConnectionChange?.(false);
    failures += 1;
    await pause(backOffMs(failures, BACK_OFF), signal);
  }
}
