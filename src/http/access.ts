import type { IncomingMessage } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import { type Caller, HOW_TO_SEND_TOKEN } from '../app/caller.ts';
import { newSecret, proofOf, sameSecret, tokenForUser } from '../client/local/token.ts';
import { UserError } from '../model/errors.ts';
import type { Settings } from '../settings.ts';
import { peerUserOf, TELLS_PEER_USER } from './peer-user.ts';

const TICKET_TTL_MS = 10 * 60 * 1000;
const ROOT_UID = 0;
const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip'];

const hostOf = ({ headers }: IncomingMessage): string => headers.host?.toLowerCase() ?? '';

export const hostPart = (address: string): string => (isIPv6(address) ? `[${address}]` : address);

/** Who gets in with no token. */
export function readersUnder(auth: Settings['auth']): 'NOBODY' | 'OWN_USER' | 'EVERYONE' {
  if (TELLS_PEER_USER) return auth === 'all' ? 'NOBODY' : 'OWN_USER';
  return auth === 'none' ? 'EVERYONE' : 'NOBODY';
}

/** Tells who is asking. Every route and the WebSocket upgrade go through it. */
export class Access {
  readonly #settings: Settings;
  readonly #token: string;
  readonly #tickets = new LRUCache<string, { uid: number | undefined }>({ max: 100, ttl: TICKET_TTL_MS });

  constructor(settings: Settings, token: string) {
    this.#settings = settings;
    this.#token = token;
  }

  /** Keeps web pages out: a foreign Host is DNS rebinding, and a foreign Origin is another site's script or form. */
  checkSource(request: IncomingMessage): void {
    const { headers, socket } = request;
    const { allowedHosts, allowedOrigins } = this.#settings;
    const own = this.#ownHosts(socket);
    const named = allowedHosts.map((name) => name.toLowerCase());
    const host = hostOf(request);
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

  /** A wrong token is refused even where none is needed. A WebSocket gives its `authorization` after the request. */
  async identify(request: IncomingMessage, authorization = request.headers.authorization): Promise<Caller> {
    const { auth } = this.#settings;
    if (auth === 'none' && (!TELLS_PEER_USER || !(await this.#whyTokenIsNeeded(request))))
      return { mayCauseEffects: true };
    if (authorization === undefined) {
      const reason = await this.#whyTokenIsNeeded(request);
      if (reason) throw new UserError('UNAUTHORIZED', `${reason}. ${HOW_TO_SEND_TOKEN}`);
      return { mayCauseEffects: false };
    }
    const [, token = ''] = /^Bearer +(\S+) *$/i.exec(authorization) ?? [];
    if (!sameSecret(token, this.#token) && !sameSecret(token, this.#tokenOf(await peerUserOf(request.socket))))
      throw new UserError('UNAUTHORIZED', `That is not this store's token. ${HOW_TO_SEND_TOKEN}`);
    return { mayCauseEffects: true };
  }

  /** Undefined for the service's own OS user, who could read the store's files anyway. */
  async #whyTokenIsNeeded(request: IncomingMessage): Promise<string | undefined> {
    const { headers, socket } = request;
    if (this.#settings.auth === 'all') return 'This service needs the token';
    // The socket would be the proxy's, which may well run as the service's user.
    if (!this.#ownHosts(socket).includes(hostOf(request)) || PROXY_HEADERS.some((name) => name in headers))
      return 'A request through a proxy or a tunnel needs the token';
    const uid = await peerUserOf(socket);
    if (uid === undefined) return "The caller's OS user cannot be told, so the token is needed";
    return uid === process.geteuid?.() ? undefined : "Any OS user but the service's own needs the token";
  }

  #ownHosts({ localAddress, localPort }: Socket): string[] {
    const { host: bound } = this.#settings;
    const reached = localAddress?.replace(/^::ffff:/, '') ?? bound;
    return ['localhost', '127.0.0.1', bound, reached]
      .map(hostPart)
      .flatMap((name) => (localPort === 80 ? [name, `${name}:80`] : `${name}:${localPort}`));
  }

  /**
   * A ticket signs a browser in: unlike the token, it is worthless by the time it shows in a history or a log.
   * Any user can read a browser's command line, so a ticket that goes there is kept for the user of `onlyFor`.
   */
  async issueTicket(onlyFor?: Socket): Promise<string> {
    const ticket = newSecret();
    this.#tickets.set(ticket, { uid: onlyFor && (await peerUserOf(onlyFor)) });
    return ticket;
  }

  async redeemTicket(ticket: string, socket: Socket): Promise<string> {
    const uid = await peerUserOf(socket);
    const issued = this.#tickets.get(ticket);
    if (!issued)
      throw new UserError(
        'UNAUTHORIZED',
        'That sign-in link was used already, or is too old. Run "ocdt open" for a new one.',
      );
    // Root can read the token's file, and relays a browser that runs outside a virtual machine, as under WSL.
    if (issued.uid !== undefined && uid !== issued.uid && uid !== ROOT_UID)
      throw new UserError('UNAUTHORIZED', 'That sign-in link is for another OS user. Run "ocdt open --print".');
    this.#tickets.delete(ticket);
    return issued.uid === undefined ? this.#token : this.#tokenOf(uid);
  }

  /** Works for that OS user alone. An open page sends its token to whoever takes the port while the service is down. */
  #tokenOf(uid: number | undefined): string {
    return uid === undefined ? this.#token : tokenForUser(this.#token, uid);
  }

  proof(host: string, nonce: string): string {
    return proofOf(this.#token, host, nonce);
  }
}
