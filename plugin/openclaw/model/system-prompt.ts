import { homedir } from 'node:os';
import { posix } from 'node:path';
import { buildBootstrapContextForFiles } from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import { isCronSessionKey, isSubagentSessionKey } from 'openclaw/plugin-sdk/routing';
import { parseDocument } from 'yaml';
import type { TextFile } from '../../../src/host/contract.ts';
import { UserError } from '../../../src/model/errors.ts';
import { canonicalPath } from '../../../src/model/openclaw-tools.ts';
import type { RunFacts } from '../../../src/model/run.ts';
import { hostFactsOf } from '../session-facts.ts';

// OpenClaw's prompt has the agent before this line, ending with its instruction files, and the session after it.
const BOUNDARY = /\n(?:<!-- \/openclaw:attempt:STABLE -->)?\n<!-- OPENCLAW_CACHE_BOUNDARY -->/g;
// A runtime gets the prompt without that line. No file's text has three line ends in a row.
const UNMARKED_BOUNDARY = /\n\n\n## Temporal Context\n/g;
const FILES_START = '\n# Project Context\nLoaded project context:';
const FILE_HEADING = /\n## ((?:\/|~\/|[A-Za-z]:[\\/]).*\.md)\n/;
const TOOLING = /^## Tooling\n[\s\S]*?(?=^## )/m;
const TOOL_LINE = /^- ([\w.-]+).*$/gm;
const SKILL = / {2}<skill>\n[\s\S]*?<\/skill>\n/g;
const SKILL_LIST = /(?<=\n<available_skills>\n)[\s\S]*?(?=<\/available_skills>)/;
const WORKSPACE_SKILL = /^(\.agents\/)?skills\/.+\/SKILL\.md$/;

/** In the prompt's order. */
const INSTRUCTION_FILES = ['AGENTS.md', 'SOUL.md', 'IDENTITY.md', 'USER.md', 'MEMORY.md'];
/** The host leaves these out while they do not exist, and introduces each once it does. */
const OPTIONAL_FILES: Record<string, string> = {
  'MEMORY.md':
    'MEMORY.md: durable non-profile facts and decisions; use when relevant unless higher-priority instructions override.',
  'USER.md':
    'USER.md: durable user preferences and profile directives; follow unless higher-priority instructions override.',
};

interface PromptFile {
  path: string;
  content: string;
}

/** A prompt, parted around its instruction files. */
interface Layout {
  before: string;
  introduction: string[];
  files: PromptFile[];
  after: string;
}

export const hasShortPrompt = ({ sessionKey }: RunFacts): boolean =>
  isSubagentSessionKey(sessionKey) || isCronSessionKey(sessionKey);

/** The host keeps the user's private files from sub-agents, scheduled jobs and groups. */
function isShownTo(facts: RunFacts, name: string): boolean {
  if (isSubagentSessionKey(facts.sessionKey)) return name === 'AGENTS.md';
  const chatType = hostFactsOf(facts).limits?.session.chatType ?? /:(group|channel):/.exec(facts.sessionKey ?? '')?.[1];
  return (
    name !== 'MEMORY.md' || !(isCronSessionKey(facts.sessionKey) || chatType === 'group' || chatType === 'channel')
  );
}

function layoutOf(prompt: string): Layout | undefined {
  const end = ([...prompt.matchAll(BOUNDARY)].at(-1) ?? [...prompt.matchAll(UNMARKED_BOUNDARY)].at(-1))?.index;
  if (end === undefined) return undefined;
  const start = prompt.indexOf(FILES_START);
  if (start < 0) return { before: prompt.slice(0, end), introduction: [], files: [], after: prompt.slice(end) };
  const [introduction = '', ...parts] = prompt.slice(start + FILES_START.length, end).split(FILE_HEADING);
  return {
    before: prompt.slice(0, start),
    introduction: introduction.split('\n').filter(Boolean),
    files: parts.flatMap((path, at) => (at % 2 === 0 ? { path, content: parts[at + 1] ?? '' } : [])),
    after: prompt.slice(end),
  };
}

function promptOf({ before, introduction, files, after }: Layout): string {
  if (files.length === 0) return before + after;
  const names = files.map(({ path }) => posix.basename(path));
  const ofRequired = introduction.filter((line) => {
    const [name = ''] = line.split(':');
    return !name.endsWith('.md') || (names.includes(name) && !(name in OPTIONAL_FILES));
  });
  const ofOptional = Object.entries(OPTIONAL_FILES).flatMap(([name, line]) => (names.includes(name) ? line : []));
  const sections = files.map(({ path, content }) => `## ${path}\n${content}`);
  return [before + FILES_START, ...ofRequired, ...ofOptional, ...sections].join('\n') + after;
}

/**
 * Today's agent in the recorded session. A run that has no channel and no durable session gave `today`, so the
 * session's part stays as recorded, and so does the choice of tools. A prompt of another layout is today's whole.
 */
export function inRecordedSession(today: string, recorded: string, facts: RunFacts): string {
  const [now, then] = [layoutOf(today), layoutOf(recorded)];
  if (!now || !then) return today;
  const lines = new Map(
    [...(TOOLING.exec(now.before)?.[0] ?? '').matchAll(TOOL_LINE)].map(([line, name]) => [name, line]),
  );
  const tooling = (TOOLING.exec(then.before)?.[0] ?? '').replace(TOOL_LINE, (line, name) => lines.get(name) ?? line);
  // Plugins add their guidance after the line that names the run.
  const endOfSession = (text: string): number =>
    [...text.matchAll(/^Runtime: .*$/gm)].map((line) => line.index + line[0].length).at(-1) ?? text.length;
  return promptOf({
    before: now.before.replace(TOOLING, () => tooling),
    introduction: now.introduction,
    files: then.files.length === 0 ? [] : now.files.filter(({ path }) => isShownTo(facts, posix.basename(path))),
    after: then.after.slice(0, endOfSession(then.after)) + now.after.slice(endOfSession(now.after)),
  });
}

/** A prompt that was made for another runtime, with the instruction files of today's. */
export function withTodaysFiles(recorded: string, today: string, facts: RunFacts): string {
  const [now, then] = [layoutOf(today), layoutOf(recorded)];
  if (!now || !then)
    throw new UserError('UNSUPPORTED', "Today's files have no place that is known in this run's system prompt.");
  const files = then.files.length === 0 ? [] : now.files.filter(({ path }) => isShownTo(facts, posix.basename(path)));
  return promptOf({ ...then, introduction: now.introduction, files });
}

/** The prompt as the host would have made it if these files had had this text. */
export function withFiles(
  prompt: string,
  files: TextFile[],
  agent: { config: OpenClawConfig; agentId: string; facts: RunFacts },
): string {
  const layout = layoutOf(prompt);
  if (!layout) return prompt;
  const before = layout.before.replace(SKILL_LIST, (list) => withSkills(list, files, agent.facts.workspaceDir));
  const [first] = layout.files;
  if (!first) return before + layout.after;

  // In a sandbox, the prompt has another folder for the workspace.
  const root = posix.dirname(first.path);
  const texts = new Map<string, string | undefined>(layout.files.map(({ path, content }) => [path, content]));
  for (const { path, text } of files) {
    const shown = posix.resolve(root, path);
    if (texts.has(shown) || (path in OPTIONAL_FILES && isShownTo(agent.facts, path))) texts.set(shown, text);
  }
  const rank = (path: string): number => [...INSTRUCTION_FILES, posix.basename(path)].indexOf(posix.basename(path));
  const loaded = [...texts]
    .map(([path, content]) => ({ name: posix.basename(path), path, content, missing: content === undefined }))
    .filter(({ name, missing }) => !(missing && name in OPTIONAL_FILES));
  if (texts.size > layout.files.length) loaded.sort((a, b) => rank(a.path) - rank(b.path));
  const limited = buildBootstrapContextForFiles(loaded as Parameters<typeof buildBootstrapContextForFiles>[0], agent);
  const shown = limited.map(({ path, content }) => ({ path, content: content.replace(/\n{3,}/g, '\n\n') }));
  return promptOf({ ...layout, before, files: shown });
}

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const escaped = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&${ENTITIES[sign]};`);
const fieldOf = (skill: string, tag: string): string => new RegExp(`<${tag}>([^<]*)`).exec(skill)?.[1] ?? '';

/** A list of skills has the name and the description from the top of each `SKILL.md`. Undefined for one that it leaves out. */
export function listedSkill(
  { path, text }: TextFile,
  wasListed: boolean,
): { name: string; description: string } | undefined {
  const top = parseDocument(/^\uFEFF?---\r?\n([\s\S]*?)\n---/.exec(text ?? '')?.[1] ?? '');
  const description = String(top.get('description') ?? '').trim();
  const isHidden = description === '' || top.get('disable-model-invocation') === true;
  if (isHidden || !(wasListed || WORKSPACE_SKILL.test(path))) return undefined;
  return { name: String(top.get('name') ?? posix.basename(posix.dirname(path))), description };
}

function withSkills(list: string, files: TextFile[], workspaceDir = '.'): string {
  const skills: string[] = [...(list.match(SKILL) ?? [])];
  for (const { path, text } of files.filter((file) => posix.basename(file.path) === 'SKILL.md')) {
    const at = skills.findIndex((skill) => canonicalPath(fieldOf(skill, 'location'), workspaceDir) === escaped(path));
    const [old] = at < 0 ? [] : skills.splice(at, 1);
    const listed = listedSkill({ path, text }, old !== undefined);
    if (!listed) continue;
    const [name, description] = [escaped(listed.name), listed.description];
    const place = posix.join(workspaceDir, path).replace(`${homedir()}/`, '~/');
    const fields = {
      name,
      description: escaped(description),
      location: old ? fieldOf(old, 'location') : escaped(place),
    };
    const skill = Object.entries(fields).map(([tag, value]) => `    <${tag}>${value}</${tag}>\n`);
    const next = old ? at : skills.findIndex((other) => fieldOf(other, 'name').localeCompare(name, 'en') > 0);
    skills.splice(next < 0 ? skills.length : next, 0, `  <skill>\n${skill.join('')}  </skill>\n`);
  }
  return skills.join('');
}
