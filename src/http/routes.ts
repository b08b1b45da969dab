import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { importFrom, requireRun, type Services } from '../app/services.ts';
import { compareRuns } from '../diff/compare-runs.ts';
import { exportRuns } from '../export/export-runs.ts';
import { RUN_STATUSES } from '../model/run.ts';
import { validate } from '../model/validate.ts';
import type { RunPosition, StoreBackend } from '../store/backend.ts';
import { withContent } from '../store/reading.ts';
import { type Access, type Caller, requireToken } from './access.ts';
import { bodyOf, JSON_TYPE, readJson, sendJson, sendStream } from './messages.ts';

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** The path's `:` parts, decoded. */
  params: string[];
  /** A parameter with no value counts as left out. */
  query: Record<string, string>;
  caller: Caller;
  services: Services;
  access: Access;
}

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** Answers with no token, under `auth: "all"` too. */
  open?: boolean;
  handle(exchange: Exchange): void | Promise<void>;
}

const ITEMS_PER_PART = 100;

const listQuery = z.object({
  status: z.enum(RUN_STATUSES).optional(),
  limit: z
    .string()
    .regex(/^0*[1-9]\d{0,8}$/, 'must be a whole number from 1 up')
    .transform(Number)
    .optional(),
});
const flag = z.enum(['true', 'false']).transform((value) => value === 'true');
const exportQuery = z.object({ tree: flag.default(false), redact: flag.default(true) });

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

async function* runPages(
  backend: StoreBackend,
  { status, limit = Number.POSITIVE_INFINITY }: z.output<typeof listQuery>,
): AsyncIterable<unknown[]> {
  let olderThan: RunPosition | undefined;
  for (let left = limit; left > 0; left -= ITEMS_PER_PART) {
    const [runs = []] = await backend.query([{ filter: { status }, olderThan, limit: Math.min(left, ITEMS_PER_PART) }]);
    yield runs;
    if (runs.length < ITEMS_PER_PART) return;
    olderThan = runs.at(-1);
  }
}

async function* checkpointPages(backend: StoreBackend, runId: string): AsyncIterable<unknown[]> {
  const [headers = []] = await backend.headers([runId]);
  for (let start = 0; start < headers.length; start += ITEMS_PER_PART) {
    yield withContent(backend, headers.slice(start, start + ITEMS_PER_PART));
  }
}

export const ROUTES: Route[] = [
  { method: 'GET', path: '/health', open: true, handle: ({ response }) => sendJson(response, 200, { status: 'ok' }) },
  {
    method: 'GET',
    path: '/runs',
    async handle({ response, query, services }) {
      const wanted = validate(listQuery, query, 'query');
      await sendStream(response, JSON_TYPE, jsonList('runs', runPages(await services.store.current(), wanted)));
    },
  },
  {
    method: 'GET',
    path: '/runs/:id',
    handle: async ({ response, params: [id = ''], services }) =>
      sendJson(response, 200, await requireRun(services, id)),
  },
  {
    method: 'GET',
    path: '/runs/:id/checkpoints',
    async handle({ response, params: [id = ''], services }) {
      await requireRun(services, id);
      await sendStream(response, JSON_TYPE, jsonList('checkpoints', checkpointPages(services.store.backend, id)));
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/diff/:id2',
    async handle({ response, params: [id = '', id2 = ''], services }) {
      await requireRun(services, id);
      await requireRun(services, id2, 'id2');
      sendJson(response, 200, await compareRuns(services.store, id, id2));
    },
  },
  {
    method: 'GET',
    path: '/runs/:id/export',
    async handle({ response, params: [runId = ''], query, services }) {
      const lines = await exportRuns(services.store, { runId, ...validate(exportQuery, query, 'query') });
      await sendStream(response, 'application/x-ndjson; charset=utf-8', lines);
    },
  },
  {
    method: 'POST',
    path: '/fork',
    async handle({ request, response, caller, services }) {
      const run = await services.forks.start(await readJson(request, services.limits), caller);
      response.setHeader('location', `/runs/${run.runId}`);
      sendJson(response, 201, run);
    },
  },
  {
    method: 'POST',
    path: '/import',
    handle: async ({ request, response, services }) =>
      sendJson(response, 200, await importFrom(services, bodyOf(request))),
  },
  {
    method: 'POST',
    path: '/auth/tickets',
    handle({ response, caller, access }) {
      requireToken(caller, 'A sign-in ticket');
      sendJson(response, 201, { ticket: access.issueTicket() });
    },
  },
  {
    method: 'POST',
    path: '/auth/sessions',
    open: true,
    async handle({ request, response, access, services }) {
      const body = await readJson(request, { ...services.limits, bodyBytes: 1024 });
      sendJson(response, 201, {
        token: access.redeemTicket(validate(z.object({ ticket: z.string() }), body, 'body').ticket),
      });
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
