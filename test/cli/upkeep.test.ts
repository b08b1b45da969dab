import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { cli, deadUrl, REPORT, scratchFile, setUp } from './support.ts';

const DAY = 86_400_000;

test('a pinned run is refused deletion until it is unpinned, and the others go', async () => {
  const { ocdt, record, ids } = await setUp();
  await record({ runId: 'other' });
  expect((await ocdt('pin', '3f2a')).stdout).toBe(`Pinned ${REPORT}\n`);
  expect(await ocdt('delete', '3f2a', 'other')).toMatchObject({ code: 2, stdout: 'Deleted other\n' });
  expect(await ids('--pinned')).toEqual([REPORT]);
  await ocdt('unpin', '3f2a');
  expect((await ocdt('delete', '3f2a', '--json')).json()).toEqual([{ id: REPORT, error: null }]);
  expect(await ids()).toEqual([]);
});

test('one mistyped id keeps delete from deleting any', async () => {
  const { ocdt, ids } = await setUp();
  expect((await ocdt('delete', '3f2a', 'typo')).code).toBe(2);
  expect(await ids()).toEqual([REPORT]);
});

test('prune deletes what its dry run named, and needs a limit', async () => {
  const { ocdt, record, ids } = await setUp();
  const at = Date.now() - 40 * DAY;
  await record({ runId: 'old', at, end: { at } });
  expect((await ocdt('prune')).stderr).toContain('--older-than');
  expect((await ocdt('prune', '--max-size', '5')).stderr).toContain('500MB');
  expect((await ocdt('prune', '--max-size', '1GB')).stdout).toBe('No run is past the limits.\n');
  expect((await ocdt('prune', '--older-than', '30d', '--dry-run')).stdout).toMatch(/^old\nWould delete 1 run /);
  expect(await ids()).toHaveLength(2);
  expect((await ocdt('prune', '--older-than', '30d', '--json')).json().runIds).toEqual(['old']);
  expect(await ids()).toEqual([REPORT]);
});

describe('doctor', () => {
  const gateway = (conversationAccess: boolean) =>
    Object.assign(new RecorderMonitor(), { hostVersion: '2026.9.6', conversationAccess });

  test('finds nothing wrong with a gateway that records, and notes a store that others can enter', async () => {
    const monitor = gateway(true);
    const { ocdt, storeDir } = await setUp({ host: { monitor }, empty: true });
    expect((await ocdt('doctor')).stdout).toContain('has sent no event');
    monitor.saw('llm_input');
    const findings = (await ocdt('doctor', '--json')).json();
    expect(findings.slice(0, -1).map(({ level }) => level)).toEqual(Array(5).fill('ok'));
    // Whether commands can be confined depends on the machine.
    expect(findings.slice(-1)).toMatchObject([{ message: expect.stringMatching(/^An isolated fork/) }]);
    chmodSync(storeDir, 0o755);
    expect(await ocdt('doctor')).toMatchObject({ code: 0, stdout: expect.stringContaining('chmod 700') });
  });

  test("notes what a restart of the debugger's process lost", async () => {
    const process = { pid: 42, restarts: 1, lostEvents: 3, cutRuns: 1, lastFailure: 'It was ended by SIGKILL.' };
    const { ocdt } = await setUp({ host: { monitor: gateway(true), process } });
    const { code, stdout } = await ocdt('doctor');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /as process 42, in \d.*1 restart, 3 lost events and 1 run cut short\. It was ended by SIGKILL/s,
    );
  });

  test('gives the line of config that conversation access needs', async () => {
    const { ocdt } = await setUp({ host: { monitor: gateway(false) } });
    expect(await ocdt('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('allowConversationAccess') });
  });

  test.each([
    ['{}', 'openclaw plugins install'],
    [`{ plugins: { allow: ['other'], entries: { '${PLUGIN_ID}': {} } } }`, 'plugins.allow'],
    [`{ plugins: { entries: { '${PLUGIN_ID}': { enabled: false } } } }`, `${PLUGIN_ID}.enabled`],
    ['{ broken', 'No openclaw.json could be read'],
  ])('with no service, it looks for the cause in the config %s', async (config, cause) => {
    const env = { OPENCLAW_CONFIG_PATH: scratchFile('openclaw.json', config), OCDT_URL: await deadUrl() };
    const { code, stdout } = await cli(['doctor'], { env });
    expect(code).toBe(1);
    expect(stdout).toContain('ocdt serve');
    expect(stdout).toContain(cause);
  });
});
