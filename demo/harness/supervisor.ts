// Runs a command, and ends it with all of its children once standard input closes. The pipe closes however the parent
// ends, by SIGKILL too, which no signal handler in the parent could promise. Must be started in a process group of its own.
import { spawn } from 'node:child_process';

const GRACE_MS = 20_000;

const preload = `--import=${import.meta.resolve('./no-lookups.ts')}`;
const child = spawn(process.execPath, [preload, ...process.argv.slice(2)], { stdio: ['ignore', 'inherit', 'pipe'] });
const endGroup = () => process.kill(0, 'SIGKILL');

// The debugger's process outlives the gateway to finish its writing, and holds this pipe until it has.
child.stderr.pipe(process.stderr);
child.on('close', endGroup);
child.on('exit', () => setTimeout(endGroup, GRACE_MS));
process.stdin.resume().on('close', () => {
  child.kill('SIGTERM');
  setTimeout(endGroup, GRACE_MS);
});
