import { type Client, createClient } from 'graphql-ws/client';
import { storedToken, TOKEN_KEY } from '../token.ts';

const SIGNED_OUT = 'This browser signed out, so the subscription has ended.';
const LOST = 'The connection to the Debug Service was lost. Run the subscription again once the service is back.';

/** graphql-ws rejects with a list of errors, or with a socket's event, which GraphiQL would print as `{"isTrusted":true}`. */
function reasonOf(failure: unknown): string {
  if (Array.isArray(failure)) return failure.map(({ message }: Error) => message).join('\n');
  return failure instanceof CloseEvent && failure.reason ? `${LOST} It said: ${failure.reason}` : LOST;
}

/** A client whose subscriptions end in words, and end when the user signs out. */
export function createSocket(url: string): Client {
  let hasSignedOut = false;
  const socket = createClient({
    url,
    retryAttempts: 0,
    connectionParams: () => {
      hasSignedOut = false;
      return { token: storedToken() };
    },
  });
  addEventListener('storage', ({ key }) => {
    if ((key !== TOKEN_KEY && key !== null) || storedToken()) return;
    hasSignedOut = true;
    socket.terminate();
  });
  return {
    ...socket,
    iterate<Data, Extensions>(payload: Parameters<Client['iterate']>[0]) {
      const events = socket.iterate<Data, Extensions>(payload);
      const next = events.next.bind(events);
      // Only `next` is replaced: a generator around it could not be stopped while it waits for an event.
      events.next = () =>
        next().catch((failure: unknown) => ({
          done: false,
          value: { errors: [{ message: hasSignedOut ? SIGNED_OUT : reasonOf(failure) }] },
        }));
      return events;
    },
  };
}
