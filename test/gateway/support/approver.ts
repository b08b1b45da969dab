import { WebSocket } from 'ws';
import { waitFor } from '../../../demo/harness/waiting.ts';

/** A client to which the gateway sends requests for approval, as it does to the Control UI. */
export async function connectApprover(gateway) {
  const socket = new WebSocket(gateway.url.replace('http', 'ws'));
  const send = (method, params) => socket.send(JSON.stringify({ type: 'req', id: method, method, params }));
  const requests = [];
  const connected = Promise.withResolvers();
  socket.on('error', connected.reject).on('message', (data) => {
    const { event, payload, id, ok, error } = JSON.parse(String(data));
    if (event?.endsWith('.approval.requested')) requests.push({ ...payload, kind: event.split('.')[0] });
    if (id === 'connect') (ok ? connected.resolve : connected.reject)(error);
    if (event !== 'connect.challenge') return;
    send('connect', {
      minProtocol: 4,
      maxProtocol: 4,
      client: { id: 'gateway-client', version: '1', platform: process.platform, mode: 'backend' },
      role: 'operator',
      scopes: ['operator.admin', 'operator.approvals'],
      caps: ['approvals'],
      auth: { token: gateway.token },
    });
  });
  await connected.promise;
  return {
    next: () => waitFor('a request for approval', () => requests.shift(), 120_000),
    answer: ({ kind, id }, decision) => send(`${kind}.approval.resolve`, { id, decision }),
    close: () => socket.close(),
  };
}
