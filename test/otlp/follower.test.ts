import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { setUp } from '../cli/support.ts';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { startReceiver } from './receiver.ts';

const runsAt = ({ spans }) =>
  spans.filter(({ parentId }) => parentId === '').map(({ attributes }) => attributes['ocdt.run.id']);

async function sendingTo(receiver, { otlp = {}, ...options } = {}) {
  const service = await setUp({ empty: true, otlp: { endpoint: receiver.url, ...otlp }, ...options });
  const status = async () =>
    (await service.graphql('{ recorderStatus { otlp { behind error lost } } }')).recorderStatus.otlp;
  const caughtUp = () => eventually(async () => expect(await status()).toMatchObject({ behind: 0, error: null }));
  return { ...service, status, caughtUp };
}

it("without the option otlp, OpenTelemetry's variables make the plugin send nothing", async () => {
  const receiver = await startReceiver();
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', receiver.url);
  onTestFinished(() => vi.unstubAllEnvs());
  const { graphql, plugin } = await setUp();
  expect(await graphql('{ recorderStatus { otlp { behind } } }')).toEqual({ recorderStatus: { otlp: null } });
  await plugin.close();
  expect(receiver.requests).toEqual([]);
});

describe('with the option otlp', () => {
  it('a run goes when it ends, and once, whatever happens to it later', async () => {
    const receiver = await startReceiver();
    const otlp = { headers: { 'x-key': 'k' }, content: true, serviceName: 'shop', viewerUrl: 'https://debug.example/' };
    const { record, hooks, ocdt, caughtUp, plugin, storeDir } = await sendingTo(receiver, { otlp });
    await record({ runId: 'a', end: null });
    await caughtUp();
    expect(receiver.requests).toEqual([]);

    hooks.agentEnd({ runId: 'a' });
    await eventually(() => expect(runsAt(receiver)).toEqual(['a']));
    expect(receiver.requests[0].headers['x-key']).toBe('k');
    expect(receiver.spans.at(-1)).toMatchObject({
      resource: { 'service.name': 'shop' },
      attributes: {
        'ocdt.url': 'https://debug.example/#/runs/a',
        'gen_ai.input.messages': expect.stringContaining('revenue'),
      },
    });
    await ocdt('pin', 'a');
    await caughtUp();
    await plugin.close();
    const again = await sendingTo(receiver, { storeDir });
    await again.record({ runId: 'b' });
    await again.caughtUp();
    expect(runsAt(receiver)).toEqual(['a', 'b']);
  });

  it('a run that grows after it was sent has each step sent once', async () => {
    const receiver = await startReceiver();
    const { ocdt, caughtUp } = await sendingTo(receiver);
    const [file, rows] = [join(scratchDir(), 'session.jsonl'), transcript(TWO_TURNS)];
    for (const part of [rows.slice(0, 4), rows]) {
      writeFileSync(file, jsonl(part));
      await ocdt('import', file);
      await caughtUp();
    }
    const withTokens = receiver.spans.filter(({ attributes }) => attributes['gen_ai.usage.input_tokens']);
    expect(runsAt(receiver)).toHaveLength(3);
    expect(new Set(withTokens.map(({ spanId }) => spanId)).size).toBe(withTokens.length);
  });

  it('runs from before it was first set stay at home', async () => {
    const [receiver, storeDir] = [await startReceiver(), scratchDir()];
    const before = await setUp({ empty: true, storeDir });
    await before.record({ runId: 'old' });
    await before.plugin.close();

    const { record, ocdt, caughtUp } = await sendingTo(receiver, { storeDir });
    await ocdt('pin', 'old');
    await record({ runId: 'new' });
    await caughtUp();
    expect(runsAt(receiver)).toEqual(['new']);
  });

  it('an outage shows in doctor, and loses nothing across a restart', async () => {
    const receiver = await startReceiver();
    receiver.otherwise = { status: 503 };
    const endpoint = receiver.url.replace('//', '//user:hunter2@');
    const { record, status, ocdt, plugin, storeDir, logger } = await sendingTo(receiver, { otlp: { endpoint } });
    for (const runId of ['a', 'b']) await record({ runId });
    await eventually(async () => expect((await status()).error).toContain('status 503'));
    const { code, stdout } = await ocdt('doctor');
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/Sending traces is held up, \d+ changes behind, for .*status 503/),
    ]);
    expect(stdout + logger.lines).not.toContain('hunter2');

    await plugin.close();
    // The first may yet be reading a request from before the restart.
    const mended = await startReceiver();
    await (await sendingTo(mended, { storeDir })).caughtUp();
    expect(runsAt(mended).sort()).toEqual(['a', 'b']);
  });

  it('a run that is deleted during an outage is not sent after it', async () => {
    const receiver = await startReceiver();
    receiver.otherwise = { status: 503 };
    const { record, ocdt, caughtUp } = await sendingTo(receiver);
    await record({ runId: 'secret' });
    await eventually(() => expect(receiver.requests).not.toEqual([]));
    await ocdt('delete', 'secret');
    await caughtUp();
    receiver.otherwise = {};
    await record({ runId: 'next' });
    await caughtUp();
    expect(runsAt(receiver)).toEqual(['next']);
  });

  it('a refused run is reported, and holds up no other', async () => {
    const receiver = await startReceiver({ status: 400 });
    const { record, status, caughtUp } = await sendingTo(receiver);
    await record({ runId: 'refused' });
    await caughtUp();
    await record({ runId: 'taken' });
    await caughtUp();
    expect(runsAt(receiver)).toEqual(['taken']);
    expect((await status()).lost).toMatch(/^1 run was not sent whole.*status 400\.$/);
  });

  it('a bad address stops no recording, and is named in the status', async () => {
    const { record, status, ids } = await sendingTo({ url: 'collector' });
    await record({ runId: 'a' });
    expect(await ids()).toEqual(['a']);
    expect((await status()).error).toContain('such as http://');
  });
});
