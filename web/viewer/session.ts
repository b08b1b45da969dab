import { createClient } from '../../src/client/client.ts';
import { RunChangesDocument, RunDeletionsDocument, SessionDocument } from '../generated/graphql.ts';
import { dropToken, isRefusal, storedToken, storeToken, TOKEN_KEY } from '../token.ts';
import { client, rest } from './api.ts';
import { noteChange } from './queries.ts';
import { PROBLEMS_LINK, replaceHash } from './route.ts';
import { createStore } from './store.ts';
import { forgetKept } from './tab-storage.ts';
import { notifyFailure } from './ui/notices.tsx';

export interface Session {
  /** `locked`: the service shows nothing without the token. */
  phase: 'starting' | 'locked' | 'ready';
  authorized: boolean;
  connected: boolean;
}

const RETRY_MS = 2000;

export const session = createStore<Session>({ phase: 'starting', authorized: false, connected: true });

const update = (change: Partial<Session>): void => session.set({ ...session.get(), ...change });

let current = new AbortController();

async function follow(signal: AbortSignal): Promise<void> {
  const { authorized, latestCursor } = await client.request(SessionDocument, {}, { signal });
  update({ phase: 'ready', authorized, connected: true });
  noteChange();
  const onConnectionChange = (connected: boolean): void => {
    // What answers now may have another store or other access rules, so everything is asked again.
    if (connected && !session.get().connected) connect();
    else update({ connected });
  };
  const followUpdates = async (): Promise<void> => {
    const events = client.subscribe(RunChangesDocument, { after: latestCursor }, { signal, onConnectionChange });
    for await (const { runUpdated } of events) noteChange(runUpdated.id);
  };
  const followDeletions = async (): Promise<void> => {
    const events = client.subscribe(RunDeletionsDocument, { after: latestCursor }, { signal });
    for await (const { runDeleted } of events) noteChange(runDeleted.id);
  };
  await Promise.all([followUpdates(), followDeletions()]);
}

/** Starts over with the token that is stored now. The same subscriptions serve every view. */
function connect(): void {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  const token = storedToken();
  follow(signal).catch((error: unknown) => {
    if (signal.aborted) return;
    if (!isRefusal(error)) {
      update({ connected: false });
      setTimeout(() => signal.aborted || connect(), RETRY_MS);
    } else if (token === undefined) {
      update({ phase: 'locked', authorized: false, connected: true });
    } else {
      if (storedToken() === token) dropToken();
      connect();
    }
  });
}

/** Keeps a pasted token, if the service takes it. */
export async function signIn(token: string): Promise<void> {
  const wrong = new Error("That is not this store's token.");
  if (!/^[!-~]+$/.test(token)) throw wrong;
  await createClient({ url: location.origin, token })
    .request(SessionDocument)
    .catch((error: unknown) => Promise.reject(isRefusal(error) ? wrong : error));
  storeToken(token);
  connect();
}

export function signOut(): void {
  forgetKept();
  dropToken();
  connect();
}

/** Takes a ticket out of the URL, before anything else, and trades it for the token. */
function redeemTicket(): Promise<void> | undefined {
  const params = new URLSearchParams(location.hash.slice(1));
  const ticket = location.hash.startsWith('#/') ? null : params.get('ticket');
  if (ticket === null) return undefined;
  replaceHash(`#/${(params.get('to') ?? PROBLEMS_LINK).replace(/^\/?#?\/?/, '')}`);
  const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ ticket }) };
  // Sent unsigned: the refusal of a used ticket must not cost the browser a token that it already has.
  return rest('/auth/sessions', init, fetch)
    .then(async (response) => storeToken(((await response.json()) as { token: string }).token))
    .catch((error: unknown) => (storedToken() ? undefined : notifyFailure(error)));
}

export function startSession(): void {
  void Promise.resolve(redeemTicket()).then(connect);
  addEventListener('hashchange', () => void redeemTicket()?.then(connect));
  addEventListener('storage', ({ key }) => {
    if (key === TOKEN_KEY || key === null) connect();
  });
}
