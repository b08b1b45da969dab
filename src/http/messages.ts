import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Limits } from '../limits.ts';
import { ERROR_STATUS, invalidInput, messageOf, UserError } from '../model/errors.ts';

export const JSON_TYPE = 'application/json; charset=utf-8';
export const NDJSON_TYPE = 'application/x-ndjson; charset=utf-8';

/** Split by hand: a URL parser would fold an id such as `%2e%2e` into the path. */
export function targetOf({ url = '/' }: IncomingMessage): { path: string; search: string } {
  const at = url.indexOf('?');
  return at < 0 ? { path: url, search: '' } : { path: url.slice(0, at), search: url.slice(at + 1) };
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const text = JSON.stringify(body);
  response.writeHead(status, { 'content-type': JSON_TYPE, 'content-length': Buffer.byteLength(text) }).end(text);
}

/** The parts are made only as fast as the client reads them. A failure after the first breaks the connection. */
export async function sendStream(response: ServerResponse, type: string, parts: AsyncIterable<string>): Promise<void> {
  response.writeHead(200, { 'content-type': type });
  await pipeline(Readable.from(parts, { highWaterMark: 1 }), response);
}

/** Aborts once the response is over, whether it was sent or the client left. */
export function goneSignalOf(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  else response.once('close', () => gone.abort());
  return gone.signal;
}

export function errorBody({ code, message, field }: UserError): object {
  return { error: { code, message, field } };
}

export function sendError(response: ServerResponse, error: UserError, body = errorBody(error)): void {
  if (error.code === 'UNAUTHORIZED') response.setHeader('www-authenticate', 'Bearer');
  sendJson(response, ERROR_STATUS[error.code], body);
}

/** Leaves the socket open when the reader stops early, so that an error can still be sent. */
export const bodyOf = (request: IncomingMessage): AsyncIterable<Buffer> => request.iterator({ destroyOnReturn: false });

export async function readBody(request: IncomingMessage, { bodyBytes }: Limits): Promise<Buffer<ArrayBuffer>> {
  const tooLarge = (): UserError =>
    new UserError('TOO_LARGE', `body: it is larger than the limit of ${bodyBytes} bytes`, 'body');
  if (Number(request.headers['content-length']) > bodyBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of bodyOf(request)) {
    length += chunk.length;
    if (length > bodyBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Values from outside are walked by recursive code later on, so their nesting is bounded first. */
export function checkNesting(value: unknown, { jsonDepth }: Limits, field: string): void {
  const isContainer = (item: unknown): item is object => typeof item === 'object' && item !== null;
  let level = [value].filter(isContainer);
  for (let depth = 1; level.length > 0; depth += 1) {
    if (depth > jsonDepth)
      throw new UserError('TOO_LARGE', `${field}: nested deeper than the limit of ${jsonDepth} levels`, field);
    level = level.flatMap((container) => Object.values(container).filter(isContainer));
  }
}

export async function readJson(request: IncomingMessage, limits: Limits): Promise<unknown> {
  // The decoder drops a byte-order mark, which PowerShell writes.
  const text = new TextDecoder().decode(await readBody(request, limits));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalidInput('body', `it is not valid JSON (${messageOf(error)})`);
  }
  checkNesting(value, limits, 'body');
  return value;
}
