import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../../demo/harness/gateway.ts';

/**
 * Packs the plugin once for all the gateway tests, unless OCDT_TEST_TARBALL names the package to test. With
 * OCDT_TEST_SOURCE set, nothing is built or installed, and the rig's gateways load the source.
 */
export default function pack({ provide }) {
  if (process.env.OCDT_TEST_SOURCE) return;
  if (process.env.OCDT_TEST_TARBALL) return provide('tarball', process.env.OCDT_TEST_TARBALL);
  const folder = mkdtempSync(join(tmpdir(), 'ocdt-pack-'));
  const npm = (...args) => execFileSync('npm', args, { cwd: PROJECT_ROOT, stdio: 'pipe', encoding: 'utf8' });
  npm('run', 'build');
  npm('pack', '--ignore-scripts', '--pack-destination', folder);
  provide('tarball', join(folder, readdirSync(folder)[0]));
  return () => rmSync(folder, { recursive: true, force: true });
}
