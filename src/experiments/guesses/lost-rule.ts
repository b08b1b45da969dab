/** A rule that the host cut from the prompt, or that a compaction dropped, put back. */
import type { Guess, TextEdit } from '../../model/guess.ts';
import { shorten, textOf } from '../../model/message.ts';
import { userWords } from '../../model/openclaw-prompts.ts';
import { partsOfPrompt } from '../../model/openclaw-system-prompt.ts';
import { compactionsOf, droppedBy } from '../../sessions/compactions.ts';
import { type Turn, turnOf } from '../../sessions/turn.ts';
import { changeOfEdits, guessIn, placeIn, withParts } from './changes.ts';
import { closestTo } from './likeness.ts';
import type { Clues, Guesser, SeenFile } from './scene.ts';

/** The single lines or messages that are tried before all that was lost. */
const MAX_PARTS = 3;
const TURNS_BACK = 50;
const MAX_PUT_BACK = 60_000;
const MESSAGE_LENGTH = 2000;

/** What a lost rule would be about. */
function matterOf({ scene: { source }, expect }: Clues): string {
  const tools = source.steps.flatMap(({ calls }) => calls.map(({ name }) => name.replaceAll('_', ' ')));
  return [userWords(source.prompt), source.reply, ...tools, ...expect.flatMap(({ rubric }) => rubric ?? [])].join('\n');
}

function cutFrom(file: SeenFile, clues: Clues): Guess[][] {
  const { scene } = clues;
  const prompt = (scene.source.opening.systemPrompt ?? '').split('\n');
  const part = partsOfPrompt(prompt).find(({ path }) => path === file.promptPath);
  const shown = prompt.slice(part?.start, part?.end);
  if (!part || !shown.some((line) => /\btruncated\b/.test(line) && !file.text.includes(line))) return [];
  const kept = new Set(shown.map((line) => line.trim()));
  const lines = file.text.split(/\r?\n/);
  const cut = [...lines.entries()].filter(([, line]) => line.trim() !== '' && !kept.has(line.trim()));
  const [first] = cut;
  if (!first || file.text.length > MAX_PUT_BACK) return [];
  const about = { source: 'lost_rule', cause: 'lost_rule' } as const;
  const place = placeIn(file, cut.map(([, line]) => line).join('\n'), first[0] + 1);
  const text = prompt.toSpliced(part.start, part.end - part.start, file.text.trimEnd()).join('\n');
  const whole = guessIn(scene, {
    ...about,
    name: `with all of ${file.path}, which the host cut`,
    forkPoint: 0,
    change: { edits: { systemPrompt: { source: 'given', text } } },
    edits: [],
    places: [place],
  });
  // The host keeps the start of a file, after any front matter.
  const top = lines[0] === '---' ? lines.indexOf('---', 1) + 2 : 1;
  const parts = closestTo(
    matterOf(clues),
    cut.map(([, line]) => line),
    MAX_PARTS,
  ).map((nth) => {
    const [at, line] = cut[nth] as [number, string];
    const edits: TextEdit[] = [
      { path: file.path, oldText: line, newText: '', line: at + 1 },
      { path: file.path, oldText: '', newText: line, line: top },
    ];
    const places = [placeIn(file, line, at + 1)];
    const name = `with ${places[0]?.location} moved to the top, where the host does not cut it`;
    return guessIn(scene, { ...about, name, ...changeOfEdits(scene, edits), edits, places });
  });
  return [withParts(whole, parts)];
}

async function droppedByCompaction(clues: Clues): Promise<Guess[][]> {
  const { lab, scene } = clues;
  const { run, checkpoints, steps, opening } = scene.source;
  let turn: Turn | undefined = turnOf(lab.parts.store.reader, run, checkpoints);
  const turns = opening.messages[0]?.role === 'compactionSummary' ? TURNS_BACK : 1;
  for (let back = 0; turn && back < turns; back += 1, turn = await turn.previous()) {
    const compaction = (await compactionsOf(turn)).at(-1);
    if (!compaction) continue;
    const said = (await droppedBy(turn, compaction))
      .filter(({ role }) => role === 'user')
      .map((message) => shorten(userWords(textOf(message)), MESSAGE_LENGTH))
      .slice(-MAX_PUT_BACK / MESSAGE_LENGTH);
    const forkPoint =
      back > 0
        ? 0
        : Math.max(
            0,
            steps.findIndex(({ before }) => before.index >= compaction.checkpoint.index),
          );
    const puttingBack = (texts: string[], what: string): Guess =>
      guessIn(scene, {
        name: `with ${what} that a compaction dropped`,
        source: 'lost_rule',
        cause: 'lost_rule',
        forkPoint,
        change: {
          edits: { messages: [{ index: 0, text: [compaction.summary, 'The user had said:', ...texts].join('\n\n') }] },
        },
        edits: [],
        places: [
          { location: 'what the user said before a compaction', text: shorten(texts.join('\n'), MESSAGE_LENGTH) },
        ],
      });
    const closest = said.length > 1 ? closestTo(matterOf(clues), said, MAX_PARTS) : [];
    const parts = closest.map((at) => puttingBack(said.slice(at, at + 1), "one of the user's messages"));
    return said.length > 0 ? [withParts(puttingBack(said, "the user's messages"), parts)] : [];
  }
  return [];
}

export const lostRules: Guesser = async (clues) => [
  ...clues.scene.files.flatMap((file) => (file.isWhole && file.promptPath !== undefined ? cutFrom(file, clues) : [])),
  ...(await droppedByCompaction(clues)),
];
