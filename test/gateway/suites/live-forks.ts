import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { resultText } from '../../../src/model/message.ts';
import { EXECUTE, REUSE_ALL } from '../support/rig.ts';
import { SUMMARY } from '../support/script.ts';

const UNEDITED = { ...REUSE_ALL, modelOverride: { mode: 'live' }, debugContext: false };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const CODE_MODE = { model: MODELS.anthropicPrefixBound };

/** Code Mode lists the whole catalogue in its `exec` tool's description, and the fork's is today's. */
function withoutCatalogue(body) {
  return { ...body, tools: body.tools.map((tool) => (tool.name === 'exec' ? { ...tool, description: '' } : tool)) };
}

export function liveForks(rig) {
  /** Forks from every model call of a session's second turn, and gives the first request of each fork and the originals. */
  async function resend(prompt, how) {
    const sessionKey = newSessionKey();
    await rig.record(prompt, { ...how, sessionKey });
    const source = await rig.record(prompt, { ...how, sessionKey });
    const resent = [];
    for (const checkpoint of source.at('before_model_call')) {
      const fork = await rig.fork(checkpoint, UNEDITED);
      expect(fork).toMatchObject({ run: { status: 'completed' }, marks: [] });
      resent.push(fork.requests[0].body);
    }
    return { resent, originals: source.requests.map(({ body }) => body) };
  }

  test.each([
    ['OpenAI completions', {}],
    ['OpenAI completions, after chat.send', { send: sendByChat }],
  ])('an unedited fork sends the original request from every model call: %s', async (_, how) => {
    const { resent, originals } = await resend('Write the #report', how);
    expect(resent).toHaveLength(3);
    expect(resent).toEqual(originals);
  });

  test('an unedited fork sends the original request from every model call: Anthropic, with signed thinking', async () => {
    const { resent, originals } = await resend('Write the #report', { model: MODELS.anthropic });
    expect(JSON.stringify(resent[2].messages)).toMatch(/"thinking":"Now save it.","signature":"[^"]+"/);
    expect(resent).toEqual(originals);
  });

  test('so does a fork of a model that binds its thinking to the prefix, in Code Mode', async () => {
    const { resent, originals } = await resend('Run the #script', CODE_MODE);
    expect(JSON.stringify(resent[1].messages).match(/"signature"/g)).toHaveLength(3);
    expect(resent.map(withoutCatalogue)).toEqual(originals.map(withoutCatalogue));
  });

  test.each([
    ['calls to unknown tools', 'Try #broken-tools', {}],
    ['an output that OpenClaw never writes', 'Make a #direct-call', {}],
    [
      'an image',
      'What is this?',
      { send: sendByChat, attachments: [{ type: 'image', mimeType: 'image/png', content: PIXEL }] },
    ],
  ])('the last request of a turn with %s is sent again as it was', async (_, prompt, how) => {
    const source = await rig.record(prompt, how);
    const fork = await rig.fork(source.at('before_model_call').at(-1), UNEDITED);
    expect(fork.requests[0].body).toEqual(source.requests.at(-1).body);
  });

  test("a fork thinks at the session's level", async () => {
    const sessionKey = newSessionKey();
    await callGateway(rig.gateway, 'sessions.patch', {
      key: sessionKey,
      model: MODELS.anthropic,
      thinkingLevel: 'high',
    });
    const source = await rig.record('Hello', { sessionKey });
    const fork = await rig.fork(source.start, UNEDITED);
    expect(source.run.thinkingLevel).toBe('high');
    expect(fork.requests[0].body).toEqual(source.requests[0].body);
  });

  test('the debug context block follows the system prompt unless it is turned off', async () => {
    const { start, run } = await rig.record('Hello');
    const fork = await rig.fork(start, REUSE_ALL);
    expect(fork.requests[0].system).toContain(`[DEBUG REPLAY CONTEXT]\nsourceRunId: ${run.runId}`);
  });

  test('AUTO makes no request before a mock, shows it as an ordinary result, and the reply changes', async () => {
    const source = await rig.record('Write the #report');
    const fork = await rig.fork(source.start, {
      modelOverride: { mode: 'auto' },
      toolPolicyMap: { '*': 're_execute', execute_sql: 'mock_result', save_report: 'forbid_replay' },
      mockResults: { execute_sql: { rows: [{ revenue: 1200 }] } },
    });

    expect(fork.at('after_model_call').map(({ origin }) => origin)).toEqual(['REPLAYED', 'LIVE', 'LIVE']);
    expect(fork.requests).toHaveLength(2);
    const shown = fork.requests[0].messages.filter(({ role }) => role === 'tool');
    expect(shown.map(({ text }) => text)).toEqual([expect.stringContaining('1200'), expect.stringContaining('1200')]);
    expect(JSON.stringify(shown)).not.toMatch(/mock|error/i);
    expect(fork).toMatchObject({ run: { reply: { preview: 'Revenue was 1200.' } }, marks: [] });
  });

  test("a fork with today's prompt carries an edit to AGENTS.md, and names the source's model and session", async () => {
    const { start, run } = await rig.record('Hello');
    const file = join(run.workspaceDir, 'AGENTS.md');
    writeFileSync(file, 'Always check the replica lag.\n');
    onTestFinished(() => rmSync(file));

    const recorded = await rig.fork(start, UNEDITED);
    const today = await rig.fork(start, { ...UNEDITED, edits: { systemPrompt: { source: 'current' } } });

    expect(recorded.requests[0].system).not.toContain('replica lag');
    expect(today.requests[0].system).toContain('Always check the replica lag.');
    const sent = JSON.stringify(today.requests[0].body);
    expect(sent).toContain(`session=${run.sessionKey}`);
    expect(sent).toContain(`model=${MODELS.openai}`);
    expect(sent).not.toContain('ocdt-executor');
  });

  test('a fork can go on with a model of another provider, and with a new message after the end', async () => {
    const source = await rig.record('Write the #report');
    const modelOverride = { mode: 'live', ref: MODELS.anthropic };
    const other = await rig.fork(source.at('before_model_call')[1], { ...REUSE_ALL, modelOverride });
    expect(other.run).toMatchObject({
      status: 'completed',
      model: MODELS.anthropic,
      reply: { preview: 'Revenue was 0.' },
    });
    expect(other.requests.map(({ format }) => format)).toEqual(['anthropic', 'anthropic']);

    const later = await rig.fork(source.checkpoints.at(-1), { ...REUSE_ALL, edits: { userMessage: 'Ask the #child' } });
    expect(later.run).toMatchObject({ status: 'completed', reply: { preview: 'There are 42.' } });
  });

  test.each([
    ['directly', 'Use the #shell', {}, 'exec', []],
    ['through Tool Search', 'Write the #report', {}, 'save_report', ['execute_sql', 'execute_sql']],
    ['from Code Mode', 'Run the #script', CODE_MODE, 'save_report', ['execute_sql']],
  ])('a forbidden tool stays unexecuted when a live model reaches for it %s', async (_, prompt, how, tool, others) => {
    const { start } = await rig.record(prompt, how);
    const fork = await rig.fork(start, { toolPolicyMap: { '*': 're_execute', [tool]: 'forbid_replay' } });
    expect(fork.marks.map((mark) => mark.tool)).toEqual(others);
    expect(fork.shellMarks).toEqual([]);
    expect(fork.results.filter(({ toolName }) => toolName === tool)).toMatchObject([{ origin: 'FORBIDDEN' }]);
  });

  test('a Code Mode script that is suspended runs to its end, under the policies', async () => {
    const source = await rig.record('Run the #suspending code', CODE_MODE);
    expect(source.results.map(({ toolName }) => toolName)).toEqual(['exec', 'save_report', 'wait']);

    const allowed = await rig.fork(source.start, EXECUTE);
    expect(allowed).toMatchObject({
      run: { reply: { preview: 'The script completed.' } },
      marks: [{ tool: 'save_report' }],
    });
    expect(
      (await rig.fork(source.start, { toolPolicyMap: { '*': 're_execute', save_report: 'forbid_replay' } })).marks,
    ).toEqual([]);
  });

  test('a call that would start a sub-agent is refused, with the reason', async () => {
    const { start } = await rig.record('Hello');
    const runs = await rig.client.runs();
    const fork = await rig.fork(start, { ...EXECUTE, edits: { userMessage: '#spawn a helper' } });
    expect(fork.results).toMatchObject([{ toolName: 'sessions_spawn', isError: true }]);
    expect(resultText(fork.results[0].result)).toContain('tool policies cannot be enforced');
    expect(fork.requests).toHaveLength(2);
    expect(await rig.client.runs()).toHaveLength(runs.length + 1);
  });

  test('a run that was compacted half-way forks with the context that the model had at each point', async () => {
    const sessionKey = newSessionKey();
    for (let turn = 0; turn < 2; turn += 1) await rig.record('Say something #long', { sessionKey });
    const source = await rig.record('Now #overflow', { sessionKey });
    const originals = source.requests.filter(({ toolNames }) => toolNames.length > 0);
    expect(source.run.status).toBe('completed');
    expect(originals.map(({ body }) => JSON.stringify(body).includes(SUMMARY))).toEqual([false, false, true]);

    for (const [index, checkpoint] of source.at('before_model_call').entries()) {
      expect((await rig.fork(checkpoint, UNEDITED)).requests[0].body).toEqual(originals[index].body);
    }
  });

  test("an unknown model is refused or fails the fork, and so does a provider's error", async () => {
    const { start } = await rig.record('Hello');
    const withModel = (ref) => rig.fork(start, { modelOverride: { mode: 'live', ref } });
    await expect(withModel('nowhere/nothing')).rejects.toThrow(/422.*UNKNOWN_MODEL.*nowhere\/nothing/);
    const input = { checkpointId: start.checkpointId, model: { ref: 'scripted/unheard-of' } };
    const plan = 'query ($input: ForkRunInput!) { forkPlan(input: $input) { warnings } }';
    expect((await rig.client.graphql(plan, { input })).forkPlan.warnings[0]).toContain('does not list');
    expect((await withModel('scripted/unheard-of')).run).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('does not exist'),
    });
    const refused = await rig.fork(start, { edits: { userMessage: 'Please #refuse' } });
    expect(refused.run).toMatchObject({ status: 'failed', error: expect.stringContaining('refuses this') });
  });

  test('the time limit ends a fork whose model hangs, and cancelFork one whose tool does', async () => {
    const { start } = await rig.record('Hello');
    const hung = await rig.fork(start, { edits: { userMessage: '#hang' }, timeoutMs: 2000 });
    expect(hung.run.fork.endReason).toBe('time_limit');

    const marks = rig.gateway.marks().length;
    const slow = rig.fork(start, { ...EXECUTE, edits: { userMessage: '#slow-tool' } });
    await waitFor('the tool to start', () => rig.gateway.marks().length > marks);
    const [running] = await rig.client.runs();
    await rig.client.graphql('mutation ($runId: ID!) { cancelFork(input: { runId: $runId }) { __typename } }', running);
    expect((await slow).run).toMatchObject({ status: 'aborted', fork: { endReason: 'cancelled' } });
  });
}
