import type { ForkConfig, Mock, ToolPolicy } from '../model/fork-config.ts';
import { canonicalJson, isRecord, own } from '../model/json.ts';

export const EVERY_TOOL = '*';

export type Policies = Pick<ForkConfig, 'toolPolicyMap' | 'mockResults' | 'mocks' | 'onMiss'>;

/** A tool's own entry wins over `*`, which wins over the default. */
export function policyOf({ toolPolicyMap }: Policies, toolName: string): ToolPolicy {
  return own(toolPolicyMap, toolName) ?? own(toolPolicyMap, EVERY_TOOL) ?? 're_execute';
}

function includes(args: unknown, wanted: Record<string, unknown>): boolean {
  return (
    isRecord(args) &&
    Object.entries(wanted).every(
      ([key, value]) => Object.hasOwn(args, key) && canonicalJson(args[key]) === canonicalJson(value),
    )
  );
}

function mockForAllCalls(policies: Policies, tool: string): Mock | undefined {
  const result = own(policies.mockResults, tool);
  return (
    policies.mocks?.find((mock) => mock.tool === tool && !mock.args) ??
    (result === undefined ? undefined : { tool, result })
  );
}

/** The policy for one call, with its mock if it has one. */
export function ruleFor(policies: Policies, toolName: string, args: unknown): { policy: ToolPolicy; mock?: Mock } {
  const limited = policies.mocks?.find(
    (mock) => [toolName, EVERY_TOOL].includes(mock.tool) && mock.args && includes(args, mock.args),
  );
  if (limited) return { policy: 'mock_result', mock: limited };
  const policy = policyOf(policies, toolName);
  if (policy !== 'mock_result') return { policy };
  const mock = mockForAllCalls(policies, toolName) ?? mockForAllCalls(policies, EVERY_TOOL);
  if (mock) return { policy, mock };
  // No mock fits this call. It goes by `*` where that was given, and never falls to the default of really running.
  const general = own(policies.toolPolicyMap, EVERY_TOOL);
  return { policy: general && general !== 'mock_result' ? general : 'reuse_result' };
}

/** Whether some call that a live model might make would really run. */
export function canExecute(policies: Policies): boolean {
  const given = [policyOf(policies, EVERY_TOOL), ...Object.values(policies.toolPolicyMap ?? {})];
  return given.includes('re_execute') || policies.onMiss === 'execute';
}
