/** The programs that OpenClaw can hand a turn to, and what the debugger can do on each. */

import { CLAUDE_CODE } from './claude-code.ts';
import { CODEX } from './codex.ts';
import type { RunFacts } from './run.ts';

export const BUILT_IN_RUNTIME = 'openclaw';

export interface AgentRuntime {
  /** As in OpenClaw's `agentRuntime.id`. */
  id: string;
  /** As it stands in a sentence. */
  name: string;
  /** A `coarse` record has only what OpenClaw's events tell of a whole turn. */
  record: 'full' | 'coarse';
  /** Whether a fork can call the model as the runtime would. Experiments, checks and searches need that too. */
  liveForks: boolean;
  /** Set where the runtime blocks a call to one of its own tools that is changed, or held for longer than this. */
  maxNativePauseMs?: number;
}

/** Codex gives the hook nine seconds, and the answer needs some of them to get back. */
const CODEX_PAUSE_MS = 7000;

const RUNTIMES: AgentRuntime[] = [
  { id: BUILT_IN_RUNTIME, name: "OpenClaw's built-in runtime", record: 'full', liveForks: true },
  { id: CLAUDE_CODE, name: 'Claude Code', record: 'full', liveForks: true },
  { id: CODEX, name: 'Codex', record: 'full', liveForks: false, maxNativePauseMs: CODEX_PAUSE_MS },
];

/** A run that names no runtime was on the built-in one. Of any other, only what every runtime allows is assumed. */
export function runtimeOf(id: string = BUILT_IN_RUNTIME): AgentRuntime {
  const known = RUNTIMES.find((runtime) => runtime.id === id);
  return known ?? { id, name: `the ${id} runtime`, record: 'coarse', liveForks: false };
}

/** Whether a fork of this run can call the model as its runtime did. A coarse record lacks what the runtime sent. */
export function hasLiveForks({ runtime, coarse }: Pick<RunFacts, 'runtime' | 'coarse'>): boolean {
  const { id, liveForks } = runtimeOf(runtime);
  return liveForks && (id === BUILT_IN_RUNTIME || !coarse);
}

/** What a reader of a rerun's result has to be told. `whatRan` is such as "This fork ran". */
export function rerunCaveat(whatRan: string, leftRuntime: string): string {
  return (
    `${whatRan} on another runtime: on ${runtimeOf().name}, with its system prompt and tools, and not on ` +
    `${runtimeOf(leftRuntime).name}. The agent may act otherwise there.`
  );
}
