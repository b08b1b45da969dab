import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { textOf } from '../../../src/model/message.ts';
import { withoutFenceIds } from '../../../src/model/openclaw-results.ts';
import { cli } from '../../cli/support.ts';
import { call, doing, shell } from '../support/obedient-script.ts';
import { CAPTURED, type Recording } from '../support/rig.ts';
import { isRunning, textsOf } from './host-tools.ts';

const EXECUTE_ALL = { toolPolicyMap: { '*': 're_execute' } };
const LIVE = { modelOverride: { mode: 'live' }, debugContext: false };
const notesFile = (rig) => join(rig.gateway.dir, 'tickets.jsonl');

/** Changes the config of the running gateway, and waits until its turns have the server. */
export function mcp(rig, { toolSearch }) {
  const open = (title) => (toolSearch ? viaToolSearch : call)('tickets__open', { title });
  const notes = () => (existsSync(notesFile(rig)) ? readFileSync(notesFile(rig), 'utf8').trim().split('\n') : []);
  async function forkWithNotes(start, config) {
    const before = notes().length;
    const fork = await rig.fork(start, config);
    return {
      ...fork,
      notes: notes()
        .slice(before)
        .map((line) => JSON.parse(line)),
    };
  }

  let source: Recording;
  beforeAll(async () => {
    const args = [join(import.meta.dirname, '../support/tickets-server.js'), notesFile(rig)];
    rig.gateway.configure({
      tools: { toolSearch: toolSearch && { mode: 'tools' } },
      mcp: { servers: { tickets: { command: process.execPath, args } } },
    });
    source = await waitFor('a turn that has the server', async () => {
      await rig.client.ready();
      const turn = await rig.record(doing(open('first'), shell('true'), open('second'))).catch(() => undefined);
      return turn && textsOf(turn)[2]?.includes('Opened ticket 2') && turn;
    });
  });

  describe('calls that the recording lacks', () => {
    const search = (query) => (toolSearch ? viaToolSearch : call)('tickets__search', { query });
    const strays = [
      search('a jam in the printer'),
      search('scanner'),
      open('Scanner'),
      call('message', { action: 'send', message: 'Opened.' }),
      call('cron', { action: 'add', job: { name: 'Follow up' } }),
      shell('git push'),
    ];
    const edits = { userMessage: doing(...strays) };
    const reaching = (entries) => entries.filter(({ started }) => !started).map(({ pid: _, ...entry }) => entry);
    const seenBy = ({ results }, at) => withoutFenceIds(textOf(results[at].result));
    let recorded: Recording;
    beforeAll(async () => {
      recorded = await rig.record(doing(search('printer jam'), open('Printer')));
    });

    test('reach no service, and a dry run reads as the real call does', async () => {
      const fork = await forkWithNotes(recorded.start, { ...LIVE, edits });
      expect(fork.results.map(({ basis }) => basis)).toEqual(['similar', 'missed', ...Array(4).fill('dry_run')]);
      expect([reaching(fork.notes), fork.marks, fork.shellMarks]).toEqual([[], [], []]);
      const real = await rig.record(doing(open('Scanner')));
      expect(seenBy(fork, 2)).toBe(seenBy(real, 0));
    });

    test('reach it only as an allowed look-up, once for all the trials of an experiment', async () => {
      const before = notes().length;
      const argv = [
        'experiment',
        recorded.run.runId,
        '--user-message',
        edits.userMessage,
        '--no-baseline',
        '--repeat',
        '3',
      ];
      const flags = [
        '--expect-tool',
        'tickets__open{"title":"Scan*"}',
        '--expect-reply',
        'Did it',
        '--lookup',
        '*',
        '--json',
      ];
      const report = (await cli([...argv, ...flags], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } })).json();
      expect(report.variants).toMatchObject([{ passed: 3, failed: 0, void: 0 }]);
      expect(report.standIns.map(({ basis, trials }) => [basis, trials])).toEqual([
        ['SIMILAR', 3],
        ['LOOKED_UP', 3],
        ['DRY_RUN', 3],
      ]);
      expect(
        reaching(
          notes()
            .slice(before)
            .map((line) => JSON.parse(line)),
        ),
      ).toEqual([{ query: 'scanner' }]);
    });

    test('offer only the tool that reads', async () => {
      const query = 'query ($id: ID!) { forkPlan(input: { checkpointId: $id }) { lookupCandidates } }';
      const { lookupCandidates } = (await rig.client.graphql(query, { id: recorded.start.checkpointId })).forkPlan;
      expect(lookupCandidates.filter((name) => /^(tickets|message|cron|exec|memory)/.test(name))).toEqual([
        'tickets__search',
      ]);
    });
  });

  test("a result's preview has the tool's own words", () => {
    expect(source.results[0].preview).toMatch(/^Opened ticket 1: first/);
  });

  test('a fork executes them on one server of its own, which ends with it', async () => {
    const fork = await forkWithNotes(source.start, { ...CAPTURED, ...EXECUTE_ALL });
    expect(fork.notes).toMatchObject([{ started: true }, { title: 'first' }, { title: 'second' }]);
    expect(textsOf(fork)[2]).toContain('Opened ticket 2');
    await waitFor('the server to end', () => !isRunning(fork.notes[0].pid), 60_000);
  });

  test.runIf(toolSearch)("a Code Mode script reaches them, as the fork's policies allow", async () => {
    const script = call('exec', { title: 'Script', code: 'return await MCP.tickets.open({ title: "scripted" });' });
    const { start } = await rig.record(doing(script), { model: MODELS.anthropicPrefixBound });
    const titlesUnder = async (toolPolicyMap) =>
      (await forkWithNotes(start, { ...CAPTURED, toolPolicyMap })).notes.flatMap(({ title }) => title ?? []);
    expect(await titlesUnder({ '*': 're_execute' })).toEqual(['scripted']);
    expect(await titlesUnder({ '*': 're_execute', 'tickets__*': 'forbid_replay' })).toEqual([]);
  });

  test('a live fork is offered what its source was', async () => {
    const fork = await rig.fork(source.start, { ...LIVE, toolPolicyMap: { '*': 'reuse_result' } });
    expect(source.requests[0].toolNames).toContain(toolSearch ? 'tool_call' : 'tickets__open');
    expect(fork.requests[0].body.tools).toEqual(source.requests[0].body.tools);
  });

  test('forks that use none of them do not keep starting the server', async () => {
    const config = { ...LIVE, ...EXECUTE_ALL, edits: { userMessage: doing(shell('echo 1'), shell('echo 2')) } };
    await rig.fork(source.start, config);
    const fork = await forkWithNotes(source.start, config);
    expect([textsOf(fork), fork.notes]).toEqual([['1', '2'], []]);
  });

  test('a source that had the server turned off gives its fork none of them, once it is on too', async () => {
    const key = newSessionKey();
    await callGateway(rig.gateway, 'sessions.patch', { key, toolOverrides: { mcpServers: { tickets: false } } });
    const without = await rig.record('Hello', { sessionKey: key });
    await callGateway(rig.gateway, 'sessions.patch', { key, toolOverrides: { mcpServers: { tickets: true } } });
    const fork = await forkWithNotes(without.start, { ...EXECUTE_ALL, edits: { userMessage: doing(open('third')) } });
    expect(fork).toMatchObject({ notes: [], results: [{ origin: 'FORBIDDEN' }] });
    expect(fork.requests[0].toolNames).not.toContain('tickets__open');
  });
}
