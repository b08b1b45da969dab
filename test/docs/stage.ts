import { join } from 'node:path';
import { flatPrices, memoryHost } from '../host/memory-host.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { workspaceWith } from '../workspace/support.ts';

/** The runs that the manual names, oldest first. They are the turns of one session. */
export const RUN_IDS = ['3f2a0001', '91c00002', 'd41d0003'];
export const DEFAULT_URL = 'http://127.0.0.1:7887';

const CALLS = [
  { tool: 'read', args: { path: 'AGENTS.md' } },
  { tool: 'execute_sql', args: { database: 'sales' } },
  { tool: 'save_report', args: { title: 'Revenue' } },
];
const TOOLS = CALLS.map(({ tool }) => ({ name: tool }));

/** A service with the story that the manual tells: a wrong report, which comes out right when it is run again. */
export async function stage() {
  let reply = 'Revenue was 0.';
  const host = memoryHost({
    answer({ messages, tools, systemPrompt }) {
      if (systemPrompt?.startsWith('You review')) return { text: '{"verdict": "fine"}' };
      if (!tools?.length) return { text: '{"reason": "It asks.", "pass": true}' };
      const call = CALLS[messages.filter(({ role }) => role === 'assistant').length];
      return call ? { calls: [call] } : { text: reply };
    },
  });
  host.model.prices = flatPrices;
  const home = scratchDir();
  const service = await startService({ host, storeDir: join(home, '.ocdt/runs') });
  const workspaceDir = workspaceWith({ 'AGENTS.md': 'Trust the database.\n', 'src/price.js': 'net * 2\n' });
  const turn = { prompt: 'Report the quarterly revenue.', tools: TOOLS, sessionKey: 'agent:main:main', workspaceDir };
  for (const runId of RUN_IDS) await host.turn(service, { runId, ...turn });
  reply = 'Revenue was 1,284,000.';
  const [{ runId, checkpointId }] = await service.store.getCheckpoints(RUN_IDS[0]);
  return { ...service, home, runId, checkpointId };
}
