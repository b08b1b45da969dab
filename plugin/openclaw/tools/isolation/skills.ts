import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import { resolveUserPath } from 'openclaw/plugin-sdk/agent-harness-runtime';

const LOCATION = /^ *<location>([/~].*)<\/location>$/gm;
const ESCAPED: Record<string, string> = { lt: '<', gt: '>', quot: '"', apos: "'", amp: '&' };

/** The folders of the skills that a system prompt lists. Anyone may have written it, so each must really hold a skill. */
export function skillDirsIn(systemPrompt = ''): string[] {
  return [...systemPrompt.matchAll(LOCATION)].flatMap(([, location = '']) => {
    const file = resolveUserPath(location.replace(/&(\w+);/g, (whole, name: string) => ESCAPED[name] ?? whole));
    return isAbsolute(file) && basename(file) === 'SKILL.md' && isFile(file) ? dirname(file) : [];
  });
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
