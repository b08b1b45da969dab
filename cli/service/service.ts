import { type Client, createClient } from '../../src/client/client.ts';
import { ClientError } from '../../src/client/errors.ts';
import { newSecret, proofOf, readToken, sameSecret } from '../../src/client/local/token.ts';
import type { SubscribeOptions } from '../../src/client/subscribe.ts';
import type { Location } from './locate.ts';

const PROOF_TIMEOUT_MS = 30_000;

/** The Debug Service, by GraphQL and by REST. Failures are ClientErrors. */
export class Service {
  readonly url: string;
  readonly request: Client['request'];
  readonly subscribe: Client['subscribe'];
  readonly #location: Location;
  readonly #givenToken: string | undefined;

  constructor(location: Location, env: NodeJS.ProcessEnv) {
    this.url = location.url;
    this.#location = location;
    this.#givenToken = env.OCDT_TOKEN?.trim() || undefined;
    const client = createClient({ url: this.url, token: () => this.#token() });
    this.request = client.request;
    this.subscribe = client.subscribe;
  }

  /** Gives a successful response, with its body unread. */
  async rest(path: string, init: RequestInit = {}): Promise<Response> {
    const token = await this.#token();
    const response = await this.#fetch(path, { ...init, headers: token ? { authorization: `Bearer ${token}` } : {} });
    if (response.ok) return response;
    const { error } = await bodyOf(response);
    throw error?.code
      ? new ClientError(String(error.code), String(error.message))
      : new ClientError('UNREACHABLE', `What answers at ${this.url} is not a Debug Service.`);
  }

  /** Asked before each request and each connection, since the port may have changed hands in between. */
  async #token(): Promise<string | undefined> {
    if (this.#givenToken) return this.#givenToken;
    const { storeDir, wantsThisStore } = this.#location;
    const token = readableToken(storeDir);
    if (!token && !wantsThisStore) return undefined;
    const nonce = newSecret();
    const signal = AbortSignal.timeout(PROOF_TIMEOUT_MS);
    const { proof } = await bodyOf(await this.#fetch(`/auth/proof?nonce=${nonce}`, { signal }));
    if (token && sameSecret(String(proof), proofOf(token, new URL(this.url).host, nonce))) return token;
    if (!wantsThisStore) return undefined;
    throw new ClientError('UNREACHABLE', `What answers at ${this.url} is not the service of the store in ${storeDir}.`);
  }

  async #fetch(path: string, init: RequestInit): Promise<Response> {
    try {
      // With these two settings, fetch keeps no copy of a streamed body for a second try.
      return await fetch(this.url + path, { ...init, redirect: 'error', window: null });
    } catch (error) {
      throw new ClientError('UNREACHABLE', `No Debug Service answers at ${this.url}.`, { cause: error });
    }
  }
}

/** What answers may be any program, so no value is trusted to have its type. */
interface Answer {
  proof?: unknown;
  error?: { code?: unknown; message?: unknown } | null;
}

const bodyOf = async (response: Response): Promise<Answer> => (await response.json().catch(() => undefined)) ?? {};

/** Another user's token cannot be read. Its service then says how to send one. */
function readableToken(storeDir: string): string | undefined {
  try {
    return readToken(storeDir);
  } catch {
    return undefined;
  }
}

/** Long enough for a gateway to restart. */
const OUTAGE_LIMIT_MS = 60_000;

export const CANCEL_TIMEOUT_MS = 30_000;

/** Watches a subscription's connection, and gives up on one that stays lost. */
export class Outage {
  readonly #tooLong = new AbortController();
  readonly #report: ((connected: boolean) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(report?: (connected: boolean) => void) {
    this.#report = report;
  }

  /** For a subscription that is also to end with any of these signals. */
  options(...signals: AbortSignal[]): SubscribeOptions {
    const onConnectionChange = (connected: boolean): void => {
      this.#report?.(connected);
      if (connected) this.stopWatching();
      else this.#timer ??= setTimeout(() => this.#tooLong.abort(), OUTAGE_LIMIT_MS);
    };
    return { signal: AbortSignal.any([...signals, this.#tooLong.signal]), onConnectionChange };
  }

  stopWatching(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  throwIfTooLong({ url }: Service): void {
    if (this.#tooLong.signal.aborted) throw new ClientError('UNREACHABLE', `The Debug Service at ${url} went away.`);
  }
}
