/** Starts the user's Claude Code so that it can do nothing of its own accord, and talks to it in lines of JSON. */

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import { UserError } from '../../../../src/model/errors.ts';
import { isRecord, type JsonObject, parseJson } from '../../../../src/model/json.ts';

/** OpenClaw finds the program on the gateway's PATH too. */
export const PROGRAM = 'claude';

const KILL_AFTER_MS = 2000;
const MAX_STDERR_LENGTH = 2000;

/** OpenClaw keeps these from the program. With them, a fork could use another account or provider than the agent does. */
const WITHHELD = new RegExp(
  `^(${[
    'ANTHROPIC_(API_KEY(_OLD)?|(API|AUTH|OAUTH)_TOKEN|BASE_URL|CUSTOM_HEADERS|UNIX_SOCKET)',
    'CLAUDE_CODE_(API_KEY_FILE_DESCRIPTOR|(OAUTH|PLUGIN|USE)_\\w+|ENTRYPOINT|REMOTE)',
    'CLAUDE_CODE_(AUTO_COMPACT_WINDOW|DISABLE_(1M_CONTEXT|ADAPTIVE_THINKING))',
    'MAX_THINKING_TOKENS|OTEL_\\w+|NODE_OPTIONS|DEBUG',
  ].join('|')})$`,
);

export const isWithheld = (variable: string): boolean => WITHHELD.test(variable);

/** A login that OpenClaw keeps, and hands to the program on a pipe. */
export interface SavedLogin {
  variable: 'CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR' | 'CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR';
  secret: string;
}

export interface Launch {
  /** Any user of the machine can read these, so they never hold a part of the conversation. */
  args: string[];
  cwd: string;
  variables?: Record<string, string>;
  login?: SavedLogin;
  /** An open file, which the program gets as `INHERITED_FILE`. */
  file?: number;
  signal: AbortSignal;
}

export const INHERITED_FILE = '/dev/fd/4';

export interface Program {
  send(message: JsonObject): void;
  /** What it prints. Rejects when it ends, so leave the loop at the answer. */
  lines: AsyncIterable<string>;
}

/** Gives `talk` the running program, and ends the program however that goes. */
export async function withProgram<Result>(
  launch: Launch,
  talk: (program: Program) => Promise<Result>,
): Promise<Result> {
  const { args, cwd, variables = {}, login, file, signal } = launch;
  signal.throwIfAborted();
  // Safe mode turns off the user's hooks, plugins, skills and MCP servers. These settings outrank the user's own.
  const settings = JSON.stringify({ disableAllHooks: true, env: variables });
  const inherited = Object.entries(process.env).filter(([name]) => !isWithheld(name));
  const child = spawn(PROGRAM, ['--safe-mode', '--setting-sources', 'user', '--settings', settings, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...variables, ...(login && { [login.variable]: '3' }) },
    stdio: ['pipe', 'pipe', 'pipe', login ? 'pipe' : 'ignore', file ?? 'ignore'],
    windowsHide: true,
  });
  let failure: NodeJS.ErrnoException | undefined;
  let stderr = '';
  const ended = new Promise<void>((resolve) => {
    child.once('exit', () => resolve());
    child.on('error', (error) => {
      failure = error;
      resolve();
    });
  });
  const { stdin, stdout } = child;
  for (const stream of child.stdio) stream?.on('error', () => {});
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR_LENGTH);
  });
  if (login) (child.stdio[3] as Writable | null)?.end(login.secret);

  async function* lines(): AsyncIterable<string> {
    if (stdout) yield* createInterface({ input: stdout, signal });
    signal.throwIfAborted();
    await ended;
    if (failure?.code === 'ENOENT') {
      throw new UserError('UNAVAILABLE', `This needs Claude Code, and "${PROGRAM}" is not on the gateway's PATH.`);
    }
    const why = failure?.message ?? (stderr.trim() || `it exited with ${child.exitCode ?? child.signalCode}`);
    throw new UserError('UNAVAILABLE', `Claude Code gave no answer: ${why}`);
  }

  try {
    return await talk({ send: (message) => void stdin?.write(`${JSON.stringify(message)}\n`), lines: lines() });
  } finally {
    stdin?.end();
    stdout?.resume();
    // It may be saving a renewed login, so it is asked to end before it is made to.
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS);
    await ended;
    clearTimeout(timer);
  }
}

/** The lines that are JSON objects. A wrapper around the program may print others. */
export async function* messagesOf({ lines }: Program): AsyncIterable<JsonObject> {
  for await (const line of lines) {
    const message = parseJson(line);
    if (isRecord(message)) yield message;
  }
}

/** Whether the program has a login of its own. It is asked, so that nothing here reads its credentials. */
export function isSignedIn(cwd: string, signal: AbortSignal): Promise<boolean> {
  return withProgram({ args: ['auth', 'status'], cwd, signal }, async ({ lines }) => {
    for await (const line of lines) {
      const [, answer] = /"loggedIn": ?(true|false)/.exec(line) ?? [];
      if (answer) return answer === 'true';
    }
    return false;
  });
}

/** The definitions of the program's own tools, in the form of a request. None is called, and no model either. */
export function listOwnTools(cwd: string, signal: AbortSignal): Promise<JsonObject[]> {
  return withProgram({ args: ['mcp', 'serve'], cwd, signal }, async (program) => {
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'ocdt', version: '1' } };
    program.send({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
    program.send({ jsonrpc: '2.0', id: 2, method: 'tools/list' });
    for await (const { id, result } of messagesOf(program)) {
      if (id !== 2) continue;
      const tools = isRecord(result) && Array.isArray(result.tools) ? result.tools.filter(isRecord) : [];
      return tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
    }
    return [];
  });
}
