import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { issueTicket } from '../app/caller.ts';
import { startFork } from '../app/forks.ts';
import { diffRuns, listRuns, readCheckpoints, requireRun } from '../app/runs.ts';
import type { AppContext } from '../app/services.ts';
import { readTraces } from '../app/traces.ts';
import { exportFile, importFile } from '../app/transfer.ts';
import { validate } from '../model/errors.ts';
import type { Access } from './access.ts';
import { bodyOf, JSON_TYPE, NDJSON_TYPE, readJson, sendJson, sendStream, targetOf } from './messages.ts';
import { exportQuery, runsQuery, tracesQuery } from './queries.ts';

export interface Exchange extends AppContext {
  request: IncomingMessage;
  response: ServerResponse;
  /** The path's `:` parts, decoded. */
  params: string[];
  /** A parameter with no value counts as left out. */
  query: Record<string, string>;
  access: Access;
}

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** Answers anyone, with no token. */
  open?: boolean;
  handle(exchange: Exchange): void | Promise<void>;
}

async function* jsonList(key: string, pages: AsyncIterable<readonly unknown[]>): AsyncIterable<string> {
  let separator = '';
  yield `{"${key}":[`;
  for await (const page of pages) {
    if (page.length === 0) continue;
    yield separator + page.map((item) => JSON.stringify(item)).join(',');
    separator = ',';
  }
  yield ']}';
}

async function* traceLines(requests: Awaited<ReturnType<typeof readTraces>>): AsyncIterable<string> {
  for await (const { runId, spans, body } of requests) {
    yield `${JSON.stringify({ runId, spans, request: Buffer.from(body).toString('base64') })}\n`;
  }
}

export const ROUTES: Route[] = [
  { method: 'GET', path: '/health', open: true, handle: ({ response }) => sendJson(response, 200, { status: 'ok' }) },
  {
    method: 'GET',
    path: '/runs',
    async handle(exchange) {
      const { limit, ...filter } = validate(runsQuery, exchange.query, 'query');
      await sendStream(exchange.response, JSON_TYPE, jsonList('runs', await listRuns(exchange, filter, limit)));
    },
  },
  {
    method: 'GET',
    path: '/runs/:id',
    async handle(exchange) {
      const [id = ''] = exchange.params;
      sendJson(exchange.response, 200, await requireRun(exchange, id, 'id'));
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/checkpoints',
    async handle(exchange) {
      const [id = ''] = exchange.params;
      await readCheckpoints(exchange, id, (pages) =>
        sendStream(exchange.response, JSON_TYPE, jsonList('checkpoints', pages)),
      );
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/diff/:id2',
    async handle(exchange) {
      const [id = '', id2 = ''] = exchange.params;
      await requireRun(exchange, id, 'id');
      await requireRun(exchange, id2, 'id2');
      const { files, ...diff } = await diffRuns(exchange, id, id2);
      // This needs no token, and a short file could be guessed from its hash.
      const fileChanges = files?.changes.map(({ path, kind }) => ({ path, kind }));
      sendJson(exchange.response, 200, { ...diff, fileChanges });
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/export',
    async handle(exchange) {
      const [runId = ''] = exchange.params;
      const lines = await exportFile(exchange, { runId, ...validate(exportQuery, exchange.query, 'query') });
      await sendStream(exchange.response, NDJSON_TYPE, lines);
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/otlp',
    async handle(exchange) {
      const [runId = ''] = exchange.params;
      const serviceUrl = `http://${exchange.request.headers.host}`;
      const requests = await readTraces(exchange, {
        runId,
        serviceUrl,
        ...validate(tracesQuery, exchange.query, 'query'),
      });
      await sendStream(exchange.response, NDJSON_TYPE, traceLines(requests));
    },
  },
  {
    method: 'GET',
    path: '/export',
    async handle(exchange) {
      const runIds = new URLSearchParams(targetOf(exchange.request).search).getAll('run');
      const runId = validate(z.array(z.string()).min(1, 'name at least one'), runIds, 'run');
      const lines = await exportFile(exchange, { runId, ...validate(exportQuery, exchange.query, 'query') });
      await sendStream(exchange.response, NDJSON_TYPE, lines);
    },
  },
  {
    method: 'POST',
    path: '/fork',
    async handle(exchange) {
      const { request, response, services } = exchange;
      const run = await startFork(exchange, await readJson(request, services.limits));
      response.setHeader('location', `/runs/${run.runId}`);
      sendJson(response, 201, run);
    },
  },
  {
    method: 'POST',
    path: '/import',
    async handle(exchange) {
      const { request, response, query } = exchange;
      const { agent } = validate(z.object({ agent: z.string().min(1).optional() }), query, 'query');
      sendJson(response, 200, await importFile(exchange, bodyOf(request), agent));
    },
  },
  {
    method: 'POST',
    path: '/auth/tickets',
    async handle(exchange) {
      const { request, response, query, access } = exchange;
      const { sameUser } = validate(z.object({ sameUser: z.stringbool().optional() }), query, 'query');
      const ticket = await issueTicket(exchange.caller, () =>
        access.issueTicket(sameUser ? request.socket : undefined),
      );
      sendJson(response, 201, { ticket });
    },
  },
  {
    method: 'POST',
    path: '/auth/sessions',
    open: true,
    async handle({ request, response, access, services }) {
      const body = await readJson(request, { ...services.limits, bodyBytes: 1024 });
      const { ticket } = validate(z.object({ ticket: z.string() }), body, 'body');
      sendJson(response, 201, { token: await access.redeemTicket(ticket, request.socket) });
    },
  },
  {
    method: 'GET',
    path: '/auth/proof',
    open: true,
    handle({ request, response, query, access }) {
      const { nonce } = validate(z.object({ nonce: z.string().min(16).max(200) }), query, 'query');
      sendJson(response, 200, { proof: access.proof(request.headers.host ?? '', nonce) });
    },
  },
];
