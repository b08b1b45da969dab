import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';

/** A user's shell: nothing of the npm script and the test runner that this runs under, nor their own debugger. */
export function shellEnv(folder: string) {
  const ofThisRun =
    /^(npm_(?!config_(registry|cache|userconfig)$)|INIT_CWD|NODE_(ENV|OPTIONS|PATH)|VITEST|OCDT_|OPENCLAW_|GIT_|FORCE_COLOR)/;
  const path = process.env.PATH.split(delimiter).filter((entry) => !entry.includes('node_modules'));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofThisRun.test(name))),
    PATH: [dirname(process.execPath), ...path].join(delimiter),
    OPENCLAW_STATE_DIR: join(folder, 'no-openclaw'),
    OCDT_STORE_DIR: join(folder, 'no-store'),
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_prefer_offline: 'true',
  };
}

/** Gives what the program printed, and rejects if it fails. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env: shellEnv(cwd), maxBuffer: 2 ** 26 })).stdout;
}

/** A git repository of the working tree as it is now, in a scratch folder, for the tests of one file. */
export function useSources() {
  const sources = {
    root: '',
    repository: '',
    folder(name: string): string {
      mkdirSync(join(sources.root, name));
      return join(sources.root, name);
    },
  };
  beforeAll(async () => {
    sources.root = mkdtempSync(join(tmpdir(), 'ocdt-installs-'));
    sources.repository = sources.folder('repository');
    const listed = await run(PROJECT_ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const path of listed.split('\0').filter((name) => name && existsSync(join(PROJECT_ROOT, name)))) {
      cpSync(join(PROJECT_ROOT, path), join(sources.repository, path));
    }
    const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((setting) => [
      '-c',
      setting,
    ]);
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Snapshot']]) {
      await run(sources.repository, 'git', ...settings, ...args);
    }
  });
  afterAll(() => rmSync(sources.root, { recursive: true, force: true }));
  return sources;
}
