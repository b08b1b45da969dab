import { execFile } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';

const TIME_LIMIT_MS = 15_000;

let folders: Promise<string[]> | undefined;

/** A real turn's commands get the `PATH` of a login shell first, which is how `~/.local/bin` is found. */
export function loginPathFolders(): Promise<string[]> {
  folders ??= new Promise((resolve) => {
    const args = ['-l', '-c', 'echo; printenv PATH'];
    const shell = execFile(process.env.SHELL || '/bin/sh', args, { timeout: TIME_LIMIT_MS }, (error, output) => {
      const path = error ? '' : (output.trimEnd().split('\n').at(-1) ?? '');
      resolve(path.split(delimiter).filter(isAbsolute));
    });
    shell.stdin?.end();
  });
  return folders;
}
