import { randomUUID } from 'node:crypto';
import { on } from 'node:events';
import { WebSocket } from 'ws';
import type { Gateway } from './gateway.ts';
import { NEW_CONNECTION } from './waiting.ts';

export interface TurnOptions {
  /** The session's key. Each turn has a session of its own unless this is given. */
  sessionKey?: string;
}

export interface HttpTurnOptions extends TurnOptions {
  /** A `provider/model` to use in place of the agent's own. */
  model?: string;
  /** Dropping the connection aborts the run. */
  signal?: AbortSignal;
}

export interface ChatTurnOptions extends TurnOptions {
  runId?: string;
  /** Without `operator.admin`, the sender is not the owner. */
  scopes?: string[];
  attachments?: object[];
}

export interface HttpTurn {
  status: number;
  /** Absent when the turn failed. */
  runId?: string;
  reply?: string;
}

const PROTOCOL_VERSION = 4;

export function newSessionKey(agentId = 'main'): string {
  return `agent:${agentId}:${randomUUID()}`;
}

/** A turn through the OpenAI-compatible endpoint. */
export async function sendByHttp(gateway: Gateway, prompt: string, options: HttpTurnOptions = {}): Promise<HttpTurn> {
  const { sessionKey = newSessionKey(), model, signal } = options;
  const response = await fetch(`${gateway.url}/v1/chat/completions`, {
    method: 'POST',
    signal,
    headers: {
      ...NEW_CONNECTION,
      authorization: `Bearer ${gateway.token}`,
      'content-type': 'application/json',
      'x-openclaw-session-key': sessionKey,
      ...(model && { 'x-openclaw-model': model }),
    },
    body: JSON.stringify({
      model: `openclaw/${sessionKey.split(':')[1]}`,
      messages: [{ role: 'user', content: prompt }],
    }),
  });
  const body = (await response.json()) as { id?: string; choices?: { message: { content: string } }[] };
  return { status: response.status, runId: body.id, reply: body.choices?.[0]?.message.content };
}

/** A turn through `chat.send`, as the Control UI sends it. */
export async function sendByChat(
  gateway: Gateway,
  message: string,
  options: ChatTurnOptions = {},
): Promise<{ runId: string }> {
  const { sessionKey = newSessionKey(), runId = randomUUID(), scopes, attachments } = options;
  await callGateway(gateway, 'chat.send', { sessionKey, message, attachments, idempotencyKey: runId }, scopes);
  await callGateway(gateway, 'agent.wait', { runId, timeoutMs: 300_000 });
  return { runId };
}

/** A turn through the `openclaw agent` command. */
export async function sendByCli(
  gateway: Gateway,
  prompt: string,
  { sessionKey = newSessionKey() }: TurnOptions = {},
): Promise<{ runId: string }> {
  const printed = await gateway.openclaw('agent', '--session-key', sessionKey, '--message', prompt, '--json');
  return { runId: JSON.parse(printed.slice(printed.indexOf('{'))).runId };
}

/** Calls one method of the gateway's WebSocket protocol. */
export async function callGateway(
  gateway: Gateway,
  method: string,
  params: object,
  scopes = ['operator.admin'],
): Promise<unknown> {
  const socket = new WebSocket(gateway.url.replace('http', 'ws'));
  const request = (id: string, fields: object) =>
    socket.send(JSON.stringify({ type: 'req', id, method: id, params: fields }));
  try {
    for await (const [data] of on(socket, 'message', { close: ['close'] })) {
      const frame = JSON.parse(String(data));
      if (frame.event === 'connect.challenge') {
        request('connect', {
          minProtocol: PROTOCOL_VERSION,
          maxProtocol: PROTOCOL_VERSION,
          client: { id: 'gateway-client', version: '1', platform: process.platform, mode: 'backend' },
          role: 'operator',
          scopes,
          auth: { token: gateway.token },
        });
      }
      if (frame.type !== 'res') continue;
      if (!frame.ok) throw new Error(`The gateway refused ${frame.id}: ${frame.error?.message}`);
      if (frame.id === method) return frame.payload;
      request(method, params);
    }
    throw new Error(`The gateway closed the connection before answering ${method}.`);
  } finally {
    socket.close();
  }
}
