import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { targetOf } from '../../src/model/call-target.ts';
import { resultMessage } from '../../src/model/message.ts';
import { forkBench } from '../support/forks.ts';
import { scratchDir } from '../support/scratch.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

export const read = (path) => ({ tool: 'read', args: { path } });
export const write = (path, content) => ({ tool: 'write', args: { path, content } });
export const edit = (path, oldText, newText) => ({ tool: 'edit', args: { path, edits: [{ oldText, newText }] } });
export const exec = (command) => ({ tool: 'exec', args: { command } });

export const filesIn = (dir) =>
  Object.fromEntries(
    readdirSync(dir)
      .sort()
      .map((name) => [name, readFileSync(join(dir, name), 'utf8')]),
  );

export function folderWith(files) {
  const dir = realpathSync(scratchDir());
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return dir;
}

/** Small tools that really act on a folder. `npm test` reports every file, and `./bump NAME` appends to one. */
export function act(dir, { tool, args }, workspaceDir = dir) {
  const pathOf = (path) => join(dir, relative(workspaceDir, resolve(workspaceDir, path)));
  const textOf = (path) => (existsSync(pathOf(path)) ? readFileSync(pathOf(path), 'utf8') : undefined);
  const put = (path, text) => {
    writeFileSync(pathOf(path), text);
    return { result: 'done' };
  };
  if (tool === 'write') return put(args.path, args.content);
  if (tool === 'exec' && args.command.startsWith('./bump ')) {
    const path = args.command.slice('./bump '.length);
    return put(path, `${textOf(path) ?? ''}+`);
  }
  if (tool === 'exec' && args.command === 'npm test -- --update') return put('expected', 'updated');
  if (tool === 'exec') return { result: JSON.stringify(filesIn(dir)) };
  if (tool !== 'read' && tool !== 'edit') return { result: `answer of ${tool}` };
  const text = textOf(args.path);
  if (text === undefined) return { result: 'no such file', isError: true };
  if (tool === 'read') return { result: text };
  const [{ oldText, newText }] = args.edits;
  if (text.split(oldText).length !== 2) return { result: 'no single match', isError: true };
  return put(args.path, text.replace(oldText, newText));
}

/** Records a turn whose batches of calls really act on `dir`. */
export async function recordJob(
  { hooks, store },
  runId,
  dir,
  batches,
  { history = [], prompt = 'Work.', ...facts } = {},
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
    await store.current();
  }
  hooks.llmOutput({ runId, output: assistantMessage({ text: `Done with: ${prompt}` }) });
  hooks.agentEnd({ runId });
  return store.getCheckpoints(runId);
}

/** A service whose tool port acts on the copy that it is given, or else on the real workspace. */
export async function fileBench(options = {}) {
  const script = [];
  const bench = await forkBench({ record: () => {}, script, ...options });
  bench.host.tools.execute = async ({ calls, copy, subject }) =>
    calls.map((call) => {
      const { toolName: tool, args } = targetOf(call);
      const { workspaceDir } = subject.facts;
      bench.executed.push({ tool, args, isolated: copy !== undefined });
      const { result, isError } = act(copy?.dir ?? workspaceDir, { tool, args }, workspaceDir);
      return { result: resultMessage(call, result, isError) };
    });
  /** Forks with a live model that asks for these batches. */
  const forkWith = (batches, config, { index = 0, runId = 'source' } = {}) => {
    script.splice(0, script.length, ...batches.map((calls) => (Array.isArray(calls) ? { calls } : calls)));
    return bench.fork(index, config, runId);
  };
  return { ...bench, script, forkWith };
}
