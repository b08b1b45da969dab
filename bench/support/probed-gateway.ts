import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import type { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway, type GatewayOptions, PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { freePort, NEW_CONNECTION } from '../../demo/harness/waiting.ts';

/** The plugin's code, and Node's decoding of what the other process sends. */
const OURS = /\/@ocdb\/plugin\/|child_process\/serialization/;

export interface ProbedGateway {
  gateway: Gateway;
  probe<Answer>(action: string): Promise<Answer>;
}

/** What `openclaw plugins install` takes, for the plugin as it is now. */
export function pack(dir: string): { install: string } {
  const npm = (...args: string[]) => execFileSync('npm', args, { cwd: PROJECT_ROOT, stdio: 'pipe' });
  npm('run', 'build');
  npm('pack', '--ignore-scripts', '--pack-destination', dir);
  return { install: `npm-pack:${join(dir, readdirSync(dir).find((name) => name.endsWith('.tgz')) ?? '')}` };
}

export async function createProbedGateway(options: Omit<GatewayOptions, 'config'>): Promise<ProbedGateway> {
  const port = await freePort();
  const plugins = {
    allow: ['gateway-probe'],
    load: { paths: [join(import.meta.dirname, 'probe-plugin')] },
    entries: { 'gateway-probe': { enabled: true, config: { port } } },
  };
  return {
    gateway: await Gateway.create({ ...options, config: { plugins } }),
    async probe<Answer>(action: string) {
      const response = await fetch(`http://127.0.0.1:${port}/${action}`, { headers: NEW_CONNECTION });
      return (await response.json()) as Answer;
    },
  };
}

/** The milliseconds spent in the plugin and in all that it called, by the plugin's innermost function. */
export function timeInPlugin({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): Map<string, number> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const owners = new Map<number, string | undefined>();
  const pending: [id: number, caller: string | undefined][] = [[nodes[0]?.id ?? 0, undefined]];
  for (const [id, caller] of pending) {
    const { callFrame, children = [] } = byId.get(id) as Profiler.ProfileNode;
    const name = `${callFrame.url.split('/').at(-1)} ${callFrame.functionName}`;
    owners.set(id, OURS.test(callFrame.url) ? name : caller);
    for (const child of children) pending.push([child, owners.get(id)]);
  }
  const times = new Map<string, number>();
  for (const [n, id] of samples.entries()) {
    const owner = owners.get(id);
    if (owner) times.set(owner, (times.get(owner) ?? 0) + (timeDeltas[n] ?? 0) / 1000);
  }
  return times;
}

export async function debuggerMemory(client: DebugClient): Promise<number> {
  type Status = { recorderStatus: { process: { memoryBytes: number } } };
  const { recorderStatus } = await client.graphql<Status>('{ recorderStatus { process { memoryBytes } } }');
  return Number(recorderStatus.process.memoryBytes);
}
