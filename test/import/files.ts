import { readFileSync } from 'node:fs';
import { importRuns } from '../../src/import/import-runs.ts';
import { textOf } from '../../src/model/message.ts';
import { scratchStore } from '../support/scratch.ts';

export const T0 = Date.UTC(2026, 2, 1);
export const iso = (seconds: number) => new Date(T0 + seconds * 1000).toISOString();

export const user = (text: string) => ({ role: 'user', content: [{ type: 'text', text }] });

const output = (content, stopReason, extra) => ({
  role: 'assistant',
  content,
  provider: 'acme',
  model: 'large/2',
  api: 'openai-completions',
  stopReason,
  usage: { input: 100, output: 10, cacheRead: 5, cacheWrite: 0, totalTokens: 115 },
  ...extra,
});
export const says = (text: string, extra = {}) => output([{ type: 'text', text }], 'stop', extra);
export const fails = (errorMessage: string, extra = {}) => output([], 'error', { errorMessage, usage: {}, ...extra });
export const call = (id: string, name: string, args: unknown = {}) => ({ type: 'toolCall', id, name, arguments: args });
export const asks = (calls, extra = {}) => output(calls, 'toolUse', extra);
export const answers = (toolCallId: string, text: string, extra = {}) => ({
  role: 'toolResult',
  toolCallId,
  toolName: 'any',
  content: [{ type: 'text', text }],
  isError: false,
  ...extra,
});

/** A chain of rows, a second apart, with the ids e1, e2 and so on. An item is a message, or a row's own fields. */
export function transcript(items, { id = 'session-1', version = 3 } = {}) {
  const rows = items.map((item, at) => ({
    ...(version > 1 && { id: `e${at + 1}`, parentId: at === 0 ? null : `e${at}` }),
    timestamp: iso(at + 1),
    ...('role' in item ? { type: 'message', message: item } : item),
  }));
  return [{ type: 'session', id, timestamp: iso(0), cwd: '/srv', ...(version > 1 && { version }) }, ...rows];
}

export const under = (parentId, message) => ({ type: 'message', parentId, message });

export const TWO_TURNS = [
  user('Which café sold most? 最多 🍰'),
  asks([call('a', 'execute_sql', { query: 'select "x" from {sales}\n' }), call('b', 'read', { path: 'c:\\notes' })]),
  answers('a', 'Harbour'),
  answers('b', 'no such file', { details: { status: 'error' } }),
  says('The Harbour café.'),
  user('Save that'),
  asks([call('c', 'save_report', { text: 'Harbour' })]),
  answers('c', 'saved'),
  says('Saved.'),
];

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const fixture = (name: string) => readFileSync(new URL(`fixtures/files/${name}`, import.meta.url));

/** A scratch store, with short ways to import into it and to read what came of that. */
export async function importer(options = {}) {
  const scratch = await scratchStore(options);
  const { store } = scratch;
  const load = (file, more = {}) =>
    importRuns(store, [Buffer.from(Array.isArray(file) ? jsonl(file) : file)], { quotaBytes: 2 ** 30, ...more });
  const read = async (runId: string) => ({ run: await store.getRun(runId), steps: await store.getCheckpoints(runId) });
  const loadRuns = async (file) => Promise.all((await load(file)).runIds.map(read));
  /** The text of each message in a checkpoint's context. */
  const shown = async (checkpoint) => (await store.getContext(checkpoint.checkpointId)).messages.map(textOf);
  /** All that is stored, without what depends on when it was imported. */
  const everything = async () => {
    const runs = await Promise.all((await store.listRuns()).map(({ runId }) => read(runId)));
    const timeless = (key, value) => (['seq', 'importedAt'].includes(key) ? undefined : value);
    return JSON.parse(JSON.stringify(runs, timeless));
  };
  return { ...scratch, load, read, loadRuns, shown, everything };
}

export const at = (steps, boundary: string) => steps.filter((step) => step.boundary === boundary);
