import { CLAUDE_CODE } from '../../../src/model/claude-code.ts';
import { CODEX } from '../../../src/model/codex.ts';
import { readClaudeCode } from './claude-code.ts';
import { readCodex } from './codex.ts';
import type { TurnReader } from './reported-turn.ts';

/** By OpenClaw's id for the runtime. */
export const TURN_READERS: Record<string, TurnReader> = {
  [CLAUDE_CODE]: readClaudeCode,
  [CODEX]: readCodex,
};
