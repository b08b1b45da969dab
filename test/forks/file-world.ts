import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { act } from '../host/memory-host.ts';
import { forkBench } from '../support/forks.ts';
import { scratchDir } from '../support/scratch.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

export { act, filesIn } from '../host/memory-host.ts';

export const read = (path) => ({ tool: 'read', args: { path } });
export const write = (path, content) => ({ tool: 'write', args: { path, content } });
export const edit = (path, oldText, newText) => ({ tool: 'edit', args: { path, edits: [{ oldText, newText }] } });
export const exec = (command) => ({ tool: 'exec', args: { command } });

export function folderWith(files) {
  const dir = realpathSync(scratchDir());
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return dir;
}

/** Records a turn whose batches of calls really act on `dir`. */
export async function recordJob(
  { hooks, store },
  runId,
  dir,
  batches,
  { history = [], prompt = 'Work.', scansLate = false, ...facts } = {},
) {
  hooks.beforeAgentRun({ runId, agentId: 'main', sessionKey: 'agent:main:job', workspaceDir: dir, ...facts });
  const messages = [...history, userMessage(prompt)];
  hooks.llmInput({ runId, model: 'scripted', messages, prompt: userMessage(prompt) });
  await store.current();
  for (const [n, calls] of batches.entries()) {
    hooks.llmOutput({ runId, output: assistantMessage({ calls }, `${runId}s${n}c`) });
    const ids = calls.map((_, at) => `${runId}s${n}c${at}`);
    for (const [at, { tool, args }] of calls.entries()) {
      hooks.beforeToolCall({ runId, toolCallId: ids[at], toolName: tool, args });
    }
    for (const [at, call] of calls.entries()) hooks.afterToolCall({ runId, toolCallId: ids[at], ...act(dir, call) });
    hooks.llmInput({ runId });
    if (!scansLate) await store.current();
  }
  hooks.llmOutput({ runId, output: assistantMessage({ text: `Done with: ${prompt}` }) });
  hooks.agentEnd({ runId });
  return store.getCheckpoints(runId);
}

/** A service with no run yet, for jobs that work on files. */
export async function fileBench(options = {}) {
  const script = [];
  const bench = await forkBench({ record: () => {}, script, ...options });
  /** Forks with a live model that asks for these batches. */
  const forkWith = (batches, config, { index = 0, runId = 'source' } = {}) => {
    script.splice(0, script.length, ...batches.map((calls) => (Array.isArray(calls) ? { calls } : calls)));
    return bench.fork(index, config, runId);
  };
  return { ...bench, script, forkWith };
}
