import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { copyOf, isLinux, write } from './support.ts';

const machine = vi.hoisted(() => ({ restriction: '0\n' }));
vi.mock('node:fs/promises', async (original) => {
  const fs = await original();
  const readFile = async (path, ...rest) =>
    String(path).endsWith('apparmor_restrict_unprivileged_userns') ? machine.restriction : fs.readFile(path, ...rest);
  return { ...fs, readFile };
});
afterEach(() => vi.unstubAllEnvs());

test.runIf(isLinux).each([
  ['0', 'no user namespaces', /does not work here \(bwrap: no user namespaces\)/],
  ['1', 'setting up uid map: Permission denied', /AppArmor.*profile bwrap-userns-restrict/],
  ['1', 'loopback: Failed RTM_NEWADDR: Operation not permitted', /AppArmor.*profile bwrap-userns-restrict/],
  ['1', 'Unknown option', /does not work here/],
])(
  'no command runs where the restriction of AppArmor is %s and bubblewrap says "%s"',
  async (restriction, line, why) => {
    const { root, copy } = await copyOf();
    machine.restriction = `${restriction}\n`;
    write(join(root, 'bin/bwrap'), `#!/bin/sh\necho "bwrap: ${line}" >&2; exit 1`, 0o755);
    vi.stubEnv('PATH', `${join(root, 'bin')}:${process.env.PATH}`);
    vi.resetModules();
    const { runConfined } = await import('../../src/workspace/confinement/run-confined.ts');
    await expect(runConfined(copy, 'touch ran', { timeoutMs: 60_000 })).rejects.toThrow(why);
    expect([copy.dir, copy.workspaceDir].filter((folder) => existsSync(join(folder, 'ran')))).toEqual([]);
  },
);
