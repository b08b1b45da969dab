import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { resultText } from '../../src/model/message.ts';
import { setUp } from '../cli/support.ts';
import { scratchDir } from '../support/scratch.ts';

export function put(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

export const call = (tool, args) => ({ calls: [{ tool, args }] });
export const resultsIn = ({ messages }) => messages.filter(({ role }) => role === 'toolResult').map(resultText);

/** A gateway whose agent `main` works in a folder with these files, and answers as `agent` does. */
export async function gateway(files, agent) {
  const dir = put(scratchDir(), files);
  const service = await setUp({ empty: true });
  const { host } = service;
  const shown = (name) => `## ${dir}/${name}\n${readFileSync(join(dir, name), 'utf8')}\n`;
  const prompt = () => {
    const sections = ['AGENTS.md', 'USER.md', 'MEMORY.md'].filter((name) => name in files).map(shown);
    return `Your working directory is: ${dir}\n${sections.join('')}\n<!-- OPENCLAW_CACHE_BOUNDARY -->\n## Runtime`;
  };
  host.workspaces.main = dir;
  host.model.describeAgent = async () => ({ systemPrompt: prompt(), tools: [] });
  host.answer = (request) =>
    agent({ ...request, results: resultsIn(request), dir: /directory is: (.*)/.exec(request.systemPrompt)[1] });
  const turn = (facts = {}) =>
    host.turn(service, { runId: 'source', prompt: 'Report', systemPrompt: prompt(), workspaceDir: dir, ...facts });
  const suite = join(scratchDir(), 'suite.yaml');
  const save = async (...argv) => {
    const result = await service.ocdt('save', '--suite', suite, '--json', ...argv);
    if (result.code !== 0) throw new Error(result.stderr);
    return { ...result.json(), content: readFileSync(result.json().path, 'utf8') };
  };
  return { ...service, dir, turn, suite, save };
}
