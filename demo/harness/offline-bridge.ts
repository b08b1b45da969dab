// The first program in an offline network. It opens the links in its first argument, and runs the rest as a command.
import { spawn } from 'node:child_process';
import { openLinks } from './offline-network.ts';

const [links = '', program = '', ...args] = process.argv.slice(2);

await openLinks(JSON.parse(links));
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
