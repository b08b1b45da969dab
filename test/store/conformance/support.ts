import { RunWriter } from '../../../src/recording/run-writer.ts';
import type { Backend } from '../../../src/store/contracts/store.ts';
import { expandContext, withContent } from '../../../src/store/reading.ts';

/** Gives an empty store that goes when the test ends. `reopen` closes it, and gives a new back end on the same data. */
export type OpenBackend = () => Promise<{ backend: Backend; reopen(): Promise<Backend> }>;

export const idsOf = (runs) => runs.map((run) => run.runId);

const runOf = (runId, fields) => ({ runId, mode: 'live', status: 'running', startedAt: 1000, ...fields });

/** Rejects with the store's refusal. */
export const write = (backend: Backend, change) =>
  new Promise<void>((resolve, reject) => {
    backend.writer.write({ ...change, done: (error) => (error ? reject(error) : resolve()) });
  });

/** A run with no steps. */
export const saveRun = (backend: Backend, runId: string, fields = {}) =>
  write(backend, { runId, run: runOf(runId, { status: 'completed', ...fields }) });

/** A prompt, a model call, the tool calls, and a reply. It has 5 checkpoints, and 2 more for each call. */
export async function record(backend: Backend, runId: string, options = {}) {
  const { prompt = `prompt of ${runId}`, reply = `reply of ${runId}`, calls = [], end = true, ...fields } = options;
  const { system = 'You are an analyst.', failure, ...run } = fields;
  const writer = new RunWriter(backend.writer, runOf(runId, run));
  const usage = { input: 100, output: 10 };
  writer.setRecurring('system', system);
  writer.addMessage({ role: 'user', content: prompt });
  writer.modelCall({ prompt: writer.setPrompt({ role: 'user', content: prompt }), model: { model: 'scripted' } });
  const requests = calls.map(({ tool, args = {} }, n) => ({
    type: 'toolCall',
    id: `c${n}`,
    name: tool,
    arguments: args,
  }));
  writer.modelResult({ output: { role: 'assistant', content: requests, usage } });
  for (const [n, { tool, args = {}, result = 'ok', unanswered, ...outcome }] of calls.entries()) {
    const toolCallId = `c${n}`;
    writer.toolCall({ toolCallId, toolName: tool, args });
    const message = { role: 'toolResult', toolCallId, content: [{ type: 'text', text: result }] };
    if (!unanswered) writer.toolResult({ toolCallId, result: message, durationMs: 7, ...outcome });
  }
  writer.modelCall({});
  writer.modelResult({ output: { role: 'assistant', content: [{ type: 'text', text: reply }], usage } });
  if (end) writer.end(failure ? 'failed' : 'completed', { error: failure });
  await backend.writer.settled();
  return writer;
}

/** Repeats the source's first checkpoints by reference, and adds a reply of its own. */
export async function fork(backend: Backend, sourceId: string, runId: string, { count = Infinity, ...fields } = {}) {
  const { checkpoints } = await readWhole(backend, sourceId);
  const writer = new RunWriter(backend.writer, runOf(runId, { mode: 'fork', parentRunId: sourceId, ...fields }));
  for (const checkpoint of checkpoints.slice(0, count)) writer.copy(checkpoint, { origin: 'INHERITED' }, true);
  writer.modelResult({ output: { role: 'assistant', content: `reply of ${runId}` } });
  writer.end('completed');
  await backend.writer.settled();
}

export async function readWhole({ reader }: Backend, runId: string) {
  const [[run], [headers]] = await Promise.all([reader.runs([runId]), reader.headers([runId])]);
  const checkpoints = await withContent(reader, headers);
  return { run, checkpoints, context: await expandContext(reader, headers.at(-1)?.context) };
}

/** Follows a feed to its end, a few changes at a time. */
export async function drain(read, after = 0) {
  const all = [];
  for (let cursor = after; ; ) {
    const { items, scannedTo } = await read(cursor, 3);
    all.push(...items);
    if (scannedTo <= cursor) return all;
    cursor = scannedTo;
  }
}
