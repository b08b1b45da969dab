import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Services } from '../app/services.ts';
import { ensureToken, noteServiceUrl } from '../client/local/token.ts';
import { ERROR_STATUS, isUserError, messageOf, UserError } from '../model/errors.ts';
import { Access, hostPart } from './access.ts';
import { type DispatchParts, dispatch, GRAPHQL_PATH, type GraphQLEndpoint } from './dispatch.ts';
import { errorBody, JSON_TYPE, targetOf } from './messages.ts';

/** @internal Otherwise the library's types would hold those of the whole service. */
export type EndpointFactory = (services: Services, access: Access) => GraphQLEndpoint;

/** Some HTTP clients offer an upgrade to HTTP/2 with every request, and expect a plain answer. */
const wantsWebSocket = ({ headers }: IncomingMessage): boolean => headers.upgrade?.toLowerCase() === 'websocket';

function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, { access, graphql }: DispatchParts): void {
  socket.on('error', () => socket.destroy());
  try {
    access.checkSource(request);
    if (targetOf(request).path !== GRAPHQL_PATH)
      throw new UserError('NOT_FOUND', `WebSockets are served at ${GRAPHQL_PATH}.`);
    graphql.upgrade(request, socket, head);
  } catch (error) {
    const refusal = isUserError(error) ? error : new UserError('UNAVAILABLE', messageOf(error));
    const status = ERROR_STATUS[refusal.code];
    const body = JSON.stringify(errorBody(refusal));
    const headers = `connection: close\r\ncontent-type: ${JSON_TYPE}\r\ncontent-length: ${Buffer.byteLength(body)}`;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
  }
}

/** The Debug Service: REST, GraphQL and the web pages on one port. */
export class DebugServer {
  readonly #services: Services;
  readonly #createEndpoint: EndpointFactory;
  #open: { http: Server; graphql: GraphQLEndpoint; removeNote?: () => void } | undefined;

  /** @internal */
  constructor(services: Services, createEndpoint: EndpointFactory) {
    this.#services = services;
    this.#createEndpoint = createEndpoint;
  }

  /** Null while it is not listening. */
  address(): AddressInfo | null {
    return (this.#open?.http.address() as AddressInfo | null | undefined) ?? null;
  }

  get port(): number | undefined {
    return this.address()?.port;
  }

  get url(): string | undefined {
    const bound = this.address();
    if (!bound) return undefined;
    return `http://${['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : hostPart(bound.address)}:${bound.port}`;
  }

  /** @internal */
  async listen(): Promise<void> {
    const services = this.#services;
    const { storeDir, host, port } = services.settings;
    const access = new Access(services.settings, ensureToken(storeDir));
    const graphql = this.#createEndpoint(services, access);
    const parts = { services, access, graphql };
    const http = createServer(
      { shouldUpgradeCallback: wantsWebSocket },
      (request, response) => void dispatch(request, response, parts),
    );
    http.on('upgrade', (request, socket, head) => upgrade(request, socket, head, parts));
    await once(http.listen(port, host), 'listening');
    http.on('error', (error) => services.logger.error(`The Debug Service met an error: ${error.message}`));
    this.#open = { http, graphql };
    try {
      this.#open.removeNote = noteServiceUrl(storeDir, this.url ?? '');
    } catch (error) {
      services.logger.warn(`The service's address could not be noted for the ocdt command: ${messageOf(error)}`);
    }
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    if (!open) return;
    const closed = new Promise((resolve) => open.http.close(resolve));
    await open.graphql.close();
    open.http.closeAllConnections();
    await closed;
    open.removeNote?.();
  }
}
