/** Answers calls to Claude Code's own tools in a fork's private copy. The program itself runs none of them. */
import { dirname, resolve } from 'node:path';
import { launchedSkill, skillNameOf } from '../../../../src/host/claude-code-files.ts';
import type { ToolOutcome } from '../../../../src/host/contract.ts';
import { ATTACHMENT } from '../../../../src/model/claude-code.ts';
import { messageOf } from '../../../../src/model/errors.ts';
import { isRecord } from '../../../../src/model/json.ts';
import { LimitError } from '../../../../src/model/limit.ts';
import {
  type Message,
  type RequestedCall,
  requestedCalls,
  resultMessage,
  textOf,
} from '../../../../src/model/message.ts';
import { usualSkillFiles } from '../../../../src/model/openclaw-workspace.ts';
import { wordsOf } from '../../../../src/workspace/confinement/command-words.ts';
import type { View } from '../../../../src/workspace/confinement/view.ts';
import { attachmentsOf } from '../../model/claude-code/transcript.ts';
import { edit, IS_CURRENT, read, write } from './file-tools.ts';
import {
  findFile,
  type NativeResult,
  type NativeSession,
  type NativeTool,
  notPossible,
  readFound,
  rejection,
  wholePath,
} from './native-call.ts';
import { bash, glob, grep, isInRoot } from './shell-tools.ts';

/** The folders of the agent's skills, by the skills' names. */
export type Skills = ReadonlyMap<string, string>;

export interface NativeSetting {
  view: View;
  root: string;
  conversation: Message[];
  skills: Skills;
  signal: AbortSignal;
}

/** OpenClaw links each skill into a plugin for the program, in a folder that lasts only as long as that process. */
const LINKED_SKILL = /\/[^\s'"]*\/openclaw-claude-skills-\w+\/openclaw-skills\/skills\/([\w.-]+)/g;

/** Each with the arguments that it cannot do without. */
const TOOLS: Record<string, [tool: (setting: NativeSetting) => NativeTool, ...required: string[]]> = {
  Bash: [() => bash, 'command'],
  Read: [() => read, 'file_path'],
  Write: [() => write, 'file_path', 'content'],
  Edit: [() => edit, 'file_path', 'old_string', 'new_string'],
  Glob: [() => glob, 'pattern'],
  Grep: [() => grep, 'pattern'],
  Skill: [skillTool, 'skill'],
};

export const runsInCopy = (toolName: string): boolean => Object.hasOwn(TOOLS, toolName);

/** The calls of one model output, to be given one after the other. */
export class NativeTools {
  readonly #setting: NativeSetting;
  readonly #session: NativeSession;

  constructor(setting: NativeSetting) {
    const { view, root, conversation, signal } = setting;
    this.#setting = setting;
    this.#session = { view, root, signal, ...stateAfter(conversation, root) };
  }

  get cwd(): string {
    return this.#session.cwd;
  }

  /** Rejects only if the fork has ended. */
  async run(call: RequestedCall): Promise<ToolOutcome> {
    const startedAt = Date.now();
    try {
      return { result: messageFor(call, await this.#answer(call)), durationMs: Date.now() - startedAt };
    } catch (error) {
      this.#session.signal.throwIfAborted();
      // The program may have done better, so no fault of a stand-in is the agent's.
      const { hit } = error instanceof LimitError ? error : notPossible(`answer this call (${messageOf(error)})`);
      return { result: resultMessage(call, hit.message, true), limit: hit, durationMs: Date.now() - startedAt };
    }
  }

  async #answer({ name, arguments: given }: RequestedCall): Promise<NativeResult> {
    const [tool, ...required] = TOOLS[name] ?? [];
    if (!tool) throw notPossible(`run ${name}`);
    const args = isRecord(given) ? { ...given } : {};
    const missing = required.filter((key) => typeof args[key] !== 'string');
    if (missing.length > 0) {
      const issues = missing.map((key) => `\nThe required parameter \`${key}\` is missing`).join('');
      return rejection(
        `InputValidationError: ${name} failed due to the following issue${missing.length > 1 ? 's' : ''}:${issues}`,
      );
    }
    for (const key of ['command', 'file_path', 'path']) {
      const value = args[key];
      if (typeof value !== 'string') continue;
      args[key] = value.replace(LINKED_SKILL, (linked, skill) => this.#setting.skills.get(skill) ?? linked);
    }
    return tool(this.#setting)(args, this.#session);
  }
}

export function messageFor(call: RequestedCall, { content, isError = false, details }: NativeResult): Message {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return resultMessage(call, { role: 'toolResult', content: blocks, details, timestamp: Date.now() }, isError);
}

/** A fork reuses some results and runs other calls, so only its conversation tells what the program would remember. */
function stateAfter(conversation: Message[], root: string): Pick<NativeSession, 'cwd' | 'seen'> {
  const state = { cwd: root, seen: new Set<string>() };
  const calls = new Map<unknown, RequestedCall>();
  const moveTo = (folder: string): void => {
    state.cwd = isInRoot(folder, root) ? folder : root;
  };
  for (const message of conversation) {
    for (const call of requestedCalls(message)) calls.set(call.id, call);
    const [{ snapshot } = {}] = attachmentsOf([message], 'environment');
    if (isRecord(snapshot)) moveTo(String(snapshot.workingDirectory));
    const { name, arguments: args } = calls.get(message.toolCallId) ?? {};
    if (message.isError || !isRecord(args)) continue;
    if (name === 'Read' || textOf(message).endsWith(IS_CURRENT)) state.seen.add(wholePath(args.file_path, state));
    if (name !== 'Bash') continue;
    const { cwd } = isRecord(message.details) ? message.details : { cwd: undefined };
    moveTo(typeof cwd === 'string' ? cwd : resolve(wordsOf(String(args.command), state.cwd).endsIn));
  }
  return state;
}

function skillTool({ skills, conversation, root }: NativeSetting): NativeTool {
  return async (args, session) => {
    const name = skillNameOf(args.skill);
    const known = skills.get(name);
    // The fork's files may have a skill that today's agent has not.
    const inWorkspace = usualSkillFiles(name).filter((path) => !path.startsWith('~'));
    for (const path of [...inWorkspace.map((file) => resolve(root, file)), ...(known ? [`${known}/SKILL.md`] : [])]) {
      const { at, stats } = await findFile(session, path, 'read');
      if (stats) return { content: launchedSkill(args, dirname(path), (await readFound(at)).toString()) };
    }
    const lines = conversation.flatMap((message) =>
      message.customType === ATTACHMENT ? textOf(message).split('\n') : [],
    );
    const isListed = lines.some((line) => `${skillNameOf(line.slice('- '.length))}:`.startsWith(`${name}:`));
    if (isListed) throw notPossible(`load the skill "${name}", which is none of the OpenClaw agent's today`);
    return rejection(`Unknown skill: ${args.skill}`);
  };
}
