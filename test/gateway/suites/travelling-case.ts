import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { cli } from '../../cli/support.ts';
import type { Rig } from '../support/rig.ts';

const SKILL = 'skills/tally/SKILL.md';
const skill = (unit) => `---\nname: tally\ndescription: Tallies.\n---\n\nCount in ${unit}.\n`;
const workspaceIn = ({ system }) => new RegExp(`<location>(.*)/${SKILL}<`).exec(system)?.[1];

/** Takes the unit from its skill and its language from its instructions, and names the workspace by its whole path. */
export const travellingScenarios = {
  '#tally': [
    ({ request }) => ({ calls: [{ name: 'read', args: { path: `${workspaceIn(request)}/${SKILL}` } }] }),
    ({ request, results }) => {
      const unit = /Count in (\w+)/.exec(results[0])?.[1];
      const command = `cd ${workspaceIn(request)} && ls && echo $(cat stock.txt) ${unit} > tally.txt`;
      return { calls: [{ name: 'exec', args: { command } }] };
    },
    ({ request }) => ({ text: request.system.includes('Answer in French.') ? 'Fini.' : 'Done.' }),
  ],
};

function put(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
    onTestFinished(() => rmSync(join(dir, path), { force: true }));
  }
}

export function travellingCase(rig: Rig) {
  test("a saved case goes red and green with another agent's checkout", { timeout: 15 * 60_000 }, async () => {
    const { gateway } = rig;
    const ocdt = (...argv) => cli([...argv, '--json'], { env: { OCDT_STORE_DIR: gateway.storeDir } });
    const [checkout, suite] = [join(gateway.dir, 'checkout'), join(gateway.dir, 'tests/suite.yaml')];
    put(gateway.workspaceDir, {
      [SKILL]: skill('boxes'),
      'stock.txt': '12\n',
      'MEMORY.md': 'Has asthma.\n',
      'tally.txt': '',
    });
    put(checkout, { [SKILL]: skill('boxes'), 'AGENTS.md': 'Be brief.\n' });
    gateway.configure({ agents: { entries: { ci: { workspace: checkout } } } });
    const source = await waitFor('the skill', async () => {
      await rig.client.ready();
      const turn = await rig.record('#tally').catch(() => undefined);
      return turn && workspaceIn(turn.requests[0]) && turn;
    });
    expect(source.requests[0].system).toContain('Has asthma.');

    const expectations = ['--expect-command', 'grep -x "12 crates" tally.txt', '--expect-reply', 'Done.'];
    const saved = await ocdt('save', source.run.runId, '--suite', suite, ...expectations);
    expect(saved.code, saved.stderr).toBe(0);
    const content = readFileSync(saved.json().path, 'utf8');
    expect(['asthma', gateway.workspaceDir].filter((text) => content.includes(text))).toEqual([]);
    await ocdt('unpin', source.run.runId);
    expect((await ocdt('delete', source.run.runId)).code).toBe(0);

    const missed = async () => {
      const { stdout, stderr } = await ocdt('check', suite, '--agent', 'ci', '--repeat', '1', '--no-control');
      expect(stdout, stderr).not.toBe('');
      const [{ outcome, reason, expectations: results }] = JSON.parse(stdout);
      expect(reason).toBeNull();
      return [outcome, ...results.map(({ failed }) => failed)];
    };
    expect(await missed()).toEqual(['changed', 0, 1]);
    put(checkout, { [SKILL]: skill('crates') });
    expect(await missed()).toEqual(['unchanged', 0, 0]);
    put(checkout, { 'AGENTS.md': 'Answer in French.\n' });
    expect(await missed()).toEqual(['changed', 1, 0]);
    expect(['stock.txt', 'tally.txt'].filter((name) => existsSync(join(checkout, name)))).toEqual([]);
  });
}
