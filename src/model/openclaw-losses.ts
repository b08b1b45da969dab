import { anyOf } from '../util/words.ts';
import type { CheckpointFields } from './checkpoint.ts';
import { toJson } from './json.ts';

export type Loss = 'truncated' | 'redacted';

/** Stands where a file has lost a value. It is OpenClaw's own marker, so `lossIn` knows it. */
export const LOST = '[Truncated]';

// These are matched against JSON text, so a quote marks the edge of a string.
const TRUNCATED = anyOf([
  /"reason":"trajectory-[a-z-]+"/,
  /"\[(?:Truncated|Circular|Unserializable)\]"/,
  /\[(?:Malformed|Oversized) diagnostic JSON redacted\]/,
  /\.\.\.<truncated>|…\(truncated\)…/,
  /"omitted":true/,
]);
const REDACTED = anyOf([
  /<redacted[\w-]{0,40}>|\[REDACTED:\d+\]/,
  // A patch begins with three stars too.
  /(?:["'=:]|: |Bearer |Basic )\*\*\*(?=["'@&;,\\ ])(?! Begin Patch)/,
  // A shell would expand these to nothing, and so aim a command at the root folder.
  /\$(?:WORKSPACE_DIR|OPENCLAW_STATE_DIR)\b/,
]);
/** A mask keeps six characters and the last four, of a whole string or of a word in it. */
const MASKED = /"(?:[^"\\]|\\.){6}…(?:[^"\\]|\\.){4}"|[!#-[\]-~]{6}…[!#-[\]-~]{4}(?![\w+/-])/;

/** Whether a value bears a mark that OpenClaw or an export leaves where it took something out. */
export function lossIn(value: unknown): Loss | undefined {
  const json = toJson(value);
  if (TRUNCATED.test(json)) return 'truncated';
  return REDACTED.test(json) || (json.includes('…') && MASKED.test(json)) ? 'redacted' : undefined;
}

/** Whether all that is known of a call's result is that there was one. It may have been a failure. */
export const isLostResult = ({
  lossy,
  preview,
  isError,
}: Pick<CheckpointFields, 'lossy' | 'preview' | 'isError'>): boolean =>
  !isError && preview === LOST && lossy?.includes('result') === true;
