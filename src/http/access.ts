import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { LRUCache } from 'lru-cache';
import { type Caller, HOW_TO_SEND_TOKEN } from '../app/caller.ts';
import { UserError } from '../model/errors.ts';
import type { Settings } from '../settings.ts';
import { newSecret, proofOf, sameSecret } from './token.ts';

const TICKET_TTL_MS = 10 * 60 * 1000;

export const hostPart = (address: string): string => (isIPv6(address) ? `[${address}]` : address);

/** Tells who is asking. Every route and the WebSocket upgrade go through it. */
export class Access {
  readonly #settings: Settings;
  readonly #token: string;
  readonly #tickets = new LRUCache<string, true>({ max: 100, ttl: TICKET_TTL_MS });

  constructor(settings: Settings, token: string) {
    this.#settings = settings;
    this.#token = token;
  }

  /** Keeps web pages out: a foreign Host is DNS rebinding, and a foreign Origin is another site's script or form. */
  checkSource({ headers, socket }: IncomingMessage): void {
    const { host: bound, allowedHosts, allowedOrigins } = this.#settings;
    const reached = socket.localAddress?.replace(/^::ffff:/, '') ?? bound;
    const own = ['localhost', '127.0.0.1', bound, reached]
      .map(hostPart)
      .flatMap((name) => (socket.localPort === 80 ? [name, `${name}:80`] : `${name}:${socket.localPort}`));
    const named = allowedHosts.map((name) => name.toLowerCase());
    const host = headers.host?.toLowerCase() ?? '';
    if (!own.includes(host) && !named.includes(host)) {
      throw new UserError(
        'FORBIDDEN',
        `The Host "${host}" is not this service's. If it is yours, add it to allowedHosts.`,
      );
    }
    const origin = headers.origin?.toLowerCase();
    if (origin === undefined) return;
    const origins = [...[...own, ...named].map((name) => `http://${name}`), ...named.map((name) => `https://${name}`)];
    if (!origins.includes(origin) && !allowedOrigins.some((allowed) => allowed.toLowerCase() === origin)) {
      throw new UserError(
        'FORBIDDEN',
        `The Origin "${origin}" is not this service's. If it is yours, add it to allowedOrigins.`,
      );
    }
  }

  /** `authorization` is the header's value. A wrong token is refused even where none is needed. */
  identify(authorization: string | undefined): Caller {
    const { auth } = this.#settings;
    if (auth === 'none') return { mayCauseEffects: true };
    if (authorization === undefined) {
      if (auth === 'all') throw new UserError('UNAUTHORIZED', `This service needs the token. ${HOW_TO_SEND_TOKEN}`);
      return { mayCauseEffects: false };
    }
    const [, token = ''] = /^Bearer +(\S+) *$/i.exec(authorization) ?? [];
    if (!sameSecret(token, this.#token))
      throw new UserError('UNAUTHORIZED', `That is not this store's token. ${HOW_TO_SEND_TOKEN}`);
    return { mayCauseEffects: true };
  }

  /** A ticket signs a browser in: unlike the token, it is worthless by the time it shows in a history or a log. */
  issueTicket(): string {
    const ticket = newSecret();
    this.#tickets.set(ticket, true);
    return ticket;
  }

  redeemTicket(ticket: string): string {
    const isValid = this.#tickets.has(ticket);
    this.#tickets.delete(ticket);
    if (!isValid)
      throw new UserError(
        'UNAUTHORIZED',
        'That sign-in link was used already, or is too old. Run "ocdt open" for a new one.',
      );
    return this.#token;
  }

  proof(host: string, nonce: string): string {
    return proofOf(this.#token, host, nonce);
  }
}
