import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf } from '../../src/model/errors.ts';
import { CliError } from '../errors.ts';
import { awaitExperiment, idOfStarted, type Report } from '../experiments/service.ts';
import {
  type CheckedTrialFragment,
  CheckedTrialsDocument,
  PlanExperimentDocument,
  StartExperimentDocument,
  type StartExperimentInput,
  type VariantInput,
} from '../generated/graphql.ts';
import { collect } from '../service/pages.ts';
import type { Service } from '../service/service.ts';
import { type CheckSettings, type PlannedCase, reasonOf } from './cases.ts';
import { type Change, type Comparison, compareWithSource } from './changes.ts';
import { MAX_ROUNDS, ROUND_SIZE, weighChanges } from './noise.ts';
import { type Amounts, needOf, type SharedBudget } from './shared-budget.ts';
import { type Verdict, verdictOf } from './verdict.ts';

export interface Checking {
  service: Service;
  settings: CheckSettings;
  budget: SharedBudget;
  signal: AbortSignal;
}

const BUSY_PAUSE_MS = 500;

/** A trial that is void only because of a missed or stale result still shows which calls the model made. */
const ranToItsEnd = ({ run, outcome, results }: CheckedTrialFragment): boolean =>
  run !== null && (outcome !== 'VOID' || results.length > 0);

/** Other experiments hold their places for a bounded time, so one comes free. */
async function startWhenFree({ service, signal }: Checking, input: StartExperimentInput): Promise<string> {
  while (!signal.aborted) {
    try {
      return idOfStarted((await service.request(StartExperimentDocument, { input })).started);
    } catch (error) {
      if (systemCodeOf(error) !== 'BUSY') throw error;
    }
    await sleep(BUSY_PAUSE_MS);
  }
  throw new CliError('INTERRUPTED', 'The check was interrupted.');
}

/** Checks one run: first the change alone, and only where that differs from the recording, beside a control. */
class RunCheck {
  readonly verdict: Verdict;
  readonly #checking: Checking;
  readonly #case: PlannedCase;

  constructor(checking: Checking, item: PlannedCase) {
    this.#checking = checking;
    this.#case = item;
    this.verdict = verdictOf(item, 'unchanged', null);
  }

  async run(): Promise<void> {
    const { verdict } = this;
    const { repeat, control } = this.#checking.settings;
    const { variant, expect } = this.#case;
    const { report, trials } = await this.#experiment({ variants: [variant], expect, repeat }, needOf(this.#case));
    verdict.forkId = trials.find(({ run }) => run)?.run?.id ?? null;
    const finished = trials.filter(ranToItsEnd);
    if (report.stopReason || finished.length === 0)
      throw new Error(report.stopReason ?? trials.at(-1)?.reason ?? 'No trial ran.');
    if (finished.length < repeat)
      verdict.notes.push(`${repeat - finished.length} of ${repeat} trials broke off: ${report.voids[0]?.reason}`);
    const comparisons = await this.#compare(finished);
    verdict.forkId = comparisons[0]?.forkId ?? null;
    this.#noteReply(comparisons);
    if (comparisons.some(({ reordered }) => reordered)) verdict.notes.push('It made the same calls in another order.');

    const missed = this.#missedExpectations(finished);
    const differing = comparisons.find(({ changes }) => changes.length > 0);
    let changes: Change[] = [];
    if (differing && !control) changes = this.#showing(differing);
    // A missed expectation settles the outcome, so no control is paid for.
    else if (differing && missed.length === 0) changes = await this.#besideControl();
    verdict.changes = [...missed, ...changes];
    if (verdict.changes.length > 0) verdict.outcome = 'changed';
    const voids = expect.length > 0 ? finished.filter(({ outcome }) => outcome === 'VOID') : [];
    if (voids.length === finished.length && verdict.changes.length === 0) {
      throw new Error(`Its expectations could not be decided. ${voids.at(-1)?.reason}`);
    }
    const met = expect.length > 0 ? finished.filter(({ outcome }) => outcome === 'PASS').length : 0;
    if (met > 0 && missed.length === 0) verdict.notes.push(`Its expectations were met in ${met} of ${repeat} trials.`);
    if (voids.length > 0) {
      verdict.notes.push(`${voids.length} of ${repeat} trials were void, and count neither way: ${voids[0]?.reason}`);
    }
  }

  /** The first trial with another reply becomes the example. */
  #noteReply(comparisons: Comparison[]): void {
    const example = comparisons.find(({ reply }) => reply);
    if (!example || this.verdict.reply) return;
    this.verdict.reply = example.reply;
    this.verdict.forkId = example.forkId;
  }

  async #experiment(
    design: Omit<StartExperimentInput, 'checkpointId'>,
    need?: Amounts,
  ): Promise<{ report: Report; trials: CheckedTrialFragment[] }> {
    const { service, signal, budget } = this.#checking;
    const report = await budget.spend(async (share) => {
      const id = await startWhenFree(this.#checking, {
        ...design,
        checkpointId: this.#case.checkpointId,
        budget: share,
      });
      this.verdict.experimentIds.push(id);
      return awaitExperiment(service, id, { signal });
    }, need);
    const { items: trials } = await collect(
      async (page) => (await service.request(CheckedTrialsDocument, { id: report.id, ...page })).experiment?.trials,
    );
    return { report, trials };
  }

  async #compare(trials: CheckedTrialFragment[]): Promise<Comparison[]> {
    const comparisons: Comparison[] = [];
    for (const { run } of trials) {
      const comparison = await compareWithSource(this.#checking.service, this.#case.runId, run?.id ?? '');
      if (this.#case.ignoreCalls) comparison.changes = comparison.changes.filter(({ roughly }) => roughly === 'status');
      comparisons.push(comparison);
    }
    return comparisons;
  }

  #showing({ forkId, changes }: Comparison): Change[] {
    this.verdict.forkId = forkId;
    return changes.map(({ at, description }) => ({ at, description }));
  }

  #missedExpectations(trials: CheckedTrialFragment[]): Change[] {
    if (this.#case.expect.length === 0) return [];
    const { verdict } = this;
    const judged = trials.filter(({ outcome }) => outcome !== 'VOID');
    const failures = judged.filter(({ outcome }) => outcome === 'FAIL');
    verdict.expectations = (trials.find(({ results }) => results.length > 0)?.results ?? []).map(
      ({ expectation }, at) => ({
        expectation,
        passed: judged.filter(({ results }) => results[at]?.met === true).length,
        failed: judged.filter(({ results }) => results[at]?.met === false).length,
      }),
    );
    const [failure] = failures;
    if (!failure || (judged.length - failures.length) / judged.length >= this.#checking.settings.minPassRate) return [];
    verdict.forkId = failure.run?.id ?? null;
    const missed = verdict.expectations.flatMap(({ expectation, passed, failed }, at) => {
      const found = failures.find(({ results }) => results[at]?.met === false)?.results[at]?.reason;
      return failed > 0 ? [`expected that ${expectation}, met in ${passed} of ${passed + failed}. ${found}`] : [];
    });
    return (missed.length > 0 ? missed : [failure.reason ?? '']).map((description) => ({ at: null, description }));
  }

  /** The run as it was recorded. An import's own model may not be one of this gateway's. */
  async #control(): Promise<VariantInput[]> {
    const { checkpointId, variant } = this.#case;
    const control = { ...variant, label: 'control', model: undefined, edits: undefined };
    const input = { checkpointId, variants: [control] };
    const [refusal] = (await this.#checking.service.request(PlanExperimentDocument, { input })).plan.userErrors;
    if (refusal)
      this.verdict.notes.push(`It has no control, so only a change in every trial counts. ${refusal.message}`);
    return refusal ? [] : [control];
  }

  /** The trial that first showed a difference was picked for that, so only fresh ones are weighed. */
  async #besideControl(): Promise<Change[]> {
    const variants = [this.#case.variant, ...(await this.#control())];
    const repeat = Math.max(ROUND_SIZE, this.#checking.settings.repeat);
    const [changed, control]: [Comparison[], Comparison[]] = [[], []];
    for (let round = 1; ; round += 1) {
      const { report, trials } = await this.#experiment({ variants, repeat });
      const finished = trials.filter(ranToItsEnd);
      changed.push(...(await this.#compare(finished.filter(({ variantIndex }) => variantIndex === 0))));
      control.push(...(await this.#compare(finished.filter(({ variantIndex }) => variantIndex === 1))));
      this.#noteReply(changed);
      const { isReal, alsoInControl, isOpen } = weighChanges(changed, control);
      const real = changed.map((trial) => ({ ...trial, changes: trial.changes.filter(isReal) }));
      const [clearest] = real.sort((a, b) => b.changes.length - a.changes.length);
      if (clearest && clearest.changes.length > 0) {
        if (alsoInControl)
          this.verdict.notes.push('The control differs in the same way, so the prompt is not the cause.');
        return this.#showing(clearest);
      }
      if (report.stopReason) throw new Error(`It differs, and could not be told from noise. ${report.stopReason}`);
      if (isOpen && round < MAX_ROUNDS) continue;
      if (changed.length < ROUND_SIZE)
        throw new Error(`It differs, and too many trials broke off: ${report.voids[0]?.reason}`);
      const differ = (group: Comparison[]): string =>
        `${group.filter(({ changes }) => changes.length > 0).length} of ${group.length}`;
      this.verdict.notes.push(
        `Its calls vary, and that cannot be told from noise: ${differ(changed)} trials differ from the recording, and ${differ(control)} of the control.`,
      );
      return [];
    }
  }
}

/** Never rejects: a run that cannot be checked has that as its verdict. */
export async function checkRun(checking: Checking, item: PlannedCase): Promise<Verdict> {
  const startedAt = performance.now();
  const check = new RunCheck(checking, item);
  const failure = await check.run().then(
    () => ({}),
    (error: unknown): Partial<Verdict> => ({ outcome: 'error', reason: reasonOf(error) }),
  );
  return { ...check.verdict, ...failure, durationMs: Math.round(performance.now() - startedAt) };
}
