import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Gateway } from './gateway.ts';

/** How a scratch gateway runs its agents on another runtime's real program, with the scripted model behind that. */
export interface RuntimeSetup {
  /** OpenClaw's id for the runtime. */
  id: string;
  /** The `provider/model` that runs on it. `prepare` makes it the agents' default. */
  model: string;
  /** Folders that come first on the gateway's PATH. */
  programs?: string[];
  env?: Record<string, string>;
  /** Writes the settings of the gateway and of the program. Nothing has started yet. */
  prepare(gateway: Gateway, modelUrl: string): void | Promise<void>;
}

/** Only Linux has the network namespaces that keep these programs offline. */
export const CAN_RUN_RUNTIMES = process.platform === 'linux';

/** Where `scripts/ensure-programs.mjs` puts the packages of a runtime in `scripts/runtime-packages.json`. */
export function modulesOf(runtime: string): string {
  return join(import.meta.dirname, '..', '..', '.node', runtime, 'node_modules');
}

export function requireFetched(runtime: string): void {
  if (existsSync(join(modulesOf(runtime), '..', 'installed.json'))) return;
  throw new Error(`${runtime} is not in .node/. Run: node scripts/ensure-programs.mjs`);
}
