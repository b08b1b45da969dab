/** Which of the user's memory and profile a case keeps. */
import { type Fact, factsIn, mentions } from '../experiments/check/facts.ts';
import { argsOf, callsOf, type Recording } from '../experiments/recording.ts';
import type { Source } from '../experiments/running/source.ts';
import { filesReadBy, textIn } from '../fork/agent/text-files.ts';
import type { DescribeCall } from '../host/contract.ts';
import type { Expectation } from '../model/expectation.ts';
import { toJson } from '../model/json.ts';
import { resultText, textOf } from '../model/message.ts';
import { isPersonalFile, PERSONAL_PROMPT_FILES, withPersonalText } from '../model/openclaw-workspace.ts';
import type { SnapshotReader } from '../workspace/workspaces.ts';

/** The paths that a run's calls named, or that their results came from. */
export function pathsUsedBy(recording: Recording, describeCall: DescribeCall): string[] {
  const { workspaceDir = '' } = recording.run;
  return callsOf(recording).flatMap((step) => {
    const call = describeCall(step.name, argsOf(step), workspaceDir);
    // A search of the memory reads all of it, and shows only what it found.
    const shown = call.resultFrom ? { ...call, reads: { ...call.reads, files: [] } } : call;
    return [...filesReadBy(shown, resultText(step.after?.result), workspaceDir), ...call.writes.files];
  });
}

/** Lines that have nothing to do with a run share a year, a weekday or a small number with it. */
const isTelling = ({ type, text }: Fact): boolean =>
  type === 'id' || (type !== 'year' && type !== 'weekday' && text.length > 2);

function statesAny(line: string, facts: Fact[]): boolean {
  const own = facts.length > 0 ? factsIn(line) : [];
  return facts.some(
    (fact) => mentions(line, fact) || own.some(({ type, key }) => type === fact.type && key === fact.key),
  );
}

export class PersonalFiles {
  /** Those that the system prompt holds and no call used: their whole text, and the lines of it that stay. */
  readonly excerpts = new Map<string, { whole: string; kept: string }>();
  readonly #isKept: (path: string) => boolean;

  /** `isKept` says which files stay whole. */
  constructor(isKept: (path: string) => boolean) {
    this.#isKept = isKept;
  }

  isLeftOut(path: string): boolean {
    return isPersonalFile(path) && !this.#isKept(path);
  }

  /** No call shows what a model took from its prompt. So a line stays if it alone has a fact that the run came out with. */
  async findExcerpts(source: Source, expect: Expectation[], files: SnapshotReader): Promise<void> {
    const tree = source.steps[0]?.before.workspace?.tree;
    const calls = callsOf(source);
    const inPrompt = PERSONAL_PROMPT_FILES.filter((path) => this.isLeftOut(path));
    for (const path of tree ? inPrompt : []) {
      const entry = await files.entry(tree ?? '', path);
      const whole = entry?.kind === 'file' ? textIn(await files.read(entry)) : undefined;
      if (whole?.trim()) this.excerpts.set(path, { whole: whole.trim(), kept: '' });
    }
    const { systemPrompt = '', messages } = source.opening;
    const said = [source.reply, ...calls.map((call) => toJson(argsOf(call))), toJson(expect)];
    const told = [
      this.inPrompt(systemPrompt),
      ...messages.map(textOf),
      ...calls.map(({ after }) => resultText(after?.result)),
    ].join('\n');
    // As a whole word, since a short id is part of many a longer one.
    const isKnown = ({ text }: Fact): boolean => new RegExp(`(?<!\\w)${RegExp.escape(text)}(?!\\w)`, 'i').test(told);
    const facts = said.flatMap(factsIn).filter((fact) => isTelling(fact) && !isKnown(fact));
    for (const excerpt of this.excerpts.values()) {
      const lines = excerpt.whole.split('\n').filter((line) => statesAny(line, facts));
      excerpt.kept = lines.join('\n');
    }
  }

  /** The system prompt without what is left out. */
  inPrompt(prompt: string): string {
    let trimmed = prompt;
    // A heading within a file can look like the end of its section, so its text is looked for first.
    for (const { whole, kept } of this.excerpts.values()) {
      const shown = whole.replace(/\n{3,}/g, '\n\n');
      for (const text of [whole, shown]) trimmed = trimmed.replaceAll(`\n${text}`, () => `\n${kept}`);
    }
    return withPersonalText(trimmed, (path) =>
      this.isLeftOut(path) ? (this.excerpts.get(path)?.kept ?? '') : undefined,
    );
  }
}
