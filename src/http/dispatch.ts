import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Caller } from '../app/caller.ts';
import type { Services } from '../app/services.ts';
import { invalidInput, isUserError, messageOf, UserError } from '../model/errors.ts';
import type { Access } from './access.ts';
import { goneSignalOf, sendError, sendJson, targetOf } from './messages.ts';
import { ROUTES, type Route } from './routes.ts';
import { sendStaticFile, staticFileOf } from './static-files.ts';

export const GRAPHQL_PATH = '/graphql';

/** What answers at `/graphql`. Requests reach it only after their Host and Origin were checked. */
export interface GraphQLEndpoint {
  handle(request: IncomingMessage, response: ServerResponse, caller: Caller): Promise<void>;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): Promise<void>;
}

export interface DispatchParts {
  services: Services;
  access: Access;
  graphql: GraphQLEndpoint;
}

const COMMON_HEADERS = new Map([
  ['cache-control', 'no-store'],
  ['x-content-type-options', 'nosniff'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['vary', 'Origin, Accept'],
]);

function paramsOf(route: Route, path: string): string[] | undefined {
  const pattern = route.path.split('/');
  const segments = path.replace(/(?<=.)\/$/, '').split('/');
  if (pattern.length !== segments.length || pattern.some((part, at) => !part.startsWith(':') && part !== segments[at]))
    return undefined;
  try {
    return segments.filter((_, at) => pattern[at]?.startsWith(':')).map(decodeURIComponent);
  } catch {
    throw invalidInput('id', 'its percent-encoding is not valid');
  }
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  { services, access, graphql }: DispatchParts,
): Promise<void> {
  access.checkSource(request);
  const { method, headers } = request;
  const { path, search } = targetOf(request);
  if (headers.origin) response.setHeader('access-control-allow-origin', headers.origin);
  if (method === 'OPTIONS') {
    response
      .writeHead(204, {
        'access-control-allow-methods': 'GET, POST',
        'access-control-allow-headers': 'authorization, content-type, last-event-id',
      })
      .end();
    return;
  }
  const file = staticFileOf(request, path);
  if (file) return sendStaticFile(response, file);
  if (path === GRAPHQL_PATH) return graphql.handle(request, response, await access.identify(request));

  for (const route of ROUTES) {
    const params = paramsOf(route, path);
    if (!params) continue;
    if (route.method !== (method === 'HEAD' ? 'GET' : method)) {
      response.setHeader('allow', route.method);
      return sendJson(response, 405, {
        error: { code: 'METHOD_NOT_ALLOWED', message: `${route.path} takes ${route.method}.` },
      });
    }
    const caller = route.open ? { mayCauseEffects: false } : await access.identify(request);
    const query = Object.fromEntries([...new URLSearchParams(search)].filter(([, value]) => value !== ''));
    return route.handle({ request, response, params, query, caller, services, access, gone: goneSignalOf(response) });
  }
  throw new UserError('NOT_FOUND', `There is no route ${method} ${path}.`);
}

/** Answers one request. Never rejects: an unhandled rejection would end the process. */
export async function dispatch(
  request: IncomingMessage,
  response: ServerResponse,
  parts: DispatchParts,
): Promise<void> {
  response.setHeaders(COMMON_HEADERS);
  try {
    await answer(request, response, parts);
  } catch (error) {
    if (response.headersSent || response.destroyed) {
      response.destroy();
      return;
    }
    // A client that is still sending may not read the answer until it is done.
    request.resume();
    if (!isUserError(error)) {
      parts.services.logger.error(`${request.method} ${targetOf(request).path} failed: ${messageOf(error)}`);
      sendJson(response, 500, { error: { code: 'INTERNAL', message: messageOf(error) } });
    } else if (targetOf(request).path === GRAPHQL_PATH) {
      sendError(response, error, { errors: [{ message: error.message, extensions: { code: error.code } }] });
    } else {
      sendError(response, error);
    }
  }
}
