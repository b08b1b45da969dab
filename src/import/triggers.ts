import { defined } from '../model/json.ts';
import { textOf } from '../model/message.ts';
import { triggerOfPrompt } from '../model/openclaw-prompts.ts';
import { isBackgroundSession } from '../model/openclaw-sessions.ts';
import type { RunClaims } from './format.ts';

/** Adds what started the run. Most files do not say so, but the prompts that OpenClaw writes itself do. */
export function withTrigger(claims: RunClaims, prompt: unknown): RunClaims {
  const trigger = claims.trigger ?? triggerOfPrompt(textOf(prompt));
  const background = trigger === 'memory' || isBackgroundSession(claims.sessionKey ?? '');
  return defined({ ...claims, trigger, background: background || undefined });
}
