import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));

test('the package names the OpenClaw that it is tested with, wherever ClawHub and the host look', () => {
  const { openclaw, devDependencies, peerDependencies } = read('package.json');
  const floors = [openclaw.compat.pluginApi, openclaw.install.minHostVersion, peerDependencies.openclaw];
  expect(openclaw.build.openclawVersion).toBe(devDependencies.openclaw);
  expect(new Set(floors)).toEqual(new Set([`>=${openclaw.compat.minGatewayVersion}`]));
});

test('every run-time library is installed at the top, where the source finds it in an install from git', () => {
  const { packages } = read('package-lock.json');
  expect(packages.libraries.dependencies).toEqual(read('libraries/package.json').dependencies);
  expect(Object.keys(packages).filter((path) => path.startsWith('libraries/'))).toEqual([]);
});
