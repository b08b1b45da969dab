import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { FINE, problemBench } from './support.ts';

const FAILING = [{ error: 'boom' }];
const prompt = (agents: string, skill = 'Books rooms.') =>
  `You are an analyst.\n<available_skills>\n  <skill>\n    <name>booking</name>\n    <description>${skill}</description>\n  </skill>\n</available_skills>\n# Project Context\n## /srv/AGENTS.md\n${agents}\n<!-- OPENCLAW_CACHE_BOUNDARY -->\nIt is ${Math.random()} o'clock.`;

async function changesAfter(turns) {
  const { record, problems } = await problemBench();
  for (const [n, turn] of turns.entries()) await record({ runId: `r${n}`, at: 1000 * (n + 1), steps: FINE, ...turn });
  return (await problems())[0].changesBefore?.map(({ part, summary, run }) => [part, summary, run.id]);
}

test("names the prompt's files, the skills and the model that changed, the latest first", async () => {
  const edited = 'Be brief.\nNever ask first.';
  expect(
    await changesAfter([
      { systemPrompt: prompt('Be brief.'), model: 'old' },
      { systemPrompt: prompt(edited), model: 'old' },
      { systemPrompt: prompt(edited, 'Books anything.'), model: 'new', steps: FAILING },
      { systemPrompt: prompt('Changed later.'), model: 'newest', steps: FAILING },
    ]),
  ).toEqual([
    ['MODEL', 'The model changed from local/old to local/new', 'r2'],
    ['SKILL', 'The skill booking is described differently', 'r2'],
    ['INSTRUCTIONS', '/srv/AGENTS.md gained "Never ask first."', 'r1'],
  ]);
});

test("takes neither what alternates from turn to turn for a change, nor another agent's or trigger's ways", async () => {
  const others = [
    { model: 'x', agentId: 'other' },
    { model: 'y', trigger: 'cron' },
  ];
  expect(await changesAfter([{ model: 'a' }, { model: 'b' }, ...others, { model: 'a', steps: FAILING }])).toEqual([]);
  expect(await changesAfter([...others, { steps: FAILING }])).toBeUndefined();
});

test('names the tools that came, went or changed', async () => {
  const { hooks, problems } = await problemBench();
  const catalogues = { before: { kept: 'a', gone: 'b', edited: 'c' }, after: { kept: 'a', edited: 'd', added: 'e' } };
  for (const [n, [runId, catalogue]] of Object.entries(catalogues).entries()) {
    hooks.beforeAgentRun({ runId, at: 1000 * (n + 1), agentId: 'main' });
    hooks.llmInput({
      runId,
      prompt: 'Go.',
      tools: Object.entries(catalogue).map(([name, description]) => ({ name, description })),
    });
    hooks.llmOutput({ runId, output: 'Done.' });
    hooks.agentEnd({ runId, error: n > 0 ? 'boom' : undefined });
  }
  expect((await problems())[0].changesBefore.map(({ summary }) => summary)).toEqual([
    'The tool edited is described differently',
    'The tool added was added',
    'The tool gone was removed',
  ]);
});

test("names the workspace's instructions, skills and memory, and quotes them only to the token's holder", async () => {
  const { record, problems, store, graphql } = await problemBench();
  const workspaceDir = scratchDir();
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(workspaceDir, path)), { recursive: true });
      writeFileSync(join(workspaceDir, path), text);
    }
  };
  const turn = async (runId, steps) => {
    await record({ runId, workspaceDir, steps });
    await eventually(async () => expect((await store.getRun(runId)).status).not.toBe('running'));
  };
  write({ 'SOUL.md': 'Kind.\n', 'skills/pay/SKILL.md': 'Check the sum.\nThen pay.\n', 'notes.txt': 'a' });
  await turn('good', FINE);
  write({ 'skills/pay/SKILL.md': 'Then pay.\n', 'memory/2026-01-01.md': 'Hi.\n', 'notes.txt': 'b' });
  rmSync(join(workspaceDir, 'SOUL.md'));
  await turn('bad', FAILING);

  expect((await problems())[0].changesBefore.map(({ part, summary }) => [part, summary])).toEqual([
    ['INSTRUCTIONS', 'SOUL.md was removed'],
    ['SKILL', 'skills/pay/SKILL.md lost "Check the sum."'],
    ['MEMORY', 'memory/2026-01-01.md was added'],
  ]);
  const unsigned = await graphql('{ problems { nodes { changesBefore { summary } } } }');
  expect(unsigned.problems.nodes[0].changesBefore[1].summary).toBe('skills/pay/SKILL.md was edited');
});
