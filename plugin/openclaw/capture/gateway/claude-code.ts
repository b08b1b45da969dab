import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { CLAUDE_CODE } from '../../../../src/model/claude-code.ts';
import type { Runtime } from '../../host.ts';
import type { HookContext, TranscriptPlace } from '../host-events.ts';

/** Where Claude Code keeps the session, once OpenClaw has noted that. Reads the host's database. */
export function claudeTranscriptOf(
  runtime: Runtime,
  { agentId, sessionKey }: HookContext,
): TranscriptPlace | undefined {
  if (!agentId || !sessionKey) return undefined;
  const binding = runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.cliSessionBindings?.[CLAUDE_CODE];
  if (!binding) return undefined;
  const folder = resolve(process.env.CLAUDE_CONFIG_DIR?.trim() || join(homedir(), '.claude'), 'projects');
  return { runtime: CLAUDE_CODE, folder, sessionId: binding.sessionId, lastRowId: binding.resumeCheckpointId };
}
