import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { cli } from '../../cli/support.ts';
import { launchChromium } from '../../support/chromium.ts';
import { openPage, shows } from '../../web/browser.ts';
import { isFromCodex } from '../support/codex-script.ts';
import { providersConfig } from '../support/providers.ts';
import type { Recording, Rig } from '../support/rig.ts';

/** These change the gateway's config, so they come last. The agent `mover` is moved, and `main` stays on Codex. */
export function codexReruns(rig: Rig) {
  const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const inWorkspace = (name) => join(rig.gateway.workspaceDir, name);
  const runtimes = async () => {
    const { recorderStatus } = await rig.client.graphql('{ recorderStatus { agents { agentId runtime { id } } } }');
    return Object.fromEntries(recorderStatus.agents.map(({ agentId, runtime }) => [agentId, runtime.id]));
  };
  let source: Recording;

  test('a live fork is refused before any request, and the command that it advises moves the agent', async () => {
    writeFileSync(inWorkspace('AGENTS.md'), 'Count in barrels.\n');
    writeFileSync(inWorkspace('stock.txt'), '12\n');
    const sessionKey = newSessionKey();
    await rig.record('The cellar is open.', { sessionKey });
    source = await rig.record('#stocktake', { sessionKey });
    const { run } = await rig.record('Hello.', { sessionKey: newSessionKey('mover') });
    expect(await runtimes()).toMatchObject({ main: 'codex', mover: 'codex', spare: 'openclaw' });
    expect((await ocdt('doctor')).stdout).toContain('The agent mover runs openai/gpt-5.5 on Codex.');

    const asked = rig.model.requests.length;
    const { code, stderr } = await ocdt('fork', run.runId);
    expect([code, rig.model.requests.length]).toEqual([2, asked]);
    expect((await ocdt('show', run.runId, '--at', '1')).stdout).toContain('--at 1 --captured');
    const [advised] = /(?<=openclaw )config set .*/.exec(stderr);
    await rig.gateway.openclaw(
      ...execFileSync('sh', ['-c', `printf '%s\\n' ${advised}`], { encoding: 'utf8' })
        .trim()
        .split('\n'),
    );
    await waitFor('the agent to move', async () => (await runtimes()).mover === 'openclaw');
    expect((await runtimes()).main).toBe('codex');
  });

  test("the moved agent's turns are forked from any step", async () => {
    // Only now, since OpenClaw keeps a provider with an address of its own away from Codex.
    rig.gateway.configure({
      models: { providers: { openai: providersConfig(rig.model.url).models.providers.openai } },
    });
    const moved = await waitFor('a turn to reach the scripted model', async () => {
      const turn = await rig.record('#add-up', { sessionKey: newSessionKey('mover') });
      return turn.run.status === 'completed' && turn;
    });
    expect([moved.run.runtime, moved.requests.some(isFromCodex)]).toEqual(['openclaw', false]);
    const fork = await rig.fork(moved.at('before_model_call')[1], {});
    expect([fork.run.status, fork.run.fork.rerunFrom, fork.run.reply.preview]).toEqual([
      'completed',
      undefined,
      expect.stringMatching(/^Result: \{"status":"completed"/),
    ]);
  });

  test('--agent reruns the turn on the built-in runtime, with its model, history and files', async () => {
    writeFileSync(inWorkspace('AGENTS.md'), 'Count in bottles.\n');
    writeFileSync(inWorkspace('stock.txt'), '99\n');
    const [asked, marks] = [rig.model.requests.length, rig.gateway.marks().length];
    const { code, stdout, stderr } = await ocdt('fork', source.run.runId, '--agent', 'main');
    expect([code, stdout.replace(/\s+/g, ' ')], stderr).toEqual([
      0,
      expect.stringContaining('This fork ran on another runtime'),
    ]);
    expect(stdout).not.toContain('You are Codex');

    const requests = rig.model.requests.slice(asked);
    const [{ model, system, messages, toolNames }] = requests;
    expect([model, requests.some(isFromCodex)]).toEqual(['gpt-5.5', false]);
    expect([system.includes('Count in barrels.'), system.includes('bottles')]).toEqual([true, false]);
    expect(messages.map(({ text }) => text)).toEqual(['The cellar is open.', 'Done.', '#stocktake']);
    expect(toolNames).toEqual(expect.arrayContaining(['exec', 'read', 'tool_call']));
    const rerun = await rig.read(await rig.client.ended(({ parentRunId }) => parentRunId === source.run.runId));
    expect(rerun.results.map(({ toolName, basis }) => [toolName, basis])).toEqual([
      ['exec', 'isolated'],
      ['execute_sql', 'reused'],
    ]);
    expect(rerun.run.reply.preview).toMatch(/^Seen: 12\s.*revenue/s);
    expect([readFileSync(inWorkspace('stock.txt'), 'utf8'), rig.gateway.marks().length]).toEqual(['99\n', marks]);
  });

  test("the viewer's box reruns it too, with the shell in a private copy", async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const { ticket } = await rig.client.request('/auth/tickets', {});
    const path = `/#ticket=${ticket}&to=${encodeURIComponent(`/runs/${source.run.runId}`)}`;
    const { page, button, rows, panel } = await openPage(browser, rig.client, path);
    await rows('Steps').filter({ hasText: 'Looking.' }).first().click();
    await button('Fork from here').click();
    await page.getByLabel('Rerun on the built-in runtime').check();
    await shows(panel, /File tools and the shell act on a private copy/);
    await button('Start fork').click();
    await button('Edit and run again').waitFor({ timeout: 300_000 });
    await shows(page.locator('main'), /ran on another runtime/);
    const [latest] = await rig.client.runs();
    expect((await rig.read(latest)).results[0].basis).toBe('isolated');
  });

  test("a rerun's shell never really runs, and its trials tell today's agent from the recorded one", async () => {
    const real = await rig.fork(source.start, { agentId: 'main', toolPolicyMap: { exec: 're_execute' } });
    expect([real.results[0].basis, readFileSync(inWorkspace('stock.txt'), 'utf8')]).toEqual(['forbidden', '99\n']);

    const asked = rig.model.requests.length;
    const trials = ['--agent', 'main', '--expect-reply', 'Seen: 12', '--current-prompt', '--repeat', '1'];
    const { stdout } = await ocdt('experiment', source.run.runId, ...trials);
    expect(stdout.replace(/\s+/g, ' ')).toContain('2 trials ran on another runtime');
    const units = rig.model.requests.slice(asked).map(({ system }) => /Count in (\w+)/.exec(system)[1]);
    expect(new Set(units)).toEqual(new Set(['barrels', 'bottles']));
  });
}
