import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { newSessionKey, sendByChat, sendByHttp } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { resultText, textOf } from '../../../src/model/message.ts';
import { partsOfPrompt } from '../../../src/model/openclaw-system-prompt.ts';
import { cli } from '../../cli/support.ts';
import { importer } from '../../import/files.ts';
import { CLAUDE_SUMMARY } from '../support/claude-script.ts';
import { CAPTURED, REUSE_ALL, type Rig } from '../support/rig.ts';

const CONTEXT = `query ($id: ID!) { node(id: $id) { ... on Checkpoint {
  systemPrompt(maxLength: 100000) tools(first: 100) { nodes { name description parameters } }
  messages(first: 100) { nodes { role text(maxLength: 100000) } } } } }`;
const FILES = `query ($runId: ID!) { run(id: $runId) {
  toolCalls { nodes { name fileChanges { nodes { kind path } } } } } }`;
const INSIGHTS = `query ($runId: ID!) { run(id: $runId) { findings { kind } compactions { summary droppedMessageCount }
  checkpoints(first: 100) { nodes { id forkable } } } }`;

/** OpenClaw asks another model for a title, with no tools. */
const ofAgent = (requests) => requests.filter(({ toolNames }) => toolNames.length > 0);
const usageIn = (requests) => ofAgent(requests).flatMap(({ usage }) => usage ?? []);
const usageOf = ({ at }) => at('after_model_call').map(({ usage: { input, output } }) => ({ input, output }));
const seenBy = (request) => request.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);

export function claudeRecord(rig: Rig) {
  const sessionKey = newSessionKey();
  const contextAt = async ({ checkpointId: id }) => (await rig.client.graphql(CONTEXT, { id })).node;
  const insightsOf = async ({ run }) => (await rig.client.graphql(INSIGHTS, run)).run;
  const changesOf = async (run) =>
    (await rig.client.graphql(FILES, run)).run.toolCalls.nodes.map(({ name, fileChanges }) =>
      [name, ...fileChanges.nodes.map(({ kind, path }) => `${kind} ${path}`)].join(': '),
    );
  const transcriptOf = (text) =>
    globSync(join(rig.gateway.home, '.claude/projects/*/*.jsonl')).find((path) => readFileSync(path).includes(text));
  async function restartDebugger() {
    const pid = rig.gateway.debuggerPid();
    process.kill(pid, 'SIGKILL');
    await waitFor('another debugger', () => Promise.try(() => rig.gateway.debuggerPid() !== pid).catch(() => false));
    await rig.client.ready();
  }
  let first: Awaited<ReturnType<Rig['record']>>;
  let second: typeof first;
  let rules: string;

  beforeAll(async () => {
    rules = join((await rig.record('Hello')).run.workspaceDir, 'AGENTS.md');
    writeFileSync(rules, 'Count in dozens.\n');
    first = await rig.record('Do the #stocktake of Monday', { sessionKey });
    writeFileSync(rules, 'Count in scores.\n');
    second = await rig.record('Now the #mishaps', { sessionKey });
  });

  test('every model call has its usage, and every tool call is there once, as the model saw it', () => {
    const { run, results, requests } = first;
    expect(run).toMatchObject({ status: 'completed', runtime: 'claude-cli', totals: { modelCalls: 4, toolCalls: 4 } });
    expect([run.coarse, run.notices, run.reply.preview]).toEqual([undefined, undefined, 'There are twelve crates.']);
    expect(usageOf(first)).toEqual(usageIn(requests));
    expect(results.map(({ toolName }) => toolName)).toEqual(['Bash', 'execute_sql', 'Write', 'Bash']);
    expect(results.map(({ result }) => textOf(result))).toEqual(seenBy(ofAgent(requests).at(-1)));
    expect(results[1].result.details).toEqual({ rows: [{ revenue: 0 }] });
    expect(first.at('after_model_call')[0].output.content[0]).toMatchObject({ thinking: 'Look first.' });
  });

  test('each call has the files that it changed, though a later one undid them', async () => {
    expect(await changesOf(first.run)).toEqual([
      'Bash: ADDED crates.txt',
      expect.stringMatching(/^execute_sql/),
      'Write: ADDED report.md',
      'Bash: DELETED crates.txt',
    ]);
    expect(first.checkpoints.filter(({ workspace }) => !workspace)).toEqual([]);
  });

  test('the prompt and the tools are those of the request, and a stale prompt is told', async () => {
    for (const { start, requests } of [first, second]) {
      const { system, tools } = ofAgent(requests)[0].body;
      const context = await contextAt(start);
      expect(context.systemPrompt).toBe(system.at(-1).text);
      expect(context.systemPrompt).toContain('Count in dozens.');
      const definitions = tools.map(({ name, description, input_schema }) => ({
        name,
        description,
        parameters: input_schema,
      }));
      expect(context.tools.nodes).toEqual(definitions);
    }
    expect(second.run.notices[0]).toContain('The model did not get the current AGENTS.md.');
    const lines = ofAgent(first.requests)[0].system.split('\n');
    const lastFile = partsOfPrompt(lines).findLast(({ path }) => path);
    expect(lines.slice(lastFile.start, lastFile.end).join('\n').trim()).toMatch(/^\[MISSING\].*$/);
  });

  test('the command that the notice advises gives the model the current files', async () => {
    const key = newSessionKey();
    await rig.record('Hello', { sessionKey: key, send: sendByChat });
    writeFileSync(rules, 'Count in tens.\n');
    expect((await rig.record('Still there?', { sessionKey: key, send: sendByChat })).run.notices).toHaveLength(1);
    await sendByChat(rig.gateway, '/new', { sessionKey: key });
    const { run, requests } = await rig.record('Hello again', { sessionKey: key, send: sendByChat });
    expect([run.notices, ofAgent(requests).at(-1).system]).toEqual([undefined, expect.stringContaining('in tens.')]);
  });

  test("a later turn's history has the earlier calls and results", async () => {
    const { nodes } = (await contextAt(second.start)).messages;
    const said = (messages, role) => messages.filter((message) => message.role === role).map(({ text }) => text);
    const [request] = ofAgent(second.requests);
    expect(said(nodes, 'toolResult')).toEqual(seenBy(request));
    expect(said(nodes, 'assistant')).toEqual(said(request.messages, 'assistant'));
    expect(said(nodes, 'user')).toEqual([expect.stringMatching(/Monday$/), expect.stringMatching(/#mishaps$/)]);
  });

  test('blocked, unknown, failing, rewritten and shortened calls are recorded as they went', () => {
    const byId = second.results.toSorted((a, b) => a.toolCallId.localeCompare(b.toolCallId, 'en', { numeric: true }));
    expect(byId).toMatchObject([
      { basis: 'blocked', isError: true },
      { toolName: 'NoSuchTool', isError: true },
      { exitCode: 3, basis: 'executed' },
      { toolName: 'execute_sql', isError: true, basis: 'executed' },
      { args: { command: 'echo asked # rewrite' } },
      { isError: false },
    ]);
    expect(second.run.notices.slice(1)).toEqual([
      expect.stringContaining('A hook changed the arguments of a call to Bash'),
    ]);
    const seen = seenBy(ofAgent(second.requests).at(-1)).slice(first.results.length);
    expect(second.results.map(({ result }) => textOf(result))).toEqual(seen);
    expect(usageOf(second)).toEqual(usageIn(second.requests));
  });

  test('a captured fork from any step is identical, with no request and no mark', async () => {
    for (const source of [first, second]) {
      const forkable = (await insightsOf(source)).checkpoints.nodes.filter((node) => node.forkable);
      expect(forkable.length).toBeGreaterThan(10);
      for (const { id } of forkable) {
        const fork = await rig.fork({ runId: source.run.runId, checkpointId: id }, { ...CAPTURED, ...REUSE_ALL });
        expect([fork.run.status, ofAgent(fork.requests), fork.marks]).toEqual(['completed', [], []]);
        expect(await rig.diffFromParent(fork.run)).toMatchObject({ identical: true });
      }
    }
  });

  test('search finds a result, and a loop is a finding', async () => {
    const query = '{ search(text: "NoSuchTool</tool_use_error>", first: 20) { nodes { run { id } } } }';
    expect((await rig.client.graphql(query)).search.nodes).toContainEqual({ run: { id: second.run.runId } });
    expect((await insightsOf(first)).findings).toEqual([]);
    expect((await insightsOf(await rig.record('Go in #circles'))).findings).toContainEqual({ kind: 'LOOP' });
  });

  test.each(['#delegate-and-wait', '#delegate-and-go'])('a sub-agent of %s is a run of its own', async (prompt) => {
    const parent = await rig.record(prompt);
    const child = await rig.read(await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === parent.run.runId));
    expect(child.run).toMatchObject({
      status: 'completed',
      runtime: 'claude-cli',
      reply: { preview: 'There are 42.' },
    });
    expect(parent.results.map(({ toolName }) => toolName)).toEqual(['Agent']);
    expect(await changesOf(child.run)).toEqual([expect.stringMatching(/^Bash: (ADDED|MODIFIED) count.txt$/)]);
    const inputs = (usages) => usages.map(({ input }) => input).sort();
    expect(inputs([...usageOf(parent), ...usageOf(child)])).toEqual(inputs(usageIn(parent.requests)));
  });

  test('a compaction begins an attempt, whose context is what the model then got', async () => {
    const compacted = await rig.record('Now #outgrow it', { sessionKey });
    const calls = compacted.at('after_model_call');
    expect(calls.map(({ finishReason, attempt }) => [finishReason, attempt])).toEqual([
      ['toolUse', undefined],
      ['error', undefined],
      ['stop', 2],
    ]);
    expect((await insightsOf(compacted)).compactions).toMatchObject([
      { summary: expect.stringContaining(CLAUDE_SUMMARY) },
    ]);
    const next = await rig.record('Please #greet', { sessionKey });
    for (const { at, requests } of [compacted, next]) {
      const { systemPrompt, messages } = await contextAt(at('before_model_call').at(-1));
      const request = ofAgent(requests).at(-1);
      expect(messages.nodes.filter(({ role }) => role === 'toolResult').map(({ text }) => text)).toEqual(
        seenBy(request),
      );
      expect(systemPrompt).toBe(request.body.system.at(-1).text);
    }
  });

  test("a provider's error and an abort end the run, with the steps before them", async () => {
    const failed = await rig.record('Now #turn-down', { sessionKey });
    expect(failed.run).toMatchObject({ status: 'failed', error: expect.stringContaining('refuses this') });
    expect([failed.run.coarse, usageOf(failed)[0]]).toEqual([undefined, usageIn(failed.requests)[0]]);

    const [key, caller] = [newSessionKey(), new AbortController()];
    await rig.record('Hello', { sessionKey: key });
    const before = rig.model.requests.length;
    const send = (...args) => sendByHttp(...args).catch(() => {});
    const recording = rig.record('Now #stall', { sessionKey: key, send, signal: caller.signal });
    await waitFor('the second call', () => ofAgent(rig.model.requests.slice(before)).length === 2);
    caller.abort();
    const { run, results } = await recording;
    expect([run.status, run.coarse, resultText(results[0].result)]).toEqual(['aborted', undefined, 'first']);
  });

  test('a first turn that fails is whole too, though OpenClaw never notes its session', async () => {
    const failed = await rig.record('Now #turn-down');
    expect([failed.run.status, failed.run.coarse, failed.run.notices]).toEqual(['failed', undefined, undefined]);
    expect([usageOf(failed)[0], resultText(failed.results[0].result)]).toEqual([usageIn(failed.requests)[0], 'first']);
  });

  test("OpenClaw's own sub-agent and the announcement of its result are whole", async () => {
    // OpenClaw announces with the user's settings off, so the login has to be in the program's other file.
    const [settings, state] = ['.claude/settings.json', '.claude.json'].map((name) => join(rig.gateway.home, name));
    const json = (path) => JSON.parse(readFileSync(path, 'utf8'));
    const useEnv = (env) => writeFileSync(state, JSON.stringify({ ...json(state), env }));
    useEnv(json(settings).env);
    onTestFinished(() => useEnv(undefined));

    const { run } = await rig.record('Please #hand-over', { send: sendByChat });
    const child = await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === run.runId);
    const announcement = await rig.client.ended(
      ({ sessionKey, background }) => sessionKey === run.sessionKey && background,
    );
    expect([child.totals.modelCalls, child.coarse, child.reply.preview]).toEqual([2, undefined, 'There are 42.']);
    expect([announcement.status, announcement.coarse]).toEqual(['completed', undefined]);
  });

  test("the session's file adds no recorded turn, and gives another store the recorded steps and usage", async () => {
    const path = transcriptOf('of Monday');
    const imported = await cli(['import', path, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
    expect([imported.code, imported.json()[0].imported]).toEqual([0, 0]);
    const runs = await (await importer()).loadRuns(readFileSync(path));
    expect(runs.slice(0, 2).map(({ run }) => run.totals)).toEqual([first.run.totals, second.run.totals]);
  });

  test('a transcript of an unknown format leaves what the events tell, and the run says so', async () => {
    const key = newSessionKey();
    await rig.record('Hello, stranger', { sessionKey: key });
    // The program goes on writing to its own file. Only the debugger looks in a folder that sorts before it.
    const path = transcriptOf('Hello, stranger');
    const other = join(dirname(path), '..', '+other', basename(path));
    mkdirSync(dirname(other));
    writeFileSync(other, readFileSync(path, 'utf8').replaceAll('"type":"', '"kind":"'));
    await restartDebugger();

    const { run, results } = await rig.record('Please #greet', { sessionKey: key });
    expect(run).toMatchObject({ status: 'completed', coarse: true, reply: { preview: 'Result: hello' } });
    expect(run.notices).toEqual([expect.stringContaining('the format is unknown')]);
    expect(results.map(({ result }) => resultText(result))).toEqual(['hello']);
  });

  test('after the debugger is started again, a session has its whole history still', async () => {
    const key = newSessionKey();
    await rig.record('Run a #query', { sessionKey: key });
    await restartDebugger();
    const { run, start } = await rig.record('Thanks', { sessionKey: key });
    const texts = (await contextAt(start)).messages.nodes.map(({ text }) => text);
    expect([run.coarse, texts]).toEqual([undefined, expect.arrayContaining(['{"rows":[{"revenue":0}]}'])]);
  });

  test("of Claude Code's files, the debugger opens only the transcripts of the sessions that it records", async () => {
    await sendByHttp(rig.gateway, '#delegate-and-wait in private', { sessionKey: newSessionKey('private') });
    await rig.record('Hello, in public');
    const opened = readFileSync(join(rig.gateway.home, 'opened'), 'utf8').trim().split('\n');
    expect(opened).toContain(transcriptOf('in public'));
    const privateId = basename(transcriptOf('in private'), '.jsonl');
    expect(opened.filter((path) => path.includes(privateId) || !/projects.*\.jsonl$/.test(path))).toEqual([]);
    expect((await rig.client.runs()).filter(({ agentId }) => agentId === 'private')).toEqual([]);
  });
}
