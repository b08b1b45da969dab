import { dollars, percent, spendInWords } from '../../src/client/amounts.ts';
import type { StatsGroupFragment, StatsQuery } from '../generated/graphql.ts';
import { bar } from '../output/bars.ts';
import { count, number } from '../output/format.ts';
import { ID_WIDTH, printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { dim, joined, red, type Text } from '../output/text.ts';

type Report = StatsQuery['stats']['spend'];

const BAR_WIDTH = 24;

const amountOf = ({ tokens, cost }: Report['agent']): Text => joined([!!cost && dollars(cost), count(tokens, 'token')]);

export function spendFacts({
  agent,
  idleHeartbeats,
  rewrittenCaches,
  debugger: own,
  ...parts
}: Report): [string, Text][] {
  const wasted = (waste: Report['idleHeartbeats']): Text => {
    const share = waste.cost && agent.cost ? waste.cost / agent.cost : waste.tokens / Math.max(1, agent.tokens);
    const ofAll = `${percent(share)} of the agent's ${waste.cost ? 'cost' : 'tokens'}`;
    return waste.runCount > 0 && joined([amountOf(waste), count(waste.runCount, 'run'), dim(ofAll)]);
  };
  const uses = (['experiments', 'forks', 'reviews'] as const).map(
    (use) => parts[use].tokens > 0 && `${use} ${spendInWords(parts[use])}`,
  );
  return [
    ['The agent', agent.tokens > 0 && amountOf(agent)],
    ['  idle heartbeats', wasted(idleHeartbeats)],
    ['  rewritten caches', wasted(rewrittenCaches)],
    [
      'The debugger',
      own.tokens > 0 ? [amountOf(own), dim(' (', joined(uses, ', '), ')')] : agent.tokens > 0 && 'nothing',
    ],
  ];
}

/** The bars show what the agent spent: in dollars if any run has a price, and else in tokens. */
export function printGroups(out: Terminal, by: string, groups: readonly StatsGroupFragment[]): void {
  const isPriced = groups.some(({ agentUsage }) => agentUsage.cost);
  const sizeOf = ({ agentUsage }: StatsGroupFragment): number => (isPriced ? (agentUsage.cost ?? 0) : agentUsage.total);
  const most = groups.reduce((largest, group) => Math.max(largest, sizeOf(group)), 0);
  printTable(
    out,
    [
      { title: by.toUpperCase(), cell: ({ key }) => key ?? dim('(none)'), maxWidth: ID_WIDTH },
      { title: 'RUNS', align: 'right', cell: ({ runCount }) => number(runCount) },
      {
        title: 'FAILED',
        align: 'right',
        cell: ({ failureCount }) => failureCount > 0 && red(number(failureCount)),
        dropOrder: 2,
      },
      { title: 'TOKENS', align: 'right', cell: ({ agentUsage }) => number(agentUsage.total), dropOrder: 1 },
      {
        title: 'COST',
        align: 'right',
        cell: ({ agentUsage: { cost, total } }) => (cost ? dollars(cost) : isPriced && total > 0 && dim('no price')),
      },
      { title: '', cell: (group) => bar(sizeOf(group) / most, BAR_WIDTH) },
    ],
    groups,
  );
}
