/** Claude Code's `Bash`, `Glob` and `Grep`, as confined commands in a fork's private copy, and in the program's own words. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { LimitError } from '../../../../src/model/limit.ts';
import { wordsOf } from '../../../../src/workspace/confinement/command-words.ts';
import { copyInFor } from '../../../../src/workspace/confinement/copy-in.ts';
import { quoted } from '../../../../src/workspace/confinement/launch-script.ts';
import { writeLauncher } from '../../../../src/workspace/confinement/launcher.ts';
import { limitMetBy } from '../../../../src/workspace/confinement/limit-signs.ts';
import { launch } from '../../../../src/workspace/confinement/spawn.ts';
import { spellingsOf } from '../../../../src/workspace/copies/paths.ts';
import { isWithin } from '../../../../src/workspace/snapshots/private-paths.ts';
import { PROGRAM } from '../../model/claude-code/program.ts';
import {
  failure,
  findFile,
  type NativeSession,
  type NativeTool,
  notPossible,
  sizeInWords,
  whereWeAre,
  wholePath,
  writeFound,
} from './native-call.ts';

const TIMEOUT_MS = { usual: 120_000, max: 600_000 };
const MAX_OUTPUT_LENGTH = 4 * 1024 * 1024;
/** The program saves a longer output to a file, and shows its start. */
const MAX_SHOWN_LENGTH = 30_000;
const PREVIEW_LENGTH = 2000;
/** Of a failed command's output, the program keeps this much at either end. */
const ERROR_END_LENGTH = 5000;
const MAX_GLOB_FILES = 100;
const MAX_GREP_LINES = 250;
/** These exit with 1 to say "no", which the program takes for no failure. */
const ANSWERING = new Set(['grep', 'rg', 'find', 'diff', 'test', '[']);
const NOT_FOUND_EXIT = 127;

/** Runs a script in the session's folder, with the shell that the program would pick. */
async function run({ view, cwd, signal }: NativeSession, script: string, timeoutMs: number) {
  const isUsable = ['bash', 'zsh'].includes(basename(view.shell)) || !existsSync('/bin/bash');
  const shell = isUsable ? view.shell : '/bin/bash';
  const launcher = await writeLauncher({ ...view, shell }, { command: `exec 2>&1; ${script}`, cwd });
  const { exitCode, output } = await launch(launcher, { timeoutMs, signal, maxOutputLength: MAX_OUTPUT_LENGTH });
  if (exitCode === null) {
    const message = `Claude Code would let this command go on in the background after ${timeoutMs / 1000} s, and a fork cannot.`;
    throw new LimitError({ name: 'time', message });
  }
  if (output.length === MAX_OUTPUT_LENGTH) throw notPossible('keep an output of over 4 MiB');
  return { exitCode, output };
}

export const isInRoot = (folder: string, root: string): boolean =>
  spellingsOf(root).some((each) => isWithin(folder, each));

export const bash: NativeTool = async ({ command: given, timeout, run_in_background }, session) => {
  // OpenClaw starts the program with this rule.
  if (run_in_background === true) return failure('Permission to use Bash with run_in_background:true has been denied.');
  const { view, root, cwd, signal } = session;
  const command = String(given);
  await copyInFor(view, command, cwd, signal);
  const mark = randomUUID();
  const script = `eval ${quoted(command)} && printf '${mark}%s${mark}' "$(pwd -P)"`;
  const { exitCode, output: marked } = await run(
    session,
    script,
    Math.min(Number(timeout) || TIMEOUT_MS.usual, TIMEOUT_MS.max),
  );
  const [before = '', endedIn = cwd, after = ''] = marked.split(mark);
  const output = (before + after).replace(/^(\s*\n)+/, '').trimEnd();
  const hit = await limitMetBy(view, { command, cwd, output: output.slice(-MAX_SHOWN_LENGTH), exitCode });
  if (hit) throw new LimitError(hit);

  const isAnswer = exitCode === 1 && ANSWERING.has(wordsOf(command, cwd).programs.at(-1)?.name ?? '');
  if (exitCode !== 0 && !isAnswer) return failure(withoutMiddle(`Exit code ${exitCode}\n${output}`.trimEnd()));
  const hasLeft = !isInRoot(endedIn, root);
  session.cwd = hasLeft ? root : endedIn;
  const shown = [await shortened(session, output), hasLeft && `Shell cwd was reset to ${root}`].filter(Boolean);
  return { content: shown.join('\n') || '(Bash completed with no output)', details: { cwd: session.cwd } };
};

function withoutMiddle(text: string): string {
  const leftOut = text.length - 2 * ERROR_END_LENGTH;
  if (leftOut <= 0) return text;
  return `${text.slice(0, ERROR_END_LENGTH)}\n\n... [${leftOut} characters truncated] ...\n\n${text.slice(-ERROR_END_LENGTH)}`;
}

/** The file is in the fork's own home folder, where its later calls find it. */
async function shortened(session: NativeSession, output: string): Promise<string> {
  if (output.length <= MAX_SHOWN_LENGTH) return output;
  const path = join(homedir(), '.claude', 'projects', 'fork', 'tool-results', `${randomUUID().slice(0, 8)}.txt`);
  await writeFound(session, (await findFile(session, path, 'write')).at, `${output}\n`);
  const lineEnd = output.lastIndexOf('\n', PREVIEW_LENGTH - 1);
  const preview = output.slice(0, lineEnd > PREVIEW_LENGTH / 2 ? lineEnd : PREVIEW_LENGTH);
  const saved = `Output too large (${sizeInWords(Buffer.byteLength(output))}). Full output saved to: ${path}`;
  return `<persisted-output>\n${saved}\n\nPreview (first 2KB):\n${preview}\n...\n</persisted-output>`;
}

/** The program searches with the ripgrep that is built into it, which it becomes when it is started under that name. */
async function ripgrep(session: NativeSession, folder: string, words: string[]): Promise<string[] | { error: string }> {
  const script = [
    `found=$(command -v rg || command -v ${PROGRAM})`,
    `(exec -a rg "$found" --version) | grep -q ^ripgrep || exit ${NOT_FOUND_EXIT}`,
    `cd ${quoted(folder)} && exec -a rg "$found" --no-config --hidden ${words.map(quoted).join(' ')}`,
  ];
  const { exitCode, output } = await run(session, script.join('\n'), TIMEOUT_MS.usual);
  if (exitCode === NOT_FOUND_EXIT) throw notPossible("search files without ripgrep (rg) on the gateway's PATH");
  return exitCode > 1 ? { error: output.trim() } : output.split('\n').filter(Boolean);
}

const fromCwd = (line: string, { cwd }: NativeSession): string =>
  line.startsWith(`${cwd}/`) ? line.slice(cwd.length + 1) : line;

export const glob: NativeTool = async ({ pattern, path: given = '.' }, session) => {
  // A whole path as the pattern names the folder too.
  const [, base, rest] = /^(\/[^*?[{]*)\/(.*)$/.exec(String(pattern)) ?? [];
  const folder = wholePath(base ?? given, session);
  const { stats } = await findFile(session, folder, 'list');
  if (!stats?.isDirectory()) {
    return base ? { content: 'No files found' } : failure(`Directory does not exist: ${given}. ${whereWeAre(session)}`);
  }
  const found = await ripgrep(session, folder, [
    '--files',
    '--no-ignore',
    '--sort=modified',
    `--glob=${rest ?? pattern}`,
  ]);
  if ('error' in found) return failure(found.error);
  const files = found.slice(0, MAX_GLOB_FILES).map((file) => fromCwd(join(folder, file), session));
  if (found.length > files.length)
    files.push('(Results are truncated. Consider using a more specific path or pattern.)');
  return { content: files.join('\n') || 'No files found' };
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const grep: NativeTool = async (args, session) => {
  const { pattern, path: given = '.', output_mode: mode, head_limit = MAX_GREP_LINES, offset = 0 } = args;
  const path = wholePath(given, session);
  if (!(await findFile(session, path, 'read')).stats)
    return failure(`Path does not exist: ${given}. ${whereWeAre(session)}`);
  const valued = (flag: string, value: unknown): string[] => (value === undefined ? [] : [flag, String(value)]);
  const ofContent = [
    ...(args['-n'] === false ? [] : ['-n']),
    ...(args['-o'] ? ['-o'] : []),
    ...[...valued('-A', args['-A']), ...valued('-B', args['-B']), ...valued('-C', args.context ?? args['-C'])],
  ];
  const found = await ripgrep(session, session.cwd, [
    ...(mode === 'content' ? ofContent : mode === 'count' ? ['-c', '-H'] : ['-l']),
    mode === 'content' || mode === 'count' ? '--sort=path' : '--sortr=modified',
    ...['--glob=!.git', '--max-columns=500', ...valued('--glob', args.glob), ...valued('--type', args.type)],
    ...(args['-i'] ? ['-i'] : []),
    ...(args.multiline ? ['-U', '--multiline-dotall'] : []),
    ...['-e', String(pattern), '--', path],
  ]);
  if ('error' in found) return failure(found.error);

  const [start, limit] = [Number(offset), Number(head_limit) || found.length];
  const lines = found.slice(start, start + limit).map((line) => fromCwd(line, session));
  const paging = [found.length > start + limit && `limit: ${limit}`, start > 0 && `offset: ${start}`]
    .filter(Boolean)
    .join(', ');
  const text = lines.join('\n');
  if (mode === 'content') {
    const content = (text || 'No matches found') + (paging && `\n\n[Showing results with pagination = ${paging}]`);
    return { content: await shortened(session, content) };
  }
  if (mode !== 'count') {
    return {
      content: text ? `Found ${counted(lines.length, 'file')}${paging && ` ${paging}`}\n${text}` : 'No files found',
    };
  }
  const total = lines.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(':') + 1)), 0);
  const sum = `Found ${total} total occurrence${total === 1 ? '' : 's'} across ${counted(lines.length, 'file')}.`;
  return { content: `${text || 'No matches found'}\n\n${sum}${paging && ` with pagination = ${paging}`}` };
};
