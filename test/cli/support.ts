import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { runCli } from '../../cli/program.ts';
import { memoryHost } from '../host/memory-host.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { REPORT_STEPS, recordTurn } from '../support/turns.ts';

export const MAIN = join(import.meta.dirname, '../../cli/main.ts');
export const REPORT = '3f2a91c0-1111-4222-8333-444455556666';
/** An escape sequence, a C1 control, a carriage return, a bell, and a change of direction. */
export const HOSTILE = 'evil\u001b]0;title\u0007\u001b[2J\u009b31m\r\u202egnp.exe\u2066';
export const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;

/** Keeps the user's own config and store out of a test. */
const isolated = (env) => ({ OPENCLAW_STATE_DIR: scratchDir(), OCDT_STORE_DIR: scratchDir(), ...env });

/** Starts the command in this process. `tty` is the width of a terminal, where there is one. */
export function startCli(argv: string[], { env = {}, tty = 0, stdin = '' } = {}) {
  const printed = { stdout: '', stderr: '' };
  const stream = (name) =>
    Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: tty > 0, columns: tty }).on('data', (text) => {
      printed[name] += text;
    });
  const streams = {
    stdin: Object.assign(Readable.from([Buffer.from(stdin)]), { isTTY: tty > 0 }),
    stdout: stream('stdout'),
    stderr: stream('stderr'),
  };
  const io = Object.assign(new EventEmitter(), streams, { env: isolated(env) });
  const ended = runCli(argv, {}, io).then(async (code) => {
    await new Promise(setImmediate);
    return { code, ...printed, json: () => JSON.parse(printed.stdout) };
  });
  const interrupt = () => {
    io.emit('SIGINT');
    return ended;
  };
  onTestFinished(interrupt);
  return { printed, ended, interrupt };
}

export const cli = (argv: string[], options = {}) => startCli(argv, options).ended;

/** Starts the command as a process of its own. */
export function spawnCli(argv: string[], env, nodeArgs: string[] = []) {
  const child = spawn(process.execPath, [...nodeArgs, MAIN, ...argv], { env: isolated(env) });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      printed[name] += text;
    });
  }
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, printed, ended: once(child, 'close').then(([code]) => ({ code, ...printed })) };
}

/** The model says what it did in the recording of the report. */
const asRecorded = ({ messages }) =>
  REPORT_STEPS[messages.filter(({ role }) => role === 'assistant').length] ?? { text: 'Yes.' };

export const neverAnswers = ({ signal }) => once(signal, 'abort').then(() => ({ error: 'aborted' }));

/** A service with the report's run in it, and the command pointed at its store. */
export async function setUp({ empty = false, history = undefined, ...options } = {}) {
  const host = Object.assign(memoryHost({ answer: asRecorded }), { history });
  const service = await startService({ host, ...options });
  const env = { OCDT_STORE_DIR: service.storeDir };
  const record = async (turn) => {
    recordTurn(service.hooks, turn);
    await service.store.current();
  };
  if (!empty) await record({ runId: REPORT });
  const ocdt = (...argv: string[]) => cli(argv, { env });
  const ids = async (...argv: string[]) => (await ocdt('runs', '--json', ...argv)).json().map(({ id }) => id);
  return { ...service, host, env, record, ocdt, ids };
}

export function scratchFile(name: string, content: string | Buffer, folder = scratchDir()): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** A server that is not the service. It notes what it is sent. */
export async function impostor(answer, port = 0) {
  const seen: string[] = [];
  const server = createServer(async (request, response) => {
    seen.push(JSON.stringify([request.url, request.headers]));
    await answer(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close };
}

/** An address of this test's own, at which nothing listens any more. */
export async function deadUrl(): Promise<string> {
  const { url, close } = await impostor(() => {});
  await close();
  return url;
}
