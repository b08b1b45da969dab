import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { startApart } from '../support/apart.ts';
import { percentile, type Row, spread, sum, table } from '../support/report.ts';

const QUERY =
  'subscription { checkpointAdded(after: "0") { cursor checkpoint { id index boundary createdAt run { id } } } }';
const STEP_EVERY_MS = 40;
const GIVE_UP_MS = 30_000;

interface Event {
  checkpointAdded: { checkpoint: { index: number; createdAt: string } };
}

interface Delivery {
  /** From the hook's call to the client's callback. */
  delays: number[];
  /** Events that never came, or came out of turn. */
  lost: number;
  cpuMs: number;
}

async function deliver(dir: string, subscribers: number, steps: number): Promise<Delivery> {
  const publisher = startApart('publisher.publish', dir, steps, STEP_EVERY_MS);
  const [url] = await once(publisher, 'message');
  const delays: number[] = [];
  const clients = Array.from({ length: subscribers }, () =>
    createClient({ url: `${url.replace('http', 'ws')}/graphql`, webSocketImpl: WebSocket, retryAttempts: 0 }),
  );
  const connected = clients.map((client) => new Promise((resolve) => client.on('connected', resolve)));
  const finished = clients.map(async (client) => {
    let next = 0;
    for await (const { data } of client.iterate<Event>({ query: QUERY })) {
      const checkpoint = data?.checkpointAdded.checkpoint;
      if (checkpoint?.index !== next++) return;
      delays.push(Date.now() - Date.parse(checkpoint.createdAt));
      if (next === 2 * steps) return;
    }
  });
  await Promise.all(connected);
  await sleep(500);
  publisher.send('record');
  await Promise.race([
    Promise.allSettled(finished),
    sleep(steps * STEP_EVERY_MS + GIVE_UP_MS, undefined, { ref: false }),
  ]);
  await Promise.all(clients.map((client) => client.dispose()));
  publisher.send('received');
  const [cpuMs] = await once(publisher, 'message');
  return { delays, lost: 2 * steps * subscribers - delays.length, cpuMs };
}

/** Each subscriber has a WebSocket of its own to a service in another process. */
export const subscribers: Row = async ({ dir, quick }) => {
  const [steps, trials] = quick ? [40, 1] : [100, 3];
  const audiences = [1, 100].map((size) => ({ size, deliveries: [] as Delivery[] }));
  for (let trial = 0; trial < trials; trial += 1) {
    for (const { size, deliveries } of audiences)
      deliveries.push(await deliver(join(dir, `${size}-${trial}`), size, steps));
  }
  table(
    [
      `Subscribers, ${trials} trials of ${2 * steps} checkpoints`,
      'Delivered',
      'Lost',
      'p50, ms',
      'p99, ms',
      "The service's CPU, ms",
    ],
    audiences.map(({ size, deliveries }) => [
      ...[size, sum(deliveries.map(({ delays }) => delays.length)), sum(deliveries.map(({ lost }) => lost))],
      ...[0.5, 0.99].map((share) => spread(deliveries.map(({ delays }) => percentile(delays, share)))),
      spread(deliveries.map(({ cpuMs }) => cpuMs)),
    ]),
  );
  const noneLost = audiences.every(({ deliveries }) => deliveries.every(({ lost }) => lost === 0));
  console.log(`${noneLost ? 'MET ' : 'MISS'} none lost`);
};
