import { type Command, parse, type Redirect, type SyntaxNode } from 'unbash';
import { ANYTHING, type Effects, FILES, isEmpty, NOTHING, OUTSIDE, unionOf } from './effects.ts';

const startingWith = (...commands: string[]): RegExp => new RegExp(`^(?:${commands.join('|')})(?: |$)`, 's');

/** Programs that only report on files, test runners among them. */
const REPORTING_COMMAND = startingWith(
  'cat|cd|cut|date|diff|du|echo|file|grep|head|jq|ls|nl|printf|pwd|rg|sleep|stat|tail|test|\\[|tr|tree|true|uniq|wc|which',
  'sort(?!.* -(?:[a-zA-Z]*o|-output))|sed(?!.* -(?:[a-zA-Z]*i|-in-place))|find(?!.* -(?:delete|exec|fls|fprint|ok))',
  'git (?:blame|diff|grep|log|ls-files|rev-parse|show|status)',
  '(?:npm|pnpm|yarn|bun)(?: run)? test|(?:cargo|go|make) test|node --test|(?:python3? -m )?pytest',
);
const BUILDING_COMMAND = startingWith(
  '(?:npm|pnpm|yarn|bun) (?:add|ci|i|install|remove|uninstall|update|(?:run )?(?:build|clean|compile)\\S*)',
  '(?:python3? -m |uv )?pip3? (?:un)?install|(?:bundle|composer|poetry|uv) (?:add|install|sync)',
  '(?:npx )?(?:tsc|webpack|(?:next|vite) build)|(?:cargo|dotnet|go) build|cmake|gradle|make|mvn',
);
/** Found anywhere in a command, since `sudo`, `xargs` and `sh -c` can stand before it. */
const REMOTE_COMMAND =
  /(?:^|[\s(`/])(?:aws|az|curl|docker|gcloud|gh|kubectl|mysql|nc|openclaw|psql|redis-cli|rsync|scp|ssh|systemctl|wget|git (?:clone|fetch|pull|push))(?: |$)/;
const FETCHING_COMMAND =
  /^curl (?!.*(?:@|(?<= |^curl )-(?:[a-zA-Z]*[dFTXoO]|-(?:data|form|json|output|request|upload))))/s;

/** Programs that change something elsewhere, and print little more than that they did. */
const SENDING_COMMAND = startingWith(
  'git push|mail|sendmail|gh (?:issue|pr) (?:close|comment|create|edit|merge|reopen)',
  'openclaw (?:message send|cron (?:add|edit|rm))|kubectl (?:apply|delete|scale)|systemctl (?:reload|restart|start|stop)',
  'curl (?!(?:.* )?-(?:[a-zA-Z]*[oO]|-output|-remote-name))(?:.* )?(?:-X ?|--request )(?:PUT|PATCH|DELETE)',
  // A POST may as well be a query, so its address has to say that it is none.
  'curl (?!(?:.* )?-(?:[a-zA-Z]*[oO]|-output|-remote-name))(?=(?:.* )?-(?:X ?POST|d|F|-data|-form|-json))' +
    '(?:.* )?https?://\\S*(?:hook|notify|send|postMessage)\\S*',
);
const INERT_COMMAND = startingWith('cd|echo|printf|true');

/** Where builds and installs usually write. Snapshots mostly leave these out, and so show no change in them. */
export const BUILT_FOLDERS: readonly string[] = ['.venv', 'build', 'dist', 'node_modules', 'out', 'target', 'vendor'];

const lineOf = ({ name, suffix }: Command): string =>
  name ? [name, ...suffix].flatMap((part) => (part.type === 'Word' ? part.value : [])).join(' ') : '';

function effectsOfProgram(program: Command): Effects {
  const line = lineOf(program);
  if (line === '') return { reads: NOTHING, writes: NOTHING };
  if (FETCHING_COMMAND.test(line)) return { reads: OUTSIDE, writes: NOTHING };
  if (REPORTING_COMMAND.test(line)) return { reads: FILES, writes: NOTHING };
  if (BUILDING_COMMAND.test(line)) return { reads: FILES, writes: { ...FILES, files: ['.', ...BUILT_FOLDERS] } };
  return REMOTE_COMMAND.test(line) || SENDING_COMMAND.test(line)
    ? { reads: ANYTHING, writes: ANYTHING }
    : { reads: FILES, writes: FILES };
}

function effectsOfRedirect({ operator, target }: Redirect): Effects {
  if (!operator.includes('>')) return { reads: FILES, writes: NOTHING };
  const isStream = operator === '>&' && /^(?:\d+|-)$/.test(target?.value ?? '');
  const isDevice = /^\/dev\/(?:null|stdout|stderr)$/.test(target?.value ?? '');
  return { reads: NOTHING, writes: isStream || isDevice ? NOTHING : FILES };
}

function nodesOf(command: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  // The parser makes nested nodes only when they are read, and serializing is its way to read them all.
  JSON.stringify(parse(command), (_, node: SyntaxNode | undefined) => {
    if (node?.type) nodes.push(node);
    return node;
  });
  return nodes;
}

const isMalformed = (node: SyntaxNode): boolean => node.type === 'Script' && Boolean(node.errors?.length);

/** What a shell command reads and writes, judged by every program and redirection in it, nested ones too. */
export function effectsOfCommand(command: string): Effects {
  const scope = REMOTE_COMMAND.test(command) ? ANYTHING : FILES;
  return unionOf(
    nodesOf(command).flatMap((node) => {
      if (node.type === 'Command') return effectsOfProgram(node);
      if (node.type === 'Redirect') return effectsOfRedirect(node);
      return isMalformed(node) ? { reads: scope, writes: scope } : [];
    }),
  );
}

/** Whether all that a command does is to send something, so that a dry run leaves nothing else undone. */
export function onlySends(command: string): boolean {
  return nodesOf(command).every((node) => {
    if (node.type === 'Command') return SENDING_COMMAND.test(lineOf(node)) || INERT_COMMAND.test(lineOf(node));
    return node.type === 'Redirect' ? isEmpty(effectsOfRedirect(node).writes) : !isMalformed(node);
  });
}
