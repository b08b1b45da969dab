import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';
import { live } from '../live.ts';

/** OpenClaw aborts a run whose call is held for six minutes, so a hook cannot wait for an approval much longer. */
export const APPROVAL_LIMIT_MS = 300_000;

/** Lets an isolated fork's gate confine its commands whatever other plugins do. Any other run's calls pass untouched. */
export function registerShellHooks(api: OpenClawPluginApi): void {
  const gateOf = (event: { runId?: string }, context: { runId?: string }) =>
    live.executors.get(event.runId ?? context.runId ?? '')?.gate;

  api.registerTrustedToolPolicy({
    id: 'isolated-shell',
    description: "Keeps the commands of the debugger's isolated forks from running unconfined.",
    matcher: ['exec'],
    evaluate: (event, context) => gateOf(event, context)?.lock(event),
  });
  // The last rewrite wins, but none counts after a plugin has asked for approval. So ours is given first and last.
  for (const priority of [Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER]) {
    api.on('before_tool_call', (event, context) => gateOf(event, context)?.decide(event), {
      matcher: ['exec'],
      priority,
      timeoutMs: APPROVAL_LIMIT_MS + 30_000,
    });
  }
}
