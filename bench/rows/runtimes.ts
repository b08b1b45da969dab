import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey } from '../../demo/harness/turns.ts';
import type { TranscriptPlace } from '../../plugin/openclaw/capture/host-events.ts';
import { TURN_READERS } from '../../plugin/openclaw/capture/turn-readers.ts';
import { timed } from '../support/measure.ts';
import { pack } from '../support/probed-gateway.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';
import { Text } from '../support/text.ts';
import { BENCH_RUNTIMES, type BenchRuntime } from '../work/runtimes.ts';
import { benchScript, shortPrompt, turn } from '../work/turns.ts';
import { lastTokensOf, type Pair, playRound, type Round, report } from './turns.ts';

const TURNS = { warmUp: 5, rounds: 3, pairs: 15 };
const QUICK_TURNS = { warmUp: 1, rounds: 1, pairs: 3 };
const READS = 50;
const TURN_MS = 1000;

/** Two real gateways on the runtime, one with the plugin. The turns share a session, so the program is warm and quick. */
const turnsOn =
  ({ setup: runtime, callTo }: BenchRuntime): Row =>
  async ({ dir, quick }) => {
    const size = quick ? QUICK_TURNS : TURNS;
    const text = new Text();
    const plugin = { from: pack(dir) };
    const model = await startScriptedModel(benchScript(text, callTo));
    const gateways: Pair = [
      await Gateway.create({ modelUrl: model.url, runtime }),
      await Gateway.create({ modelUrl: model.url, runtime, plugin }),
    ];
    const client = new DebugClient(gateways[1]);
    const sessionKey = newSessionKey();
    try {
      await Promise.all(gateways.map((gateway) => gateway.start()));
      await client.ready();
      for (let n = 0; n < size.warmUp; n += 1) {
        await Promise.all(gateways.map((gateway) => turn(gateway, shortPrompt(text), sessionKey)));
      }
      const rounds: Round[] = [];
      while (rounds.length < size.rounds) {
        rounds.push({ ...(await playRound(gateways, text, size.pairs, sessionKey)), tokens: lastTokensOf(model) });
      }
      report(`On ${runtime.id}`, rounds);
      await client.ended(() => true);
      const whole = (await client.runs()).filter((run) => !run.coarse && run.totals?.modelCalls === 2);
      assert.equal(whole.length, size.warmUp + size.rounds * size.pairs);
    } finally {
      await Promise.all([...gateways.map((gateway) => gateway.dispose()), model.close()]);
    }
  };

/** Gives how long the reader took over the turn that began at that time. */
async function readTurn(transcript: TranscriptPlace, at: number): Promise<number> {
  const input = { provider: transcript.runtime, model: '', prompt: '', historyMessages: [] };
  const hooks = { context: { runId: 'run', at }, input, output: undefined, messages: [], calls: [] };
  const reported = { ...hooks, transcript, startedAt: at, endedAt: at + TURN_MS / 2, succeeded: true };
  const { ms } = await timed(async () => {
    const read = await TURN_READERS[transcript.runtime]?.(reported);
    assert(read && 'turn' in read && read.turn.steps.length > 1, JSON.stringify(read && 'missing' in read && read));
  });
  return ms;
}

/** What reading a new turn costs in a short transcript and in a long one, which take turns. */
const transcriptOf =
  ({ transcriptIn }: BenchRuntime): Row =>
  async ({ dir, quick }) => {
    let at = Date.UTC(2026, 0, 1);
    const sides = [10, quick ? 200 : 2000].map((turns) => {
      const addTurn = transcriptIn(join(dir, String(turns)));
      for (let n = 1; n < turns; n += 1) addTurn(at - (turns - n) * TURN_MS);
      return { turns, addTurn, times: [] as number[] };
    });
    for (let n = 0; n <= READS; n += 1, at += TURN_MS) {
      for (const side of n % 2 ? sides.toReversed() : sides) side.times.push(await readTurn(side.addTurn(at), at));
    }
    table(
      ['Turns in the transcript', 'The first read after a start, ms', 'Each further turn, ms'],
      sides.map(({ turns, times: [first = 0, ...further] }) => [turns, figure(first), spread(further)]),
    );
    const [short = 0, long = 0] = sides.map(({ times }) => median(times.slice(1)));
    verdict(
      `reading a turn after ${sides[1]?.turns}, beside one after ${sides[0]?.turns}`,
      long / short,
      'at most',
      1.5,
    );
  };

export const runtimeRows: Record<string, Row> = Object.fromEntries(
  Object.entries(BENCH_RUNTIMES).flatMap(([name, runtime]) => [
    [`${name}Turns`, turnsOn(runtime)],
    [`${name}Transcript`, transcriptOf(runtime)],
  ]),
);
