import { chmodSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { recordTurn, userMessage } from '../support/turns.ts';
import { cli, REPORT, scratchFile, setUp, startCli } from './support.ts';

const FAILING = [{ calls: [{ tool: 'exec', result: 'denied', isError: true }] }, { error: 'rate limited' }];

describe('runs', () => {
  test('lists a run with its short id, status, figures and prompt', async () => {
    const { ocdt } = await setUp();
    const { code, stdout } = await ocdt('runs');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^3f2a91c0 +✓ completed .* local\/scripted +3 +345 .* Report the revenue$/m);
  });

  test('leaves out the time that OpenClaw puts before a prompt', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({ runId: 'stamped', prompt: '[Fri 2026-09-25 07:46 GMT+2] [urgent] Hello' });
    expect((await ocdt('runs')).stdout).toMatch(/s {2}\[urgent\] Hello$/m);
  });

  test('applies each filter', async () => {
    const { record, ids } = await setUp();
    const facts = { agentId: 'ops', sessionKey: 'agent:ops:1', channel: 'slack', trigger: 'cron', model: 'big' };
    await record({ runId: 'old', steps: FAILING, at: Date.UTC(2020, 0, 15), ...facts });
    const filters = ['--status failed', '--agent ops', '--session agent:ops:1', '--channel slack', '--trigger cron'];
    for (const filter of [...filters, '--model big', '--tool exec', '--failed-tool exec', '--until 2020-02-01']) {
      expect(await ids(...filter.split(' ')), filter).toEqual(['old']);
    }
    expect(await ids('--since', '2h')).toEqual([REPORT]);
    expect(await ids('--mode', 'fork')).toEqual([]);
  });

  test('reads past one page, and says when the limit left runs out', async () => {
    const { hooks, record, ids, ocdt } = await setUp({ empty: true });
    for (let n = 0; n < 204; n += 1) recordTurn(hooks, { runId: `run${n}`, steps: [{ text: 'Hi.' }] });
    await record({ runId: 'newest' });
    expect(new Set(await ids('-n', '1000')).size).toBe(205);
    expect((await ocdt('runs')).stderr).toContain('raise --limit');
  });

  test('says what to do when there are none', async () => {
    const { ocdt } = await setUp({ empty: true });
    expect(await ocdt('runs')).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('ocdt import') });
    expect(await ocdt('show', 'last')).toMatchObject({ code: 2, stderr: expect.stringContaining('none yet') });
  });
});

describe('ids', () => {
  test('"last" and lists pass over forks and completed heartbeats, but not a failed heartbeat', async () => {
    const { ocdt, record, ids } = await setUp();
    const last = async () => (await ocdt('show', 'last', '--json')).json().id;
    await record({ runId: 'beat', trigger: 'heartbeat', at: Date.now() + 1000 });
    await ocdt('fork', 'last', '--captured');
    expect(await last()).toBe(REPORT);
    expect(await ids()).not.toContain('beat');
    expect(await ids('--heartbeats')).toContain('beat');
    expect(await ids('--trigger', 'heartbeat')).toEqual(['beat']);
    await record({ runId: 'bad-beat', trigger: 'heartbeat', steps: FAILING, at: Date.now() + 2000 });
    expect(await last()).toBe('bad-beat');
  });

  test('a prefix must be unique, unless it is a whole id', async () => {
    const { ocdt, record } = await setUp();
    for (const runId of ['job', 'job/2', 'job/3']) await record({ runId });
    expect((await ocdt('show', 'job', '--json')).json().id).toBe('job');
    expect(await ocdt('show', 'job/')).toMatchObject({ code: 2, stderr: expect.stringContaining('job/3') });
    expect(await ocdt('show', 'nothing')).toMatchObject({ code: 2, stderr: expect.stringContaining('"nothing"') });
    expect((await ocdt('delete', '')).code).toBe(2);
  });

  test('the kind can be left off an id', async () => {
    const { ocdt } = await setUp();
    const { id } = (await ocdt('fork', 'last', '--captured', '--json')).json().run;
    const { checkpoints } = (await ocdt('show', id.slice(5, 13), '--json')).json();
    const shown = (await ocdt('show', checkpoints[4].id.slice(4, 12), '--json')).json();
    expect(shown).toMatchObject({ runId: id, index: 4 });
  });

  test('--at takes an index, one from the end, or an id, all of that run only', async () => {
    const { ocdt, record } = await setUp();
    const at = (place, run = '3f2a') => ocdt('show', run, '--at', place, '--json');
    const sixth = (await at('6')).json();
    expect(sixth.toolCall).toMatchObject({ name: 'execute_sql', resultText: '[{"sum":0}]' });
    expect((await at(sixth.id.slice(0, 12))).json().index).toBe(6);
    expect((await at('-1')).json().boundary).toBe('AGENT_END');
    expect((await at('99')).stderr).toContain('14 checkpoints');
    await record({ runId: 'other' });
    expect((await at(sixth.id, 'other')).code).toBe(2);
  });
});

describe('show', () => {
  test('prints a row for each checkpoint, with failures marked', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({ runId: 'bad', steps: FAILING });
    const { stdout } = await ocdt('show');
    expect(stdout.match(/^ +\d+ {2}\S/gm)).toHaveLength(8);
    expect(stdout).toMatch(/4 {2}✗ exec +denied/);
    expect(stdout).toMatch(/6 {2}✗ model +rate limited/);
  });

  test('marks a row whose text goes on', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({
      runId: 'wordy',
      steps: [{ text: 'y'.repeat(80), calls: [{ tool: 'read', result: 'x'.repeat(81) }] }],
    });
    const { stdout } = await ocdt('show');
    expect(stdout).toContain(`${'x'.repeat(80)}…`);
    expect(stdout).toContain(`${'y'.repeat(80)} `);
  });

  test('cuts long texts and histories, says so, and gives all with --full', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    const history = Array.from({ length: 12 }, (_, n) => userMessage(`earlier ${n}.`));
    await record({ runId: 'long', history, systemPrompt: `${'x'.repeat(1000)}END` });
    const short = (await ocdt('show', 'long', '--at', '1')).stdout;
    expect(short).toContain('203 more characters');
    expect(short).toContain('the last 10 of 13');
    expect((await ocdt('show', 'long', '--at', '1', '--full')).stdout).toMatch(/xEND.*earlier 0\./s);
  });
});

test('search gives the run, the checkpoint and the text around the match', async () => {
  const { ocdt } = await setUp();
  expect((await ocdt('search', 'was', 'busy')).stdout).toMatch(/^3f2a91c0 +5 .* read_notes result +Q3 was busy\.$/m);
  expect((await ocdt('search', 'busy', '--status', 'failed', '--json')).json()).toEqual([]);
});

describe('tail', () => {
  test('prints new checkpoints, leaves out a good heartbeat, and ends on Ctrl-C', async () => {
    const { env, record } = await setUp();
    const tail = startCli(['tail'], { env });
    await eventually(() => expect(tail.printed.stderr).toContain('Following'));
    await record({ runId: 'beat', trigger: 'heartbeat' });
    await record({ runId: 'fresh', prompt: 'Anything new?' });
    await eventually(() => expect(tail.printed.stdout).toContain('● end'));
    const { code, stdout } = await tail.interrupt();
    expect(code).toBe(0);
    expect(stdout).toMatch(/^fresh .* Anything new\?$/m);
    expect(stdout).not.toMatch(/beat|3f2a/);
  });

  test('follows a named run from its start, and ends with it', async () => {
    const { env, record, hooks } = await setUp({ empty: true });
    await record({ runId: 'open', end: null });
    const tail = startCli(['tail', 'open', '--json'], { env });
    await eventually(() => expect(tail.printed.stdout).toContain('"index":12'));
    hooks.agentEnd({ runId: 'open' });
    const lines = (await tail.ended).stdout.trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).index)).toEqual([...Array(14).keys()]);
  });

  test('goes on after the service restarts', async () => {
    const { env, plugin, storeDir, url } = await setUp({ auth: 'all' });
    const tail = startCli(['tail'], { env });
    await eventually(() => expect(tail.printed.stderr).toContain('Following'));
    await plugin.close();
    await eventually(() => expect(tail.printed.stderr).toContain('connection was lost'));
    const again = await startService({ storeDir, auth: 'all', port: Number(new URL(url).port) });
    recordTurn(again.hooks, { runId: 'after' });
    await eventually(() => expect(tail.printed.stdout.match(/^ +\d+ {2}/gm)).toHaveLength(14));
  });
});

describe('open', () => {
  test('hands the browser a ticket that signs in, and never the token', async () => {
    const { env, token, post, url } = await setUp();
    const noted = scratchFile('link', '');
    const browser = scratchFile('browser', `#!/bin/sh\nprintf %s "$1" > ${noted}\n`);
    chmodSync(browser, 0o755);
    const { stdout, stderr } = await cli(['open', 'last'], { env: { ...env, BROWSER: browser } });
    const link = await eventually(() => new URL(readFileSync(noted, 'utf8')));
    const fragment = new URLSearchParams(link.hash.slice(1));
    expect([link.origin, fragment.get('to')]).toEqual([url, `/runs/${REPORT}`]);
    const { body } = await post('/auth/sessions', { ticket: fragment.get('ticket') });
    const asked = await post('/graphql', { query: '{ authorized }' }, { authorization: `Bearer ${body.token}` });
    expect(asked.body.data).toEqual({ authorized: true });
    expect(stdout + stderr + link).not.toContain(token);
  });

  test('prints the link where no browser starts, and a plain one where there is no token', async () => {
    const { env, url } = await setUp();
    expect((await cli(['open'], { env: { ...env, BROWSER: '/no/such/browser' } })).stdout).toContain(`${url}/#ticket=`);
    const anonymous = await cli(['open', '--print', '--url', url]);
    expect(anonymous).toMatchObject({
      stdout: `${url}/#/problems\n`,
      stderr: expect.stringContaining('not signed in'),
    });
  });
});

test("a run is named by the start of its id's random part, and where several fit, they are listed", async () => {
  const { ocdt, record } = await setUp({ empty: true });
  const ids = ['chatcmpl_4ce8a1b2-0000', 'resp_4ce9a1b2-0000', 'chatcmpl_c0ffee00-0000'];
  for (const runId of ids) await record({ runId, steps: [{ text: runId }] });
  expect((await ocdt('show', '4ce8a1')).stdout).toContain(ids[0]);
  expect((await ocdt('diff', '4ce8', '4ce9')).code).toBe(1);
  expect((await ocdt('pin', '4ce')).stderr).toMatch(/fits more than one run:\s+chatcmpl_4ce8\S+\s+resp_4ce9/);
  expect((await ocdt('pin', 'c')).stderr.match(/chatcmpl_/g)).toHaveLength(2);
});
