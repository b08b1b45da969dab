/** What a fork does with the tools that its caller said nothing of. Every front end leaves this to the service. */

import type { DescribeCall, ForkSubject, Host, IsolationObstacles } from '../../host/contract.ts';
import { invalidInput, isUserError } from '../../model/errors.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import { own } from '../../model/json.ts';
import type { LookupChoices } from '../lookup-choices.ts';
import { EVERY_TOOL, withDefaultPolicy } from '../policies.ts';

export interface ToolSetting {
  host: Host;
  subject: ForkSubject;
  lookupChoices: LookupChoices;
  /** False for a caller with no token, and for turns that share no one set of limits. */
  mayRunTools: boolean;
  obstacles(): Promise<IsolationObstacles>;
}

export async function runsTools({ tools }: Host, subject: ForkSubject): Promise<boolean> {
  if (!tools) return false;
  try {
    await tools.check(subject);
    return true;
  } catch (error) {
    if (isUserError(error)) return false;
    throw error;
  }
}

/** Throws a UserError if one of the names is that of a tool which can never be a look-up. */
export function checkLookups(describeCall: DescribeCall, lookups: readonly string[], field = 'lookups'): void {
  const refused = lookups.find((tool) => !tool.includes('*') && !describeCall(tool, {}, undefined).allowedBy);
  if (refused === undefined) return;
  const problem = `"${refused}" has effects or acts on the workspace, so it cannot be allowed as a look-up`;
  throw invalidInput(field, problem);
}

export async function withToolDefaults(config: ForkConfig, setting: ToolSetting): Promise<ForkConfig> {
  const { host, subject, lookupChoices, obstacles } = setting;
  checkLookups(host.describeCall, config.lookups ?? []);
  const givenPolicy = own(config.toolPolicyMap, EVERY_TOOL);
  // Whoever has every tool reused asks for the recording alone.
  const onMiss =
    config.onMiss ?? (givenPolicy === 'reuse_result' && !config.lookups?.length ? undefined : 'approximate');

  // What the user allowed for their own conversations is not for a file's to steer.
  const wantsRemembered =
    setting.mayRunTools && !subject.imported && onMiss === 'approximate' && config.lookups?.length !== 0;
  const choices = wantsRemembered ? await lookupChoices.of(subject.facts.agentId) : [];
  const remembered = choices.flatMap(({ tool, allowed }) => (allowed ? tool : []));
  const canRun = setting.mayRunTools && (!givenPolicy || remembered.length > 0) && (await runsTools(host, subject));
  const isolates = canRun && !givenPolicy && (await obstacles()).files === undefined;
  return {
    ...withDefaultPolicy(config, isolates ? 'isolate' : 'reuse_result'),
    ...(onMiss && { onMiss }),
    ...(canRun && remembered.length > 0 && { lookups: [...new Set([...(config.lookups ?? []), ...remembered])] }),
  };
}
