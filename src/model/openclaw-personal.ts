/** The files in which OpenClaw keeps what it knows of its user, and where its system prompt shows them. */
import { posix } from 'node:path';

export const PERSONAL_PROMPT_FILES: readonly string[] = ['MEMORY.md', 'memory.md', 'USER.md'];

const PERSONAL_PATH = /^(?:MEMORY\.md|memory\.md|USER\.md|DREAMS\.md|memory(?:\/.*)?|users\/[^/]+\/USER\.md)$/s;
const FILE_HEADING = String.raw`\n## (?:\/|~\/|[A-Za-z]:[\\/]).*\.md\n`;
const BOUNDARY = '\n<!-- OPENCLAW_CACHE_BOUNDARY -->';

export const isPersonalFile = (path: string): boolean => PERSONAL_PATH.test(path);

/** Gives each personal file of a prompt the text that `textOf` has for its name. With undefined, a file stays as it is. */
export function withPersonalText(prompt: string, textOf: (name: string) => string | undefined): string {
  const end = prompt.includes(BOUNDARY) ? prompt.lastIndexOf(BOUNDARY) : prompt.length;
  const sections = prompt.slice(0, end).split(new RegExp(`(?=${FILE_HEADING})`));
  const changed = sections.map((section) => {
    const heading = new RegExp(`^${FILE_HEADING}`).exec(section)?.[0] ?? '';
    const name = posix.basename(heading.trim().replaceAll('\\', '/'));
    const text = PERSONAL_PROMPT_FILES.includes(name) ? textOf(name) : undefined;
    return text === undefined ? section : `${heading}${text}\n`;
  });
  return changed.join('') + prompt.slice(end);
}
