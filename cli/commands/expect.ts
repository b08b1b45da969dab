import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { EXIT, invalid } from '../errors.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { granted } from '../experiments/service.ts';
import { EvaluateRunDocument } from '../generated/graphql.ts';
import { dim, green, red, yellow } from '../output/text.ts';
import { findRun } from '../service/ids.ts';

export const expectOfRun: CommandSpec<ExpectOptions & { agent?: string }> = {
  usage: 'expect [run]',
  summary: 'Say whether a stored run meets expectations',
  details: 'Nothing is run again. Exits with 1 if one is not met, and with 2 if one cannot be decided.',
  examples: ['ocdt expect last --expect-reply 1,284,000', "ocdt expect fork-91c0 --expect-command 'npm test'"],
  options: () => [
    new Option('--agent <id>', 'for a rubric on an import: the agent that lends its credentials'),
    ...expectOptions(),
  ],
  async run({ service, out, flags }, [typed = 'last'], options) {
    const expect = expectationsOf(options);
    if (expect.length === 0) throw invalid('Say what ought to have happened, as with --expect-reply <text>.');
    const input = { runId: await findRun(service, typed), expect, agentId: options.agent };
    const { results } = granted((await service.request(EvaluateRunDocument, { input })).evaluateRun);
    if (flags.json) out.json(results);
    for (const { met, expectation, reason } of flags.json ? [] : results) {
      out.block([expectation, '\n', dim(reason)], met === null ? yellow('? ') : met ? green('✓ ') : red('✗ '));
    }
    if (results.some(({ met }) => met === false)) return EXIT.differs;
    return results.every(({ met }) => met) ? EXIT.ok : EXIT.error;
  },
};
