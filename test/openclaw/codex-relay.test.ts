import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CodexRelay } from '../../plugin/openclaw/codex-relay.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';

const USUAL = [undefined, ['exec'], ['exec'], ['exec']];

/** An attempt on Codex that has started, and whose thread is not ready yet. */
async function starting() {
  const registry = {
    typedHooks: [
      { pluginId: PLUGIN_ID, hookName: 'after_tool_call' },
      { pluginId: PLUGIN_ID, hookName: 'before_tool_call', matcher: ['exec'] },
      { pluginId: 'guard', hookName: 'before_tool_call', matcher: ['exec'] },
    ],
    trustedToolPolicies: [{ pluginId: PLUGIN_ID, policy: { matcher: ['exec'] } }],
  };
  const relay = new CodexRelay(() => registry);
  const matchers = () => [...registry.typedHooks, registry.trustedToolPolicies[0].policy].map(({ matcher }) => matcher);
  const inAttempt = await setImmediate().then(() => {
    relay.skip('run');
    return AsyncLocalStorage.snapshot();
  });
  return { registry, relay, matchers, inAttempt };
}

test('only the starting attempt sees our matchers name no tool, so a fork beside it is still confined', async () => {
  const { relay, matchers, inAttempt } = await starting();
  const none = ['ocdt_no_tool'];
  expect([inAttempt(matchers), matchers()]).toEqual([[none, none, ['exec'], none], USUAL]);
  relay.started('run');
  expect(inAttempt(matchers)).toEqual(USUAL);
});

test('a hook that is copied meanwhile matches every tool', async () => {
  const { registry, inAttempt } = await starting();
  expect(inAttempt(() => ({ ...registry.typedHooks[1] }))).toEqual({
    pluginId: PLUGIN_ID,
    hookName: 'before_tool_call',
  });
});
