import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CODEX } from '../../../../src/model/codex.ts';
import { isRecord } from '../../../../src/model/json.ts';
import { currentConfig, type Runtime } from '../../host.ts';
import type { ToolProgress, TranscriptPlace } from '../host-events.ts';

/** Where Codex keeps a thread. The hook that names the file is not used, since Codex would start a process for it at each turn. */
export function codexTranscriptOf(runtime: Runtime, agentId: string, threadId: string): TranscriptPlace {
  const config = currentConfig(runtime);
  const appServer = config.plugins?.entries?.[CODEX]?.config?.appServer;
  const home =
    isRecord(appServer) && appServer.homeScope === 'user'
      ? process.env.CODEX_HOME?.trim() || join(homedir(), '.codex')
      : join(runtime.agent.resolveAgentDir(config, agentId), 'codex-home');
  return { runtime: CODEX, folder: resolve(home, 'sessions'), sessionId: threadId };
}

export const isCodexSubagent = (runId: string): boolean => runId.startsWith('codex-thread:');

/** Takes neither the call's arguments nor its result, which the rollout has. */
export function toolProgressOf({ phase, toolCallId, name }: Record<string, unknown>): ToolProgress | undefined {
  if ((phase !== 'start' && phase !== 'result') || typeof toolCallId !== 'string') return undefined;
  return { toolCallId, toolName: String(name), isOver: phase === 'result' };
}
