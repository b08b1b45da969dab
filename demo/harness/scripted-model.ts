import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { anthropicFormat } from './anthropic-format.ts';
import { geminiFormat } from './gemini-format.ts';
import type { ModelRequest, Script } from './model-protocol.ts';
import { ollamaFormat } from './ollama-format.ts';
import { openaiFormat } from './openai-format.ts';
import { responsesFormat } from './responses-format.ts';

export interface ScriptedModel {
  url: string;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

const CHARACTERS_PER_TOKEN = 4;
const FORMATS = [openaiFormat, responsesFormat, anthropicFormat, geminiFormat, ollamaFormat];

/** Serves `script` on loopback in each of the wire formats. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  // Callers may empty the list, and Claude Code takes two answers with one id for one.
  let served = 0;

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ''] = (incoming.url ?? '').split('?');
    // Codex tries a WebSocket first, and this status makes it go on without one.
    if (incoming.headers.upgrade) return refuse(response, 426, 'There is no WebSocket here.');
    const format = FORMATS.find((known) => known.path.test(path));
    if (!format) return refuse(response, 404, `Nothing is served at ${path}.`);
    const request = format.read((await json(incoming)) as Record<string, unknown>, path);
    requests.push(request);
    served += 1;
    const serial = served;
    const reply = await script(request);
    if ('hang' in reply) return;
    if ('error' in reply) return refuse(response, reply.status, reply.error, reply.headers);

    const prefix = request.format === 'anthropic' ? 'toolu' : 'call';
    const calls = (reply.calls ?? []).map((call, index) => ({ ...call, id: `${prefix}_${serial}_${index}` }));
    const usage = { input: reply.inputTokens ?? countTokens(request.body), output: countTokens(reply) };
    request.usage = usage;
    response.writeHead(200, { 'content-type': format.contentType ?? 'text/event-stream' });
    for (const event of format.stream({ ...reply, id: `answer-${serial}`, model: request.model, calls, usage })) {
      response.write(event);
    }
    response.end();
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => refuse(response, 400, `The script failed: ${error}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

function countTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

function refuse(response: ServerResponse, status: number, message: string, headers = {}): void {
  const type = status === 429 ? 'rate_limit_error' : status >= 500 ? 'api_error' : 'invalid_request_error';
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { type, message } }));
}
