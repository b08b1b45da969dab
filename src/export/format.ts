import type { DebugRun } from '../model/run.ts';

/** The `type` of an export's first line. */
export const EXPORT_TYPE = 'ocdt-export';

/** A version is added when a reader of the one before would misread a file. */
export const EXPORT_VERSIONS: readonly unknown[] = [1, 2];

const POLICIES_OF_VERSION_1 = new Set(['re_execute', 'reuse_result', 'mock_result', 'forbid_replay']);

/** The lowest version that can hold the export, so that as many readers as possible take it. */
export function versionFor(runs: readonly DebugRun[], hasFiles: boolean): number {
  const policies = runs.flatMap(({ fork }) => Object.values(fork?.config.toolPolicyMap ?? {}));
  return hasFiles || policies.some((policy) => !POLICIES_OF_VERSION_1.has(policy)) ? 2 : 1;
}
