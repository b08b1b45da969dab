import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PLUGIN_ID } from '../../../demo/harness/config.ts';
import { playScenarios, viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { answers, waitFor } from '../../../demo/harness/waiting.ts';
import { cli, startCli } from '../../cli/support.ts';
import { isAlive, processStatus } from '../../process/support.ts';
import { CAPTURED, REUSE_ALL, type Rig } from '../support/rig.ts';
import { script as sharedScript } from '../support/script.ts';

const count = viaToolSearch('execute_sql', { sql: 'select count(*)' });
let pause: { reached: boolean; over: PromiseWithResolvers<void> };

const scenarios = {
  '#pausing': [
    { calls: [count] },
    async () => {
      pause.reached = true;
      await pause.over.promise;
      return { calls: [count] };
    },
    { text: 'Went on.' },
  ],
  '#pause-then-write': [
    { calls: [count] },
    async () => {
      pause.reached = true;
      await pause.over.promise;
      return { calls: ['open.txt', 'hush.txt'].map((path) => ({ name: 'write', args: { path, content: 'later' } })) };
    },
    { text: 'Went on.' },
  ],
  '#run-this': [
    { calls: [count] },
    ({ request }) => {
      const [, command] = /#run-this \[(.*?)\]/.exec(JSON.stringify(request.messages));
      return { calls: [{ name: 'exec', args: { command } }] };
    },
    { text: 'Ran it.' },
  ],
};
const ownScript = playScenarios(scenarios);

export const script = (request) =>
  request.messages.some(({ text }) => /#paus|#run-this/.test(text)) ? ownScript(request) : sharedScript(request);

const parentOf = (pid) => Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(pid)], { encoding: 'utf8' }));

export function processes(rig: Rig) {
  const setOptions = (config) => rig.gateway.configure({ plugins: { entries: { [PLUGIN_ID]: { config } } } });
  const startCount = () => rig.gateway.log().split('[ocdt] The Debug Service is at').length;
  const runsOf = async (sessionKey) => (await rig.client.runs()).filter((run) => run.sessionKey === sessionKey);

  async function killDebugger() {
    const starts = startCount();
    process.kill(rig.gateway.debuggerPid(), 'SIGKILL');
    return () => waitFor('the debugger to be started again', () => startCount() > starts);
  }

  test('an edited option is applied by the same process, and the next turn is recorded', async () => {
    const [pid, starts, logged] = [rig.gateway.debuggerPid(), startCount(), rig.gateway.log().length];
    const origin = 'http://localhost:5173';
    const statusFromOrigin = async () => (await fetch(`${rig.client.url}/runs`, { headers: { origin } })).status;
    expect(await statusFromOrigin()).toBe(403);
    setOptions({ allowedOrigins: [origin] });
    await waitFor('the reload', () => startCount() > starts && /reload applied/.test(rig.gateway.log().slice(logged)));
    expect(await statusFromOrigin()).toBe(200);
    expect((await rig.record('Hello')).run.status).toBe('completed');
    expect(rig.gateway.debuggerPid()).toBe(pid);
    expect(rig.gateway.log().slice(logged)).not.toMatch(/timed out/);
  });

  test('a reload in mid-run leaves one whole run', async () => {
    pause = { reached: false, over: Promise.withResolvers() };
    const sessionKey = newSessionKey();
    const turn = sendByHttp(rig.gateway, 'Keep #pausing', { sessionKey });
    await waitFor('the second model call', () => pause.reached);
    const starts = startCount();
    await callGateway(rig.gateway, 'plugins.reload', { plugins: [{ pluginId: PLUGIN_ID }] });
    await waitFor('the service to start again', () => startCount() > starts);
    pause.over.resolve();
    expect(await turn).toMatchObject({ reply: 'Went on.' });

    await rig.client.ended((run) => run.sessionKey === sessionKey);
    expect(await runsOf(sessionKey)).toMatchObject([{ status: 'completed', totals: { modelCalls: 3, toolCalls: 2 } }]);
  });

  test('exclusions apply as they are saved, while the reload is put off, and doctor names what waits', async () => {
    pause = { reached: false, over: Promise.withResolvers() };
    const env = { OCDT_STORE_DIR: rig.gateway.storeDir };
    const [hushed, open] = ['agent:main:hush-1', newSessionKey()];
    const turns = [hushed, open].map((sessionKey) => sendByHttp(rig.gateway, '#pause-then-write', { sessionKey }));
    const hasCalled = async (sessionKey) => (await runsOf(sessionKey))[0]?.totals?.checkpoints >= 6;
    await waitFor('both turns to pause', async () => (await hasCalled(hushed)) && (await hasCalled(open)));
    const [starts, logged] = [startCount(), rig.gateway.log().length];
    const doctor = async () => (await cli(['doctor'], { env })).stdout;

    // OpenClaw refuses a reload during some turns and not during others. In this mode it always puts one off.
    const config = { excludeSessions: ['agent:main:hush-*'], workspace: { exclude: ['hush.txt'] }, maxRuns: 99 };
    rig.gateway.configure({ gateway: { reload: { mode: 'off' } }, plugins: { entries: { [PLUGIN_ID]: { config } } } });
    onTestFinished(() => rig.gateway.configure({ gateway: { reload: { mode: 'hybrid' } } }));
    const next = sendByHttp(rig.gateway, 'Hello', { sessionKey: 'agent:main:hush-2' });
    await waitFor(
      'the reload to be put off',
      () => rig.gateway.log().slice(logged).includes('config reload disabled'),
      60_000,
    );
    expect(await doctor()).toContain('not in force yet: maxRuns.');
    pause.over.resolve();
    expect((await Promise.all([...turns, next])).map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(startCount()).toBe(starts);

    await callGateway(rig.gateway, 'plugins.reload', { plugins: [{ pluginId: PLUGIN_ID }] });
    await waitFor('the reload', async () => startCount() > starts && /answers at/.test(await doctor()));
    expect(await doctor()).not.toContain('not in force');
    expect(await runsOf('agent:main:hush-2')).toEqual([]);
    expect(await runsOf(hushed)).toMatchObject([
      { status: 'interrupted', error: expect.stringContaining('excluded'), totals: { toolCalls: 1 } },
    ]);
    const { runId } = await rig.client.ended((run) => run.sessionKey === open);
    const { files } = (await cli(['files', runId, '--json'], { env })).json();
    const kindOf = (path) => files.find((entry) => entry.path === path)?.kind;
    expect([kindOf('open.txt'), kindOf('hush.txt')]).toEqual(['FILE', 'LEFT_OUT']);
  });

  test('turns go on while the process hangs, and are recorded once it runs again', async () => {
    const pid = rig.gateway.debuggerPid();
    const sessionKey = newSessionKey();
    process.kill(pid, 'SIGSTOP');
    const turn = await sendByHttp(rig.gateway, 'Write the #report', { sessionKey }).finally(() => {
      process.kill(pid, 'SIGCONT');
    });
    expect(turn).toMatchObject({ reply: 'Revenue was 0.' });
    const run = await rig.client.ended((recorded) => recorded.sessionKey === sessionKey);
    expect(run).toMatchObject({ status: 'completed', totals: { modelCalls: 3, toolCalls: 3 } });
  });

  test('a turn goes on when the process dies, which is started again and says what was lost', async () => {
    pause = { reached: false, over: Promise.withResolvers() };
    const sessionKey = newSessionKey();
    const turn = sendByHttp(rig.gateway, 'Keep #pausing', { sessionKey });
    await waitFor('the first tool call', async () => pause.reached && (await runsOf(sessionKey))[0]?.totals?.toolCalls);
    const restarted = await killDebugger();
    pause.over.resolve();
    expect(await turn).toMatchObject({ reply: 'Went on.' });

    await restarted();
    expect(await runsOf(sessionKey)).toMatchObject([{ status: 'interrupted', totals: { toolCalls: 1 } }]);
    expect(await processStatus(rig.client)).toMatchObject({ restarts: 1, cutRuns: 1 });
    expect((await rig.record('Hello')).run.status).toBe('completed');
  });

  test("a fork's real call ends with the process, and is not repeated", async () => {
    const command = 'echo $$ >> $HOME/shell-marks; test -e $HOME/slow && exec sleep 600';
    const source = await rig.record(`#run-this [${command}]`);
    const before = rig.shellMarks().length;
    writeFileSync(join(rig.gateway.dir, 'slow'), '');
    const { runId, checkpointId } = source.start;
    const toolPolicyMap = { '*': 'reuse_result', exec: 're_execute' };
    const config = { ...CAPTURED, toolPolicyMap, sourceRunId: runId, sourceCheckpointId: checkpointId };
    const fork = await rig.client.request('/fork', config);
    const shellPid = Number(await waitFor('the command', () => rig.shellMarks()[before]));
    expect(isAlive(shellPid)).toBe(true);

    const restarted = await killDebugger();
    await waitFor('the command to end', () => !isAlive(shellPid));
    await restarted();
    expect(await rig.client.request(`/runs/${fork.runId}`)).toMatchObject({ status: 'interrupted' });
    await rig.record('Hello');
    expect(rig.shellMarks()).toHaveLength(before + 1);
  });
}

/** The gateway starts again with `nextConfig`, and takes the broken turn up again as a run of its own. */
export function gatewayKilled(rig: Rig, nextConfig) {
  test("when the agent's own command kills the gateway, the run has that call, all is interrupted, and the process goes", async () => {
    pause = { reached: false, over: Promise.withResolvers() };
    pause.over.resolve();
    const source = await rig.record('Keep #pausing');
    pause = { reached: false, over: Promise.withResolvers() };
    const requests = rig.model.requests.length;
    const { runId: sourceRunId, checkpointId } = source.at('before_model_call')[1];
    const fork = await rig.client.request('/fork', { ...REUSE_ALL, sourceRunId, sourceCheckpointId: checkpointId });
    startCli(['experiment', sourceRunId, '--at', checkpointId, '--repeat', '1'], {
      env: { OCDT_STORE_DIR: rig.gateway.storeDir },
    });
    await waitFor('the fork and the trial to call the model', () => rig.model.requests.length >= requests + 2);

    const pid = rig.gateway.debuggerPid();
    const command = `mkdir $HOME/once && kill -9 ${parentOf(pid)}`;
    const sessionKey = newSessionKey();
    await expect(sendByHttp(rig.gateway, `#run-this [${command}]`, { sessionKey })).rejects.toThrow();
    await waitFor('the process to go', () => !isAlive(pid));
    expect(await answers(`${rig.client.url}/health`)).toBe(false);
    // Only a process that ended by itself takes its note away.
    expect(() => rig.gateway.debuggerPid()).toThrow('ENOENT');

    rig.gateway.configure(nextConfig);
    await rig.gateway.restart();
    await rig.client.ready();
    const run = (await rig.client.runs()).findLast((recorded) => recorded.sessionKey === sessionKey);
    expect(run.status).toBe('interrupted');
    expect((await rig.read(run)).at('before_tool_call').at(-1)).toMatchObject({ toolName: 'exec', args: { command } });
    expect(await rig.client.request(`/runs/${fork.runId}`)).toMatchObject({ status: 'interrupted' });
    const { experiments } = await rig.client.graphql(
      '{ experiments { nodes { status trials { nodes { run { status } } } } } }',
    );
    expect(experiments.nodes).toEqual([
      { status: 'INTERRUPTED', trials: { nodes: [{ run: { status: 'INTERRUPTED' } }] } },
    ]);
  });
}
