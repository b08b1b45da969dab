import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { CAPTURED, EXECUTE } from '../support/rig.ts';

export function limits(rig) {
  const setMode = (key, permissionMode) => callGateway(rig.gateway, 'sessions.patch', { key, permissionMode });

  test("a live fork of another sender's run is offered none of the owner's tools, with today's prompt too", async () => {
    const guest = await rig.record('Hello', { send: sendByChat, scopes: ['operator.write'] });
    const fork = await rig.fork(guest.start, { edits: { systemPrompt: { source: 'current' } } });
    expect(fork.requests[0].toolNames).toEqual(guest.requests[0].toolNames);
    expect(fork.requests[0].system).not.toMatch(/^- gateway\b/m);
  });

  test('the shell stays denied to the fork of a read-only session, even once the session has full access', async () => {
    const sessionKey = newSessionKey();
    await setMode(sessionKey, 'read-only');
    const source = await rig.record('Use the #shell', { sessionKey });
    expect(source).toMatchObject({ run: { permissionMode: 'read-only' }, results: [{ isError: true }] });

    expect(await rig.fork(source.start, { ...CAPTURED, ...EXECUTE })).toMatchObject({
      shellMarks: [],
      results: [{ isError: true }],
    });
    await setMode(sessionKey, 'full');
    expect(await rig.fork(source.start, { ...CAPTURED, ...EXECUTE })).toMatchObject({
      shellMarks: [],
      results: [{ isError: true }],
    });
  });

  test('the shell is denied to a fork once its session has been made read-only', async () => {
    const source = await rig.record('Use the #shell');
    await setMode(source.run.sessionKey, 'read-only');
    expect(source.results).toMatchObject([{ isError: false }]);
    expect(await rig.fork(source.start, { ...CAPTURED, ...EXECUTE })).toMatchObject({
      shellMarks: [],
      results: [{ isError: true }],
    });
  });

  test('a sandboxed source executes in its sandbox, and nowhere when the sandbox is down', async () => {
    const source = await rig.record('Use the #shell', { sessionKey: newSessionKey('boxed') });
    expect(source.run.sandboxed).toBe(true);
    expect((await rig.fork(source.start, { ...CAPTURED, ...EXECUTE })).shellMarks).toEqual(['place=sandbox']);

    const outage = join(rig.gateway.dir, 'sandbox-down');
    writeFileSync(outage, '');
    onTestFinished(() => rmSync(outage));
    const failure = { status: 'failed', error: expect.stringContaining('The sandbox is down.') };
    expect(await rig.fork(source.start, { ...CAPTURED, ...EXECUTE })).toMatchObject({ run: failure, shellMarks: [] });
    const stepless = await rig.record('Use the #shell', { sessionKey: newSessionKey('boxed') });
    expect(stepless).toMatchObject({ run: failure, start: undefined });
  });
}
