import { isRecord } from './json.ts';

/** The id by which `process` knows the command, if this is the result of an `exec` that went on in the background. */
export function backgroundIdOf(result: unknown): string | undefined {
  const details = isRecord(result) ? result.details : undefined;
  if (!isRecord(details) || details.status !== 'running') return undefined;
  return typeof details.sessionId === 'string' ? details.sessionId : undefined;
}
