import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { accepted } from '../errors.ts';
import { lookupsIn } from '../forking/lookups.ts';
import { ChooseLookupsDocument, LookupChoicesDocument } from '../generated/graphql.ts';
import { repeatable } from '../options.ts';
import { printTable } from '../output/table.ts';

interface LookupsOptions {
  agent: string;
  allow?: string[];
  decline?: string[];
  forget?: string[];
}

export const lookups: CommandSpec<LookupsOptions> = {
  usage: 'lookups',
  summary: 'List or change the tools that forks may always call to look something up',
  details: 'A fork or a trial calls one only where the recording lacks the call. A known effect cannot be allowed.',
  examples: ['ocdt lookups', `ocdt lookups --allow 'web_search,mail__*'`, 'ocdt lookups --forget web_search'],
  options: () => [
    repeatable('--allow <tools>', 'always allow these names or patterns'),
    repeatable('--decline <tools>', 'do not offer these again'),
    repeatable('--forget <tools>', 'forget what was chosen for these'),
    new Option('--agent <id>', 'the agent that a change is for').default('main'),
  ],
  async run({ service, out, flags }, _, { agent: agentId, allow = [], decline = [], forget = [] }) {
    const changes = [
      { tools: lookupsIn('--forget', forget) },
      { tools: lookupsIn('--decline', decline), allowed: false },
      { tools: lookupsIn('--allow', allow), allowed: true },
    ];
    for (const change of changes.filter(({ tools }) => tools.length > 0)) {
      accepted((await service.request(ChooseLookupsDocument, { input: { agentId, ...change } })).chooseLookups);
    }
    const { lookupChoices } = await service.request(LookupChoicesDocument);
    if (flags.json) return void out.json(lookupChoices);
    if (lookupChoices.length === 0) return void out.line('No look-up is always allowed.');
    printTable(
      out,
      [
        { title: 'AGENT', cell: (choice) => choice.agentId },
        { title: 'TOOL', cell: (choice) => choice.tool },
        { title: 'LOOK-UPS', cell: (choice) => (choice.allowed ? 'always allowed' : 'declined') },
      ],
      lookupChoices,
    );
  },
};
