import assert from 'node:assert/strict';
import { globSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { type ScriptedModel, startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey } from '../../demo/harness/turns.ts';
import type { Timing } from '../support/measure.ts';
import { pack } from '../support/probed-gateway.ts';
import { median, type Row, spread, sum, table, verdict } from '../support/report.ts';
import { Text } from '../support/text.ts';
import { benchScript, shortPrompt, turn, WARM_UP_TURNS } from '../work/turns.ts';

/** The timed turns add to it, so that the middle one has 100,000 tokens or more. */
const HISTORY_TOKENS = 85_000;
/** Lets the search index catch up, so that its work counts in the CPU time. */
const INDEXING_MS = 3000;
const MS_PER_TICK = 10;
/** No round starts that would end after this, so that a slow machine gives fewer rounds and not a longer wait. */
const TIME_LIMIT_MS = 7.5 * 60_000;
/** A round in a fresh session, and one with a history, whose turns each add to it. */
const PAIRS = { fresh: 30, long: 20 };

export type Pair = [without: Gateway, recorded: Gateway];

export interface Round {
  off: Timing;
  on: Timing;
  /** The median over the pairs of turns. */
  ratio: number;
  /** Of the last request. */
  tokens: number;
}

/** The CPU time of the processes that work in the gateway's folder, with their children that have ended. It is 0 where there is no /proc. */
function cpuMsOf({ dir }: Gateway): number {
  let ticks = 0;
  for (const folder of globSync('/proc/[0-9]*')) {
    try {
      if (!readlinkSync(`${folder}/cwd`).startsWith(dir)) continue;
      const fields = readFileSync(`${folder}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
      ticks += sum(fields.slice(11, 15).map(Number));
    } catch {
      // It has ended, or is someone else's.
    }
  }
  return ticks * MS_PER_TICK;
}

/** Forgets the requests too, which would otherwise fill this process. */
export const lastTokensOf = (model: ScriptedModel): number => model.requests.splice(0).at(-1)?.usage?.input ?? 0;

/** Gives a session with a long history, and the same number of turns in each gateway. */
export async function fillSession(gateways: Gateway[], model: ScriptedModel, text: Text): Promise<string> {
  const sessionKey = newSessionKey();
  const both = (prompt: string) => Promise.all(gateways.map((gateway) => turn(gateway, prompt, sessionKey)));
  await both(shortPrompt(text));
  const wanted = lastTokensOf(model) + HISTORY_TOKENS;
  do await both('#fill');
  while (lastTokensOf(model) < wanted);
  return sessionKey;
}

export async function playRound(
  gateways: Pair,
  text: Text,
  pairs: number,
  sessionKey?: string,
): Promise<Omit<Round, 'tokens'>> {
  await sleep(INDEXING_MS);
  const sideOf = (gateway: Gateway) => ({ gateway, times: [] as number[], cpuMs: cpuMsOf(gateway) });
  const [off, on] = [sideOf(gateways[0]), sideOf(gateways[1])];
  for (let n = 0; n < pairs; n += 1) {
    const said = shortPrompt(text);
    for (const { gateway, times } of n % 2 ? [on, off] : [off, on]) times.push(await turn(gateway, said, sessionKey));
  }
  await sleep(INDEXING_MS);
  const costOf = ({ gateway, times, cpuMs }: typeof on): Timing => ({
    ms: median(times),
    cpuMs: (cpuMsOf(gateway) - cpuMs) / pairs,
  });
  return {
    off: costOf(off),
    on: costOf(on),
    ratio: median(on.times.map((ms, n) => ms / (off.times[n] ?? Number.NaN))),
  };
}

export function report(name: string, rounds: Round[]): void {
  const row = (label: string, side: 'off' | 'on'): string[] => [
    label,
    spread(rounds.map((round) => round[side].ms)),
    spread(rounds.map((round) => round[side].cpuMs)),
  ];
  const size = `${rounds.length} rounds, up to ${Math.max(...rounds.map(({ tokens }) => tokens))} tokens a request`;
  table(
    [`${name}: ${size}`, 'A turn, ms', 'CPU a turn, in all processes, ms'],
    [row('Without the plugin', 'off'), row('With it', 'on')],
  );
  const judge = (what: string, ratios: number[], target: number): void => {
    const each = ratios.map((ratio) => ratio.toFixed(3)).join(', ');
    verdict(`${name}, ${what} (the rounds gave ${each})`, median(ratios), 'at most', target);
  };
  judge(
    'time',
    rounds.map(({ ratio }) => ratio),
    1.02,
  );
  judge(
    'CPU',
    rounds.map(({ on, off }) => on.cpuMs / off.cpuMs),
    1.1,
  );
}

/** Two real gateways side by side, one with the plugin, and a scripted model that answers at once. */
export const turns: Row = async ({ dir, quick }) => {
  const deadline = performance.now() + TIME_LIMIT_MS;
  const text = new Text();
  const plugin = { from: pack(dir) };
  const model = await startScriptedModel(benchScript(text));
  const gateways: Pair = [
    await Gateway.create({ modelUrl: model.url }),
    await Gateway.create({ modelUrl: model.url, plugin }),
  ];
  const client = new DebugClient(gateways[1]);
  const pairs = quick ? { fresh: 8, long: 4 } : PAIRS;
  const askedRounds = quick ? 1 : Number(process.env.OCDT_BENCH_ROUNDS ?? 0);
  const [fresh, long]: [Round[], Round[]] = [[], []];
  try {
    await Promise.all(gateways.map((gateway) => gateway.start()));
    for (
      let roundMs = 0;
      askedRounds ? fresh.length < askedRounds : performance.now() + roundMs < deadline || !fresh[0];
    ) {
      const startedAt = performance.now();
      // How V8 happens to optimise OpenClaw moves a whole process by several percent, so each round has new ones.
      if (fresh.length > 0) await Promise.all(gateways.map((gateway) => gateway.restart()));
      await client.ready();
      for (let n = 0; n < WARM_UP_TURNS; n += 1)
        await Promise.all(gateways.map((each) => turn(each, shortPrompt(text))));
      const sessionKey = await fillSession(gateways, model, text);
      fresh.push({ ...(await playRound(gateways, text, pairs.fresh)), tokens: lastTokensOf(model) });
      long.push({ ...(await playRound(gateways, text, pairs.long, sessionKey)), tokens: lastTokensOf(model) });
      roundMs = performance.now() - startedAt;
    }
    report('A fresh session', fresh);
    report('A long history', long);
    const whole = (await client.runs()).filter((run) => run.totals?.modelCalls === 2 && run.totals.toolCalls === 1);
    assert.equal(whole.length, fresh.length * (WARM_UP_TURNS + 1 + pairs.fresh + pairs.long));
  } finally {
    await Promise.all([...gateways.map((gateway) => gateway.dispose()), model.close()]);
  }
};
