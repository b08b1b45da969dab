// Loaded first into each Node process of a gateway. Each that Codex starts to ask the hooks adds a line to ~/relays.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

if (isMainThread && process.argv.includes('--relay-id')) appendFileSync(join(process.env.HOME, 'relays'), 'started\n');
