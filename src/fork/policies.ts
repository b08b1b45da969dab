import { type CallSelector, selects } from '../model/call-selector.ts';
import type { ForkConfig, MissAction, Mock, ToolPolicy } from '../model/fork-config.ts';
import { own } from '../model/json.ts';
import { matchesPattern } from '../model/patterns.ts';

export const EVERY_TOOL = '*';

export interface Policies extends Pick<ForkConfig, 'toolPolicyMap' | 'mockResults' | 'mocks' | 'onMiss' | 'rules'> {
  /** For a tool that no entry fits. Left out, its results are reused. */
  fallback?: ToolPolicy;
}

/** What holds for one call. */
export interface CallRule {
  policy: ToolPolicy;
  mock?: Mock;
  onMiss: MissAction;
}

const exactnessOf = (pattern: string): number =>
  pattern.includes('*') ? pattern.replaceAll('*', '').length : Number.MAX_SAFE_INTEGER;

/** The entries that fit a tool: its own first, then the patterns that say the most, and `*` last. */
function fitting<Entry extends { tool: string }>(entries: readonly Entry[], toolName: string): Entry[] {
  return entries
    .filter(({ tool }) => matchesPattern(tool, toolName))
    .sort((a, b) => exactnessOf(b.tool) - exactnessOf(a.tool));
}

/** Of two patterns that say as much, the one that lets less happen wins. */
const SAFEST_FIRST: ToolPolicy[] = ['forbid_replay', 'mock_result', 'reuse_result', 'isolate', 're_execute'];

function policiesFor({ toolPolicyMap = {} }: Policies, toolName: string): ToolPolicy[] {
  const entries = Object.entries(toolPolicyMap)
    .map(([tool, policy]) => ({ tool, policy }))
    .sort((a, b) => SAFEST_FIRST.indexOf(a.policy) - SAFEST_FIRST.indexOf(b.policy));
  return fitting(entries, toolName).map(({ policy }) => policy);
}

/** A tool's own entry wins over a pattern, which wins over `*`, which wins over the fallback. */
export function policyOf(policies: Policies, toolName: string): ToolPolicy {
  return policiesFor(policies, toolName)[0] ?? policies.fallback ?? 'reuse_result';
}

function mockFor({ mocks = [], mockResults = {} }: Policies, toolName: string): Mock | undefined {
  const plain = Object.entries(mockResults).flatMap(([tool, result]) => (result === undefined ? [] : { tool, result }));
  return fitting([...mocks.filter((mock) => !mock.args), ...plain], toolName)[0];
}

/** Entries that are limited by arguments come first, mocks before rules. */
export function ruleFor(policies: Policies, toolName: string, args: unknown, workspaceDir?: string): CallRule {
  const isLimitedToCall = (entry: CallSelector): boolean =>
    entry.args !== undefined && selects(entry, { toolName, args }, workspaceDir);
  const rules = policies.rules ?? [];
  const limited = rules.filter(isLimitedToCall);
  const general = fitting(
    rules.filter((rule) => !rule.args),
    toolName,
  );
  const onMiss = [...limited, ...general].find((rule) => rule.onMiss)?.onMiss ?? policies.onMiss ?? 'error';

  const limitedMock = policies.mocks?.find(isLimitedToCall);
  if (limitedMock) return { policy: 'mock_result', mock: limitedMock, onMiss };
  const policy = limited.find((rule) => rule.policy)?.policy ?? policyOf(policies, toolName);
  if (policy !== 'mock_result') return { policy, onMiss };
  const mock = mockFor(policies, toolName);
  if (mock) return { policy, mock, onMiss };
  // No mock fits this call. It goes by a wider entry where one was given, and never falls back to really running.
  return { policy: policiesFor(policies, toolName).find((wider) => wider !== 'mock_result') ?? 'reuse_result', onMiss };
}

function namesUnder(policies: Policies, policy: ToolPolicy): string[] {
  return [
    ...Object.keys(policies.toolPolicyMap ?? {}).filter((tool) => own(policies.toolPolicyMap, tool) === policy),
    ...(policies.rules ?? []).filter((rule) => rule.policy === policy).map(({ tool }) => tool),
  ];
}

/** The names and patterns of the tools that would really run if a live model asked for them, through a miss too. */
export function executableTools(policies: Policies): string[] {
  const byDefault = policyOf(policies, EVERY_TOOL) === 're_execute' || policies.onMiss === 'execute';
  const onMiss = (policies.rules ?? []).filter((rule) => rule.onMiss === 'execute').map(({ tool }) => tool);
  return [...new Set([...namesUnder(policies, 're_execute'), ...onMiss, ...(byDefault ? [EVERY_TOOL] : [])])];
}

/** The names and patterns that their own entries keep out of `*` in `executableTools`. */
export function exemptTools(policies: Policies): string[] {
  const executable = executableTools(policies);
  if (!executable.includes(EVERY_TOOL)) return [];
  const others = executable.filter((tool) => tool !== EVERY_TOOL);
  return Object.keys(policies.toolPolicyMap ?? {}).filter((tool) => {
    const { policy, onMiss } = ruleFor(policies, tool, {});
    const canRun = policy === 're_execute' || (['reuse_result', 'isolate'].includes(policy) && onMiss === 'execute');
    const overlaps = others.some((other) => matchesPattern(other, tool) || matchesPattern(tool, other));
    return tool !== EVERY_TOOL && !canRun && !overlaps;
  });
}

export const usesIsolation = (policies: Policies): boolean => namesUnder(policies, 'isolate').length > 0;

/** The names and patterns that have a mock for all their calls. */
export const mockedTools = ({ mockResults = {}, mocks = [] }: Policies): string[] => [
  ...Object.keys(mockResults),
  ...mocks.flatMap(({ tool, args }) => (args ? [] : tool)),
];

/** Supplies `*` where the caller gave none. A tool that has a mock and no policy is then mocked. */
export function withDefaultPolicy(config: ForkConfig, policy: ToolPolicy): ForkConfig {
  if (own(config.toolPolicyMap, EVERY_TOOL)) return config;
  const mocked = mockedTools(config).filter((tool) => policiesFor(config, tool).length === 0);
  const added = [[EVERY_TOOL, policy], ...mocked.map((tool) => [tool, 'mock_result'])];
  return { ...config, toolPolicyMap: { ...config.toolPolicyMap, ...Object.fromEntries(added) } };
}
