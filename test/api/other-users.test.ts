import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { peerUserOf, TELLS_PEER_USER } from '../../src/http/peer-user.ts';
import { startCli } from '../cli/support.ts';
import { asUser, CAN_BE_OTHER_USER, OTHER_UID } from '../support/other-user.ts';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

const HAS_IPV6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === '::1'));
const HAS_USER_NAMESPACES = spawnSync('unshare', ['--user', 'true']).status === 0;

/** Reads by every transport, and gives each one's status or close code with what it said. */
async function readEveryWay(url, token) {
  const signed = token ? { authorization: `Bearer ${token}` } : {};
  const answerOf = async (response) => [response.status, await response.text()];
  const query = '{ runs { nodes { id } } }';
  const post = (accept) =>
    fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { accept, 'content-type': 'application/json', ...signed },
      body: JSON.stringify({ query }),
    }).then(answerOf);
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  const webSocket = await new Promise((resolve) => {
    socket.onopen = () => socket.send(JSON.stringify({ type: 'connection_init', payload: { token } }));
    socket.onclose = ({ code, reason }) => resolve([code, reason]);
    socket.onmessage = ({ data }) =>
      JSON.parse(data).type === 'next'
        ? resolve([200, data])
        : socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
  });
  socket.close();
  const rest = await fetch(`${url}/runs`, { headers: signed }).then(answerOf);
  return [rest, await post('application/json'), await post('text/event-stream'), webSocket];
}

const READ = Array(4).fill([200, expect.stringContaining('secret-run')]);
const REFUSED = [
  ...Array(3).fill([401, expect.stringMatching(/OS user.*\.token.*Authorization: Bearer/)]),
  [4403, expect.stringMatching(/OS user.*Send it in connectionParams, as "token"\.$/)],
];

describe.runIf(CAN_BE_OTHER_USER)('another user of the machine', () => {
  it.each([{}, { auth: 'none' }, ...(HAS_IPV6 ? [{ host: '::1' }] : [])])(
    'reads only with the token, and the own user with none: %j',
    async ({ host = '127.0.0.1', ...options }) => {
      const { url, token, hooks } = await startService({ ...options, bind: host });
      recordTurn(hooks, { runId: 'secret-run' });
      expect(await readEveryWay(url, undefined)).toEqual(READ);
      expect(await asUser(OTHER_UID, readEveryWay, url)).toEqual(REFUSED);
      expect(await asUser(OTHER_UID, readEveryWay, url, token)).toEqual(READ);
    },
  );

  it('is refused by `ocdt serve`', async () => {
    const { printed } = startCli(['serve', '--port', '0', '--json']);
    const { url } = await eventually(() => JSON.parse(printed.stdout));
    expect(await asUser(OTHER_UID, readEveryWay, url)).toEqual(REFUSED);
    expect((await fetch(`${url}/runs`)).status).toBe(200);
  });

  it("cannot use a ticket that it saw on a browser's command line, nor the token that the browser got for it", async () => {
    const { url, post, signed, graphql } = await startService();
    const redeem = (base, body) =>
      fetch(`${base}/auth/sessions`, { method: 'POST', body: JSON.stringify(body) }).then(({ status }) => status);
    const launched = (await post('/auth/tickets?sameUser=true', '', signed)).body;
    expect(await asUser(OTHER_UID, redeem, url, launched)).toBe(401);
    const { token } = (await post('/auth/sessions', launched)).body;
    expect(await graphql('{ authorized }', {}, { authorization: `Bearer ${token}` })).toEqual({ authorized: true });
    expect((await asUser(OTHER_UID, readEveryWay, url, token)).map(([status]) => status)).toEqual([
      401, 401, 401, 4403,
    ]);
    expect(await asUser(OTHER_UID, redeem, url, (await post('/auth/tickets', '', signed)).body)).toBe(201);
  });
});

describe.runIf(TELLS_PEER_USER)("a connection's user", () => {
  /** The server's end is not read, as when a request's body waits, so it does not notice what the client does. */
  async function listen(host = '127.0.0.1') {
    const server = createServer({ pauseOnConnect: true, allowHalfOpen: true });
    await once(server.listen(0, host), 'listening');
    onTestFinished(() => void server.close());
    return async (options = {}) => {
      const client = connect({ host, port: server.address().port, ...options });
      const [[accepted]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
      for (const socket of [client, accepted]) {
        socket.on('error', () => {});
        onTestFinished(() => void socket.destroy());
      }
      // Node keeps an address once it has been read.
      expect([accepted.remotePort, accepted.localPort]).toEqual([client.localPort, client.remotePort]);
      return { client, accepted };
    };
  }

  it.each([
    ['127.0.0.1', '127.0.0.1'],
    ['127.0.0.2', '127.0.0.2'],
    ...(HAS_IPV6
      ? [
          ['::1', '::1'],
          ['127.0.0.1', '::ffff:127.0.0.1'],
          ['::ffff:127.0.0.1', '127.0.0.1'],
        ]
      : []),
  ])('is told on %s, reached as %s, and looked up once', async (bound, host) => {
    const { accepted } = await (await listen(bound))({ host });
    expect(peerUserOf(accepted)).toBe(peerUserOf(accepted));
    expect(await peerUserOf(accepted)).toBe(process.geteuid());
  });

  it('is told for many connections at once', async () => {
    const open = await listen();
    const sockets = [];
    for (let n = 0; n < 200; n += 1) sockets.push((await open()).accepted);
    expect(new Set(await Promise.all(sockets.map(peerUserOf)))).toEqual(new Set([process.geteuid()]));
  });

  it("is told when the client has only stopped sending, and not when it has closed, which lists it as root's", async () => {
    const open = await listen();
    const [halfClosed, closed] = [await open(), await open()];
    await Promise.all([once(halfClosed.client.end(), 'finish'), once(closed.client.destroy(), 'close')]);
    expect(await peerUserOf(halfClosed.accepted)).toBe(process.geteuid());
    expect(await peerUserOf(closed.accepted)).toBeUndefined();
  });

  it('is not taken from a later connection between the same ports', async () => {
    const open = await listen();
    const first = await open();
    const { localPort } = first.client;
    await once(first.client.resetAndDestroy(), 'close');
    const second = await open({ localPort, localAddress: '127.0.0.1' });
    expect(await peerUserOf(first.accepted)).toBeUndefined();
    expect(await peerUserOf(second.accepted)).toBe(process.geteuid());
  });

  it.runIf(HAS_USER_NAMESPACES).each([
    ['is told in a user namespace that maps it', ['--map-root-user'], '0'],
    ['cannot be told in one that gives all users the same id', [], 'undefined'],
  ])('%s', async (_, flags, expected) => {
    const script = `import { connect, createServer } from 'node:net';
      import { peerUserOf } from ${JSON.stringify(join(import.meta.dirname, '../../src/http/peer-user.ts'))};
      const server = createServer(async (socket) => process.stdout.write(String(await peerUserOf(socket)), () => process.exit()));
      server.listen(0, '127.0.0.1', () => connect(server.address().port, '127.0.0.1'));`;
    const args = ['--user', ...flags, process.execPath, '--input-type=module', '-e', script];
    expect((await promisify(execFile)('unshare', args)).stdout).toBe(expected);
  });
});
