// Measures a gateway's own thread from inside. Each path of its server is one of the actions below.
import { createServer } from 'node:http';
import { Session } from 'node:inspector/promises';

const SAMPLE_MICROSECONDS = 200;
let timer;
let longestMs;
let session;

const actions = {
  watch() {
    let last = performance.now();
    longestMs = 0;
    timer = setInterval(() => {
      longestMs = Math.max(longestMs, performance.now() - last);
      last = performance.now();
    }, 1);
  },
  async longestStall() {
    await new Promise((resolve) => setTimeout(resolve, 3));
    clearInterval(timer);
    return longestMs;
  },
  async sample() {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.setSamplingInterval', { interval: SAMPLE_MICROSECONDS });
    await session.post('Profiler.start');
  },
  async profile() {
    const { profile } = await session.post('Profiler.stop');
    session.disconnect();
    return profile;
  },
  /** Goes straight to the debugger's hooks, since the host's own work on such a result would hide theirs. */
  hugeResult() {
    const key = Object.getOwnPropertySymbols(globalThis).findLast((each) =>
      each.description?.startsWith('@ocdb/plugin/live/'),
    );
    const { observer } = globalThis[key];
    const context = { runId: `huge-${Date.now()}`, agentId: 'main', sessionKey: 'agent:main:huge' };
    const text = Buffer.alloc(20e6, 'A line of a "large" result.\n').toString();
    const send = (name, event) => observer.receive(name, event, context);
    send('llm_input', { provider: 'scripted', model: 'analyst', prompt: 'Read', historyMessages: [] });
    setTimeout(() => {
      send('after_tool_call', { toolName: 'read', toolCallId: 'huge', params: {}, result: { content: [{ text }] } });
      send('lifecycle', { phase: 'end', executionSettled: true });
    }, 500);
  },
};

export default {
  id: 'gateway-probe',
  name: 'Gateway probe',
  register(api) {
    const server = createServer(async (request, response) => {
      response.end(JSON.stringify((await actions[request.url.slice(1)]()) ?? null));
    });
    api.registerService({
      id: 'gateway-probe',
      start: () => void server.listen(api.pluginConfig.port, '127.0.0.1'),
      stop: () => void server.close(),
    });
  },
};
