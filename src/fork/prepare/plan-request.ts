import { modelRefOf } from '../../model/checkpoint.ts';
import { isUserError, type UserError } from '../../model/errors.ts';
import type { ForkConfig, ToolPolicy } from '../../model/fork-config.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import { checkFileEdits } from '../agent/resolve.ts';
import { EVERY_TOOL, exemptTools, policyOf } from '../policies.ts';
import { checkHost, lookupCandidates, markRefusals } from './check-host.ts';
import { type CarriedAnswer, findTakenAnswer } from './parent-run.ts';
import { type ForkPlan, planFork } from './plan.ts';
import { type PreparedFork, type PrepareOptions, type PrepareParts, prepare } from './prepare.ts';
import { runsTools } from './tool-defaults.ts';
import { unknownTools, warningsOf, workspaceWarningsOf } from './warnings.ts';

export interface PlannedFork {
  fork: PreparedFork;
  plan: ForkPlan;
}

/** The fork that was asked for and, under `intoParent`, that of its parent's run. */
export type PlannedRequest = [own: PlannedFork] | [own: PlannedFork, parent: PlannedFork & CarriedAnswer];

export interface PlanReport {
  plan: ForkPlan;
  /** The policy for `*`, which the service chooses where the caller gave none. */
  defaultPolicy: ToolPolicy;
  /** The names and patterns in its policies that fit no tool of the run. */
  unknownTools: string[];
  /** What `*` among the plan's executable tools leaves out. */
  exemptTools: string[];
  /** The tools that look read-only, and that the user has neither allowed as look-ups nor declined. */
  lookupCandidates: string[];
  /** Whose choices of look-ups count. */
  agentId?: string;
  /** The runtime that it leaves for the built-in one. */
  rerunFrom?: string;
  /** Why this service could not start a fork that is valid in itself. */
  refusal?: UserError;
}

const UNKNOWN_ANSWER = "The sub-agent's new answer is not known yet.";

export async function planRequest(
  parts: PrepareParts,
  config: ForkConfig,
  options: PrepareOptions,
): Promise<PlannedRequest> {
  const planned = async (asked: ForkConfig, how: PrepareOptions): Promise<PlannedFork> => {
    const fork = await prepare(parts, asked, how);
    return { fork, plan: await planFork(fork) };
  };
  if (!config.intoParent) return [await planned(config, options)];
  // The later turns are those of the parent's session.
  const own = await planned({ ...config, laterTurns: undefined }, options);
  const taken = await findTakenAnswer(parts.store.reader, own.fork.forkPoint, config);
  return [
    own,
    {
      ...taken,
      ...(await planned(taken.configWith(UNKNOWN_ANSWER), { ...options, files: undefined, resolved: undefined })),
    },
  ];
}

/** A request's plan, with what the host would refuse and what looks unintended. Runs nothing. */
export async function reportPlan(
  parts: PrepareParts & { workspaces?: Workspaces },
  config: ForkConfig,
  hasToken: boolean,
): Promise<PlanReport> {
  const { host, workspaces } = parts;
  const request = await planRequest(parts, config, { hasToken });
  if (hasToken) await checkFileEdits(parts, request[0].fork);
  let refusal: UserError | undefined;
  for (const { fork, plan } of request) {
    try {
      const liveModel = await checkHost(host, fork, plan);
      if (liveModel && fork.config.modelOverride?.ref && (await host.model?.isUnlisted?.(liveModel))) {
        plan.warnings.push(
          `The gateway's config does not list the model "${modelRefOf(liveModel)}". Check its spelling.`,
        );
      }
      if (host.tools) await markRefusals(host.tools, fork, plan, liveModel);
    } catch (error) {
      if (!isUserError(error)) throw error;
      refusal ??= error;
    }
    plan.warnings.push(...warningsOf(fork, plan), ...(await workspaceWarningsOf(workspaces, fork, plan, hasToken)));
  }
  const [own, parent] = request;
  return {
    plan: parent ? joined(own.plan, parent.plan) : own.plan,
    defaultPolicy: policyOf(own.fork.config, EVERY_TOOL),
    unknownTools: unknownTools(own.fork),
    exemptTools: own.plan.executableTools.includes(EVERY_TOOL) ? exemptTools(own.fork.config) : [],
    lookupCandidates: hasToken && !refusal ? await candidatesOf(parts, own) : [],
    agentId: own.fork.subject.facts.agentId,
    rerunFrom: own.fork.subject.rerunFrom,
    refusal,
  };
}

/** Only a live model asks for calls that the recording lacks. */
async function candidatesOf({ host, lookupChoices }: PrepareParts, { fork, plan }: PlannedFork): Promise<string[]> {
  const { config, subject, mixesAuthority } = fork;
  const wantsLookups = plan.callsModel && config.onMiss === 'approximate' && config.lookups?.length !== 0;
  if (!host.tools || !wantsLookups || mixesAuthority || !(await runsTools(host, subject))) return [];
  const declined = (await lookupChoices.of(subject.facts.agentId)).flatMap(({ tool, allowed }) =>
    allowed && subject.imported ? [] : tool,
  );
  return lookupCandidates(host.tools, fork, declined);
}

/** A sub-agent's fork and its parent's, as one plan. What the parent's does depends on the sub-agent's answer. */
function joined(own: ForkPlan, parent: ForkPlan): ForkPlan {
  return {
    calls: [...own.calls, ...parent.calls.map((call) => ({ ...call, certain: false }))],
    callsModel: own.callsModel || parent.callsModel,
    executableTools: [...new Set([...own.executableTools, ...parent.executableTools])],
    isolatesTools: own.isolatesTools || parent.isolatesTools,
    lookups: [...new Set([...own.lookups, ...parent.lookups])],
    usesTools: own.usesTools || parent.usesTools,
    readsWorkspace: own.readsWorkspace,
    hasEffects: own.hasEffects || parent.hasEffects,
    warnings: [...new Set([...own.warnings, ...parent.warnings])],
  };
}
