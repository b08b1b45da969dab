import { definePluginEntry } from 'openclaw/plugin-sdk/plugin-entry';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { registerChatCommand } from './chat-command.ts';
import { registerCommand } from './command.ts';
import { registerHooks } from './hooks.ts';
import { registerService } from './service.ts';
import { executorProvider } from './tools/executor-provider.ts';
import { registerShellHooks } from './tools/shell-hooks.ts';

export default definePluginEntry({
  id: PLUGIN_ID,
  name: 'OpenClaw Debug Toolkit',
  description: 'Records every step of an agent, forks a run, and shows where the two part.',
  // A gateway calls this on several copies of the module, and any of them may get the events. Keep it light.
  register(api) {
    registerCommand(api);
    if (api.registrationMode === 'cli-metadata') return;
    registerHooks(api);
    registerShellHooks(api);
    api.registerProvider(executorProvider);
    registerChatCommand(api);
    registerService(api);
  },
});
