/** How OpenClaw lays out its system prompt. */

export interface PromptSection {
  title: string;
  /** With its heading. */
  text: string;
}

const HEADING = /^#{1,2} (\S.*)$/gm;
const FILE_HEADING = /^(?:\S*|(?:\/|[A-Za-z]:\\).*)\.md$/i;
/** The host's own sections that can follow the workspace's files. */
const AFTER_FILES =
  /^(?:Temporal Context|Silent Replies|Heartbeats|Runtime|Dynamic Project Context|Group Chat Context|Subagent Context)$/;
const END_OF_FILES = '<!-- OPENCLAW_CACHE_BOUNDARY -->';
const MAX_TITLE_LENGTH = 80;

/** Splits a prompt at its headings. A workspace file is one section under its name, whatever headings it has itself. */
export function sectionsOf(prompt: string): PromptSection[] {
  const starts = [{ title: 'Opening', at: 0 }];
  const endOfFiles = prompt.indexOf(END_OF_FILES);
  let fileStart: number | undefined;
  for (const { 1: heading = '', index: at } of prompt.matchAll(HEADING)) {
    const isFile = FILE_HEADING.test(heading);
    const leftFiles =
      AFTER_FILES.test(heading) || (fileStart !== undefined && fileStart < endOfFiles && endOfFiles < at);
    if (fileStart !== undefined && !isFile && !leftFiles) continue;
    fileStart = isFile ? at : undefined;
    const title = isFile ? (heading.split(/[/\\]/).at(-1) ?? heading) : heading;
    starts.push({ title: title.slice(0, MAX_TITLE_LENGTH), at });
  }
  return starts
    .map(({ title, at }, index) => ({ title, text: prompt.slice(at, starts[index + 1]?.at) }))
    .filter(({ text }) => text !== '');
}

/** The tools that the prompt's Tooling section lists first, which are those whose schemas the model is sent. */
export function toolsListedIn(prompt: string): Set<string> {
  const list = /^## Tooling\n(?:[^-#\n].*\n){0,5}((?:- .*\n)+)/m.exec(prompt)?.[1] ?? '';
  return new Set([...list.matchAll(/^- ([\w.-]+)/gm)].map(([, name = '']) => name));
}
