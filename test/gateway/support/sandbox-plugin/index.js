import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { registerSandboxBackend } from 'openclaw/plugin-sdk/sandbox';

/** It confines nothing: commands only get PLACE=sandbox. While the file `sandbox-down` exists, it cannot be had. */
async function markedSandbox({ workspaceDir }) {
  if (existsSync(join(homedir(), 'sandbox-down'))) throw new Error('The sandbox is down.');
  return {
    id: 'marked',
    runtimeId: 'marked',
    runtimeLabel: 'marked',
    workdir: workspaceDir,
    buildExecSpec: async ({ command }) => ({
      argv: ['/bin/sh', '-c', command],
      env: { PATH: process.env.PATH, HOME: homedir(), PLACE: 'sandbox' },
      stdinMode: 'pipe-closed',
    }),
    async runShellCommand({ script, args = [], stdin }) {
      const { stdout, stderr, status } = spawnSync('/bin/sh', ['-c', script, 'sh', ...args], { input: stdin });
      return { stdout, stderr, code: status };
    },
  };
}

export default {
  id: 'marked-sandbox',
  name: 'Marked sandbox',
  register(api) {
    let unregister;
    api.registerService({
      id: 'marked-sandbox',
      start() {
        unregister = registerSandboxBackend('marked', markedSandbox);
      },
      stop: () => unregister?.(),
    });
  },
};
