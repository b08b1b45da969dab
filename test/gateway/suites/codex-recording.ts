import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CODE_MODE_MODEL } from '../../../demo/harness/codex.ts';
import { textOf as textOnWire } from '../../../demo/harness/model-protocol.ts';
import { newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { resultText } from '../../../src/model/message.ts';
import { breakpointsOf } from '../../breakpoints/support.ts';
import { cli } from '../../cli/support.ts';
import { importer } from '../../import/files.ts';
import { FULL_WINDOW, PATCH } from '../support/codex-script.ts';
import { CAPTURED, REUSE_ALL, type Rig } from '../support/rig.ts';

/** The texts of a request's messages and results, and the ids of its calls, in their order. */
const onWire = ({ body }) =>
  body.input.flatMap(({ type, call_id: id, content, output }) => {
    if (type === 'message') return textOnWire(content);
    return type.endsWith('_output') ? textOnWire(output) : (id ?? []);
  });

const asRecorded = ({ nodes }) =>
  nodes.flatMap(({ role, text, parts }) =>
    role === 'compactionSummary' ? [] : [text || [], ...parts.map(({ callId }) => callId ?? [])].flat(),
  );

const CONTEXT = `systemPrompt tools(first: 100) { nodes { name } }
  messages(first: 100) { nodes { role text parts { ... on ToolCallPart { callId } } } }`;

export function codexRecording(rig: Rig) {
  const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
  const inWorkspace = (name) => join(rig.gateway.workspaceDir, name);
  const ask = async ({ runId }, fields) =>
    (await rig.client.graphql(`query ($runId: ID!) { run(id: $runId) { ${fields} } }`, { runId })).run;
  const contextAt = async (run, { index }) => (await ask(run, `checkpoint(index: ${index}) { ${CONTEXT} }`)).checkpoint;
  const changedBy = async (run) => {
    const { toolCalls } = await ask(run, 'toolCalls { nodes { fileChanges { nodes { path } } } }');
    return [
      ...new Set(toolCalls.nodes.flatMap(({ fileChanges }) => fileChanges?.nodes.map(({ path }) => path) ?? [])),
    ].sort();
  };
  const blockTouch = () =>
    debug.set({ tool: 'exec', args: { command: 'touch *' }, pauseMs: 1, onTimeout: 'BLOCK', once: true });

  /** Each model call has the conversation that the model really got, and the tokens that it reported. */
  async function expectAsSent({ run, at }, requests) {
    expect(at('after_model_call').map(({ usage }) => ({ input: usage.input, output: usage.output }))).toEqual(
      requests.map(({ usage }) => usage),
    );
    for (const [n, call] of at('before_model_call').entries()) {
      const { messages } = await contextAt(run, call);
      expect(asRecorded(messages)).toEqual(onWire(requests[n]));
    }
    expect([run.runtime, run.coarse, run.incomplete]).toEqual(['codex', undefined, undefined]);
  }

  test('a turn has each model call, each tool call once, and its files; the next has its history', async () => {
    writeFileSync(inWorkspace('AGENTS.md'), 'Count in crates.\n');
    writeFileSync(inWorkspace('stock.txt'), '12\n');
    const sessionKey = newSessionKey();
    const first = await rig.record('#stocktake', { sessionKey });
    const { run, results, requests, start } = first;
    await expectAsSent(first, requests);
    expect(run).toMatchObject({
      status: 'completed',
      model: 'openai/gpt-5.5',
      totals: { modelCalls: 3, toolCalls: 3, failedToolCalls: 0 },
      prompt: { preview: '#stocktake' },
      reply: { preview: 'There are twelve crates.' },
    });
    expect(run.notices).toBeUndefined();
    expect(results.map(({ toolName, args }) => [toolName, args])).toEqual([
      ['exec', { command: 'cat stock.txt; echo 0 > stock.txt' }],
      ['execute_sql', { sql: 'select revenue' }],
      ['apply_patch', { input: PATCH }],
    ]);
    expect(await changedBy(run)).toEqual(['report.md', 'stock.txt']);
    expect(new Set(first.at('before_model_call').map(({ workspace }) => workspace.tree)).size).toBe(3);
    // Codex leaves out a line about a tool that OpenClaw turns off.
    const { systemPrompt, tools } = await contextAt(run, start);
    expect(systemPrompt.replace(/^- If you create a checklist.*\n/m, '')).toBe(requests[0].body.instructions);
    expect(tools.nodes.map(({ name }) => name)).toContain('execute_sql');
    const { stdout } = await cli(['context', run.runId, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
    const counted = JSON.parse(stdout).parts.filter(({ kind }) => kind === 'TOOLS');
    const sent = requests[0].body.tools.flatMap((tool) => tool.tools ?? tool).map(({ name }) => name);
    expect([counted.length > 0, counted.filter(({ label }) => !sent.includes(label))]).toEqual([true, []]);

    const replay = await rig.fork(start, { ...CAPTURED, ...REUSE_ALL });
    expect([(await rig.diffFromParent(replay.run)).identical, replay.requests]).toEqual([true, []]);

    writeFileSync(inWorkspace('AGENTS.md'), 'Count in pallets.\n');
    const second = await rig.record('Anything else?', { sessionKey });
    await expectAsSent(second, second.requests);
    expect(JSON.stringify(second.requests[0].body)).not.toContain('Count in pallets.');
    expect(second.run.notices).toEqual([expect.stringContaining('The model did not get the current AGENTS.md')]);
    expect(await ask(second.run, 'previousTurn { id }')).toEqual({ previousTurn: { id: run.runId } });
    const { search } = await rig.client.graphql('{ search(text: "twelve crates") { nodes { run { id } } } }');
    expect(search.nodes.map((hit) => hit.run.id)).toContain(run.runId);
  });

  test('blocked, unknown and failed calls have what the model was told', async () => {
    await blockTouch();
    const recording = await rig.record('#mishaps');
    await expectAsSent(recording, recording.requests);
    expect(recording.results).toMatchObject([
      { toolName: 'exec', isError: true, result: { details: { status: 'blocked' } }, pause: { action: 'blocked' } },
      { toolName: 'no_such_tool', isError: true },
      { toolName: 'exec', exitCode: 3 },
      { toolName: 'execute_sql', isError: true },
    ]);
    expect([recording.run.totals.failedToolCalls, existsSync(inWorkspace('never'))]).toEqual([4, false]);
  });

  test('findings are made of its steps', async () => {
    const { run } = await rig.record('#circles');
    expect((await ask(run, 'findings { kind }')).findings.map(({ kind }) => kind)).toContain('LOOP');
  });

  test("a script's calls are nested in it, a blocked one too", async () => {
    await blockTouch();
    const { run, results, requests } = await rig.record('#script', { model: CODE_MODE_MODEL });
    const script = results.at(-1);
    expect(results.map(({ toolName, parentToolCallId, isError }) => [toolName, parentToolCallId, !!isError])).toEqual([
      ['exec', script.toolCallId, false],
      ['execute_sql', script.toolCallId, false],
      ['exec', script.toolCallId, true],
      ['exec', undefined, false],
    ]);
    expect([script.via, resultText(script.result)]).toEqual(['code_mode', onWire(requests[1]).at(-1)]);
    expect([results[0].args, resultText(results[0].result)]).toEqual([
      { command: 'echo 3 > pallets.txt; echo stacked' },
      'stacked\n',
    ]);
    expect(await changedBy(run)).toEqual(['pallets.txt']);
  });

  test("a script's calls and files are recorded with no hook too", async () => {
    const { run, results } = await rig.record('#plain-script', { model: CODE_MODE_MODEL });
    expect(results.map(({ toolName, parentToolCallId }) => [toolName, parentToolCallId])).toEqual([
      ['exec', results.at(-1).toolCallId],
      ['apply_patch', results.at(-1).toolCallId],
      ['exec', undefined],
    ]);
    expect(await changedBy(run)).toEqual(['a.md']);
  });

  test('a sub-agent of its own is a run', async () => {
    const parent = await rig.record('#delegate');
    const isChilds = ({ messages }) => messages.some(({ role, text }) => role === 'user' && text.endsWith('#counter'));
    await expectAsSent(
      parent,
      parent.requests.filter((request) => !isChilds(request)),
    );
    const child = await rig.read(await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === parent.run.runId));
    await expectAsSent(child, parent.requests.filter(isChilds));
    expect(child.run).toMatchObject({ status: 'completed', reply: { preview: 'There are 42.' } });
    expect(parent.results.map(({ toolName }) => toolName)).toEqual(['spawn_agent', 'wait_agent']);
    expect(await changedBy(child.run)).toEqual(['count.txt']);
  });

  test('a compaction is shown, with its own call and the conversation after it', async () => {
    const recording = await rig.record('#outgrow');
    await expectAsSent(recording, recording.requests);
    const { compactions } = await ask(recording.run, 'compactions { tokensBefore summary withinTurn }');
    expect(compactions).toMatchObject([{ withinTurn: true, summary: expect.stringContaining('encrypted') }]);
    expect(compactions[0].tokensBefore).toBeGreaterThan(FULL_WINDOW);
    const replay = await rig.fork(recording.start, { ...CAPTURED, ...REUSE_ALL });
    expect((await rig.diffFromParent(replay.run)).identical).toBe(true);
  });

  test('a session that gets a new thread has its earlier turns quoted in the prompt', async () => {
    const sessionKey = newSessionKey();
    await rig.record('#fill-up', { sessionKey });
    const next = await rig.record('And then?', { sessionKey });
    await expectAsSent(next, next.requests);
    expect([onWire(next.requests[0]).at(-1), next.run.prompt.preview]).toEqual([
      expect.stringContaining('#fill-up'),
      'And then?',
    ]);
  });

  test('a refusal fails the run, and a caller who leaves aborts it', async () => {
    const { run } = await rig.record('#refuse');
    expect(run).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('refuses this'),
      totals: { modelCalls: 1 },
    });
    expect(run.coarse).toBeUndefined();

    const [caller, sessionKey, asked] = [new AbortController(), newSessionKey(), rig.model.requests.length];
    const sent = sendByHttp(rig.gateway, '#hang', { sessionKey, signal: caller.signal }).catch(() => {});
    await waitFor('the model call', () => rig.model.requests.length > asked);
    caller.abort();
    await sent;
    expect((await rig.client.ended((each) => each.sessionKey === sessionKey)).status).toBe('aborted');
  });

  test('its rollouts add no recorded turn, and give another store the recorded steps and tokens', async () => {
    const recorded = (await rig.client.runs()).filter(({ mode, status }) => mode === 'live' && status === 'completed');
    const elsewhere = await importer();
    for (const path of globSync(join(rig.gateway.stateDir, 'agents/*/agent/codex-home/sessions/*/*/*/*.jsonl'))) {
      await rig.client.request('/import', readFileSync(path, 'utf8'));
      expect((await elsewhere.load(readFileSync(path))).warnings).toEqual([]);
    }
    const isWholeImport = ({ mode, status }) => mode === 'import' && status === 'completed';
    expect((await rig.client.runs()).filter(isWholeImport)).toEqual([]);
    const imported = (await elsewhere.store.listRuns()).filter(isWholeImport);
    const outline = (runs) =>
      runs
        .map(({ prompt, reply, totals }) =>
          JSON.stringify([prompt.preview, reply.preview, totals.modelCalls, totals.usage]),
        )
        .sort();
    expect(outline(imported)).toEqual(outline(recorded));
  });

  test("an excluded agent's turn is not recorded, and no key is stored", async () => {
    expect((await sendByHttp(rig.gateway, 'Private words.', { sessionKey: newSessionKey('private') })).reply).toBe(
      'Done.',
    );
    await rig.record('Public words.');
    for (const text of ['Private words', 'scripted-codex-key'])
      expect((await rig.client.graphql(`{ search(text: "${text}") { nodes { run { id } } } }`)).search.nodes).toEqual(
        [],
      );
  });
}
