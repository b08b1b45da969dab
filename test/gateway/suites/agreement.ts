import { beforeAll, expect, test } from 'vitest';
import { PLAYS } from '../../../bench/work/agents/agents.ts';
import { compare } from '../../../bench/work/agents/compare.ts';
import { UnrulyModel } from '../../../bench/work/agents/model.ts';
import { Stage } from '../../../bench/work/agents/stage.ts';
import type { Rig } from '../support/rig.ts';

const TURNS = 2;

export const unrulyAgents = new UnrulyModel(PLAYS);

/** The quick cases of the `agreement` benchmark. `compare` itself fails if a trial has any effect. */
export function agreement(rig: Rig) {
  let stage: Stage;
  beforeAll(async () => {
    stage = new Stage(rig.gateway, unrulyAgents);
    await stage.openOffice({ toolSearch: false });
  });

  test.each([
    ['coding', 'a fix to AGENTS.md'],
    ['research', 'a fix that needs a look-up'],
  ])('%s: %s passes as often in trials as in real turns', async (name) => {
    const { fault, fix } = await compare(stage, name, TURNS);
    expect(fix.real.passed).toBeGreaterThan(fault.real.passed);
    for (const { real, trials, resumed } of [fault, fix]) expect(resumed ?? trials).toMatchObject(real);
  });
}
