import { setImmediate } from 'node:timers/promises';
import { createPlugin, type Plugin } from '../../plugin/create-plugin.ts';
import { type Message, requestedCalls } from '../../src/model/message.ts';
import type { CaptureHooks } from '../../src/recording/events.ts';
import type { DiskSearch } from '../../src/store/disk/search/disk-search.ts';

export async function startPlugin(storeDir: string): Promise<Plugin> {
  const plugin = createPlugin({ port: 0, storeDir });
  await plugin._ready;
  return plugin;
}

/** Waits for the search index, which otherwise fills a little later. */
export const indexed = (plugin: Plugin): Promise<void> => (plugin._store.textSearch as DiskSearch).indexed();

/** Sends one message of `Text.steps` through the hooks, which makes two checkpoints. */
export function sendStep(hooks: CaptureHooks, runId: string, message: Message, previous: Message | undefined): void {
  if (message.role === 'assistant') {
    hooks.llmInput({ runId, provider: 'local', model: 'scripted' });
    hooks.llmOutput({ runId, output: message });
    return;
  }
  const [call] = requestedCalls(previous);
  const toolCallId = call?.id ?? '';
  hooks.beforeToolCall({ runId, toolCallId, toolName: 'read', args: call?.arguments });
  hooks.afterToolCall({ runId, toolCallId, result: message });
}

/** Records a run, letting the event loop turn between steps as an agent does. Gives the time spent inside the hooks. */
export async function recordRun({ hooks, _store }: Plugin, runId: string, steps: Message[]): Promise<number> {
  let insideMs = 0;
  hooks.beforeAgentRun({ runId, agentId: 'main' });
  for (const [n, message] of steps.entries()) {
    const start = performance.now();
    sendStep(hooks, runId, message, steps[n - 1]);
    insideMs += performance.now() - start;
    await setImmediate();
  }
  hooks.agentEnd({ runId });
  await _store.current();
  return insideMs;
}

export async function graphql<Data>(
  url: string | undefined,
  query: string,
  variables?: object,
  token?: string,
): Promise<Data> {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as { data: Data; errors?: unknown };
  if (errors) throw new Error(JSON.stringify(errors));
  return data;
}
