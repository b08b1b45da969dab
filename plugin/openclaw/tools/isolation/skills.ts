import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import { resolveUserPath } from 'openclaw/plugin-sdk/agent-harness-runtime';

const SKILL = /^ *<name>(.*)<\/name>$|^ *<location>([/~].*)<\/location>$/gm;
const ESCAPED: Record<string, string> = { lt: '<', gt: '>', quot: '"', apos: "'", amp: '&' };

/** The folders of the skills that a system prompt lists, by name. Anyone may have written it, so each must really hold a skill. */
export function skillsIn(systemPrompt = ''): Map<string, string> {
  const skills = new Map<string, string>();
  let name: string | undefined;
  for (const [, named, location] of systemPrompt.matchAll(SKILL)) {
    if (location !== undefined) {
      const file = resolveUserPath(location.replace(/&(\w+);/g, (whole, entity: string) => ESCAPED[entity] ?? whole));
      if (isAbsolute(file) && basename(file) === 'SKILL.md' && isFile(file)) skills.set(name ?? file, dirname(file));
    }
    name = named;
  }
  return skills;
}

export const skillDirsIn = (systemPrompt?: string): string[] => [...skillsIn(systemPrompt).values()];

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
