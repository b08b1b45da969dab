import { type Command, parse, type Redirect, type SyntaxNode } from 'unbash';
import { ANYTHING, type Effects, FILES, NOTHING, OUTSIDE, unionOf } from './effects.ts';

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

/** Where builds and installs usually write. Snapshots mostly leave these out, and so show no change in them. */
export const BUILT_FOLDERS: readonly string[] = ['.venv', 'build', 'dist', 'node_modules', 'out', 'target', 'vendor'];

function effectsOfProgram({ name, suffix }: Command): Effects {
  if (!name) return { reads: NOTHING, writes: NOTHING };
  const line = [name, ...suffix].flatMap((part) => (part.type === 'Word' ? part.value : [])).join(' ');
  if (FETCHING_COMMAND.test(line)) return { reads: OUTSIDE, writes: NOTHING };
  if (REPORTING_COMMAND.test(line)) return { reads: FILES, writes: NOTHING };
  if (BUILDING_COMMAND.test(line)) return { reads: FILES, writes: { ...FILES, files: ['.', ...BUILT_FOLDERS] } };
  return REMOTE_COMMAND.test(line) ? { reads: ANYTHING, writes: ANYTHING } : { reads: FILES, writes: FILES };
}

function effectsOfRedirect({ operator, target }: Redirect): Effects {
  if (!operator.includes('>')) return { reads: FILES, writes: NOTHING };
  const isStream = operator === '>&' && /^(?:\d+|-)$/.test(target?.value ?? '');
  const isDevice = /^\/dev\/(?:null|stdout|stderr)$/.test(target?.value ?? '');
  return { reads: NOTHING, writes: isStream || isDevice ? NOTHING : FILES };
}

/** What a shell command reads and writes, judged by every program and redirection in it, nested ones too. */
export function effectsOfCommand(command: string): Effects {
  const found: Effects[] = [];
  // The parser makes nested nodes only when they are read, and serializing is its way to read them all.
  JSON.stringify(parse(command), (_, node: SyntaxNode | undefined) => {
    if (node?.type === 'Command') found.push(effectsOfProgram(node));
    if (node?.type === 'Redirect') found.push(effectsOfRedirect(node));
    if (node?.type === 'Script' && node.errors?.length) {
      const scope = REMOTE_COMMAND.test(command) ? ANYTHING : FILES;
      found.push({ reads: scope, writes: scope });
    }
    return node;
  });
  return unionOf(found);
}
