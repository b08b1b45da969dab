import { expect, test } from 'vitest';
import { sendByHttp } from '../../../demo/harness/turns.ts';
import type { Rig } from '../support/rig.ts';

export const LIST_INTERFACES = 'cat /proc/net/dev';

/** The script's `#interfaces` runs `LIST_INTERFACES` in the runtime's own shell, and answers with what it printed. */
export function offline(rig: Rig) {
  test('the runtime’s shell has no network but loopback', async () => {
    const { reply } = await sendByHttp(rig.gateway, '#interfaces');
    const namesIn = (table) => [...table.matchAll(/^\s*(\w+):\s+\d/gm)].map(([, name]) => name);
    // Some kernels give every new network a few tunnels, which lead nowhere.
    const empty = await rig.gateway.run('cat', '/proc/net/dev');
    expect(namesIn(reply)).toEqual(namesIn(empty));
    expect(namesIn(reply)).toContain('lo');
  });
}
