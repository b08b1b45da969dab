import { posix } from 'node:path';

/** Which files and folders are OpenClaw's own, or its agent's. */

/** What OpenClaw reads at a workspace's root. People often keep these out of git, and a run depends on them. */
const AGENT_FILES = new Set([
  'AGENTS.md',
  'BOOT.md',
  'BOOTSTRAP.md',
  'DREAMS.md',
  'HEARTBEAT.md',
  'IDENTITY.md',
  'MEMORY.md',
  'SOUL.md',
  'TOOLS.md',
  'USER.md',
  'memory.md',
  'memory',
  'skills',
]);

export const isAgentFile = (path: string): boolean => AGENT_FILES.has(path);

/** Whether a file is one of the agent's instructions, skills or memories. The host keeps its own state under `memory` too. */
export function shapesAgent(path: string): boolean {
  const [top = ''] = path.split('/');
  return top === 'memory'
    ? /^(\/[^./][^/]*)+\.md$/.test(path.slice(top.length))
    : isAgentFile(top) || path.startsWith('.agents/skills/');
}

/** What one of the files that shape an agent is to it. */
export function roleOfFile(path: string): 'instructions' | 'skill' | 'memory' {
  if (/(?:^|\/)skills\//.test(path)) return 'skill';
  return /(?:^|\/)(?:(?:MEMORY|memory|DREAMS)\.md$|memory\/)/.test(path) ? 'memory' : 'instructions';
}

/** Whether a fix may write there: the Markdown among those files, by a path that can only mean one place. */
export const isAgentText = (path: string): boolean =>
  shapesAgent(path) && path.endsWith('.md') && !/\.md\/|\/[./]|[\\:\p{C}]/u.test(path);

/** Where a rule goes that has no better place. Every turn's prompt has it, a sub-agent's too. */
export const RULES_FILE = 'AGENTS.md';

/** In the home folder. */
export const DEFAULT_STATE_FOLDER = '.openclaw';

/** Takes a path from the state folder, which has workspaces too, beside the folders that hold credentials and sessions. */
export const holdsState = (path: string): boolean =>
  /^$|^(credentials|identity|state)(\/|$)|^agents(\/[^/]+)?$|^agents\/[^/]+\/(agent|sessions)(\/|$)/.test(path);

/** The file that holds a skill's instructions, in the workspace or outside it. */
export const isSkillFile = (path: string): boolean => path.endsWith('/SKILL.md');

/** Where a skill of this name would lie, unless it came with OpenClaw or a plugin. The first that exists counts. */
export const usualSkillFiles = (name: string): string[] =>
  ['skills', '.agents/skills', '~/.agents/skills', `~/${DEFAULT_STATE_FOLDER}/skills`].map(
    (root) => `${root}/${name}/SKILL.md`,
  );

const INSTRUCTION_FILE = /(?:^|\/)((?:AGENTS|SOUL|BOOT|CLAUDE)\.md|skills\/[^/]+\/SKILL\.md)$/;
const OWN_FOLDER = /^$|^\.(?:agents|claude)\/$|\/\.(?:openclaw|agents)\/(?:workspace[^/]*\/)?$|\/clawd\/$/;

/**
 * The short name of a file that tells the agent how to behave, from a path that is relative where it lies in the
 * workspace. Memories, `TOOLS.md` and `HEARTBEAT.md` are the agent's to write, and a project that it works on can have
 * an `AGENTS.md` of its own.
 */
export function instructionFileAt(path: string): string | undefined {
  const name = INSTRUCTION_FILE.exec(path)?.[1];
  return name && OWN_FOLDER.test(path.slice(0, -name.length)) ? name : undefined;
}

/** Where the user changes what is in none of the agent's files. */
export const WHERE_TO_CHANGE = {
  model: "openclaw.json, under the agent's model or agents.defaults.model",
  tool: 'the plugin or MCP server that provides it',
};

/** A turn that touches these is one in which the user sets their agent up. */
export const namesIdentityFile = (text: string): boolean => /\b(?:BOOTSTRAP|IDENTITY)\.md\b/.test(text);

/** The files about the user that OpenClaw shows in its system prompt. */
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
