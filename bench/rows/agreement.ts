import { mergeConfig } from '../../demo/harness/config.ts';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { SIGNIFICANCE, sizeOf, type Tally, twoSidedFisherTest } from '../../src/experiments/statistics.ts';
import { pack } from '../support/probed-gateway.ts';
import { type Row, table } from '../support/report.ts';
import { AGENTS, type AgentName, PLAYS } from '../work/agents/agents.ts';
import { compare, type Side } from '../work/agents/compare.ts';
import { UnrulyModel } from '../work/agents/model.ts';
import { officeConfig, Stage } from '../work/agents/stage.ts';

const DEFAULT_TURNS = 5;

const CASES: [toolSearch: boolean, names: AgentName[]][] = [
  [true, ['booking', 'mail', 'reminder', 'supplier', 'refund', 'digest', 'scheduling', 'delegating']],
  [false, ['verifying', 'research', 'reminder', 'rooms', 'coding', 'report', 'briefing']],
];

const CONFIG = {
  memory: { search: { provider: 'none' } },
  plugins: { allow: ['memory-core'], slots: { memory: 'memory-core' } },
};

const VERDICTS = {
  equal: 'the same',
  close: 'within sampling error',
  noRate: 'no rate, and says why',
  warned: 'differs, and says why it may',
  wrong: 'DIFFERS',
};

function verdictOf({ real, trials, resumed }: Side): string {
  const last = resumed ?? trials;
  if (!last.hasRate) return last.caveats.length > 0 ? VERDICTS.noRate : VERDICTS.wrong;
  if (last.passed === real.passed && last.failed === real.failed) return VERDICTS.equal;
  if (twoSidedFisherTest(real, last) > SIGNIFICANCE) return VERDICTS.close;
  return last.caveats.length > 0 ? VERDICTS.warned : VERDICTS.wrong;
}

function shown(tally?: Tally & { invalid?: number }): string {
  if (!tally) return '';
  return `${tally.passed}/${sizeOf(tally)}${tally.invalid ? `, ${tally.invalid} invalid` : ''}`;
}

export async function measureAgreement(stage: Stage, turns: number, cases = CASES): Promise<void> {
  const sides: (Side & { label: string })[] = [];
  for (const [toolSearch, names] of cases) {
    await stage.openOffice({ toolSearch });
    for (const name of names) {
      const { fault, fix } = await compare(stage, name, turns);
      console.log(`${name} (${AGENTS[name].about}): ${verdictOf(fault)}; with the fix, ${verdictOf(fix)}`);
      for (const [state, side] of Object.entries({ fault, fix })) {
        sides.push({ ...side, label: `${name}, ${state}, Tool Search ${toolSearch ? 'on' : 'off'}` });
      }
    }
  }
  table(
    ['Passed', 'Real turns', 'Trials', 'Resumed with look-ups', 'Verdict'],
    sides.map((side) => [side.label, shown(side.real), shown(side.trials), shown(side.resumed), verdictOf(side)]),
  );
  for (const side of sides.filter((each) => verdictOf(each) !== VERDICTS.equal)) {
    console.log([`${side.label}:`, ...(side.resumed ?? side.trials).caveats].join('\n  '));
  }
  const countOf = (verdict: string): number => sides.filter((side) => verdictOf(side) === verdict).length;
  table(
    ['Verdict', `Of ${sides.length}`],
    Object.values(VERDICTS).map((verdict) => [verdict, countOf(verdict)]),
  );
  console.log(
    `${countOf(VERDICTS.wrong) === 0 ? 'MET ' : 'MISS'} trials agree with real turns, or say why they may not`,
  );
  console.log('MET  no trial reached the office, started a run, scheduled a job or changed the workspace');
}

/** The pass rates of trials beside those of real turns, for unruly agents in a real gateway. A trial's effect ends it. */
export const agreement: Row = async ({ dir, quick, turns = quick ? 1 : DEFAULT_TURNS }) => {
  const agents = new UnrulyModel(PLAYS);
  const model = await startScriptedModel((request) => agents.answer(request) ?? { text: 'Done.' });
  const gateway = await Gateway.create({ modelUrl: model.url, plugin: { from: pack(dir) } });
  try {
    gateway.configure(mergeConfig(CONFIG, officeConfig(gateway, true)));
    await gateway.start();
    await measureAgreement(new Stage(gateway, agents), turns);
  } finally {
    await Promise.all([gateway.dispose(), model.close()]);
  }
};
