import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));
/** Holds the programs that were fetched for the tests. */
export const OWN_PROGRAMS = join(root, '.node', 'bin');

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Undefined for a file that is missing or is not JSON. */
export function readJson(path) {
  try {
    return JSON.parse(readFileSync(join(root, path), 'utf8'));
  } catch {
    return undefined;
  }
}

/** Gives the command's exit code, as a shell would. Signals are passed on to it meanwhile. */
export function run(command, args, options = {}) {
  const child = spawn(command, args, { stdio: 'inherit', ...options });
  const forward = (signal) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Error(`Could not run ${command}: ${error.message}`)));
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal]));
  }).finally(() => {
    for (const signal of SIGNALS) process.off(signal, forward);
  });
}

/** A preparing step. It prints to stderr, which leaves stdout to the command that was asked for. */
export async function step(command, args) {
  const exitCode = await run(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (exitCode !== 0) throw Object.assign(new Error(`${command} ${args.join(' ')} failed.`), { exitCode });
}

export function installFromConda(spec, folder) {
  return step('micromamba', ['create', '-qy', '-p', folder, '--override-channels', '-c', 'conda-forge', spec]);
}

function isAbandoned(lock) {
  try {
    const owner = Number(readFileSync(lock, 'utf8'));
    // An empty file is still being written, unless it is old.
    if (!owner) return Date.now() - statSync(lock).mtimeMs > 10_000;
    process.kill(owner, 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

/** Does the work while no other process of this checkout holds the lock of that name. */
export async function exclusively(name, work) {
  const lock = join(root, '.node', `${name}.lock`);
  mkdirSync(dirname(lock), { recursive: true });
  for (let tries = 0; ; tries += 1) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      break;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
      if (tries === 10) console.error(`Waiting for another process, which holds ${lock}`);
      if (isAbandoned(lock)) rmSync(lock, { force: true });
      else await sleep(200);
    }
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

export function fail(error) {
  console.error(error.message);
  process.exitCode = error.exitCode ?? 1;
}
