import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { LookupCache } from '../../fork/lookup-cache.ts';
import { executableTools, usesIsolation } from '../../fork/policies.ts';
import { completeWithRetries } from '../../fork/run/retry.ts';
import { isImported, isRerunOf } from '../../fork/subject.ts';
import { withChanges } from '../../model/change.ts';
import { modelRefOf } from '../../model/checkpoint.ts';
import { invalidInput, isUserError, UserError } from '../../model/errors.ts';
import type { Expectation } from '../../model/expectation.ts';
import type { Budget, Experiment, Spending, Trial, TrialSettings } from '../../model/experiment.ts';
import type { ForkConfig, ForkEdits } from '../../model/fork-config.ts';
import { defined, toJson } from '../../model/json.ts';
import { isBrokenOff, type Message } from '../../model/message.ts';
import type { PrivateCopy } from '../../workspace/workspaces.ts';
import type { Evidence } from '../expectations/conditions.ts';
import { evaluate, evidenceOf, needOf, readsFiles } from '../expectations/evaluate.ts';
import { judgeRequest, type Question, readVerdict } from '../expectations/rubric.ts';
import type { Recording } from '../recording.ts';
import { fileInspector } from './inspector.ts';
import { Account, Meter, type MeteredModel, requirePrices, sampleOf } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import { readSource, type Source, subjectOfSource } from './source.ts';

const QUESTION_TIME_LIMIT_MS = 2 * 60 * 1000;
/** A check may have a thousand sources, and works on a few at a time. */
const SOURCES_IN_MEMORY = 16;
/** A trial may take twice the steps of its source, and at least this many, before it counts as going round in circles. */
const MIN_STEP_LIMIT = 50;

/** A plan or a slow pattern holds the thread, so other work gets a turn between two. Throws if the caller has left. */
export const giveWay = (signal: AbortSignal): Promise<void> => setImmediate(undefined, { signal });

/** Names the field at fault as the experiment's input has it. */
function relocated(error: unknown, fieldOf: (field: string) => string): unknown {
  if (!isUserError(error) || error.field === undefined) return error;
  const field = fieldOf(error.field);
  return new UserError(error.code, error.message.replace(`${error.field}: `, `${field}: `), field);
}

/** A trial that has yet to run. */
export interface Job extends Pick<Trial, 'checkpointId' | 'variant' | 'probe' | 'check' | 'fix'> {
  sourceRunId: string;
  /** Its change, and how far it may go. The experiment's tool options lie under it. */
  settings: TrialSettings;
  expect: Expectation[];
  /** Jobs that share this are given up together once their trials keep coming back invalid. */
  series?: string;
  /** It is ended as soon as its verdict is settled. */
  stopsEarly?: boolean;
  /** A pass counts only if a judge finds that it still does the source's job. */
  mustDoJob?: boolean;
  /** The fork of a sub-agent's run that goes first, and what makes the trial see its answer. */
  subagent?: ForkStart & { editsFor(reply: string): ForkEdits };
}

/** Where a fork starts, and with what. */
export type ForkStart = Pick<Job, 'sourceRunId' | 'checkpointId' | 'settings'>;

/** Who is asked outside a trial: the model `ref`, or else the source's, as the source's agent or the one that it borrows. */
export interface Asking {
  agentId: string | undefined;
  ref?: string;
  account: Account;
}

type Conditions = Pick<Experiment, 'experimentId' | 'budget' | 'limitsCost' | 'tools' | 'spending'>;

/** What a strategy works with: an experiment's sources, its tool options and its budget. */
export class Lab {
  readonly parts: ExperimentParts;
  readonly experimentId: string;
  readonly budget: Budget;
  readonly meter: Meter;
  readonly signal: AbortSignal;
  /** Whether any trial that was vetted runs file tools and the shell in a private copy. */
  isolates = false;
  /** The runtimes that they leave for the built-in one. */
  readonly rerunFrom = new Set<string>();
  /** Of the trials that were vetted: what they may look up, what else looks read-only, and their agents. */
  readonly lookups = {
    allowed: new Set<string>(),
    candidates: new Set<string>(),
    agentIds: new Set<string | undefined>(),
  };
  lookupCache = new LookupCache();
  readonly #tools: Experiment['tools'];
  readonly #limitsCost: boolean;
  readonly #sources = new LRUCache<string, Promise<Source>>({ max: SOURCES_IN_MEMORY });
  readonly #models = new Map<string, Promise<MeteredModel>>();

  constructor(
    parts: ExperimentParts,
    { experimentId, budget, limitsCost = false, tools, spending }: Conditions,
    signal: AbortSignal,
    saveSpending?: (spending: Spending) => Promise<void>,
  ) {
    this.parts = parts;
    this.experimentId = experimentId;
    this.budget = budget;
    this.meter = new Meter(budget, spending, saveSpending);
    this.signal = signal;
    this.#tools = tools;
    this.#limitsCost = limitsCost;
  }

  /** `field` names the input in an error. */
  source(runId: string, field?: string): Promise<Source> {
    const source = this.#sources.get(runId) ?? readSource(this.parts.store, runId, field);
    this.#sources.set(runId, source);
    return source;
  }

  /** The source as trials with these settings meet it. A rerun has one fork point. It and a transcript's turn borrow a prompt. */
  async sourceAsTried(runId: string, { agentId, modelOverride }: TrialSettings): Promise<Source> {
    const source = await this.source(runId);
    const isRerun = isRerunOf(source.run, { agentId, modelOverride });
    if (!isRerun && !(isImported(source.run) && !source.opening.systemPrompt)) return source;
    const steps = isRerun ? source.steps.slice(0, 1) : source.steps;
    const start = { sourceRunId: runId, sourceCheckpointId: steps[0]?.before.checkpointId ?? '' };
    const systemPrompt = await this.parts.forks.systemPromptOf(
      defined({ ...start, agentId, modelOverride }),
      this.signal,
    );
    return { ...source, steps, opening: { ...source.opening, systemPrompt } };
  }

  async sourceOfCheckpoint(checkpointId: string): Promise<Source> {
    const [runId] = await (await this.parts.store.current()).locate([checkpointId]);
    if (runId !== undefined) return this.source(runId, 'checkpointId');
    throw new UserError('NOT_FOUND', `checkpointId: there is no checkpoint "${checkpointId}"`, 'checkpointId');
  }

  async forkConfigOf({ sourceRunId, checkpointId, settings }: ForkStart): Promise<ForkConfig> {
    const { steps } = await this.source(sourceRunId);
    return {
      debugContext: false,
      // A trial that missed says nothing about the agent, so it is worth approximating under any policy.
      onMiss: 'approximate',
      maxSteps: Math.max(MIN_STEP_LIMIT, 2 * steps.length),
      ...defined(settings),
      ...withChanges(this.#tools, settings),
      sourceRunId,
      sourceCheckpointId: checkpointId,
    };
  }

  /** Throws if such a trial could not start, or would have no files to be judged by. `prefix` leads to its settings. */
  async vet(job: Job, prefix = ''): Promise<void> {
    await giveWay(this.signal);
    const asked = await this.forkConfigOf(job);
    // A resumed experiment has its agent already, and only a trial takes one.
    const config = asked.edits?.resolved
      ? { ...asked, edits: defined({ ...asked.edits, resolved: undefined }) }
      : asked;
    const plan = async (): Promise<boolean> => {
      const [tool] = executableTools(config);
      if (tool !== undefined)
        throw invalidInput('toolPolicyMap', `a trial has no real effects, and "${tool}" would really run`);
      const report = await this.parts.forks.plan(config, { mayCauseEffects: true });
      const { refusal, defaultPolicy } = report;
      if (refusal) throw refusal;
      for (const each of report.plan.lookups) this.lookups.allowed.add(each);
      for (const each of report.lookupCandidates) this.lookups.candidates.add(each);
      this.lookups.agentIds.add(report.agentId);
      if (report.rerunFrom !== undefined) this.rerunFrom.add(report.rerunFrom);
      return defaultPolicy === 'isolate' || usesIsolation(config);
    };
    const fieldOf = (field: string): string => {
      const [head = ''] = field.split('.');
      if (head.startsWith('source')) return 'checkpointId';
      return head in this.#tools && !(head in job.settings) ? field : prefix + field;
    };
    const isIsolated = await plan().catch((error: unknown) => Promise.reject(relocated(error, fieldOf)));
    this.isolates ||= isIsolated;
    const at = job.expect.findIndex(readsFiles);
    if (at < 0 || isIsolated) return;
    const why = (await this.source(job.sourceRunId)).run.noWorkspace ?? 'They need a run whose files were recorded.';
    throw invalidInput(`expect.${at}`, `only isolated trials have files to look at. ${why}`);
  }

  /** Throws for an expectation that no trial could be judged by, such as a slow pattern or an unknown judge. */
  async vetExpectations(source: Source, expect: Expectation[], agentId: string | undefined): Promise<void> {
    for (const [at, expectation] of expect.entries()) {
      await giveWay(this.signal);
      const need = needOf(expectation);
      if (need === 'judge') {
        await this.parts.host.model
          ?.resolve(subjectOfSource(source, agentId), expectation.judge)
          .catch((error: unknown) => Promise.reject(relocated(error, () => `expect.${at}.judge`)));
        continue;
      }
      // Whether commands can be confined here shows with any command.
      const { met, reason } = await evaluate(
        need === 'shell' ? { command: 'true' } : expectation,
        this.evidence(source, source, agentId),
      );
      if (met === undefined) throw invalidInput(`expect.${at}`, reason);
    }
  }

  /** What expectations see of `recording`. Its judge is the source's model, so that all variants get the same one. */
  evidence(
    recording: Recording,
    source: Recording,
    agentId: string | undefined,
    account = new Account(this.meter),
    ownCopy?: PrivateCopy,
  ): Evidence {
    return evidenceOf(recording, {
      ...fileInspector(this.parts.workspaces, recording, this.signal, ownCopy),
      judge: async (rubric, ref) => {
        // A run with no model call has no turns before it to show.
        const opening = await this.source(source.run.runId).then(
          ({ opening }) => opening.messages,
          () => [],
        );
        return readVerdict(await this.ask(source, judgeRequest(rubric, recording, opening), { agentId, ref, account }));
      },
    });
  }

  /** One model call with no tools, paid from the budget. Rejects if it gives no whole answer. */
  async ask(source: Recording, question: Question, { agentId, ref, account }: Asking): Promise<Message> {
    const port = this.parts.host.model;
    if (!port) throw new UserError('UNSUPPORTED', 'A judge needs an OpenClaw gateway, whose model it is.');
    const subject = { ...subjectOfSource(source, agentId), toolNames: [] };
    const [model, metered] = [await port.resolve(subject, ref), await this.model(source, agentId, ref)];
    const request = { ...question, tools: [] };
    const deadline = performance.now() + QUESTION_TIME_LIMIT_MS;
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(QUESTION_TIME_LIMIT_MS)]);
    const output = await completeWithRetries(
      port,
      { ...request, forkRunId: this.experimentId, subject, model, signal },
      {
        timeLeftMs: () => deadline - performance.now(),
        beforeAttempt: () => account.open({ ...metered, key: `${metered.key}, asked`, sample: undefined }, request),
        afterAttempt: (answer) => account.settle(answer),
      },
    ).finally(() => account.settle());
    if (isBrokenOff(output.stopReason)) throw new Error(`The judge failed: ${output.errorMessage}`);
    return output;
  }

  /** What to say of the allowances that the models which were asked about share with the live agent. */
  async allowances(): Promise<string[]> {
    const models: MeteredModel[] = await Promise.all(this.#models.values());
    return [...new Set(models.flatMap(({ allowance }) => allowance ?? []))];
  }

  /** What is known beforehand of the calls to the model `ref`, or else to the source's. Rejects if the budget cannot count them. */
  async model(
    source: Recording & Partial<Source>,
    agentId: string | undefined,
    ref: string | undefined,
  ): Promise<MeteredModel> {
    const lookUp = async (): Promise<MeteredModel> => {
      const port = this.parts.host.model;
      const subject = subjectOfSource(source, agentId);
      const model = await port?.resolve(subject, ref);
      const usage = source.steps?.[0]?.after?.usage;
      const key = model ? modelRefOf(model) : '';
      return {
        key,
        isRecorded: subject.model !== undefined && modelRefOf(subject.model) === key,
        prices: model && (await port?.prices?.(subject, model)),
        allowance: model && (await port?.allowanceOf?.(subject, model)),
        sample: usage && source.opening && sampleOf(source.opening, usage),
      };
    };
    const key = toJson([source.run.runId, agentId, ref]);
    // A model that cannot be used fails its trial, with the reason.
    const model = this.#models.get(key) ?? lookUp().catch(() => ({ key: ref ?? '', isRecorded: ref === undefined }));
    this.#models.set(key, model);
    if (this.#limitsCost) requirePrices(await model, 'budget.maxCost');
    return model;
  }

  /**
   * The job's settings, with today's agent and the edited files read into them. All its trials then get the same texts,
   * which keeps the provider's cache warm, and saving a file cannot change an experiment halfway.
   */
  async withTodaysAgent(job: Job): Promise<TrialSettings> {
    const { settings } = job;
    const resolved = await this.parts.forks.resolveAgent(await this.forkConfigOf(job), this.signal);
    return resolved ? { ...settings, edits: { ...settings.edits, resolved } } : settings;
  }
}
