import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { anthropicFormat } from './anthropic-format.ts';
import type { ModelRequest, Script } from './model-protocol.ts';
import { openaiFormat } from './openai-format.ts';

export interface ScriptedModel {
  url: string;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

const CHARACTERS_PER_TOKEN = 4;

/** Serves `script` on loopback as both an OpenAI completions and an Anthropic messages endpoint. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const format = incoming.url?.includes('/messages') ? anthropicFormat : openaiFormat;
    const request = format.read((await json(incoming)) as Record<string, unknown>);
    const serial = requests.push(request);
    const reply = await script(request);
    if ('hang' in reply) return;
    if ('error' in reply) return refuse(response, reply.status, reply.error);

    const prefix = request.format === 'anthropic' ? 'toolu' : 'call';
    const calls = (reply.calls ?? []).map((call, index) => ({ ...call, id: `${prefix}_${serial}_${index}` }));
    const usage = { input: countTokens(request.body), output: countTokens(reply) };
    request.usage = usage;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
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

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }));
}
