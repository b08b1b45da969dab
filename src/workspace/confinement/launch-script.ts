import { execFile } from 'node:child_process';
import { release } from 'node:os';
import { promisify } from 'node:util';
import type { KernelLimits } from '../../model/workspace.ts';
import { INFO_FILE } from '../copies/commands.ts';
import { bubblewrapPath, findProgram } from './bubblewrap.ts';

/** The kernel's limit stands this far above the watch's, so that the watch sees the excess and can name it. */
const SPARE_PROCESSES = 1024;
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;

let signalReset: Promise<string[]> | undefined;

/** A shell starts its background jobs with SIGINT ignored. GNU's `env` can undo that for the command. */
function signalResetFlags(env: string): Promise<string[]> {
  const flags = ['--default-signal=INT,QUIT'];
  signalReset ??= promisify(execFile)(env, [...flags, '/bin/sh', '-c', ':']).then(
    () => flags,
    () => [],
  );
  return signalReset;
}

/** What started the gateway may have left files open to its descendants. Only bash can close a descriptor above 9. */
function closingInherited(env: string): string[] {
  const bash = findProgram('bash');
  const script = 'cd /proc/$$/fd && for fd in *; do ((fd > 9)) && exec {fd}>&-; done; exec "$@"';
  return bash ? [env, '-i', bash, '--norc', '-c', script, 'bash'] : [];
}

/** Before Linux 5.14 the kernel's limit counts all the user's processes, and not those of one sandbox. */
const countsProcessesBySandbox = (): boolean => release().localeCompare('5.14', 'en', { numeric: true }) >= 0;

/**
 * The sandbox ends when its first process does, which would end a job that the command left running. So that process
 * gives the command the caller's streams, reports its exit code on descriptor 6, and stays while any other is left.
 */
function firstProcess({ processes }: KernelLimits, sleep: string): string {
  const maxProcesses = processes + SPARE_PROCESSES;
  return `
${countsProcessesBySandbox() ? `{ ulimit -u ${maxProcesses} || ulimit -p ${maxProcesses}; } 2>/dev/null` : ''}
(exec "$@" <&3 >&4 2>&5 3<&- 4>&- 5>&- 6>&-)
echo $? >&6
exec 3<&- 4>&- 5>&- 6>&-
while kill -0 -1; do ${sleep} 1; done 2>/dev/null`;
}

/**
 * The text of a launcher. Bubblewrap dies with its parent, which is a loop in the launcher's process group. The loop
 * ends if the launcher is killed before the command has ended, or if the process that watches the copy's limits is gone.
 */
export async function launchScript(
  name: string,
  sandbox: string[],
  command: string[],
  limits: KernelLimits,
): Promise<string> {
  const env = findProgram('env') ?? 'env';
  const sleep = quoted(findProgram('sleep') ?? 'sleep');
  const words = [
    ...closingInherited(env),
    // Bubblewrap's own process is visible to the command, so it too must start with no environment.
    ...[env, ...(await signalResetFlags(env)), '-i', bubblewrapPath(), ...sandbox],
    ...['--info-fd', '8', '--seccomp', '9', '--', '/bin/sh', '-c', firstProcess(limits, sleep), name, ...command],
  ];
  return `
# If memory runs out all the same, the kernel ends the command and not the gateway.
{ echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; ulimit -f ${Math.ceil(limits.diskBytes / BLOCK_BYTES) + 1}; } 2>/dev/null
exec 3<&0 4>&1 5>&2
code=$({
  ${words.map(quoted).join(' ')} 6>&1 >/dev/null 2>errors 7>&- 8>${INFO_FILE} 9<filter &
  exec >/dev/null 2>&1 3<&- 4>&- 5>&-
  while kill -0 $! && kill -0 ${limits.watcherPid} && { [ -e ended ] || kill -0 $$; }; do ${sleep} 1; done
} &)
[ -n "$code" ] || while IFS= read -r line; do printf '%s\\n' "$line" >&2; done <errors
: >ended
exit "\${code:-1}"
`;
}

export function quoted(word: string): string {
  if (word.includes('\0')) throw new Error('The command did not run: it holds a NUL character.');
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
