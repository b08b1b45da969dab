import { systemCodeOf } from '../../src/model/errors.ts';
import { explain } from '../advice.ts';
import { CliError } from '../errors.ts';
import type { Estimate } from '../experiments/report.ts';
import { granted } from '../experiments/service.ts';
import { readSource } from '../forking/run-fork.ts';
import {
  type BudgetInput,
  type ExpectationInput,
  PlanExperimentDocument,
  type VariantInput,
} from '../generated/graphql.ts';
import { existing } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { type Verdict, verdictOf } from './verdict.ts';

/** A run to check, and what to hold it to. */
export interface Case {
  runId: string;
  name?: string;
  expect: ExpectationInput[];
  /** Only the expectations and the status count. */
  ignoreCalls: boolean;
}

/** What is the same for every case. */
export interface CheckSettings {
  /** The prompt and model that are being checked. */
  variant: VariantInput;
  repeat: number;
  /** The share of trials that must meet each expectation. */
  minPassRate: number;
  control: boolean;
  budget: BudgetInput;
}

export interface PlannedCase extends Case {
  prompt: string | null;
  checkpointId: string;
  variant: VariantInput;
  estimate: Estimate;
}

export function reasonOf(error: unknown): string {
  const { code, message, advice } = explain(error);
  return code === 'UNAUTHORIZED' ? `${message} ${advice}` : message;
}

/**
 * Spends nothing. A run that cannot be checked gets its verdict here. Throws for an expectation or a budget that is at
 * fault, since that is to be mended before any run is paid for.
 */
export async function planCase(service: Service, item: Case, settings: CheckSettings): Promise<PlannedCase | Verdict> {
  let prompt: string | null = null;
  let isInputAtFault = false;
  try {
    const source = await readSource(service, item.runId);
    prompt = source.promptPreview;
    const checkpointId = source.modelCalls.nodes[0]?.before?.id;
    if (source.status === 'RUNNING') return verdictOf({ ...item, prompt }, 'skipped', 'It is still running.');
    if (checkpointId === undefined) return verdictOf({ ...item, prompt }, 'skipped', 'It has no model call.');
    const isImport = [source.mode, source.root?.mode].includes('IMPORT');
    const variant = { ...settings.variant, agentId: isImport ? settings.variant.agentId : undefined };
    const { repeat, budget } = settings;
    const input = { checkpointId, expect: item.expect, variants: [variant], repeat, budget };
    const { plan } = await service.request(PlanExperimentDocument, { input });
    isInputAtFault = ['expect', 'budget'].includes(plan.userErrors[0]?.field?.[1] ?? '');
    return { ...item, prompt, checkpointId, variant, estimate: existing(granted(plan).estimate, item.runId) };
  } catch (error) {
    if (isInputAtFault)
      throw new CliError(systemCodeOf(error) ?? 'INVALID_INPUT', `${item.name ?? item.runId}: ${reasonOf(error)}`);
    return verdictOf({ ...item, prompt }, 'error', reasonOf(error));
  }
}
