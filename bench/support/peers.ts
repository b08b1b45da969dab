import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const BENCH = join(import.meta.dirname, '..');

/** Installs the peers, unless they are there and built for this Node. */
export function installPeers(): void {
  const probe = "new (require('better-sqlite3'))(':memory:'); require.resolve('@langchain/langgraph')";
  if (spawnSync(process.execPath, ['-e', probe], { cwd: BENCH }).status === 0) return;
  console.log('Installing the peers. Building better-sqlite3 takes a few minutes.');
  // Building against this Node's own headers needs no download, and overrides a nodedir that is set for another Node.
  const prefix = dirname(dirname(process.execPath));
  const hasHeaders = existsSync(join(prefix, 'include', 'node', 'node.h'));
  const env = {
    ...process.env,
    ...(hasHeaders && { npm_config_nodedir: prefix, npm_config_build_from_source: 'true' }),
  };
  const npm = (...args: string[]): unknown =>
    execFileSync('npm', [...args, '--prefix', BENCH], { cwd: BENCH, env, stdio: 'inherit' });
  npm('ci', '--ignore-scripts');
  npm('rebuild', 'better-sqlite3');
}
