import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';

/** Unlike fetch, this can send any Host. */
export async function rawRequest(url: string, { method = 'GET', headers = {}, body = undefined } = {}) {
  const sent = request(url, { method, headers, agent: false }).end(body);
  onTestFinished(() => void sent.destroy());
  const [response] = await once(sent, 'response');
  response.on('error', () => {});
  return response;
}

/** What a transport gives for one operation: results as they come, and how it was refused or ended. */
export interface Stream {
  results: { data?; errors? }[];
  /** An HTTP status, or a WebSocket's close code. */
  refusal?: number;
  closed?: boolean;
  pause(): void;
  resume(): void;
  close(): void;
}

function overHttp(accept: string) {
  return async (url: string, payload, { headers = {}, token = undefined } = {}): Promise<Stream> => {
    const allHeaders = {
      accept,
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    };
    const response = await rawRequest(`${url}/graphql`, {
      method: 'POST',
      headers: allHeaders,
      body: JSON.stringify(payload),
    });
    const stream: Stream = {
      results: [],
      pause: () => response.pause(),
      resume: () => response.resume(),
      close: () => response.destroy(),
    };
    const isEvents = response.headers['content-type'].includes('event-stream');
    let text = '';
    response.setEncoding('utf8').on('data', (chunk) => {
      text += chunk;
      if (!isEvents || !chunk.includes('\n')) return;
      const lines = text.split('\n');
      text = lines.pop();
      for (const line of lines) if (line.startsWith('data: {')) stream.results.push(JSON.parse(line.slice(6)));
    });
    response.on('end', () => {
      if (!isEvents) stream.results.push(JSON.parse(text));
      if (response.statusCode >= 400 && stream.results[0].errors[0].message) stream.refusal = response.statusCode;
    });
    response.on('close', () => Object.assign(stream, { closed: true }));
    return stream;
  };
}

async function overWebSocket(url: string, payload, { headers = {}, token = undefined } = {}): Promise<Stream> {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', { headers });
  onTestFinished(() => socket.terminate());
  const stream: Stream = {
    results: [],
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    close: () => socket.close(),
  };
  socket.on('error', () => {});
  socket.on('unexpected-response', (_, response) => Object.assign(stream, { refusal: response.statusCode }));
  socket.on('close', (code) => Object.assign(stream, { refusal: stream.refusal ?? code, closed: true }));
  socket.on('open', () => socket.send(JSON.stringify({ type: 'connection_init', payload: { token } })));
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    if (message.type === 'connection_ack') socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload }));
    if (message.type === 'next') stream.results.push(message.payload);
    if (message.type === 'error') stream.results.push({ errors: message.payload });
  });
  return stream;
}

export const STREAMS = Object.entries({ SSE: overHttp('text/event-stream'), WebSocket: overWebSocket });
export const TRANSPORTS = [['HTTP', overHttp('application/json')], ...STREAMS];
