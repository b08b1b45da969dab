/** What differs from the last run of a like request that went well: files, skills, tools and the model. */
import { structuredPatch } from 'diff';
import { shortId } from '../../client/short-id.ts';
import { textFilesOf } from '../../fork/agent/text-files.ts';
import { withChanges } from '../../model/change.ts';
import type { Change } from '../../model/fork-config.ts';
import type { Guess, TextEdit } from '../../model/guess.ts';
import { earlierGoodRunsLike } from '../good-runs.ts';
import { modelOfSource } from '../running/source.ts';
import { causeIn, changeOfEdits, guessIn, listed, placeOfEdit, withDescription, withParts } from './changes.ts';
import { mayTry, withModel } from './other-model.ts';
import type { Clues, Guesser } from './scene.ts';
import { readScene, type Scene, type SeenFile } from './scene.ts';

/** The newest good runs may have had the same agent, and been lucky. */
const RUNS_COMPARED = 5;
/** With more changed passages than this, each file is one part. */
const MAX_PARTS = 6;
const MAX_EDITED_LINES = 1000;

const asLines = (text: string): string =>
  text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .replace(/(?<=[^\n])$/, '\n');

/** One for each passage that has changed. */
function editsBackTo(before: string, { path, text }: SeenFile): TextEdit[] {
  const options = { context: 0, maxEditLength: MAX_EDITED_LINES };
  return (structuredPatch('', '', asLines(text), asLines(before), '', '', options)?.hunks ?? []).flatMap(
    ({ lines, oldStart }) => {
      const [oldText = '', newText = ''] = ['-', '+'].map((sign) =>
        lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join('\n'),
      );
      return oldText.trim() === newText.trim() ? [] : { path, oldText, newText, line: oldStart };
    },
  );
}

async function changedFiles({ lab, scene }: Clues, good: Scene): Promise<[SeenFile, TextEdit[]][]> {
  const { workspaces } = lab.parts;
  const snapshot = good.source.steps[0]?.before.workspace;
  const recorded = snapshot && (await workspaces.has(snapshot.tree)) ? textFilesOf(workspaces, snapshot) : undefined;
  const changed: [SeenFile, TextEdit[]][] = [];
  for (const file of scene.files.filter(({ path }) => path.endsWith('.md'))) {
    const seen = good.files.find(({ path, isWhole }) => path === file.path && isWhole === file.isWhole);
    const isInSnapshot = recorded && file.isWhole && !file.path.startsWith('/');
    const before = seen?.text ?? (isInSnapshot ? ((await recorded.text(file.path)) ?? '') : file.text);
    const edits = editsBackTo(before, file);
    if (edits.length > 0) changed.push([file, edits]);
  }
  return changed;
}

function undoing(scene: Scene, file: SeenFile, edits: TextEdit[]): Guess {
  const places = edits.map((edit) => placeOfEdit(file, edit));
  const isLoss = edits.every(({ oldText }) => oldText.trim() === '');
  return guessIn(scene, {
    name: `with ${listed(places)} as it was`,
    source: 'last_good_run',
    cause: isLoss ? 'missing_instruction' : causeIn(file),
    ...changeOfEdits(scene, edits),
    edits,
    places,
  });
}

async function differencesFrom(good: Scene, clues: Clues): Promise<Guess[]> {
  const { scene } = clues;
  const files = await changedFiles(clues, good);
  const isFine = files.flatMap(([, edits]) => edits).length <= MAX_PARTS;
  const ofFiles = files.flatMap(([file, edits]) =>
    (isFine ? edits.map((edit) => [edit]) : [edits]).map((some) => undoing(scene, file, some)),
  );
  const ofTools = scene.tools.flatMap((tool) => {
    const before = good.tools.find(({ name }) => name === tool.name)?.description ?? tool.description;
    if (before === tool.description || !tool.isUsed) return [];
    return { ...withDescription(scene, tool, before, 'last_good_run'), name: `with ${tool.name} described as it was` };
  });
  const model = modelOfSource(good.source);
  const isOtherModel = model !== modelOfSource(scene.source) && (await mayTry(model, clues));
  return [...ofFiles, ...ofTools, ...(isOtherModel ? [withModel(scene, model, 'last_good_run')] : [])];
}

function allOf(scene: Scene, parts: Guess[]): Guess {
  const edits = parts.flatMap((part) => part.edits);
  const others = parts.filter((part) => part.edits.length === 0).map(({ change }) => change);
  return {
    ...(parts[0] as Guess),
    name: `with all ${parts.length} changes undone`,
    forkPoint: Math.min(...parts.map(({ forkPoint }) => forkPoint)),
    change: withChanges<Change>(edits.length > 0 ? changeOfEdits(scene, edits).change : {}, ...others),
    edits,
    places: parts.flatMap(({ places }) => places),
  };
}

export const sinceLastGoodRun: Guesser = async (clues) => {
  const { lab, scene, settings } = clues;
  for (const { runId } of (await earlierGoodRunsLike(lab, scene.source)).slice(0, RUNS_COMPARED)) {
    const source = await lab.source(runId).catch(() => undefined);
    const parts = source ? await differencesFrom(await readScene(lab, source, settings.agentId), clues) : [];
    if (parts.length === 0) continue;
    const guesses = parts.length === 1 ? parts : withParts(allOf(scene, parts), parts.slice(0, 2 * MAX_PARTS));
    return [guesses.map((guess) => ({ ...guess, name: `${guess.name} (run ${shortId(runId)})` }))];
  }
  return [];
};
