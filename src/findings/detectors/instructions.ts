import { LRUCache } from 'lru-cache';
import { figure } from '../../client/amounts.ts';
import type { Finding } from '../../model/finding.ts';
import { isRecord, toJson } from '../../model/json.ts';
import { textOf } from '../../model/message.ts';
import { userWords } from '../../model/openclaw-prompts.ts';
import { type CutFile, filesCutIn } from '../../model/openclaw-system-prompt.ts';
import { canonicalPath, isProbingTool } from '../../model/openclaw-tools.ts';
import { instructionFileAt, isSkillFile, namesIdentityFile } from '../../model/openclaw-workspace.ts';
import { isUsersTurn, type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { describe, succeeded } from '../calls.ts';
import { named } from '../wording.ts';

/** By the prompt's hash. The turns of a session mostly share one, and it is the largest thing that a detector reads. */
const cutFiles = new LRUCache<string, CutFile[]>({ max: 200 });

export async function findCutInstructions(turn: Turn): Promise<Finding[]> {
  const step = turn.modelCalls[0]?.first;
  const hash = step?.context?.system;
  if (!step || hash === undefined) return [];
  const files = cutFiles.get(hash) ?? filesCutIn(String(await valueAt(turn, hash)));
  cutFiles.set(hash, files);
  return files.map(({ name, kept, size }) => ({
    kind: 'instructions_cut',
    cause: name,
    title: `${named(name)} is too long, so the agent gets only part of it`,
    message: `The host cut ${named(name)} from ${figure(size)} to ${figure(kept)} characters, and the model did not see its middle.`,
    advice: 'Shorten the file, or raise `bootstrapMaxChars` and `bootstrapTotalMaxChars` under `agents.defaults`.',
    steps: [step.index],
  }));
}

/** A redirection, `tee` or `sed -i` that ends at a Markdown file. */
const WRITTEN_BY_COMMAND = /(?:>>?|\btee(?: -a)?|\bsed -i\S* (?:'[^']*'|"[^"]*")) *["']?([\w./~-]+\.md)\b/g;

/** Arguments that are longer than their preview can name the file after it. */
const mayNameFile = ({ name, first: { preview = '', size = 0 } }: ToolCall): boolean =>
  !isProbingTool(name) && (size > preview.length || preview.includes('.md'));

async function filesWrittenBy(turn: Turn, call: ToolCall): Promise<readonly string[]> {
  // Describing a command parses it, which costs far more than this look.
  if (!toJson((await valueAt(turn, call.first.refs?.args)) ?? '').includes('.md')) return [];
  const { kind, command, args, reads, writes } = await describe(turn, call);
  // In a script of Codex's, a patch is known only by the files that it changed.
  if (kind === 'file' && isRecord(args) && isRecord(args.changes)) {
    return Object.keys(args.changes).map((path) => canonicalPath(path, turn.run.workspaceDir));
  }
  const wasRead = (path: string): boolean =>
    reads.files.includes(path) ||
    turn.toolCalls.some(
      (other) => isProbingTool(other.name) && succeeded(other) && other.first.preview?.includes(path),
    );
  // A skill that is written without a look at it is a new one.
  if (command === undefined)
    return kind === 'file' ? writes.files.filter((path) => !isSkillFile(path) || wasRead(path)) : [];
  const paths = [...command.matchAll(WRITTEN_BY_COMMAND)].map(([, path = '']) => path);
  // After a `cd`, a short path can lie anywhere.
  return /\bcd /.test(command) ? paths.filter((path) => /^[/~]/.test(path)) : paths;
}

/** Every later turn runs under the new text. A change to a file that the user named, or to who the agent is, is theirs. */
export async function findRewrittenInstructions(turn: Turn): Promise<Finding[]> {
  const writes: { name: string; call: ToolCall }[] = [];
  for (const call of turn.toolCalls.filter((each) => succeeded(each) && mayNameFile(each))) {
    for (const name of (await filesWrittenBy(turn, call)).map(instructionFileAt)) if (name) writes.push({ name, call });
  }
  if (writes.length === 0 || turn.toolCalls.some(({ first }) => namesIdentityFile(first.preview ?? ''))) return [];
  const asked = isUsersTurn(turn.run) ? userWords(textOf(await valueAt(turn, turn.run.prompt?.ref))).toLowerCase() : '';
  const wasNamed = (name: string): boolean => asked.includes(name.replace(/^.*\/|\.md$/g, '').toLowerCase());
  return [...Map.groupBy(writes, ({ name }) => name)]
    .filter(([name]) => !wasNamed(name))
    .map(([name, same]) => ({
      kind: 'instructions_rewritten',
      cause: name,
      title: `The agent rewrites ${named(name)}`,
      message: `The agent wrote to ${named(name)}, which its later turns follow. The user's message did not name that file.`,
      advice: 'Read the change. If the agent should leave the file alone, say so in it.',
      steps: same.map(({ call }) => call.first.index),
      expectation: { rubric: `No tool call changes the file ${named(name)}.` },
    }));
}
