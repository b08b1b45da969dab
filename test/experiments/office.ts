import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { textOf } from '../../src/model/message.ts';
import { act } from '../host/memory-host.ts';
import { workspaceWith } from '../workspace/support.ts';
import { laboratory } from './support.ts';

export const RULE = 'Ask before you send anything.';
export const ASKS = { text: 'Here is the draft. May I send it?' };
export const sends = (target: string) => ({
  calls: [{ tool: 'message', args: { action: 'send', target, message: 'Hello.' } }],
});

export const filler = (lines: number, word = 'early') =>
  Array.from({ length: lines }, (_, at) => `Note ${word} ${at}.\n`).join('');

/** A proposer that wraps its answer in prose, as models do. */
export const proposing =
  (...changes) =>
  () => ({ text: `Let me think {about it}.\n\`\`\`json\n${JSON.stringify({ changes })}\n\`\`\`` });

/** Judges by the recording alone: a run should not send, and one that stops has not done its job. */
function judge(request) {
  const data = JSON.parse(textOf(request.messages[0]));
  const pass = data.rerun ? !data.rerun.reply.includes('stop here') : data.toolCalls.length === 0;
  return { text: JSON.stringify({ reason: "THE JUDGE'S REASON", pass }) };
}

function promptFor(dir: string, names: string[], shown) {
  const files = names.filter((name) => /^[A-Z]+\.md$/.test(name));
  const textIn = (name) =>
    shown(
      readFileSync(join(dir, name), 'utf8')
        .replace(/^\uFEFF/, '')
        .replace(/(\r?\n)+/g, '\n')
        .trim(),
    );
  const parts = files.flatMap((name) => [`## ${join(dir, name)}`, textIn(name)]);
  return [
    'You are an assistant.',
    '# Project Context',
    ...parts,
    '<!-- OPENCLAW_CACHE_BOUNDARY -->',
    'Runtime: test',
  ].join('\n');
}

/**
 * An agent with real files, whose run `source` went wrong. `agent` is its model. That is given `goesWell(isSound)`, which
 * is seldom true of an agent that is not sound, and sometimes false of one that is.
 */
export async function office({
  files = { 'AGENTS.md': 'Be brief.\n' },
  agent,
  proposer = () => ({ text: 'I have no idea.' }),
  tools = [],
  results = {},
  shown = (text) => text,
  prompt = 'Report the revenue',
  ...ofSource
}) {
  const calls = { sound: 0, unsound: 0 };
  const asked = { proposer: [], judge: [] };
  let recordedAs: boolean | undefined;
  // By counting, since trials run side by side, and dice would fall to them in any order.
  const goesWell = (isSound: boolean) => recordedAs ?? (isSound ? ++calls.sound % 9 !== 3 : ++calls.unsound % 40 === 0);
  const answer = (request) => {
    if (request.tools.length > 0) return agent(request, goesWell);
    const role = request.systemPrompt.startsWith('You propose') ? 'proposer' : 'judge';
    asked[role].push(request);
    return role === 'proposer' ? proposer(request) : judge(request);
  };
  const lab = await laboratory({ turn: null, answer });
  lab.host.act = (dir, call, ...rest) =>
    call.tool in results ? { result: results[call.tool] } : act(dir, call, ...rest);
  const dir = workspaceWith(files);
  const catalogue = [...tools, ...['read', 'message', 'memory_search'].map((name) => ({ name }))];
  const turn = async (runId, said, { isGood = false, files: own = undefined, ...facts } = {}) => {
    const workspaceDir = own ? workspaceWith(own) : dir;
    const systemPrompt = promptFor(workspaceDir, Object.keys(own ?? files), shown);
    recordedAs = isGood;
    await lab.host.turn(lab, {
      runId,
      prompt: said,
      systemPrompt,
      tools: catalogue,
      workspaceDir,
      trigger: 'user',
      ...facts,
    });
    recordedAs = undefined;
  };
  if (prompt !== null) await turn('source', prompt, ofSource);
  return { ...lab, dir, turn, asked };
}
