import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CODEX } from '../../../../src/model/codex.ts';
import { isRecord } from '../../../../src/model/json.ts';
import { currentConfig, type Runtime } from '../../host.ts';
import type { TranscriptPlace } from '../host-events.ts';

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
