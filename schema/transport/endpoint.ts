import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Services } from '../../src/app/services.ts';
import type { Access } from '../../src/http/access.ts';
import { GRAPHQL_PATH, type GraphQLEndpoint } from '../../src/http/dispatch.ts';
import { goneSignalOf, readBody, targetOf } from '../../src/http/messages.ts';
import { WebSocketTransport } from './websocket.ts';
import { createYogaServer } from './yoga.ts';

/** `/graphql`, over HTTP, SSE and WebSocket. */
export function createEndpoint(services: Services, access: Access): GraphQLEndpoint {
  const yoga = createYogaServer(services);
  const webSockets = new WebSocketTransport(yoga, services, access);
  return {
    // The body and the answer are moved here, not by Yoga's Node adapter, so that both are bounded: a stream is read
    // only as fast as the client takes it.
    async handle(request, response, caller) {
      const gone = goneSignalOf(response);
      const { method = 'GET', headers } = request;
      const passed = ['accept', 'content-type'].flatMap((name): [string, string][] =>
        typeof headers[name] === 'string' ? [[name, headers[name]]] : [],
      );
      const body = method === 'POST' ? await readBody(request, services.limits) : undefined;
      const answer = await yoga.fetch(
        new URL(`http://localhost${GRAPHQL_PATH}?${targetOf(request).search}`),
        { method, headers: passed, body },
        { caller, gone, hangUp: () => response.destroy() },
      );
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      if (answer.body) await pipeline(Readable.from(answer.body, { highWaterMark: 1 }), response);
      else response.end();
    },
    upgrade: (request, socket, head) => webSockets.upgrade(request, socket, head),
    close: () => webSockets.close(),
  };
}
