/** The trials of a fix. Both sides have today's agent, since that is what the patch will be applied to. */
import { textFilesOf } from '../../fork/agent/text-files.ts';
import { isImported } from '../../fork/subject.ts';
import { withChanges } from '../../model/change.ts';
import type { CheckCase } from '../../model/check.ts';
import type { FixDesign, TrialSettings } from '../../model/experiment.ts';
import type { Edit } from '../../model/fix.ts';
import type { Change, FileEdit } from '../../model/fork-config.ts';
import { editedText } from '../../model/guess.ts';
import { defined } from '../../model/json.ts';
import { caseNeedsJobCheck, needsJobCheck } from '../expectations/job-check.ts';
import { argsOf, callsOf } from '../recording.ts';
import type { Job, Lab } from '../running/lab.ts';
import type { Source } from '../running/source.ts';
import type { Plan } from '../strategies/strategy.ts';
import type { Wanted } from './progress.ts';

const TODAY: Change = { edits: { systemPrompt: { source: 'current' } } };

/** A trial of the failed run under today's agent, which has yet to be read. */
export const jobOfSource = ({ design, expect }: Plan<FixDesign>, { run, steps }: Source): Job => ({
  sourceRunId: run.runId,
  checkpointId: steps[0]?.before.checkpointId ?? '',
  settings: withChanges(design.search.settings, TODAY),
  expect,
  stopsEarly: true,
});

export function jobOfCase({ search }: FixDesign, item: CheckCase): Job {
  const { runId, checkpointId, agentId, expect } = item;
  const { modelOverride, timeoutMs } = search.settings;
  return {
    sourceRunId: runId,
    checkpointId,
    settings: defined({ modelOverride, timeoutMs, agentId, ...TODAY }),
    expect,
    mustDoJob: caseNeedsJobCheck(item),
  };
}

export class TrialJobs {
  readonly #plan: Plan<FixDesign>;
  readonly #lab: Lab;
  readonly #source: Source;
  /** By edit and then by run. Each is read once, so that all its trials get the same texts. */
  readonly #settings = new Map<Edit | undefined, Map<string, Promise<TrialSettings>>>();

  constructor(plan: Plan<FixDesign>, lab: Lab, source: Source) {
    this.#plan = plan;
    this.#lab = lab;
    this.#source = source;
  }

  async jobOf({ fix, check }: Wanted, edits: readonly Edit[]): Promise<Job> {
    const { design, expect } = this.#plan;
    const item = check && design.cases[check.case];
    const job = item ? jobOfCase(design, item) : jobOfSource(this.#plan, this.#source);
    const edit = fix.role === 'control' || check?.side === 'control' ? undefined : edits[fix.edit ?? -1];
    return {
      ...job,
      settings: await this.#settingsOf(job, edit),
      fix,
      check,
      mustDoJob: item ? job.mustDoJob : edit !== undefined && needsJobCheck(expect),
      series: fix.role === 'control' ? 'today' : undefined,
    };
  }

  /** What the failed run's first model call would be sent. */
  async systemPrompt(edit?: Edit): Promise<string> {
    const { edits } = await this.#settingsOf(jobOfSource(this.#plan, this.#source), edit);
    return edits?.resolved?.systemPrompt ?? this.#source.opening.systemPrompt ?? '';
  }

  #settingsOf(job: Job, edit: Edit | undefined): Promise<TrialSettings> {
    const read = async (): Promise<TrialSettings> => {
      const change =
        edit && withChanges(edit.manual?.change ?? {}, { edits: { files: await this.#filesOf(job, edit) } });
      return this.#lab.withTodaysAgent({ ...job, settings: withChanges(job.settings, change ?? {}) });
    };
    const byRun = this.#settings.get(edit) ?? new Map<string, Promise<TrialSettings>>();
    const settings = byRun.get(job.sourceRunId) ?? read();
    this.#settings.set(edit, byRun.set(job.sourceRunId, settings));
    return settings;
  }

  /** Today's text of a file that a run wrote holds that run's finished work, and a case may bring its own memory. */
  async #filesOf(job: Job, { files, lines }: Edit): Promise<FileEdit[]> {
    const { host, workspaces } = this.#lab.parts;
    const source = await this.#lab.source(job.sourceRunId);
    const { workspaceDir } = source.run;
    const written = callsOf(source).flatMap(
      (call) => host.describeCall(call.name, argsOf(call), workspaceDir).writes.files,
    );
    const { edits } = await this.#settingsOf(job, undefined);
    const recorded = textFilesOf(workspaces, source.steps[0]?.before.workspace);
    return Promise.all(
      files.map(async ({ path, after }) => {
        if (!written.includes(path) && !isImported(source.run)) return { path, text: after };
        const text = edits?.resolved?.files.find((file) => file.path === path)?.text ?? (await recorded.text(path));
        const own = lines.filter((each) => each.path === path);
        return { path, text: text === undefined ? after : (editedText(text, own) ?? text) };
      }),
    );
  }
}
