/** What a call to each of OpenClaw's own tools does. */
import { isRecord, type JsonObject, recordOf, stringOf, toJson } from '../model/json.ts';
import { canonicalArgs, canonicalPath } from '../model/openclaw-tools.ts';
import { wordSet } from '../util/words.ts';
import { CLAUDE_CODE_TOOLS } from './claude-code-calls.ts';
import type { DescribeCall } from './contract.ts';
import { anyEffect, catalogue, type Describer, independent, shell, webPage } from './describers.ts';
import { ANYTHING, FILES, NOTHING, OUTSIDE, type Scope } from './effects.ts';
import { memoryGet, memorySearch } from './openclaw-memory.ts';
import { guessTraits } from './unknown-tools.ts';

const PATCH_TARGET = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** Well below the size from which `read` gives a file in pages. */
const WHOLE_READ = { characters: 12_000, lines: 2000 };

const fitsOnePage = (text: string, limit: number): boolean =>
  text !== '' && text.length <= WHOLE_READ.characters && text.split('\n').length <= Math.min(limit, WHOLE_READ.lines);

/** Undefined unless each of the replacements fits in exactly one place. */
function editedText(text: string, args: JsonObject): string | undefined {
  let edited = text;
  for (const edit of Array.isArray(args.edits) ? args.edits : [args]) {
    if (!isRecord(edit)) return undefined;
    const [from, to] = [edit.oldText ?? edit.old_string, edit.newText ?? edit.new_string];
    if (typeof from !== 'string' || typeof to !== 'string') return undefined;
    const at = edited.indexOf(from);
    if (at < 0 || at !== edited.lastIndexOf(from)) return undefined;
    edited = edited.slice(0, at) + to + edited.slice(at + from.length);
  }
  return edited;
}

/** The wiki's tools bring the vault up to date before they read it, so none can be allowed as a look-up. */
const wiki: Describer = () => ({ kind: 'lookup', reads: OUTSIDE, writes: NOTHING, topics: ['wiki'] });

/** A tool with several actions, none of which a fork may really run. */
function byAction(topic: string, reading: string, acknowledged: string): Describer {
  const [reads, acknowledges] = [wordSet(reading), wordSet(acknowledged)];
  return ({ action = 'send' }) => {
    const operation = typeof action === 'string' ? action : '';
    const about = { topics: [topic], operation, reads: OUTSIDE };
    if (reads.has(operation)) return { ...about, kind: 'lookup', writes: NOTHING };
    return acknowledges.has(operation)
      ? { ...about, kind: 'effect', writes: OUTSIDE, dryRunWrites: OUTSIDE }
      : { ...about, kind: 'effect', writes: ANYTHING };
  };
}

const message = byAction(
  'message',
  `read search reactions permissions list-pins thread-list sticker-search member-info role-info emoji-list channel-info
  channel-list voice-status event-list`,
  'send sendAttachment sendWithEffect broadcast reply thread-reply react edit unsend delete pin unpin poll sticker',
);
const scheduler = byAction('job', 'get list runs status', 'add update remove run wake');

const TOOLS = new Map<string, Describer>(
  Object.entries<Describer>({
    ...CLAUDE_CODE_TOOLS,
    read: ({ path, offset = 1, limit = WHOLE_READ.lines, ...others }, filesAt) => ({
      kind: 'file',
      reads: filesAt(path),
      writes: NOTHING,
      resultFor: (text) =>
        offset === 1 && Object.keys(others).length === 0 && fitsOnePage(text, Number(limit)) ? text : undefined,
    }),
    ls: ({ path }, filesAt) => ({ kind: 'file', reads: filesAt(path), writes: NOTHING }),
    write: ({ path, content }, filesAt) => ({
      kind: 'file',
      reads: NOTHING,
      writes: filesAt(path),
      textAfter: () => stringOf(content),
    }),
    edit: (args, filesAt) => ({
      kind: 'file',
      reads: filesAt(args.path),
      writes: filesAt(args.path),
      textAfter: (before) => (before === undefined ? undefined : editedText(before, args)),
    }),
    apply_patch: (args, filesAt) => {
      const patch = args.input ?? args.patch;
      const targets = (typeof patch === 'string' ? patch : toJson(args)).matchAll(PATCH_TARGET);
      const files = filesAt(...targets.map(([, path = '']) => path.trim()));
      return { kind: 'file', reads: files, writes: files };
    },
    exec: shell,
    bash: shell,
    process: ({ action }) => ({
      kind: 'shell',
      needsProcess: true,
      ...(['list', 'log', 'poll'].includes(String(action))
        ? { reads: FILES, writes: NOTHING }
        : { reads: ANYTHING, writes: ANYTHING }),
    }),
    // These three are Codex's.
    write_stdin: () => ({ kind: 'shell', needsProcess: true, reads: ANYTHING, writes: ANYTHING }),
    spawn_agent: (...call) => ({ ...anyEffect(...call), topics: ['agent'], delegates: true, captions: ['task_name'] }),
    wait_agent: (...call) => ({ ...anyEffect(...call), awaitsDelegate: true, captions: ['timeout_ms'] }),
    tool_search: catalogue,
    tool_describe: catalogue,
    web_search: independent,
    x_search: independent,
    web_fetch: webPage,
    browser: anyEffect,
    message,
    cron: scheduler,
    automations: scheduler,
    sessions_spawn: () => ({
      kind: 'effect',
      reads: ANYTHING,
      writes: ANYTHING,
      topics: ['agent', 'session', 'subagent'],
      delegates: true,
      captions: ['label', 'taskName'],
    }),
    agents_wait: (...call) => ({ ...anyEffect(...call), awaitsDelegate: true, captions: ['timeoutSeconds'] }),
    sessions_yield: () => ({ kind: 'effect', reads: NOTHING, writes: NOTHING, dryRunWrites: NOTHING, endsTurn: true }),
    // Its result is the other agent's reply.
    sessions_send: anyEffect,
    code_execution: anyEffect,
    tool_search_code: anyEffect,
    wiki_get: wiki,
    wiki_search: wiki,
    wiki_status: wiki,
    wiki_lint: anyEffect,
    wiki_apply: anyEffect,
    // These read the real workspace and not the fork's files, so neither can be allowed as a look-up.
    memory_search: (args, filesAt) => ({
      kind: 'lookup',
      reads: filesAt('MEMORY.md', 'USER.md', 'memory'),
      writes: NOTHING,
      resultFrom: memorySearch(args),
    }),
    memory_get: (args, filesAt) => ({
      kind: 'lookup',
      reads: filesAt(args.path),
      writes: NOTHING,
      resultFrom: memoryGet(args),
    }),
  }),
);

export const describeOpenClawCall: DescribeCall = (toolName, given, workspaceDir) => {
  const args = canonicalArgs(toolName, given, workspaceDir);
  const fields = recordOf(args);
  const canonical = (path: string): string => canonicalPath(path, workspaceDir);
  const filesAt = (...paths: unknown[]): Scope => {
    const files = paths.filter((path) => typeof path === 'string').map(canonical);
    return files.length > 0 ? { files, outside: false } : FILES;
  };
  return {
    toolName,
    args,
    ...(TOOLS.get(toolName)?.(fields, filesAt, workspaceDir) ?? guessTraits(toolName, fields, canonical)),
  };
};
