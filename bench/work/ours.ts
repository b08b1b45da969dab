import assert from 'node:assert/strict';
import { indexed, recordRun, sendStep, startPlugin } from '../support/drive.ts';
import { type Timing, timed } from '../support/measure.ts';
import { median } from '../support/report.ts';
import { jsonBytes, Text } from '../support/text.ts';

export interface Recording extends Timing {
  insideMs?: number;
  indexing?: Timing;
}

export async function record(dir: string, count: number, warmUp: number): Promise<Recording> {
  const text = new Text();
  const steps = text.steps(count);
  const warm = await startPlugin(`${dir}-warm`);
  await recordRun(warm, 'warm', text.steps(warmUp));
  await warm.close();

  const plugin = await startPlugin(dir);
  let insideMs = 0;
  globalThis.gc?.();
  const timing = await timed(async () => {
    insideMs = await recordRun(plugin, 'long', steps);
  });
  const indexing = await timed(() => indexed(plugin));
  assert.equal((await plugin._store.getRun('long'))?.totals?.checkpoints, 2 * count + 1);
  await plugin.close();
  return { ...timing, insideMs, indexing };
}

/** From a store that was just opened, so nothing is in its caches. */
export async function read(dir: string, count: number): Promise<Timing> {
  const lastContext = async (storeDir: string, runId: string): Promise<Timing & { length?: number }> => {
    const { _store: store, close } = await startPlugin(storeDir);
    const [last = 'none'] = (
      await store.changes.checkpointsAfter((await store.changes.latestSeq()) - 1, { runId }, 1)
    ).items.map(({ item }) => item.checkpointId);
    await close();
    const reopened = await startPlugin(storeDir);
    let length: number | undefined;
    globalThis.gc?.();
    const timing = await timed(async () => {
      length = (await reopened._store.getContext(last))?.messages.length;
    });
    await reopened.close();
    return { ...timing, length };
  };
  await lastContext(`${dir}-warm`, 'warm');
  const { length, ...timing } = await lastContext(dir, 'long');
  assert.equal(length, count);
  return timing;
}

/** Each step from its first hook until it is written: the median of steps 5 to 15, and of the last eleven. */
export async function stepCosts(dir: string, count: number): Promise<{ early: number; late: number }> {
  const text = new Text();
  const plugin = await startPlugin(dir);
  const costsOf = async (runId: string, length: number): Promise<number[]> => {
    const steps = text.steps(length);
    const costs: number[] = [];
    for (const [n, message] of steps.entries()) {
      const start = performance.now();
      sendStep(plugin.hooks, runId, message, steps[n - 1]);
      await plugin._store.current();
      costs.push(performance.now() - start);
    }
    return costs;
  };
  // Without this, the early steps would pay for compiling the code, and flatter the late ones.
  await costsOf('warm', 300);
  const costs = await costsOf('long', count);
  await plugin.close();
  return { early: median(costs.slice(4, 15)), late: median(costs.slice(-11)) };
}

/** Both give the bytes of the unique content. */
export async function longRun(dir: string, count: number): Promise<number> {
  const steps = new Text().steps(count);
  const plugin = await startPlugin(dir);
  await recordRun(plugin, 'long', steps);
  await indexed(plugin);
  await plugin.close();
  return jsonBytes(steps);
}

export async function session(dir: string, turns: number): Promise<number> {
  const text = new Text();
  const systemPrompt = text.take(27_000);
  const tools: object[] = [];
  while (jsonBytes(tools) < 190_000) {
    const fields = Array.from({ length: 8 }, (_, n) => [`field${n}`, { type: 'string', description: text.take(200) }]);
    const parameters = { type: 'object', properties: Object.fromEntries(fields) };
    tools.push({ name: `tool_${tools.length}`, description: text.take(1200), parameters });
  }
  const plugin = await startPlugin(dir);
  const { hooks } = plugin;
  const messages = [];
  for (let turn = 0; turn < turns; turn += 1) {
    const runId = crypto.randomUUID();
    const prompt = text.user();
    const output = {
      ...text.user(),
      role: 'assistant',
      stopReason: 'stop',
      usage: { input: 1000 * turn, output: 500 },
    };
    hooks.beforeAgentRun({
      runId,
      agentId: 'main',
      sessionKey: 'agent:main:main',
      trigger: 'user',
      channel: 'webchat',
    });
    hooks.beforePromptBuild({ runId, messages });
    messages.push(prompt);
    hooks.llmInput({ runId, provider: 'local', model: 'scripted', systemPrompt, tools, messages, prompt });
    hooks.llmOutput({ runId, output });
    messages.push(output);
    hooks.agentEnd({ runId });
    await plugin._store.current();
  }
  await indexed(plugin);
  await plugin.close();
  return jsonBytes([systemPrompt, tools, ...messages]);
}
