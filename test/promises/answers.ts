// Uses a checkout's running service as a program or a script would, and notes the shapes of its answers.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load, runCommand, sorted } from './declared.ts';

export const FIXTURES = join(import.meta.dirname, '../fixtures');
export const STORED_RUN = 'live/季度';
const STORED_FORK = 'fork-4c9c90b891ac3bea';
const STORED_IMPORT = 'import-da1322682de195ca0aec';
const TRANSCRIPT = [
  { type: 'session', version: 3, id: 's1', timestamp: '2026-02-01T00:00:00.000Z' },
  { type: 'message', id: 'a', parentId: null, message: { role: 'user', content: 'Hello', timestamp: 1769904001000 } },
  {
    type: 'message',
    id: 'b',
    parentId: 'a',
    message: {
      role: 'assistant',
      content: [{ type: 'text', text: 'Hi.' }],
      stopReason: 'stop',
      timestamp: 1769904002000,
    },
  },
]
  .map((line) => `${JSON.stringify(line)}\n`)
  .join('');

/** Lets `ocdt check` run with no gateway. */
const MODEL = {
  resolve: async (subject) => subject.model,
  describeAgent: async () => ({ systemPrompt: 'Be terse.', tools: [] }),
  complete: async () => ({ role: 'assistant', content: [{ type: 'text', text: 'No.' }], stopReason: 'stop' }),
};

/** Each path in a value with its type, such as `.runs[].status: string`. Later releases may only add such lines. */
function shapeOf(value: unknown, path = ''): string[] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return sorted([`${path}: list`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))]);
  if (value === null) return [`${path}: null`];
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return sorted([
    `${path}: object`,
    ...Object.entries(value).flatMap(([key, item]) => shapeOf(item, `${path}.${key}`)),
  ]);
}

/** Runs `use` on a service over a copy of the store of format 1, to which the hooks have added a run. */
async function withService(root: string, folder: string, use) {
  const storeDir = join(folder, 'runs');
  cpSync(join(FIXTURES, 'store-v1'), storeDir, { recursive: true });
  const library = await load(root, 'plugin/index.ts');
  const plugin = library.createPlugin({ port: 0, storeDir }, { model: MODEL });
  try {
    await plugin._ready;
    const { hooks } = plugin;
    const runId = 'fresh';
    const call = { runId, toolCallId: 'c1', toolName: 'read' };
    const asks = { type: 'toolCall', id: 'c1', name: 'read', arguments: { path: 'a.md' } };
    hooks.beforeAgentRun({ runId, agentId: 'main', sessionKey: 'agent:main:main', trigger: 'user', channel: 'web' });
    hooks.beforeModelResolve({ runId, provider: 'local', model: 'm1' });
    hooks.beforePromptBuild({ runId, messages: [], runtimeContext: { channel: 'web' } });
    hooks.llmInput({ runId, systemPrompt: 'Be brief.', prompt: 'Read a.md', tools: [{ name: 'read' }] });
    hooks.llmOutput({ runId, output: { role: 'assistant', content: [asks] }, finishReason: 'toolUse' });
    hooks.beforeToolCall({ ...call, args: asks.arguments });
    hooks.afterToolCall({ ...call, result: 'It says hello.', durationMs: 3 });
    hooks.llmInput({ runId });
    hooks.llmOutput({ runId, output: 'Hello.', finishReason: 'stop', usage: { input: 9, output: 2 } });
    hooks.agentEnd({ runId });
    const checkpoints = await plugin._store.getCheckpoints(runId);
    const fork = {
      sourceRunId: runId,
      sourceCheckpointId: checkpoints[1].checkpointId,
      modelOverride: { mode: 'captured' },
      toolPolicyMap: { '*': 'reuse_result' },
    };
    const token = readFileSync(join(storeDir, '.token'), 'utf8').trim();
    return await use({ library, plugin, storeDir, token, checkpoints, fork });
  } finally {
    await plugin.close();
  }
}

/** What the library's components give. */
export function observeLibrary(root: string, folder: string) {
  return withService(root, folder, async ({ library, plugin, checkpoints, fork }) => {
    const seen = {};
    const note = (name, value) => Object.assign(seen, { [name]: value === undefined ? ['undefined'] : shapeOf(value) });
    const members = ['name', 'version', 'close', '_ready', '_store', '_server', '_replayProvider', '_contextEngine'];
    seen.plugin = [...members, '_toolIntercept', '_forkEngine'].map((key) => `${key}: ${typeof plugin[key]}`);
    note('hooks', plugin.hooks);
    note('server', { url: plugin._server.url, port: plugin._server.port, address: plugin._server.address() });

    const store = new library.CheckpointStore({ storeDir: join(folder, 'own'), maxRuns: 2 });
    await store.init();
    await store.saveRun({ runId: 'own', mode: 'live', status: 'running', startedAt: 1 });
    const messages = [{ role: 'user', content: 'Hi' }];
    await store.appendCheckpoint({
      checkpointId: 'ckp-1',
      runId: 'own',
      boundary: 'before_model_call',
      messages,
      mine: 1,
    });
    await store.updateRun('own', { status: 'completed', endedAt: 2 });
    note('getRun', await store.getRun('own'));
    note('getRun of an unknown run', await store.getRun('unknown'));
    note('listRuns', await store.listRuns(1));
    note('getCheckpoints', await store.getCheckpoints('own'));
    note('getContext', await store.getContext('ckp-1'));
    await store.close();

    const ledger = await plugin._store.getToolLedger('fresh');
    note('getToolLedger', ledger);
    const sides = [STORED_RUN, STORED_FORK].flatMap((id) => [
      plugin._store.getRun(id),
      plugin._store.getCheckpoints(id),
    ]);
    note('DiffEngine.diff', new library.DiffEngine().diff(...(await Promise.all(sides))));

    const engine = new library.ForkEngine(plugin._store);
    const forkRun = await engine.prepareFork(fork);
    note('prepareFork', forkRun);
    note('getForkSession', engine.getForkSession(forkRun.runId));
    await engine.completeFork(forkRun.runId);
    note('getForkSession after completeFork', engine.getForkSession(forkRun.runId));

    const replay = new library.ReplayProvider();
    const { checkpointId } = checkpoints[1];
    replay.storeCapture('fresh', checkpointId, 0, { content: 'Hello.', finishReason: 'stop', usage: { input: 1 } });
    replay.enableReplayMode('f', 'fresh', checkpointId);
    note('getNextCapturedOutput', replay.getNextCapturedOutput('f'));
    seen.isReplayMode = [`enabled: ${replay.isReplayMode('f')}`];
    replay.disableReplayMode('f');
    seen.isReplayMode.push(`disabled: ${replay.isReplayMode('f')}`);

    const context = new library.DebugContextEngine();
    context.registerFork('f', messages, fork);
    note('assemble in a fork', await context.assemble('f', []));
    context.deregisterFork('f');
    note('assemble elsewhere', await context.assemble('f', messages));

    const intercept = library.createToolIntercept();
    const toolPolicyMap = { read: 'reuse_result', send: 'forbid_replay', ask: 'mock_result' };
    intercept.registerFork('f', { ...fork, toolPolicyMap, mockResults: { ask: 'Yes.' } }, ledger);
    for (const tool of ['read', 'send', 'ask', 'other']) {
      note(`check of ${tool}`, await intercept.check('f', 'c1', tool, { path: 'a.md' }));
    }
    intercept.deregisterFork('f');
    return seen;
  });
}

/** Each route's status and the shape of its answer. */
export function observeRoutes(root: string, folder: string) {
  return withService(root, folder, async ({ plugin, token, fork }) => {
    const seen = {};
    const call = async (name, path, body, headers) => {
      const method = body === undefined ? 'GET' : 'POST';
      const response = await fetch(plugin._server.url + path, { method, body, headers });
      const text = await response.text();
      const type = response.headers.get('content-type');
      const answer = type.includes('ndjson') ? JSON.parse(text.split('\n')[0]) : JSON.parse(text);
      const code = answer.error ? [`code ${answer.error.code}`] : [];
      seen[`${method} ${name}`] = [`status ${response.status}`, type, ...code, ...shapeOf(answer)];
      return answer;
    };
    const stored = `/runs/${encodeURIComponent(STORED_RUN)}`;
    await call('/health', '/health');
    await call('/runs', '/runs?status=completed&limit=10');
    await call('/runs with a parameter of its own', '/runs?limit=1&_=123');
    await call('/runs with a bad status', '/runs?status=fine');
    await call('/runs/:id', '/runs/fresh');
    await call('/runs/:id of an unknown run', '/runs/unknown');
    await call('/runs/:id/checkpoints', '/runs/fresh/checkpoints');
    await call('/runs/:id/diff/:id2', `${stored}/diff/${STORED_FORK}`);
    await call('/runs/:id/export', `${stored}/export?tree=true&redact=false`);
    await call('/fork', '/fork', JSON.stringify(fork));
    await call(
      '/fork with effects and no token',
      '/fork',
      JSON.stringify({ ...fork, toolPolicyMap: { '*': 're_execute' } }),
    );
    await call('/import', '/import', TRANSCRIPT);
    await call('/import of no known kind', '/import', 'hello');
    await call('/auth/tickets with no token', '/auth/tickets', '');
    const ticket = await call('/auth/tickets', '/auth/tickets', '', { authorization: `Bearer ${token}` });
    await call('/auth/sessions', '/auth/sessions', JSON.stringify(ticket));
    await call('/auth/proof', '/auth/proof?nonce=0123456789abcdef');
    await call('/graphql', '/graphql?query={authorized}', undefined, { accept: 'application/json' });
    return seen;
  });
}

/** Each command's exit code, and the shape of what it prints with `--json`. */
export function observeJsonOutput(root: string, folder: string) {
  return withService(root, folder, async ({ storeDir }) => {
    const env = { OCDT_STORE_DIR: storeDir, OPENCLAW_STATE_DIR: folder };
    const commands = [
      'runs',
      'show last',
      `show ${STORED_FORK}`,
      `show ${STORED_IMPORT}`,
      'show fresh --at 4',
      'show fresh --at -2',
      'show unknown',
      'tail fresh',
      'search revenue',
      'open --print',
      `diff ${STORED_FORK}`,
      'diff fresh fresh --all',
      'fork fresh --captured --dry-run',
      'fork fresh --at 1 --captured --mock read=Other',
      'fork fresh --captured --detach',
      'check fresh',
      `cancel ${STORED_FORK}`,
      'import -',
      'export fresh --output FILE',
      'pin fresh',
      'unpin fresh',
      'prune --older-than 1s --dry-run',
      `delete ${STORED_IMPORT}`,
      'doctor',
    ];
    const seen = {};
    for (const command of commands) {
      const argv = command.split(' ').map((word) => (word === 'FILE' ? join(folder, 'export.jsonl') : word));
      const { code, stdout, stderr } = await runCommand(root, [...argv, '--json'], env, TRANSCRIPT);
      const isLines = command.startsWith('tail');
      const answer = JSON.parse(isLines ? `[${stdout.trim().split('\n')}]` : stdout || stderr);
      seen[command] = [`exit ${code}`, stdout ? 'on stdout' : 'on stderr', ...shapeOf(answer)];
    }
    return seen;
  });
}

/** The release's own export of the stored run's fork tree. */
export function observeExportFile(root: string, folder: string): Promise<string> {
  return withService(root, folder, async ({ plugin }) =>
    (await fetch(`${plugin._server.url}/runs/${encodeURIComponent(STORED_RUN)}/export?tree=true`)).text(),
  );
}
