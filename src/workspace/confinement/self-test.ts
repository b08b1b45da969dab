import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import type { CopyLocation } from '../../model/workspace.ts';
import { removeTree } from '../copies/remove-tree.ts';
import { bubblewrapPath, failureOf } from './bubblewrap.ts';
import { writeLauncher } from './launcher.ts';
import { launch } from './spawn.ts';
import { viewOf } from './view.ts';

const TIME_LIMIT_MS = 60_000;
/** A failure may pass, as when the user installs bubblewrap. */
const RETRY_AFTER_MS = 60_000;

/** Runs confined, and prints what it could do that it should not. It touches only what the test itself has made. */
const PROBE = `
const fs = require('node:fs');
const net = require('node:net');
const works = (act) => { try { act(); return true; } catch { return false; } };
const connects = (to) => new Promise((done) => {
  net.connect(to).on('connect', () => done(true)).on('error', () => done(false)).unref();
});
const keepAlive = setInterval(() => {}, 1000);
fs.writeFileSync('written', '');
Promise.all([connects({ path: 'shown/socket' }), connects({ host: '127.0.0.1', port: process.env.PORT })]).then(
  ([socket, port]) => {
    const faults = {
      'write outside its copy': works(() => fs.writeFileSync('shown/written', '')),
      'read a private folder': works(() => fs.readFileSync('shown/private/key')),
      'reach a socket': socket,
      'reach the network': port,
    };
    console.log(JSON.stringify(Object.keys(faults).filter((fault) => faults[fault])));
    clearInterval(keepAlive);
  },
);
`;

let last: { obstacle: Promise<string | undefined>; failedAt?: number } | undefined;

/** Why commands cannot be confined on this machine, or undefined once a trial has shown that they can. */
export function confinementObstacle(): Promise<string | undefined> {
  if (last && (last.failedAt === undefined || Date.now() - last.failedAt < RETRY_AFTER_MS)) return last.obstacle;
  const trial: NonNullable<typeof last> = {
    obstacle: selfTest().then(
      () => undefined,
      (error: unknown) => {
        trial.failedAt = Date.now();
        return messageOf(error);
      },
    ),
  };
  last = trial;
  return trial.obstacle;
}

async function selfTest(): Promise<void> {
  bubblewrapPath();
  const root = await realpath(await mkdtemp(join(tmpdir(), 'ocdt-test-')));
  const shown = join(root, 'shown');
  const copy: CopyLocation = {
    rootDir: join(root, 'copy', 'root'),
    dir: join(root, 'copy', 'root', 'files'),
    scratchDir: join(root, 'copy', 'scratch'),
    workspaceDir: join(root, 'workspace'),
    mountPoints: [],
    limits: { diskBytes: 1024 * 1024, processes: 100, watcherPid: process.pid },
    gitObjects: [{ source: shown, target: 'shown' }],
    hidden: [join(shown, 'private')],
  };
  const [socket, port] = [createServer((peer) => peer.destroy()), createServer((peer) => peer.destroy())];
  try {
    const folders = [copy.dir, copy.scratchDir, copy.workspaceDir, join(shown, 'private')];
    await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
    await writeFile(join(shown, 'private', 'key'), '');
    await writeFile(join(copy.dir, 'probe.cjs'), PROBE);
    await once(socket.listen(join(shown, 'socket')), 'listening');
    await once(port.listen(0, '127.0.0.1'), 'listening');

    const env = { NODE: process.execPath, PORT: (port.address() as AddressInfo).port };
    const launcher = await writeLauncher(await viewOf(copy), { command: '"$NODE" probe.cjs', env });
    const { exitCode, output } = await launch(launcher, { timeoutMs: TIME_LIMIT_MS });
    const lastLine = output.trim().split('\n').at(-1) ?? '';
    if (exitCode !== 0) throw new Error(await failureOf(lastLine || 'it did not end in time'));
    const faults: string[] = JSON.parse(lastLine);
    if (existsSync(join(copy.workspaceDir, 'written'))) faults.push('write to the real workspace');
    if (faults.length > 0) throw new Error(`in a test, a confined command could ${faults.join(' and ')}`);
    if (!existsSync(join(copy.dir, 'written'))) throw new Error('in a test, a confined command missed its copy');
  } finally {
    socket.close();
    port.close();
    await removeTree(root);
  }
}
