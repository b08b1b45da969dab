import { z } from 'zod';
import { expectationsSchema } from '../../client/experiments.ts';
import { answersTakenBy } from '../../fork/subagents.ts';
import { isRerunOf } from '../../fork/subject.ts';
import { invalidInput, isUserError } from '../../model/errors.ts';
import type { BlameDesign, Probe, Trial, TrialSettings } from '../../model/experiment.ts';
import type { Change } from '../../model/fork-config.ts';
import type { Guess } from '../../model/guess.ts';
import { describeExpectation, evaluateUntilFailure, needsJudge } from '../expectations/evaluate.ts';
import { needsJobCheck } from '../expectations/job-check.ts';
import { joinGuesses, removalOf } from '../guesses/changes.ts';
import { guessesFrom } from '../guesses/kinds.ts';
import { propose } from '../guesses/proposer.ts';
import { jobAt, readScenes, type Scene, sceneAt } from '../guesses/scene.ts';
import type { Job, Lab } from '../running/lab.ts';
import { commonFields, id, settingsSchema } from '../running/request.ts';
import type { Source } from '../running/source.ts';
import { expectedTrials, MIN_TRIALS, type SearchResult, searchForCause, TRIALS_FOR_GUESSES } from '../search/cause.ts';
import { type ContextSection, contextSections, sectionById } from '../search/context.ts';
import { explain, type SearchTrial } from '../search/explain.ts';
import type { Course, Plan, Strategy } from './strategy.ts';

export const blameSchema = z.strictObject({
  ...commonFields,
  runId: id,
  expect: expectationsSchema.min(1, 'say what ought to have happened'),
  settings: settingsSchema,
});

const sourceOf = ({ sourceRunIds: [runId = ''] }: Plan, lab: Lab): Promise<Source> => lab.source(runId);

const rerunFrom = ({ design, expect }: Plan<BlameDesign>, source: Source, step: number): Job => ({
  sourceRunId: source.run.runId,
  // A run of another runtime can be rerun from its start only.
  checkpointId: source.steps.at(isRerunOf(source.run, design.settings) ? 0 : step)?.before.checkpointId ?? '',
  settings: design.settings,
  expect,
});

/** Throws unless the source misses an expectation: otherwise there is nothing to explain. */
async function requireFailure(plan: Plan<BlameDesign>, lab: Lab): Promise<void> {
  const { expect, design } = plan;
  const source = await sourceOf(plan, lab);
  const results = await evaluateUntilFailure(expect, lab.evidence(source, source, design.settings.agentId));
  if (results.some(({ met }) => met === false)) return;
  const undecided = results.findIndex(({ met }) => met === undefined);
  if (undecided >= 0) {
    throw invalidInput(`expect.${undecided}`, `it cannot be decided for this run. ${results[undecided]?.reason}`);
  }
  const clauses = expect.map(describeExpectation).join(', and ');
  const judged = results.find((_, at) => needsJudge(expect[at] ?? {}))?.reason;
  throw invalidInput(
    'expect',
    `the run already meets this (${clauses}), so there is no failure to explain${judged ? `. The judge: ${judged}` : ''}`,
  );
}

/** One search, from its start or a resume. Its guesses are stored, since they depend on more than its trials. */
class Search implements Course {
  readonly #plan: Plan<BlameDesign>;
  readonly #lab: Lab;
  readonly #scenes: [Scene, ...Scene[]];
  readonly #sections: ContextSection[];
  #guesses: Guess[] | undefined;
  #hasProposed: boolean;
  readonly #refused: string[];

  constructor(plan: Plan<BlameDesign>, lab: Lab, scenes: [Scene, ...Scene[]]) {
    this.#plan = plan;
    this.#lab = lab;
    this.#scenes = scenes;
    this.#sections = contextSections(scenes);
    this.#guesses = plan.guesses?.list;
    this.#hasProposed = plan.guesses?.hasProposed ?? false;
    this.#refused = [...(plan.guesses?.refused ?? [])];
  }

  async nextTrials(trials: readonly Trial[], trialsLeft: number): Promise<Job[]> {
    this.#guesses ??= await this.#guess();
    const { next, wantsProposals } = this.#search(trials, trialsLeft).result;
    if (!wantsProposals) return next.map((probe) => this.#jobOf(probe));
    // The runner ends a search that asks for a trial with no budget left, and says which limit it met.
    if (trialsLeft > 0 && (await this.#addProposals())) return this.nextTrials(trials, trialsLeft);
    return [this.#jobOf({ forkPoint: 0, sections: [], role: 'control' })];
  }

  async explain(trials: readonly Trial[], trialsLeft: number, cutShort = 0) {
    const { history, result } = this.#search(trials, trialsLeft);
    const guesses = this.#guesses ?? [];
    const subject = {
      steps: this.#scenes[0].source.steps,
      isOnAnotherRuntime: isRerunOf(this.#scenes[0].source.run, this.#plan.design.settings),
      guesses,
      cutShort,
      removalOf: (found: ContextSection[]) => this.#removalOf(found),
    };
    return {
      blame: explain(result, subject, history),
      guesses: { list: guesses, hasProposed: this.#hasProposed, refused: [...this.#refused] },
    };
  }

  #search(
    trials: readonly Trial[],
    trialsLeft: number,
  ): { history: SearchTrial[]; result: SearchResult<ContextSection> } {
    const history = trials.flatMap(({ probe, ...trial }) => (probe ? { ...trial, probe } : []));
    const suspects = {
      stepCount: this.#scenes[0].source.steps.length,
      sections: this.#sections,
      guesses: this.#guesses ?? [],
      hasProposed: this.#hasProposed,
    };
    return { history, result: searchForCause(suspects, history, trialsLeft) };
  }

  async #guess(): Promise<Guess[]> {
    const { expect, design } = this.#plan;
    const clues = this.#scenes.map((scene) => ({
      lab: this.#lab,
      scene,
      sections: this.#sections.filter(({ firstSeen }) => sceneAt(this.#scenes, firstSeen) === scene),
      expect,
      settings: design.settings,
    }));
    return joinGuesses(await this.#runnable(await guessesFrom(clues)));
  }

  /** Whether the proposer could be asked. A sub-agent's proposals come first, since the run mostly passes its answer on. */
  async #addProposals(): Promise<boolean> {
    const { expect, design } = this.#plan;
    const tried = this.#guesses ?? [];
    const proposed: Guess[] = [];
    const onRefused = (reason: string): void => void this.#refused.push(reason);
    try {
      for (const scene of this.#scenes.toReversed()) {
        proposed.push(
          ...(await propose(this.#lab, scene, { expect, agentId: design.settings.agentId, tried, onRefused })),
        );
      }
    } catch (error) {
      if (this.#lab.meter.exhausted || this.#lab.signal.aborted) return false;
      throw error;
    }
    this.#guesses = [...tried, ...(await this.#runnable(proposed.map((guess) => [guess]))).flat()];
    this.#hasProposed = true;
    return true;
  }

  /** Passes over the guesses whose forks would be refused. */
  async #runnable(guesses: Guess[][]): Promise<Guess[][]> {
    const canRun = ({ forkPoint, change }: Guess): Promise<boolean> => {
      const job = this.#jobAt(forkPoint, change);
      return this.#lab.vet({ ...job, ...job.subagent, expect: [] }).then(
        () => true,
        (error: unknown) => (isUserError(error) ? false : !this.#lab.signal.aborted && Promise.reject(error)),
      );
    };
    const kept: Guess[][] = [];
    for (const group of guesses) if (group[0] && (await canRun(group[0]))) kept.push(group);
    return kept;
  }

  #removalOf(sections: ContextSection[]): Guess {
    return removalOf(sceneAt(this.#scenes, sections[0]?.firstSeen ?? 0), sections, 'search');
  }

  #jobAt(forkPoint: number, change: Change = {}): Job {
    return jobAt(this.#scenes, forkPoint, change, { expect: this.#plan.expect, settings: this.#plan.design.settings });
  }

  #jobOf(probe: Probe): Job {
    const blanked = probe.sections.flatMap((each) => sectionById(this.#sections, each) ?? []);
    const guess = probe.role === 'control' ? undefined : this.#guesses?.[probe.guess ?? -1];
    const change = blanked.length > 0 ? this.#removalOf(blanked).change : guess?.change;
    const job = this.#jobAt(probe.forkPoint, change);
    // The proof gives up by itself on a guess whose trials are invalid, and goes on to the next.
    const series = probe.role === undefined ? 'search' : undefined;
    return { ...job, probe: job.subagent ? { ...probe, inSubagent: true } : probe, series };
  }
}

/** Searches for the change, the step or the text in the context that decides whether a run meets its expectations. */
export const blame: Strategy<z.output<typeof blameSchema>, BlameDesign> = {
  schema: blameSchema,
  extraTrials: TRIALS_FOR_GUESSES,

  async prepare({ runId, expect, ...request }, lab) {
    const source = await lab.source(runId, 'runId');
    const settings: TrialSettings = request.settings;
    if (settings.edits) throw invalidInput('edits', 'a search makes its own edits');
    if ((settings.modelOverride?.mode ?? 'live') !== 'live') {
      throw invalidInput('modelOverride.mode', 'a search needs a live model');
    }
    const answers = await answersTakenBy(await lab.parts.store.current(), source.run);
    const sourceRunIds = [runId, ...answers.map(({ subagent }) => subagent.runId)];
    const plan: Plan<BlameDesign> = { design: { kind: 'blame', settings }, sourceRunIds, expect };
    const unrecorded = source.steps.findIndex(({ before }) => before.workspace === undefined);
    await lab.vet(rerunFrom(plan, source, Math.max(0, unrecorded)));
    await lab.vetExpectations(source, expect, settings.agentId);
    if (!expect.some(needsJudge)) await requireFailure(plan, lab);
    return plan;
  },

  async estimate(plan, lab) {
    const source = await sourceOf(plan, lab);
    const { ifGuessed, ifNot } = expectedTrials(source.steps.length);
    const judgeCalls = needsJobCheck(plan.expect) ? 1 : 0;
    const batchesOf = (trials: { step: number; times: number }[]) =>
      trials.map(({ step, times }) => ({ job: rerunFrom(plan, source, step), times, judgeCalls }));
    return {
      minimum: { batches: batchesOf([{ step: 0, times: MIN_TRIALS }]), name: 'the shortest search' },
      from: batchesOf(ifGuessed),
      upTo: batchesOf(ifNot),
      overrun: 1,
      notes: ['The lower figures hold if one of its guesses is right, and the higher if none is.'],
    };
  },

  async begin(plan, lab) {
    if (plan.expect.some(needsJudge)) await requireFailure(plan, lab);
    return plan.design;
  },

  async open(plan, lab) {
    const { settings } = plan.design;
    const source = await lab.sourceAsTried(plan.sourceRunIds[0] ?? '', settings);
    return new Search(plan, lab, await readScenes(lab, source, settings));
  },

  labelOf({ guesses }, { probe }) {
    const guess = probe?.role === 'control' ? undefined : guesses?.list[probe?.guess ?? -1];
    if (guess) return guess.name;
    return probe?.sections.length ? 'with text left out' : `from model call ${(probe?.forkPoint ?? 0) + 1}`;
  },
};
