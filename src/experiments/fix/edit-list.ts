/** Turns a cause, and what a model proposes, into edits of today's files that may be tried. */
import { posix } from 'node:path';
import { count } from '../../client/amounts.ts';
import { textOnDisk } from '../../fork/agent/text-files.ts';
import { isUserError } from '../../model/errors.ts';
import type { Answer, FixDesign } from '../../model/experiment.ts';
import type { Edit, EditedFile } from '../../model/fix.ts';
import type { Change } from '../../model/fork-config.ts';
import { editedText, type Guess, type TextEdit } from '../../model/guess.ts';
import { canonicalJson, defined, toJson } from '../../model/json.ts';
import { isAgentText, isSkillFile, RULES_FILE, WHERE_TO_CHANGE } from '../../model/openclaw-workspace.ts';
import { filledLines } from '../../util/words.ts';
import { propose } from '../guesses/proposer.ts';
import type { Scene } from '../guesses/scene.ts';
import { objectionTo } from '../guesses/teaching.ts';
import type { Lab } from '../running/lab.ts';
import type { Plan } from '../strategies/strategy.ts';
import type { Attempts } from './explain.ts';
import { readOwnFile } from './own-files.ts';
import { changedLines, sizeOfEdit } from './patch.ts';
import type { TrialJobs } from './trial-jobs.ts';

/** An edit in more places than this is only tried whole. */
const MAX_PARTS = 4;

type Suggestion = Partial<Pick<Guess, 'edits' | 'change'>>;

/** `obstacle` says why a fix may not write it. */
type TodaysFile = { text: string | undefined; obstacle?: string };

function labelOf(files: readonly EditedFile[], { modelOverride }: Change): string {
  if (files.length === 0)
    return modelOverride?.ref ? `The model ${modelOverride.ref}` : 'Another description of the tool';
  const changed = files.map(changedLines);
  const [added, removed] = [
    changed.flatMap((each) => each.added).length,
    changed.flatMap((each) => each.removed).length,
  ];
  const paths = files.map(({ path }) => path).join(' and ');
  if (added === 0 && removed > 0) return `Removing ${count(removed, 'line')} from ${paths}`;
  return removed === 0 && added > 0 ? `Adding ${count(added, 'line')} to ${paths}` : `The edit of ${paths}`;
}

function instructionFor({ modelOverride, edits }: Change, lines: readonly TextEdit[], obstacles: string[]): string {
  const ofLines = ({ path, oldText, newText }: TextEdit): string =>
    `In ${path}, ${[oldText && `remove ${toJson(oldText)}`, newText && `add ${toJson(newText)}`].filter(Boolean).join(' and ')}.`;
  return [
    ...(modelOverride?.ref ? [`Make ${modelOverride.ref} the agent's model, in ${WHERE_TO_CHANGE.model}.`] : []),
    ...(edits?.toolDescriptions ?? []).map(
      ({ name, description }) => `Describe ${name} as ${toJson(description)}, in ${WHERE_TO_CHANGE.tool}.`,
    ),
    ...lines.map(ofLines),
    ...obstacles,
  ].join(' ');
}

export class EditList {
  readonly attempts: Attempts;
  readonly #plan: Plan<FixDesign>;
  readonly #lab: Lab;
  readonly #scene: Scene;
  readonly #jobs: TrialJobs;

  constructor(plan: Plan<FixDesign>, lab: Lab, scene: Scene, jobs: TrialJobs) {
    const { edits = [], refused = [], hasCauseEdits, hasProposals } = plan.fix ?? {};
    this.attempts = { edits: [...edits], refused: [...refused], hasCauseEdits, hasProposals };
    this.#plan = plan;
    this.#lab = lab;
    this.#scene = scene;
    this.#jobs = jobs;
  }

  /** Taking out a guilty line needs no model. A sub-agent's files do not reach the trials of its parent. */
  async addFromCause({ blame: cause, guesses }: Answer): Promise<void> {
    for (const reason of guesses?.refused ?? []) this.#refuse(reason);
    if (cause && cause.subagentRunId === undefined) await this.#add([cause]);
    this.attempts.hasCauseEdits = true;
  }

  async addProposals(): Promise<void> {
    const { expect, design } = this.#plan;
    const paths = new Set([...this.#scene.files.map(({ path }) => path), RULES_FILE]);
    const files: Scene['files'] = [];
    for (const path of paths) {
      const seen = this.#scene.files.find((file) => file.path === path);
      const today = await this.#read(path);
      if (today) files.push({ firstSeen: 0, readBy: [], ...seen, path, text: today.text ?? '', isWhole: true });
    }
    const tried = this.attempts.edits.map(({ label: name, lines: edits, manual }) => ({
      name,
      edits,
      change: manual?.change ?? {},
      places: edits.map(({ path, oldText, newText }) => ({ location: path, text: newText || oldText })),
    }));
    const onRefused = (reason: string): void => this.#refuse(reason);
    const { agentId } = design.search.settings;
    await this.#add(await propose(this.#lab, { ...this.#scene, files }, { expect, agentId, tried, onRefused }));
    this.attempts.hasProposals = true;
  }

  /** Patches come before what has to be done by hand, and the smallest first. */
  async #add(suggestions: Suggestion[]): Promise<void> {
    const made: Edit[] = [];
    for (const suggestion of suggestions) made.push(...(await this.#editOf(suggestion)));
    made.sort((a, b) => Number(!!a.manual) - Number(!!b.manual) || sizeOfEdit(a.files) - sizeOfEdit(b.files));
    const { edits } = this.attempts;
    const keyOf = ({ files, manual }: Edit): string => canonicalJson([files, manual]);
    for (const edit of made) {
      if (edits.some((other) => keyOf(other) === keyOf(edit))) continue;
      const partOf = edits.push(edit) - 1;
      if (edit.manual || edit.lines.length < 2 || edit.lines.length > MAX_PARTS) continue;
      for (const line of edit.lines)
        for (const part of await this.#editOf({ edits: [line] })) edits.push(Object.assign(part, { partOf }));
    }
  }

  /** Undefined for a file that is no part of the agent, such as one of the task's. */
  async #read(path: string): Promise<TodaysFile | undefined> {
    const { workspaceDir } = this.#plan.design;
    if (!isAgentText(path) && !(isSkillFile(path) && this.#scene.files.some((file) => file.path === path)))
      return undefined;
    try {
      return { text: (await readOwnFile(workspaceDir, path)).text };
    } catch (error) {
      if (!isUserError(error)) throw error;
      const text = await textOnDisk(posix.resolve(workspaceDir, path)).catch(() => undefined);
      if (text !== undefined) return { text, obstacle: `No patch is given, since ${error.message}` };
      this.#refuse(error.message.replace(/\.$/, ''));
      return undefined;
    }
  }

  /** Gives none where the suggestion changes nothing today, or is refused. */
  async #editOf({ edits: suggested = [], change = {} }: Suggestion): Promise<Edit[]> {
    const [files, lines, obstacles]: [EditedFile[], TextEdit[], string[]] = [[], [], []];
    for (const [path, ofFile] of Map.groupBy(suggested, ({ path }) => path)) {
      const today = await this.#read(path);
      if (!today) continue;
      const before = today.text ?? '';
      // The user may have made some of them since.
      const isDue = ({ oldText, newText }: TextEdit): boolean => oldText !== '' || !before.includes(newText.trim());
      const moves = ofFile.some(({ oldText }) => oldText !== '');
      const due = ofFile.filter((each) => (moves || isDue(each)) && editedText(before, [each]) !== undefined);
      const after = editedText(before, due) ?? before;
      if (after === before) continue;
      files.push(defined({ path, before: today.text, after }));
      lines.push(...due);
      if (today.obstacle) obstacles.push(today.obstacle);
    }
    const { modelOverride, edits: { toolDescriptions } = {} } = change;
    const other: Change = defined({
      modelOverride: modelOverride?.ref === undefined ? undefined : modelOverride,
      edits: toolDescriptions && { toolDescriptions },
    });
    const isManual = Object.keys(other).length + obstacles.length > 0;
    if (files.length === 0 && !isManual) return [];
    const manual = isManual ? { change: other, instruction: instructionFor(other, lines, obstacles) } : undefined;
    const edit: Edit = defined({ label: labelOf(files, other), files, lines, manual });
    const objection = objectionTo(files, this.#plan.expect, this.#scene.source) ?? (await this.#unreached(edit));
    if (objection === undefined) return [edit];
    this.#refuse(objection);
    return [];
  }

  /** Why the model would never see the edit. It also notes the lines that the edit pushes out of the prompt. */
  async #unreached(edit: Edit): Promise<string | undefined> {
    const [without, prompt] = [await this.#jobs.systemPrompt(), await this.#jobs.systemPrompt(edit)];
    for (const { path, after } of edit.files) {
      const seen = this.#scene.files.find((file) => file.path === path);
      const lost = filledLines(after).filter((line) => without.includes(line) && !prompt.includes(line)).length;
      if (lost > 0 && !isSkillFile(path))
        edit.warnings = [`${path} is too long for the prompt, and the edit pushes ${count(lost, 'line')} out of it.`];
      if (seen && (seen.promptPath === undefined || seen.readBy.length > 0)) continue;
      const added = edit.lines.flatMap((each) => (each.path === path ? filledLines(each.newText) : []));
      // The prompt has a skill's description in other words than its file.
      if (prompt !== without && (isSkillFile(path) || added.every((line) => prompt.includes(line)))) continue;
      const why = seen ? `the host cuts that part of ${path} from the prompt` : `the run does not read ${path}`;
      return `it would not reach the model, since ${why}`;
    }
    return undefined;
  }

  #refuse(reason: string): void {
    const sentence = `An edit was not tried: ${reason}.`;
    if (!this.attempts.refused.includes(sentence)) this.attempts.refused.push(sentence);
  }
}
