// Unpacks Debian's packages into a folder. It needs no root, and changes nothing outside that folder.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { step } from './support.mjs';

/** Fetches the packages, with those that they need and the system lacks. */
export async function unpackFromDebian(packages, folder) {
  const apt = join(folder, '.apt');
  const archives = join(apt, 'cache', 'archives');
  for (const path of [join(apt, 'lists'), archives]) mkdirSync(join(path, 'partial'), { recursive: true });
  const settings = [
    `Dir::State::Lists=${join(apt, 'lists')}`,
    `Dir::Cache=${join(apt, 'cache')}`,
    'Debug::NoLocking=true',
    `APT::Sandbox::User=${userInfo().username}`,
  ].flatMap((setting) => ['-o', setting]);
  const fetchOnly = ['--download-only', '--reinstall', '--no-install-recommends'];
  try {
    await step('apt-get', [...settings, '-qq', 'update']);
    await step('apt-get', [...settings, '-qq', 'install', ...fetchOnly, ...packages]);
    for (const name of readdirSync(archives).filter((file) => file.endsWith('.deb'))) {
      await step('dpkg-deb', ['--extract', join(archives, name), folder]);
    }
  } finally {
    rmSync(apt, { recursive: true, force: true });
  }
}
