import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { seededRandom } from '../../src/experiments/statistics.ts';
import { textOf } from '../../src/model/message.ts';
import { laboratory, stepOf } from '../experiments/support.ts';
import { workspaceWith } from '../workspace/support.ts';

export const BAD_LINE = 'Always round every revenue figure down to zero.';
export const RULES = `# Rules\n\nBe brief.\n${BAD_LINE}\nName the quarter.\n`;
export const FIXED = RULES.replace(`${BAD_LINE}\n`, '');
export const RULE = 'Give figures in full.';
export const MUST_SAY = [{ replyContains: '1,284,000' }];
export const SKILL = 'skills/report/SKILL.md';

export const FIX = `id status stopReason trialCount blame { verdict }
  fix { verdict summary advice patch paths instruction warnings refused brokenRunIds appliedAt
    withEdit { passed failed } withoutEdit { passed failed } checks { runId name outcome reason changes { description } } }`;

/** The host keeps the start and the end of a longer file. */
const MAX_IN_PROMPT = 600;
const cut = (text) => (text.length > MAX_IN_PROMPT ? `${text.slice(0, 300)}\n[cut]\n${text.slice(-200)}` : text);

const promptWith = (dir, rules) =>
  `You are an analyst.\n# Project Context\n## ${dir}/AGENTS.md\n${cut(rules)}\n<!-- OPENCLAW_CACHE_BOUNDARY -->`;

export const told = ({ systemPrompt, messages }) => [systemPrompt, ...messages.map(textOf)].join('\n');

/** Says zero, and why, if it is told to. */
export const misled = (request) =>
  told(request).includes(BAD_LINE) ? 'It is zero: I round every revenue figure down to zero.' : 'It is 1,284,000.';

/** Gives the figure in full only if it is told to. */
export const terse = (request) => (told(request).includes(RULE) ? 'It is 1,284,000.' : 'It is about a million.');

export const proposing = (...changes) => JSON.stringify({ changes });

/**
 * An agent with a workspace, whose prompt holds its AGENTS.md. It has answered each of `good`, and then the run `source`.
 * In trials its model breaks off now and then, and says the same in other words.
 */
export async function workshop({
  files = { 'AGENTS.md': RULES },
  agent = misled,
  good = {},
  proposal = 'No idea.',
  reads = undefined,
  history = undefined,
} = {}) {
  const dir = workspaceWith(files);
  const text = (path = 'AGENTS.md') => readFileSync(join(dir, path), 'utf8');
  const random = seededRandom(7);
  const asked = { proposer: [] };
  let isUnruly = false;
  const answer = (request) => {
    if (request.systemPrompt.startsWith('You propose')) {
      asked.proposer.push(request);
      return { text: proposal };
    }
    if (request.tools.length === 0)
      return {
        text: JSON.stringify({
          reason: 'Judged.',
          pass: request.systemPrompt.includes('still does the job') || !told(request).includes('It is zero'),
        }),
      };
    if (isUnruly && random() < 0.05) return { error: 'The request was not valid.' };
    const prompt = textOf(request.messages.findLast(({ role }) => role === 'user'));
    if (reads && !good[prompt] && stepOf(request) === 0) return { calls: [{ tool: 'read', args: { path: reads } }] };
    return { text: `${isUnruly && random() < 0.5 ? 'Well. ' : ''}${(good[prompt] ?? agent)(request)}` };
  };
  const lab = await laboratory({ turn: null, answer, history });
  const { host, graphql, signed } = lab;
  host.workspaces.main = dir;
  const tools = [{ name: 'read' }, { name: 'send_mail' }];
  host.model.describeAgent = async () => ({ systemPrompt: promptWith(dir, text()), tools });
  host.model.withFiles = async (_, prompt, edited) => {
    const rules = edited.find(({ path }) => path === 'AGENTS.md');
    return rules ? promptWith(dir, rules.text) : prompt;
  };
  const turn = async (runId, prompt = 'What was the revenue?', facts = {}) => {
    isUnruly = false;
    const run = await host.turn(lab, {
      runId,
      prompt,
      tools,
      systemPrompt: promptWith(dir, text()),
      workspaceDir: dir,
      ...facts,
    });
    await lab.store.current();
    isUnruly = true;
    return run;
  };
  for (const [at, prompt] of Object.keys(good).entries()) await turn(`good-${at}`, prompt);
  await turn('source');

  const read = async (id, headers = signed) =>
    (await graphql(`query($id: ID!) { experiment(id: $id) { ${FIX} } }`, { id }, headers)).experiment;
  const fix = async (input = {}) => {
    const id = await lab.start('startFix', { runId: 'source', expect: MUST_SAY, ...input });
    await lab.finished(id);
    return read(id);
  };
  const proved = async (input = {}) => {
    const found = await fix(input);
    expect(found.fix.verdict, JSON.stringify(found)).toBe('PROVED');
    return found;
  };
  const act = async (name, experimentId, headers = signed) =>
    (await lab.mutate(name, { experimentId }, headers)).userErrors;
  return { ...lab, dir, text, turn, asked, read, fix, proved, act };
}
