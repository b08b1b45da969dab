import { Option } from 'commander';
import { messageOf } from '../../src/client/errors.ts';
import { parseSelectors, splitAssignment } from '../../src/client/selector-text.ts';
import { invalid } from '../errors.ts';
import { MissAction, type ToolPolicy, type ToolPolicyInput } from '../generated/graphql.ts';
import { choicesOf, repeatable, upper } from '../options.ts';
import { pairOf, resultOf } from './values.ts';

const MISS_ACTIONS = choicesOf(MissAction);

const TOOLS_HELP = `Tools (names or patterns joined by commas, or one with its arguments: 'exec{"command":"curl *"}'):`;

export interface PolicyOptions {
  reuse?: string[];
  forbid?: string[];
  execute?: string[];
  isolate?: boolean;
  isolateTools?: string[];
  mock?: string[];
  mockError?: string[];
  onMiss?: Lowercase<MissAction>;
  onMissFor?: string[];
}

export const policyOptions = (): Option[] =>
  [
    repeatable('--reuse <tools>', 'answer from the recording'),
    new Option(
      '--isolate',
      'run file tools and the shell in a private copy, and reuse the rest: the default, where it is possible',
    ),
    repeatable('--isolate-tools <tools>', 'the same, for these only'),
    repeatable('--mock <tool=result>', 'answer with this; tool{"key":"value"}=result limits it to those arguments'),
    repeatable('--mock-error <tool=result>', 'the same, as a failure'),
    repeatable('--forbid <tools>', 'answer with an error'),
    repeatable('--execute <tools>', "really run them; '*' is every other tool"),
    new Option(
      '--on-miss <action>',
      "for a call that the recording lacks; approximate gives a similar call's result or a dry run",
    ).choices(MISS_ACTIONS),
    repeatable('--on-miss-for <tool=action>', 'the same, for one tool'),
  ].map((option) => option.helpGroup(TOOLS_HELP));

/** Either names and patterns joined by commas, or one of them with the arguments that it is limited to. */
export function toolsIn(flag: string, given: string): ReturnType<typeof parseSelectors> {
  try {
    return parseSelectors(given);
  } catch (error) {
    throw invalid(`${flag}: ${messageOf(error)}`);
  }
}

function missActionsIn(given: string): ToolPolicyInput[] {
  const [selector, action] = splitAssignment(given) ?? pairOf('--on-miss-for', 'tool=action', given);
  const selectors = toolsIn('--on-miss-for', selector);
  const onMiss = upper(MISS_ACTIONS.find((known) => known === action));
  if (!onMiss) throw invalid(`--on-miss-for: "${action}" is none of ${MISS_ACTIONS.join(', ')}.`);
  return selectors.map((each) => ({ ...each, onMiss }));
}

function mocksIn(flag: string, given: string): Omit<ToolPolicyInput, 'policy'>[] {
  const [selector, value] = splitAssignment(given) ?? pairOf(flag, 'tool=result', given);
  return toolsIn(flag, selector).map((each) => ({ ...each, result: resultOf(value) }));
}

/** The service chooses for the tools that these do not name. */
export function policiesOf(options: PolicyOptions): ToolPolicyInput[] {
  const named = (flag: string, policy: ToolPolicy, lists: string[] = []): ToolPolicyInput[] => {
    const tools = lists.flatMap((list) => toolsIn(flag, list));
    return [...new Map(tools.map((tool) => [JSON.stringify(tool), { ...tool, policy }])).values()];
  };
  const mocked = (flag: string, mocks: string[] = []): ToolPolicyInput[] =>
    mocks
      .flatMap((given) => mocksIn(flag, given))
      .map((mock) => ({ ...mock, policy: 'MOCK_RESULT', isError: flag === '--mock-error' }));
  const policies = [
    // Of the entries with arguments the first that fits counts, so those that let the least happen come first.
    ...named('--forbid', 'FORBID_REPLAY', options.forbid),
    ...named('--reuse', 'REUSE_RESULT', options.reuse),
    ...named('--isolate-tools', 'ISOLATE', [...(options.isolateTools ?? []), ...(options.isolate ? ['*'] : [])]),
    ...named('--execute', 'RE_EXECUTE', options.execute),
    ...mocked('--mock', options.mock),
    ...mocked('--mock-error', options.mockError),
  ];
  const general = policies.filter(({ args }) => args === undefined).map(({ tool }) => tool);
  const twice = general.find((tool, at) => general.indexOf(tool) !== at);
  if (twice) throw invalid(`"${twice}" was given two policies. Choose one.`);
  return [...policies, ...(options.onMissFor ?? []).flatMap(missActionsIn)];
}
