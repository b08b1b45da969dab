import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { STREAMS } from '../support/transports.ts';
import { recordTurn } from '../support/turns.ts';

const CHECKPOINTS = `subscription($runId: ID, $after: String) {
  checkpointAdded(runId: $runId, after: $after) { cursor checkpoint { id index run { id checkpointCount } } } }`;

const eventsOf = (stream) => stream.results.map((result) => Object.values(result.data)[0]);
const received = (stream, count: number) => eventually(() => expect(stream.results).toHaveLength(count));
const subscribers = (service, count: number) =>
  eventually(async () =>
    expect((await service.graphql('{ recorderStatus { subscriberCount } }')).recorderStatus.subscriberCount).toBe(
      count,
    ),
  );

describe.each(STREAMS)('subscriptions over %s', (_, send) => {
  it('announce the new checkpoints of a run, each already readable and never stale', async () => {
    const service = await startService();
    recordTurn(service.hooks, { runId: 'old' });
    const stream = await send(service.url, { query: CHECKPOINTS, variables: { runId: 'r1' } });
    await subscribers(service, 1);
    for (const count of [1, 2, 3]) {
      recordTurn(service.hooks, { runId: `other${count}` });
      service.hooks.beforePromptBuild({ runId: 'r1' });
      await received(stream, count);
    }
    expect(eventsOf(stream).map(({ checkpoint }) => [checkpoint.index, checkpoint.run])).toEqual(
      [0, 1, 2].map((n) => [n, { id: 'r1', checkpointCount: n + 1 }]),
    );
    stream.close();
    await subscribers(service, 0);
  });

  it('announce the runs that fit a filter', async () => {
    const service = await startService();
    const stream = await send(service.url, {
      query: 'subscription { runUpdated(filter: { status: FAILED }) { id status } }',
    });
    await subscribers(service, 1);
    recordTurn(service.hooks, { runId: 'good' });
    recordTurn(service.hooks, { runId: 'bad', steps: [{ error: 'boom' }] });
    await received(stream, 1);
    expect(eventsOf(stream)).toEqual([{ id: 'bad', status: 'FAILED' }]);
  });

  it('send everything since a cursor, in order and once, across a restart', async () => {
    const first = await startService();
    for (let n = 0; n < 10; n += 1) recordTurn(first.hooks, { runId: `r${n}` });
    const { seq } = (await first.store.getCheckpoints('r0'))[3];
    await first.plugin.close();

    const second = await startService({ storeDir: first.storeDir, maxRuns: 2 });
    const stream = await send(second.url, { query: CHECKPOINTS, variables: { after: String(seq) } });
    recordTurn(second.hooks, { runId: 'r10' });
    const all = [];
    for (let n = 0; n <= 10; n += 1) all.push(...(await second.store.getCheckpoints(`r${n}`)));
    await received(stream, all.length - 4);
    expect(eventsOf(stream).map((event) => event.checkpoint.id)).toEqual(
      all.slice(4).map((checkpoint) => checkpoint.checkpointId),
    );
  });

  it('refuse a cursor from another store', async () => {
    const stream = await send((await startService()).url, { query: CHECKPOINTS, variables: { after: '999' } });
    await received(stream, 1);
    expect(stream.results[0].errors[0]).toMatchObject({
      message: expect.stringContaining('past the end'),
      extensions: { code: 'INVALID_INPUT' },
    });
  });

  it('cut off a subscriber that stops reading, with the reason, while another gets everything', async () => {
    const service = await startService({ host: { limits: { subscriberStallMs: 2500 } } });
    const query = 'subscription { checkpointAdded { cursor checkpoint { systemPrompt } } }';
    const slow = await send(service.url, { query });
    const quick = await send(service.url, { query: CHECKPOINTS });
    await subscribers(service, 2);
    slow.pause();
    const systemPrompt = randomBytes(256 * 1024).toString('hex');
    for (let n = 0; n < 20; n += 1) recordTurn(service.hooks, { runId: `r${n}`, systemPrompt });

    await received(quick, 280);
    await subscribers(service, 1);
    slow.resume();
    await eventually(() => expect(slow.results.at(-1)?.errors).toBeDefined());
    const lastCursor = slow.results.at(-2).data.checkpointAdded.cursor;
    expect(slow.results.at(-1).errors[0]).toMatchObject({
      message: expect.stringContaining(`after: "${lastCursor}"`),
      extensions: { code: 'SUBSCRIBER_TOO_SLOW' },
    });
    // It was sent only what the sockets' buffers took.
    expect(slow.results.length).toBeLessThan(140);
  }, 60_000);

  it('refuse one more than the limit', async () => {
    const service = await startService({ host: { limits: { subscriptions: 1 } } });
    await send(service.url, { query: CHECKPOINTS });
    await subscribers(service, 1);
    const extra = await send(service.url, { query: CHECKPOINTS });
    await received(extra, 1);
    expect(extra.results[0].errors[0]).toMatchObject({
      message: expect.stringContaining('limit of 1 subscriptions'),
      extensions: { code: 'BUSY' },
    });
  });
});
