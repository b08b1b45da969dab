import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const OTHER_UID = 54321;

/** Only root can start a process as another user. */
export const CAN_BE_OTHER_USER = process.platform === 'linux' && process.geteuid() === 0;

/** Runs `work` in a process of that user, and gives its result. It can use nothing of the test's but its arguments. */
export async function asUser(uid: number, work, ...args) {
  // Node is started first, since the other user may not be allowed into its folder.
  const script = `process.setuid(${uid});
    Promise.resolve((${work})(...${JSON.stringify(args)})).then((result) => {
      process.stdout.write(JSON.stringify(result ?? null), () => process.exit());
    });`;
  return JSON.parse((await promisify(execFile)(process.execPath, ['-e', script])).stdout);
}
