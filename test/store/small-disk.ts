import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchDir } from '../support/scratch.ts';

export const MIB = 2 ** 20;
export const works = (command, ...args) => spawnSync(command, args).status === 0;

/** A folder on a small disk of its own. Skips the test where mounting is not allowed. */
export function smallDisk(skip, options = 'size=24m') {
  const dir = scratchDir();
  if (!works('mount', '-t', 'tmpfs', '-o', `${options},mode=700`, 'tmpfs', dir)) skip('mounting is not allowed here');
  onTestFinished(() => void execFileSync('umount', ['--lazy', dir]));
  const filler = join(dir, '.filler');
  const free = () => statfsSync(dir).bavail * statfsSync(dir).bsize;
  const fix = () => rmSync(filler, { force: true });
  const leave = (bytes: number) => {
    fix();
    writeFileSync(filler, Buffer.alloc(free() - bytes));
  };
  const fail = () => expect(() => writeFileSync(filler, Buffer.alloc(free() + MIB))).toThrow(/ENOSPC/);
  return { storeDir: dir, free, leave, fail, fix };
}
