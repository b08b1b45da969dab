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

/** The workspace's files stand under this heading, each under its path, up to the next marker. */
const FILES_HEADING = /^# (Dynamic )?Project Context$/;
const FULL_PATH_HEADING = /^## ((?:[/~]|[A-Za-z]:[\\/]).*\.\w+)$/;
const FILE_NAME_HEADING = /^## (\S+\.md)$/;
const MARKER = /^<!-- \/?openclaw[_:].*-->$/i;

/** The lines from `start` up to `end`: a workspace file's text, or what stands under one of the host's own headings. */
export interface PromptPart {
  start: number;
  end: number;
  path?: string;
  heading?: string;
}

/** The parts that can be edited one by one. The markers and the files' headings, which the host needs, lie in none. */
export function partsOfPrompt(lines: readonly string[]): PromptPart[] {
  const parts: PromptPart[] = [];
  const begin = (start: number, name: Pick<PromptPart, 'path' | 'heading'> = {}): PromptPart => {
    const part = { start, end: start, ...name };
    parts.push(part);
    return part;
  };
  // Beside full paths, a heading such as "## MEMORY.md" is one that a file has of its own.
  const fileHeading = lines.some((line) => FULL_PATH_HEADING.test(line)) ? FULL_PATH_HEADING : FILE_NAME_HEADING;
  // A command-line runtime is handed the prompt without its markers.
  const endsFiles = (line: string): boolean => line.startsWith('## ') && AFTER_FILES.test(line.slice('## '.length));
  const hasMarkers = lines.some((line) => MARKER.test(line));
  let open: PromptPart | undefined;
  let amongFiles = false;
  for (const [at, line] of lines.entries()) {
    const path = amongFiles ? fileHeading.exec(line)?.[1] : undefined;
    if (MARKER.test(line)) {
      open = undefined;
      amongFiles = false;
    } else if (path !== undefined) {
      open = begin(at + 1, { path });
    } else {
      if (!hasMarkers && endsFiles(line)) [open, amongFiles] = [undefined, false];
      amongFiles ||= FILES_HEADING.test(line);
      const heading = /^#{1,6} +(\S.*)/s.exec(line)?.[1]?.trim();
      if (heading !== undefined && open?.path === undefined) open = begin(at, { heading });
      open ??= begin(at);
      open.end = at + 1;
    }
  }
  return parts;
}

/** The tools that the prompt's Tooling section lists first, which are those whose schemas the model is sent. */
export function toolsListedIn(prompt: string): Set<string> {
  const list = /^## Tooling\n(?:[^-#\n].*\n){0,5}((?:- .*\n)+)/m.exec(prompt)?.[1] ?? '';
  return new Set([...list.matchAll(/^- ([\w.-]+)/gm)].map(([, name = '']) => name));
}

/** The entries of the prompt's list of skills, by name. */
export function skillsListedIn(prompt: string): Map<string, string> {
  const list = prompt.split('<available_skills>\n')[1]?.split('</available_skills>')[0] ?? '';
  const entries = list.split('<skill>').slice(1);
  return new Map(entries.map((entry) => [/<name>([^<]*)/.exec(entry)?.[1] ?? '', entry.trim()]));
}

/** The second form stands where there is little room. */
const CUT_MARKER =
  /^…\(truncated (.{1,200}): kept ([\d+]+(?:policy [\d+]+)?) chars of (\d+)\)…$|\[…truncated (\d+\+\d+)\/(\d+)\]/gm;

const MAX_CUT_FILES = 10;

export interface CutFile {
  name: string;
  /** In characters. */
  kept: number;
  size: number;
}

/** The workspace's files whose middle the host left out of this prompt. */
export function filesCutIn(prompt: string): CutFile[] {
  return [...prompt.matchAll(CUT_MARKER).take(MAX_CUT_FILES)].map(
    ({ 1: name, 2: kept, 3: size, 4: keptToo, 5: sizeToo, index }) => ({
      name: name ?? sectionsOf(prompt.slice(0, index)).at(-1)?.title ?? '',
      kept: ((kept ?? keptToo)?.match(/\d+/g) ?? []).reduce((sum, part) => sum + Number(part), 0),
      size: Number(size ?? sizeToo),
    }),
  );
}

/** With Tool Search on, the prompt lists each hidden tool as `- name (source): description`. */
export function withListedDescriptions(
  prompt: string,
  tools: readonly { name: string; description: string }[],
): string {
  return tools.reduce((text, { name, description }) => {
    const line = new RegExp(`^(- ${RegExp.escape(name)} \\([^)\\n]*\\): ).*$`, 'm');
    return text.replace(line, (_, start: string) => start + description.replaceAll(/\s+/g, ' '));
  }, prompt);
}
