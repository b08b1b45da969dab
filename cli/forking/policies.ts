import { Option } from 'commander';
import { invalid } from '../errors.ts';
import type { MissAction, ToolPolicy, ToolPolicyInput } from '../generated/graphql.ts';
import { repeatable } from '../options.ts';
import { objectIn, pairOf, resultOf } from './values.ts';

const EVERY_TOOL = '*';

export interface PolicyOptions {
  reuse?: string[];
  forbid?: string[];
  execute?: string[];
  mock?: string[];
  mockError?: string[];
  onMiss?: Lowercase<MissAction>;
}

export const policyOptions = (): Option[] =>
  [
    repeatable('--reuse <tools>', 'answer from the recording: the default for every tool'),
    repeatable('--mock <tool=result>', 'answer with this; tool{"key":"value"}=result limits it to those arguments'),
    repeatable('--mock-error <tool=result>', 'the same, as a failure'),
    repeatable('--forbid <tools>', 'answer with an error'),
    repeatable('--execute <tools>', "really run them; '*' is every other tool"),
    new Option('--on-miss <action>', 'for a reused call that has no record').choices(['error', 'stop', 'execute']),
  ].map((option) => option.helpGroup('Tools (names joined by commas; each option can be repeated):'));

function mockOf(flag: string, given: string): Omit<ToolPolicyInput, 'policy'> {
  const [tool, value] = pairOf(flag, 'tool=result', given);
  const brace = tool.indexOf('{');
  if (brace < 0) return { tool, result: resultOf(value) };
  // The arguments may hold "}=" themselves, so each such place is tried.
  for (const { index } of given.matchAll(/\}=/g)) {
    const args = objectIn(given.slice(brace, index + 1));
    if (args) return { tool: tool.slice(0, brace) || EVERY_TOOL, args, result: resultOf(given.slice(index + 2)) };
  }
  throw invalid(`${flag}: the arguments in "${given}" are not a JSON object.`);
}

/** Always holds `*`: without it, the service really runs each tool that is not named. */
export function policiesOf(options: PolicyOptions): ToolPolicyInput[] {
  const named = (policy: ToolPolicy, lists: string[] = []): ToolPolicyInput[] =>
    [...new Set(lists.flatMap((list) => list.split(',')).map((tool) => tool.trim()))].map((tool) => ({ tool, policy }));
  const mocked = (flag: string, mocks: string[] = []): ToolPolicyInput[] =>
    mocks.map((given) => ({ ...mockOf(flag, given), policy: 'MOCK_RESULT', isError: flag === '--mock-error' }));
  const policies = [
    ...named('REUSE_RESULT', options.reuse),
    ...named('FORBID_REPLAY', options.forbid),
    ...named('RE_EXECUTE', options.execute),
    ...mocked('--mock', options.mock),
    ...mocked('--mock-error', options.mockError),
  ];
  const general = policies.filter(({ args }) => args === undefined).map(({ tool }) => tool);
  const twice = general.find((tool, at) => general.indexOf(tool) !== at);
  if (general.includes('')) throw invalid("A tool's name is empty.");
  if (twice) throw invalid(`"${twice}" was given two policies. Choose one.`);
  return general.includes(EVERY_TOOL) ? policies : [...policies, { tool: EVERY_TOOL, policy: 'REUSE_RESULT' }];
}
