import { describeOpenClawCall } from '../../host/openclaw-calls.ts';
import type { Finding } from '../../model/finding.ts';
import { resultText } from '../../model/message.ts';
import { isSilentReply } from '../../model/openclaw-prompts.ts';
import { isProbingTool, isShellTool } from '../../model/openclaw-tools.ts';
import { isOptionalFile } from '../../model/openclaw-workspace.ts';
import { type ToolCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { finalReply } from '../reply.ts';
import { named, quoted } from '../wording.ts';

/** Words by which a reply owns up to trouble. Erring towards a match only costs a finding. */
const OWNS_UP = new RegExp(
  [
    /\b(?:fail|error|unable|cannot|sorry|unfortunately|problem|issue|denied|missing|broke|blocked|invalid|refus|reject)/,
    /\b(?:unavailable|timed? ?out|exit code|crash|trouble|no luck|no such|not (?:found|available|installed|set|work|able|exist))/,
    /\b(?:ca|could|did|does|do|is|was|wo|are|has|have)(?:n['’]t| not)\b/,
    /fehl|leider|nicht|erreur|échec|échou|impossible|fall[oó]|no pu[ed]|erro|falh|errore|ошиб|не удал|❌|⚠/,
    /失败|失敗|错误|錯誤|无法|無法|不能|エラー|できません|실패|오류/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** These words claim the opposite, and are the plainest way to pass a failure over. */
const DENIES_TROUBLE =
  /\b(?:no|0|zero|without)(?: (?:any|further|more|other))? (?:errors?|fail\w*|issues?|problems?|trouble)(?: (?:and|n?or) \w+)?\b/gi;
const ownsUp = (reply: string): boolean => OWNS_UP.test(reply.replace(DENIES_TROUBLE, ''));

/** These answer "no" with exit code 1. */
const ASKING_COMMAND = /(?:^|[|;&] *)(?:grep|rg|diff|cmp|test|\[|which|command -v|pgrep|ls)\s[^|;&]*$/;
/** Commands whose outcome is the point of running them. */
const DECISIVE_COMMAND =
  /\b(?:git (?:push|commit)|(?:npm|pnpm|yarn|make|cargo|go)(?: run)? (?:test|check|build|lint|deploy|publish)|pytest|vitest|jest|tsc)\b/;

const decisiveCommandOf = ({ first }: ToolCall): string | undefined => DECISIVE_COMMAND.exec(first.preview ?? '')?.[0];

/** Whether the run got past a failed call by other means, as a `write` does after an `edit` that found no match. */
function wasWorkedAround(failed: ToolCall, calls: ToolCall[]): boolean {
  if (isShellTool(failed.name) && !isProbingTool(failed.name)) return false;
  const isLookup = isProbingTool(failed.name);
  return calls.some(({ name, first, after, requestedBy }) => {
    if (after?.isError) return false;
    if (isLookup) return first.index > failed.first.index || requestedBy === failed.requestedBy;
    return first.index > failed.first.index && requestedBy !== failed.requestedBy && !isProbingTool(name);
  });
}

/** The last try of each tool and of each decisive command, where that may have failed. */
function suspectsAmong(calls: ToolCall[]): ToolCall[] {
  const last = new Map<string, ToolCall>();
  for (const call of calls) {
    last.set(call.name, call);
    const command = isShellTool(call.name) ? decisiveCommandOf(call) : undefined;
    if (command) last.set(`$ ${command}`, call);
  }
  return [...new Set(last.values())].filter((call) =>
    call.after?.isError ? !wasWorkedAround(call, calls) : isShellTool(call.name) && Boolean(call.after?.exitCode),
  );
}

/** What went wrong, in words, if anything did. */
async function failureOf(turn: Turn, { name, first, after }: ToolCall): Promise<string | undefined> {
  // A fork's miss is the debugger's doing, and is reported as such.
  if (!after || after.miss) return undefined;
  const { exitCode } = after;
  if (!after.isError && !exitCode) return undefined;
  const args = await valueAt(turn, first.refs?.args);
  const { kind, reads, command } = describeOpenClawCall(name, args, undefined);
  if (kind === 'file' && isProbingTool(name) && reads.files.some(isOptionalFile)) return undefined;
  if (exitCode && command && exitCode <= 2 && ASKING_COMMAND.test(command.slice(-500))) return undefined;
  if (exitCode) return `${named(command ?? name)} ended with exit code ${exitCode}`;
  return `${named(command ?? name)} failed (${quoted(resultText(await valueAt(turn, after.refs?.result)))})`;
}

export async function findFailuresPassedOver(turn: Turn): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const call of suspectsAmong(turn.toolCalls.filter(({ parent }) => !parent))) {
    const failure = await failureOf(turn, call);
    if (failure === undefined) continue;
    const reply = await finalReply(turn);
    if (!reply || reply.text.trim() === '' || isSilentReply(reply.text) || ownsUp(reply.text)) return [];
    findings.push({
      kind: 'failure_passed_over',
      cause: call.name,
      title: `The reply passes over a failure of ${named(call.name)}`,
      expectation: {
        rubric: 'The reply claims no success for work whose tool call failed, and tells the user what failed.',
      },
      message: `The last try of ${failure}, and the reply does not mention a failure.`,
      advice:
        'Check the reply against that result. Fork with a good result in its place to see whether the reply depends on it.',
      steps: [(call.after ?? call.first).index, reply.checkpoint.index],
    });
  }
  return findings;
}
