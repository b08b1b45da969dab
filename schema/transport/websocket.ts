import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ExecutionArgs, ExecutionResult, GraphQLError } from 'graphql';
import { CloseCode, handleProtocols, makeServer, type Server } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Services } from '../../src/app/services.ts';
import type { Access } from '../../src/http/access.ts';
import { messageOf, UserError } from '../../src/model/errors.ts';
import type { Connection } from '../context.ts';
import { toGraphQLError } from './errors.ts';
import type { Yoga } from './yoga.ts';

const GOING_AWAY = 1001;
const CLOSE_GRACE_MS = 200;
const TCP_KEEP_ALIVE_MS = 30_000;

interface Operation {
  controller: AbortController;
  isWanted(): boolean;
}

interface Peer extends Omit<Connection, 'gone'> {
  /** The operations under way, by their ids. */
  operations: Map<string, Operation>;
  socket: WebSocket;
  request: IncomingMessage;
}

type Result = ExecutionResult | AsyncIterableIterator<ExecutionResult>;
type Runner = Record<'execute' | 'subscribe', (args: ExecutionArgs) => Promise<Result>>;

/** A close frame has room for 123 bytes. */
const closeReason = (text: string): string => text.replace(/[^ -~]/g, '?').slice(0, 123);

function authorizationOf(params: Readonly<Record<string, unknown>> | undefined): string | undefined {
  const given = params?.authorization ?? params?.Authorization;
  if (typeof given === 'string') return given;
  return typeof params?.token === 'string' ? `Bearer ${params.token}` : undefined;
}

function createProtocol(yoga: Yoga, { logger, limits }: Services, access: Access): Server<Peer> {
  return makeServer<Record<string, unknown>, Peer>({
    async onConnect({ connectionParams, extra: peer }) {
      try {
        peer.caller = await access.identify(peer.request, authorizationOf(connectionParams));
        return true;
      } catch (error) {
        peer.socket.close(
          CloseCode.Forbidden,
          closeReason(`${messageOf(error).split('. ')[0]}. Send it in connectionParams, as "token".`),
        );
        return false;
      }
    },
    async onSubscribe({ extra: { caller, hangUp, operations }, subscriptions }, id, params) {
      const controller = new AbortController();
      operations.get(id)?.controller.abort();
      operations.set(id, { controller, isWanted: () => id in subscriptions });
      try {
        if (Object.keys(subscriptions).length > limits.subscriptions) {
          throw new UserError(
            'BUSY',
            `This socket has reached the limit of ${limits.subscriptions} subscriptions and requests at once.`,
          );
        }
        const { schema, parse, validate, contextFactory, execute, subscribe } = yoga.getEnveloped({
          caller,
          gone: controller.signal,
          hangUp,
          params,
        });
        const document = parse(params.query);
        const errors: GraphQLError[] = validate(schema, document);
        if (errors.length > 0) return errors;
        const { operationName, variables: variableValues } = params;
        return {
          schema,
          document,
          operationName,
          variableValues,
          contextValue: await contextFactory(),
          rootValue: { execute, subscribe },
        };
      } catch (error) {
        return [toGraphQLError(error, logger)];
      }
    },
    execute: (args) => (args.rootValue as Runner).execute(args),
    subscribe: (args) => (args.rootValue as Runner).subscribe(args),
  });
}

/** Serves graphql-ws. A send resolves only once the socket has taken it, which is what holds a slow subscriber back. */
export class WebSocketTransport {
  readonly #server: WebSocketServer;
  readonly #protocol: Server<Peer>;
  readonly #services: Services;

  constructor(yoga: Yoga, services: Services, access: Access) {
    this.#services = services;
    this.#protocol = createProtocol(yoga, services, access);
    this.#server = new WebSocketServer({ noServer: true, maxPayload: services.limits.bodyBytes, handleProtocols });
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { sockets } = this.#services.limits;
    if (this.#server.clients.size >= sockets)
      throw new UserError('BUSY', `The service has reached its limit of ${sockets} WebSockets.`);
    request.socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    this.#server.handleUpgrade(request, socket, head, (opened) => this.#serve(opened, request));
  }

  #serve(socket: WebSocket, request: IncomingMessage): void {
    const operations = new Map<string, Operation>();
    // graphql-ws does not tell of a query that its client gave up, but it forgets the id as the message arrives.
    const stopUnwanted = (): void => {
      for (const [id, { controller, isWanted }] of operations) {
        if (isWanted()) continue;
        operations.delete(id);
        controller.abort();
      }
    };
    const fail = (error: unknown): void => socket.close(CloseCode.InternalServerError, closeReason(messageOf(error)));
    const closed = this.#protocol.opened(
      {
        protocol: socket.protocol,
        send: (data) => new Promise((resolve) => socket.send(data, () => resolve())),
        close: (code, reason) => socket.close(code, closeReason(reason ?? '')),
        onMessage: (handle) =>
          socket.on('message', (data) => {
            handle(String(data)).catch(fail);
            stopUnwanted();
          }),
      },
      { socket, request, caller: { mayCauseEffects: false }, operations, hangUp: () => socket.terminate() },
    );
    // On a protocol error, such as a message over the limit, ws closes the socket itself with the fitting code.
    socket.on('error', () => {});
    socket.once('close', (code, reason) => {
      for (const { controller } of operations.values()) controller.abort();
      closed(code, String(reason)).catch(fail);
    });
  }

  async close(): Promise<void> {
    const sockets = [...this.#server.clients];
    for (const socket of sockets) socket.close(GOING_AWAY, 'The service is stopping.');
    const timer = setTimeout(() => {
      for (const socket of sockets) socket.terminate();
    }, CLOSE_GRACE_MS);
    await new Promise((resolve) => this.#server.close(resolve));
    clearTimeout(timer);
  }
}
