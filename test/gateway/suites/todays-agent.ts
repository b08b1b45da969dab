import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { cli } from '../../cli/support.ts';
import type { Rig } from '../support/rig.ts';

const LIVE = { modelOverride: { mode: 'live' }, debugContext: false };
const TODAY = { ...LIVE, edits: { systemPrompt: { source: 'current' } } };

const skill = (name, body, description = 'Reports.') =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;
const unitIn = (text) => /Report in (\w+)/.exec(text)?.[1];
const replyByResult = ({ results }) => ({ text: `In ${unitIn(results.at(-1))}.` });
const named = ({ messages }, tag) => new RegExp(`${tag} ([\\w-]+)`).exec(JSON.stringify(messages))[1];

/** Agents that report in whatever unit they are told, each from another source. */
export const todaysAgentScenarios = {
  '#by-skill': [
    ({ request }) => {
      const [, path] = new RegExp(`<location>(.*/${named(request, '#by-skill')}/SKILL.md)<`).exec(request.system);
      return { calls: [{ name: 'read', args: { path } }] };
    },
    replyByResult,
  ],
  '#by-memory': [
    { calls: [viaToolSearch('memory_search', { query: 'ledger' })] },
    { calls: [viaToolSearch('memory_get', { path: 'memory/ledger.md' })] },
    ({ results }) => ({ text: `In ${[...new Set(results.map(unitIn))].join(' or ')}.` }),
  ],
  '#by-tool': [{ calls: [{ name: 'tool_search', args: { query: 'save_report' } }] }, replyByResult],
};

export function todaysAgent(rig: Rig) {
  const ocdt = (...argv) => cli([...argv, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  function put(path, text) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    onTestFinished(() => rmSync(path, { force: true }));
  }
  const inWorkspace = (path) => join(rig.gateway.workspaceDir, path);
  const shown = ({ requests }) => requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []));

  // OpenClaw refuses to run in a workspace that has become empty.
  beforeAll(() => writeFileSync(inWorkspace('README.txt'), 'A workspace.\n'));

  test.each([
    ['a skill', '#by-skill ledger', () => inWorkspace('skills/ledger/SKILL.md'), (text) => skill('ledger', text)],
    [
      'a skill outside the workspace',
      '#by-skill shared',
      () => join(rig.gateway.stateDir, 'skills/shared/SKILL.md'),
      (text) => skill('shared', text),
    ],
    ['a memory', '#by-memory', () => inWorkspace('memory/ledger.md'), (text) => `# The ledger\n\n${text}\n`],
    ["a tool's description", '#by-tool', () => join(rig.gateway.dir, 'save_report.txt'), (text) => text],
  ])('a fix to %s passes in trials as in a real turn', async (_, prompt, pathOf, fileWith) => {
    put(pathOf(), fileWith('Report in thousands.'));
    const source = await waitFor('the agent to have it', async () => {
      const turn = await rig.record(prompt);
      return turn.sent.reply === 'In thousands.' && turn;
    });
    put(pathOf(), fileWith('Report in euros.'));
    const real = await waitFor('the agent to have the fix', async () => {
      const turn = await rig.record(prompt);
      return turn.sent.reply === 'In euros.' && turn;
    });

    const trials = await ocdt(
      'experiment',
      source.run.runId,
      '--current-prompt',
      '--repeat',
      '2',
      '--expect-reply',
      'In euros.',
    );
    expect(trials.json().variants, trials.stderr).toMatchObject([
      { passed: 0, failed: 2 },
      { passed: 2, failed: 0 },
    ]);
    // From here, the old text is in the conversation already.
    const late = await rig.fork(source.at('before_model_call').at(-1), TODAY);
    expect(late.run.reply.preview).toBe('In euros.');
    expect(shown(late).at(-1)).toEqual(shown(real).at(-1));
  });

  test("an unchanged agent's request is the recorded one", async () => {
    const source = await rig.record('Hello');
    const fork = await rig.fork(source.start, TODAY);
    expect(fork.requests[0].body).toEqual(source.requests[0].body);
    expect(fork.start.edits).toBeUndefined();
  });

  test('edited files give the prompt that a real turn gets once they are saved, and stay as they are until then', async () => {
    put(inWorkspace('AGENTS.md'), '# Rules\n\nBe brief.\n');
    put(inWorkspace('skills/audit/SKILL.md'), skill('audit', 'Audit.'));
    const source = await waitFor('the skill', async () => {
      const turn = await rig.record('Hello');
      return turn.requests[0].system.includes('<name>audit<') && turn;
    });
    const texts = {
      'AGENTS.md': '# Rules\n\nBe brief.\nName the unit.\n',
      'MEMORY.md': 'The user is in Lyon.\n',
      'skills/audit/SKILL.md': skill('audit', 'Audit.', 'Checks sums & units.'),
      'skills/budget/SKILL.md': skill('budget', 'Plan.'),
    };
    const files = Object.entries(texts).map(([path, text]) =>
      path === 'AGENTS.md' ? { path, append: 'Name the unit.' } : { path, text },
    );
    const fork = await rig.fork(source.start, { ...LIVE, edits: { files } });
    expect(readFileSync(inWorkspace('AGENTS.md'), 'utf8')).toBe('# Rules\n\nBe brief.\n');

    for (const [path, text] of Object.entries(texts)) put(inWorkspace(path), text);
    const real = await waitFor('the new skill', async () => {
      const turn = await rig.record('Hello');
      return turn.requests[0].system.includes('<name>budget<') && turn;
    });
    const agentPart = ({ requests: [{ system }] }) => system.slice(0, system.indexOf('## Temporal Context'));
    expect(agentPart(fork)).toContain('Name the unit.');
    expect(agentPart(fork)).toEqual(agentPart(real));
  });
}
