import { posix } from 'node:path';
import { isRecord, toJson } from '../../model/json.ts';
import { canonicalPath, pathsInPatch } from '../../model/openclaw-tools.ts';

/** A part of the world. The path `.` stands for any file. */
export interface Scope {
  files: readonly string[];
  /** All that is not a file of the workspace: databases, services, the network. */
  outside: boolean;
}

/** What a call's result may depend on, and what the call may change. Where its name and arguments do not tell, anything. */
export interface Effects {
  reads: Scope;
  writes: Scope;
}

export const NOTHING: Scope = { files: [], outside: false };
const FILES: Scope = { files: ['.'], outside: false };
const OUTSIDE: Scope = { files: [], outside: true };
const ANYTHING: Scope = { files: ['.'], outside: true };

export const isEmpty = (scope: Scope): boolean => scope.files.length === 0 && !scope.outside;

const contains = (folder: string, path: string): boolean =>
  folder === '.' || folder === path || path.startsWith(`${folder}/`);

export function overlap(a: Scope, b: Scope): boolean {
  return (a.outside && b.outside) || a.files.some((x) => b.files.some((y) => contains(x, y) || contains(y, x)));
}

export function unionOf(all: readonly Effects[]): Effects {
  const join = (scopes: Scope[]): Scope => ({
    files: [...new Set(scopes.flatMap((scope) => scope.files))],
    outside: scopes.some((scope) => scope.outside),
  });
  return { reads: join(all.map((each) => each.reads)), writes: join(all.map((each) => each.writes)) };
}

/** Programs that only report on files, test runners among them. */
const REPORTING_COMMAND = new RegExp(
  `^(?:${[
    'cat|cd|cut|date|diff|du|echo|file|grep|head|jq|ls|nl|printf|pwd|rg|sleep|stat|tail|tr|tree|true|uniq|wc|which',
    'sort(?!.* -(?:[a-zA-Z]*o|-output))|sed(?!.* -(?:[a-zA-Z]*i|-in-place))|find(?!.* -(?:delete|exec|fls|fprint|ok))',
    'git (?:blame|diff|grep|log|ls-files|rev-parse|show|status)',
    '(?:npm|pnpm|yarn|bun)(?: run)? test|(?:cargo|go|make) test|node --test|(?:python3? -m )?pytest',
  ].join('|')})(?: |$)`,
);
const BUILDING_COMMAND = new RegExp(
  `^(?:${[
    '(?:npm|pnpm|yarn|bun) (?:add|ci|i|install|remove|uninstall|update|(?:run )?(?:build|clean|compile)\\S*)',
    '(?:python3? -m |uv )?pip3? (?:un)?install|(?:bundle|composer|poetry|uv) (?:add|install|sync)',
    '(?:npx )?(?:tsc|webpack|(?:next|vite) build)|(?:cargo|dotnet|go) build|cmake|gradle|make|mvn',
  ].join('|')})(?: |$)`,
);
/** Where builds and installs usually write. Snapshots mostly leave these out, and so show no change in them. */
export const BUILT_FOLDERS: readonly string[] = ['.venv', 'build', 'dist', 'node_modules', 'out', 'target', 'vendor'];
const REMOTE_COMMAND =
  /(?:^|[\s(`/])(?:aws|az|curl|docker|gcloud|gh|kubectl|mysql|nc|openclaw|psql|redis-cli|rsync|scp|ssh|systemctl|wget|git (?:clone|fetch|pull|push))(?: |$)/;
const FETCHING_COMMAND =
  /^curl (?!.*(?:@|(?<= |^curl )-(?:[a-zA-Z]*[dFTXoO]|-(?:data|form|json|output|request|upload))))/;
const HARMLESS_REDIRECTION = /\d?>(?:&\d|\s*\/dev\/null)/g;

function effectsOfCommand(command: string): Effects {
  const parts = command.replace(HARMLESS_REDIRECTION, '').split(/[;&|\n]+/);
  return unionOf(
    parts
      .map((part) => part.trim())
      .filter(Boolean)
      .map((part): Effects => {
        const isPlain = !/[>`]|\$\(/.test(part);
        if (isPlain && FETCHING_COMMAND.test(part)) return { reads: OUTSIDE, writes: NOTHING };
        if (isPlain && REPORTING_COMMAND.test(part)) return { reads: FILES, writes: NOTHING };
        if (BUILDING_COMMAND.test(part)) return { reads: FILES, writes: { ...FILES, files: ['.', ...BUILT_FOLDERS] } };
        return REMOTE_COMMAND.test(part) ? { reads: ANYTHING, writes: ANYTHING } : { reads: FILES, writes: FILES };
      }),
  );
}

/** What these answer does not depend on anything that an agent does. */
const INDEPENDENT_TOOLS = new Set(['tool_search', 'tool_describe', 'web_search', 'x_search']);
const READING_VERBS = new Set(
  'calculate check count describe fetch find get inspect list lookup read search show status view'.split(' '),
);
const WRITING_VERBS = new Set(
  'add book cancel create delete insert mark post put remove replace save send set update write'.split(' '),
);
const READING_QUERY = /^\s*(?:select|show|explain|describe)\b[^;]*;?\s*$/i;

/** A plugin's tool says nothing of its effects, so its name and its query have to. */
function onlyReads(toolName: string, query: unknown): boolean {
  const words = toolName.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  if (words.some((word) => WRITING_VERBS.has(word))) return false;
  return words.some((word) => READING_VERBS.has(word)) || (typeof query === 'string' && READING_QUERY.test(query));
}

const FILE_NAME = /^[^\s:]{1,255}\.[a-z]\w{0,7}$/i;

/** Takes arguments in their canonical spelling. */
export function effectsOf(toolName: string, args: unknown, workspaceDir: string | undefined): Effects {
  const given = isRecord(args) ? args : {};
  const inFiles = (paths: string[]): Scope => ({
    files: paths.length > 0 ? paths.map((path) => canonicalPath(path, workspaceDir)) : ['.'],
    outside: false,
  });
  const file = inFiles(typeof given.path === 'string' ? [given.path] : []);
  if (toolName === 'read' || toolName === 'ls') return { reads: file, writes: NOTHING };
  if (toolName === 'write') return { reads: NOTHING, writes: file };
  if (toolName === 'edit') return { reads: file, writes: file };
  if (toolName === 'apply_patch') {
    const files = inFiles(pathsInPatch(typeof given.input === 'string' ? given.input : toJson(given)));
    return { reads: files, writes: files };
  }
  if (typeof given.command === 'string' && ['exec', 'bash'].includes(toolName)) return effectsOfCommand(given.command);
  if (toolName === 'process' && ['list', 'log', 'poll'].includes(String(given.action))) {
    return { reads: FILES, writes: NOTHING };
  }
  if (INDEPENDENT_TOOLS.has(toolName)) return { reads: NOTHING, writes: NOTHING };
  if (toolName.startsWith('memory_') && onlyReads(toolName, undefined)) {
    return { reads: inFiles(['MEMORY.md', 'memory']), writes: NOTHING };
  }
  if (!onlyReads(toolName, given.query ?? given.sql)) return { reads: ANYTHING, writes: ANYTHING };
  const named = Object.values(given).filter(
    (value) => typeof value === 'string' && FILE_NAME.test(posix.basename(value)),
  );
  return {
    reads: { files: named.map((path) => canonicalPath(String(path), workspaceDir)), outside: true },
    writes: NOTHING,
  };
}
