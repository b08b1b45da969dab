import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PROJECT_ROOT } from '../../../demo/harness/gateway.ts';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { isBuiltIn, isClassified } from '../../../plugin/openclaw/tools/host-tools.ts';
import { resultText } from '../../../src/model/message.ts';
import { wasBlocked } from '../../../src/model/openclaw-results.ts';
import { breakpointsOf } from '../../breakpoints/support.ts';
import { connectApprover } from '../support/approver.ts';
import { call, doing, shell } from '../support/obedient-script.ts';
import { CAPTURED, EXECUTE } from '../support/rig.ts';

const CATALOGUE = `query ($checkpointId: ID!) {
  node(id: $checkpointId) { ... on Checkpoint { tools(first: 100) { nodes { name } } } }
}`;
const PLAN = `query ($checkpointId: ID!) {
  forkPlan(input: { checkpointId: $checkpointId, model: { mode: CAPTURED }, toolPolicies: [{ tool: "*", policy: RE_EXECUTE }] }) {
    toolCalls { executes refusal }
  }
}`;

export const textsOf = ({ results }) => results.map(({ result }) => resultText(result));

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const startFork = (rig, { runId, checkpointId }, config) =>
  rig.client.request('/fork', { sourceRunId: runId, sourceCheckpointId: checkpointId, ...config });

export const waitingFor = async (rig, { runId }) =>
  (await rig.client.runs()).find((run) => run.runId === runId).fork.waitingFor;

export function hostTools(rig) {
  test('a breakpoint on a relative path holds a live call with the absolute one, which is then blocked', async () => {
    const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
    const { workspaceDir } = (await rig.record('Hello')).run;
    await debug.set({ tool: 'read', args: { path: './plan.md' }, once: true });
    const recording = rig.record(doing(call('read', { path: `${workspaceDir}/plan.md` })));
    const pause = await debug.next();
    const query = 'query ($id: ID!) { run(id: $id) { toolCalls { nodes { basis } } } }';
    const basis = async () => (await rig.client.graphql(query, { id: pause.run.id })).run.toolCalls.nodes[0]?.basis;
    expect(await waitFor('the call', basis)).toBe('HELD');
    await debug.resume(pause, { block: 'No.' });
    expect(wasBlocked((await recording).results[0].result)).toBe(true);
    expect(await basis()).toBe('BLOCKED');
  });

  test("every tool of the host's catalogue, and of the plugins in its package, is allowed or refused by name", async () => {
    const { groups } = await callGateway(rig.gateway, 'tools.catalog', { agentId: 'main', includePlugins: false });
    const listed = groups.flatMap(({ tools }) => tools.map(({ id }) => id));
    const manifests = globSync(join(PROJECT_ROOT, 'node_modules/openclaw/dist/extensions/*/openclaw.plugin.json'));
    const bundled = manifests.flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).contracts?.tools ?? []);
    const { start } = await rig.record('Hello', { send: sendByChat });
    const { tools } = (await rig.client.graphql(CATALOGUE, start)).node;
    const given = tools.nodes.map(({ name }) => name).filter((name) => !['execute_sql', 'save_report'].includes(name));

    expect([listed, bundled, given]).toEqual(
      ['gateway', 'browser', 'tool_call'].map((name) => expect.arrayContaining([name])),
    );
    expect([...listed, ...bundled, ...given].filter((name) => !isClassified(name))).toEqual([]);
    expect(['session_status', 'exec', 'execute_sql'].map(isBuiltIn)).toEqual([true, true, false]);
  });

  test("a fork does not switch a real session's model, or use the owner's tools that change the gateway", async () => {
    const sessionKey = newSessionKey();
    const source = await rig.record('Hello', { send: sendByChat, sessionKey });
    const calls = [
      viaToolSearch('session_status', { sessionKey, model: 'scripted/backup' }),
      ...['gateway', 'secrets', 'plugins', 'skill_workshop'].map((name) => viaToolSearch(name, { action: 'list' })),
    ];
    const fork = await rig.fork(source.start, {
      edits: { userMessage: doing(calls) },
      toolPolicyMap: { '*': 're_execute' },
    });

    expect(fork.results.map(({ origin }) => origin)).toEqual(calls.map(() => 'FORBIDDEN'));
    expect(textsOf(fork)[0]).toContain("writes to the user's session");
    const { sessions } = await callGateway(rig.gateway, 'sessions.list', {});
    expect(sessions.find(({ key }) => key === sessionKey).model).toBe('analyst');
  });

  test("an owner's tool runs for the owner's fork, and is denied to the fork of another sender", async () => {
    const prompt = doing(viaToolSearch('conversations_list', {}));
    const owner = await rig.record(prompt, { send: sendByChat });
    const guest = await rig.record(prompt, { send: sendByChat, scopes: ['operator.write'] });
    expect([owner, guest].map(({ results }) => results[0].isError)).toEqual([false, true]);

    expect((await rig.fork(owner.start, { ...CAPTURED, ...EXECUTE })).results).toMatchObject([
      { origin: 'LIVE', isError: false },
    ]);
    const [denied] = (await rig.fork(guest.start, { ...CAPTURED, ...EXECUTE })).results;
    expect(denied.isError).toBe(true);
    expect(resultText(denied.result)).toContain('the source run did not have it');
  });

  test('a plan gives the refusals that its run then meets', async () => {
    const source = await rig.record(doing([viaToolSearch('session_status', {}), shell('true')]));
    const { toolCalls } = (await rig.client.graphql(PLAN, source.start)).forkPlan;
    const fork = await rig.fork(source.start, { ...CAPTURED, ...EXECUTE });
    expect(fork.results.map(({ origin }) => origin)).toEqual(['FORBIDDEN', 'LIVE']);
    expect(toolCalls).toMatchObject([{ executes: false, refusal: textsOf(fork)[0] }, { executes: true }]);
  });

  test.each([
    ['captured', CAPTURED],
    ['live', { modelOverride: { mode: 'live' } }],
  ])("a %s fork's background command is known to its next poll, and ends with the fork", async (mode, config) => {
    const pidFile = join(rig.gateway.dir, `${mode}.pid`);
    // The source's command ends by itself, and the fork's would not.
    const command = `test -e ${pidFile} || exit; echo $$ > ${pidFile}; echo serving; exec sleep 600`;
    const source = await rig.record(
      doing(
        shell(command, { background: true }),
        shell(`while test -e ${pidFile} && ! test -s ${pidFile}; do sleep 0.1; done`),
        call('process', { action: 'poll', sessionId: '$ID', timeout: 1000 }),
      ),
    );
    writeFileSync(pidFile, '');
    const fork = await rig.fork(source.start, { ...config, toolPolicyMap: { '*': 're_execute' } });

    expect(textsOf(fork)[2]).toMatch(/serving[\s\S]*still running/);
    await waitFor('the command to end', () => !isRunning(Number(readFileSync(pidFile, 'utf8'))), 60_000);
  });

  test('a fork shows that it waits for an exec approval, whose request names it', async () => {
    const approver = await connectApprover(rig.gateway);
    onTestFinished(approver.close);
    const source = await rig.record('Hello', { sessionKey: newSessionKey('careful') });
    const edits = { userMessage: doing(shell('uname')) };
    const fork = await startFork(rig, source.start, { edits, toolPolicyMap: { '*': 're_execute' } });

    const approval = await approver.next();
    expect(approval.request).toMatchObject({ command: 'uname', sessionKey: expect.stringContaining(fork.runId) });
    expect(await waitFor('the wait to show', () => waitingFor(rig, fork), 60_000)).toContain(approval.id);
    approver.answer(approval, 'allow-once');
    const ended = await rig.read(await rig.client.ended(({ runId }) => runId === fork.runId));
    expect(ended).toMatchObject({ run: { status: 'completed' }, results: [{ origin: 'LIVE', isError: false }] });
    expect(await waitingFor(rig, fork)).toBeUndefined();
  });

  test("a provider's limit for the day fails a live fork with its status", async () => {
    const source = await rig.record('Hello');
    const fork = await rig.fork(source.start, { edits: { userMessage: 'Meet a #rate-limit' } });
    expect(fork.run).toMatchObject({ status: 'failed', error: expect.stringContaining('429') });
  });

  test("a fork's commands end when the debugger's process dies, and are not run again", async () => {
    const pidFile = join(rig.gateway.dir, 'orphans.pid');
    const pids = () => readFileSync(pidFile, 'utf8').split('\n').filter(Boolean).map(Number);
    const command = `echo $$ >> ${pidFile}; exec sleep 600`;
    writeFileSync(pidFile, '');
    const source = await rig.record('Hello');
    const edits = { userMessage: doing(shell(command, { background: true }), shell(command, { yieldMs: 120_000 })) };
    const fork = await startFork(rig, source.start, { edits, toolPolicyMap: { '*': 're_execute' } });
    await waitFor('both commands to start', () => pids().length === 2, 120_000);

    process.kill(await rig.gateway.debuggerPid(), 'SIGKILL');
    await waitFor('the commands to end', () => !pids().some(isRunning), 60_000);
    await rig.client.ready();
    expect(await rig.client.ended(({ runId }) => runId === fork.runId)).toMatchObject({ status: 'interrupted' });
    expect(pids()).toHaveLength(2);
  });
}
