import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { cli } from '../../cli/support.ts';
import { PRICES } from '../support/providers.ts';
import type { Rig } from '../support/rig.ts';

export const spendScenarios = {
  '#failing-command': [
    {
      calls: [
        { name: 'exec', args: { command: 'echo no backup; exit 3' } },
        { name: 'exec', args: { command: 'true' } },
      ],
    },
    { text: 'The backup failed.' },
  ],
  '#priced': [{ text: 'It is 42.' }],
};

const ofPriced = () => ({ sessionKey: newSessionKey('priced') });

const priceOf = ({ input, output, cacheRead, cacheWrite }) =>
  (input * PRICES.input + output * PRICES.output + cacheRead * PRICES.cacheRead + cacheWrite * PRICES.cacheWrite) / 1e6;

export function spend(rig: Rig) {
  const ocdt = (...argv: string[]) => cli(argv, { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const json = async (...argv: string[]) => (await ocdt(...argv, '--json')).json();

  test('a command that exits with an error has failed in the stats, the list and the filter alike', async () => {
    const { run } = await rig.record('#failing-command');
    const its = ['--session', run.sessionKey];
    expect((await json('stats', ...its)).tools.nodes).toMatchObject([{ name: 'exec', callCount: 2, errorCount: 1 }]);
    expect(await json('runs', ...its, '--failed-tool', 'exec')).toMatchObject([
      { id: run.runId, failedToolCallCount: 1 },
    ]);
  });

  test("a priced model's turn, an estimate and the trials are in dollars, and the trials are the debugger's", async () => {
    const { run } = await rig.record('#priced', ofPriced());
    const cost = priceOf(run.totals.usage);
    expect(cost).toBeGreaterThan(0);
    expect((await json('runs', '--sort', 'cost', '--agent', 'priced'))[0].spentUsage.cost).toBeCloseTo(cost, 8);

    const experiment = ['experiment', run.runId, '--repeat', '3', '--expect-reply', '42'];
    const estimate = await json(...experiment, '--dry-run');
    const { spentUsage } = await json(...experiment);
    expect(spentUsage.cost / (3 * cost)).toBeCloseTo(1, 1);
    expect(estimate.cost / spentUsage.cost).toBeCloseTo(1, 0);

    const stats = await json('stats', '--agent', 'priced', '--by', 'model');
    expect(stats.spend.agent.cost).toBeCloseTo(cost, 8);
    expect(stats.spend.debugger.cost).toBeCloseTo(spentUsage.cost, 8);
    expect(stats.groups).toMatchObject([{ key: 'priced/dear', runCount: 1 }]);
  });

  test("a provider's refusals are one problem, which names the instruction that was added before it", async () => {
    const { run: good } = await rig.record('#priced', ofPriced());
    writeFileSync(join(good.workspaceDir, 'SOUL.md'), 'Speak like a pirate.\n');
    const runs = [await rig.record('#refuse', ofPriced()), await rig.record('#refuse', ofPriced())];
    const problems = await json('problems', '--agent', 'priced');
    expect(problems).toMatchObject([
      {
        kind: 'ERROR',
        runCount: 2,
        changesBefore: [{ summary: 'SOUL.md was added', run: { id: runs[0].run.runId } }],
        action: { kind: 'WHY', run: { id: runs[1].run.runId } },
      },
    ]);
    expect(await ocdt(...problems[0].action.command.split(' ').slice(1), '--dry-run')).toMatchObject({ code: 0 });
  });
}
