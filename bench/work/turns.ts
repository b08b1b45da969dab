import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Gateway } from '../../demo/harness/gateway.ts';
import type { Script, ScriptedCall } from '../../demo/harness/model-protocol.ts';
import { playScenarios, viaToolSearch } from '../../demo/harness/scenarios.ts';
import { newSessionKey, sendByHttp } from '../../demo/harness/turns.ts';
import { timed } from '../support/measure.ts';
import { MESSAGE_BYTES, type Text } from '../support/text.ts';

export const LONG_TURN_STEPS = 20;
export const WARM_UP_TURNS = 10;
/** Lets one gateway finish what follows its turn before another's is timed. */
const REST_MS = 100;
const FILLING = { outputs: 2, callsEach: 5 };

export const shortPrompt = (text: Text): string => `#short ${text.take(MESSAGE_BYTES)}`;

/** How a model reaches one of OpenClaw's tools, which differs by runtime. */
export type CallTo = (name: string, args: Record<string, unknown>) => ScriptedCall;

/** A model that answers at once. `#short` takes two model calls and a tool call, and `#fill` makes a history quickly. */
export function benchScript(text: Text, callTo: CallTo = viaToolSearch): Script {
  const reply = () => ({ text: text.take(MESSAGE_BYTES) });
  const call = () => callTo('save_report', { title: text.take(MESSAGE_BYTES / 2), body: '' });
  const saving = (length: number) => () => ({ ...reply(), calls: Array.from({ length }, call) });
  return playScenarios({
    '#short': [saving(1), reply],
    '#long': [...Array(LONG_TURN_STEPS / 2).fill(saving(1)), reply],
    '#fill': [...Array(FILLING.outputs).fill(saving(FILLING.callsEach)), reply],
  });
}

/** Gives how long the turn took. */
export async function turn(gateway: Gateway, prompt: string, sessionKey = newSessionKey()): Promise<number> {
  const { ms } = await timed(async () => assert.equal((await sendByHttp(gateway, prompt, { sessionKey })).status, 200));
  await sleep(REST_MS);
  return ms;
}
