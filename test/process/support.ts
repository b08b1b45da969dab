import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { PortServer } from '../../plugin/process/gateway/port-server.ts';
import { Supervisor } from '../../plugin/process/gateway/supervisor.ts';
import { readServiceUrl } from '../../src/client/local/token.ts';
import { memoryLogger, scratchDir } from '../support/scratch.ts';

export const ENTRY = join(import.meta.dirname, '../../plugin/openclaw/debugger-main.ts');

/** The process has a low priority, so a busy machine can be slow to start it. */
export const patiently = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 100_000, interval: 20 });

export function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A real debugger process, with this one standing in for its gateway. */
export function supervise({ limits = {}, ports = {}, entry = ENTRY } = {}) {
  const [storeDir, stateDir] = [scratchDir(), scratchDir()];
  const supervisor = new Supervisor(entry, limits);
  const logger = memoryLogger();
  const health = [];
  onTestFinished(async () => {
    if (supervisor.pid) process.kill(supervisor.pid, 'SIGKILL');
    await supervisor.end();
  });

  function attach(options = {}) {
    const setup = {
      options: { port: 0, storeDir, ...options },
      stateDir,
      configFile: join(stateDir, 'openclaw.json'),
      hostVersion: 'test',
      conversationAccess: true,
    };
    const attachment = { setup, ports: new PortServer(ports), logger, onHealth: (problem) => health.push(problem) };
    supervisor.attach(attachment);
    return attachment;
  }

  /** Waits for the next time that the service comes up. */
  async function client(dir = storeDir) {
    await patiently(() => expect(health).toContain(undefined));
    health.length = 0;
    return new DebugClient({ debugUrl: readServiceUrl(dir), storeDir: dir });
  }

  const send = (runId, name, event = {}) =>
    supervisor.send(name, event, { runId, agentId: 'main', sessionKey: `agent:main:${runId}`, at: Date.now() });
  const model = { provider: 'scripted', model: 'analyst' };
  const turn = {
    begin(runId, prompt = 'Hello') {
      send(runId, 'llm_input', { ...model, prompt, historyMessages: [], tools: [] });
      send(runId, 'model_call_started', model);
    },
    end(runId) {
      const message = { role: 'assistant', content: [{ type: 'text', text: 'Hi.' }], stopReason: 'stop' };
      send(runId, 'before_message_write', { message });
      send(runId, 'agent_end', { messages: [], success: true });
      send(runId, 'lifecycle', { phase: 'end', executionSettled: true });
    },
  };
  return { supervisor, storeDir, logger, health, attach, client, send, turn };
}

export const processStatus = async (client) =>
  (await client.graphql('{ recorderStatus { process { pid restarts lostEvents cutRuns lastFailure } } }'))
    .recorderStatus.process;
