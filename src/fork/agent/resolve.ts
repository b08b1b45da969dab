import type { ModelPort } from '../../host/contract.ts';
import type { ForkEdits, ResolvedAgent } from '../../model/fork-config.ts';
import { canonicalJson, defined, stringOf } from '../../model/json.ts';
import { resultText } from '../../model/message.ts';
import { toolNameOf } from '../../model/openclaw-tools.ts';
import { readValues } from '../../store/reading.ts';
import { answeringCall } from '../prepare/fork-point.ts';
import type { PreparedFork, PrepareParts } from '../prepare/prepare.ts';
import { AgentFiles, recordedResults } from './agent-files.ts';
import { borrowAgent } from './borrowed-agent.ts';
import { redescribedResults } from './recorded-descriptions.ts';

export const changesAgent = (edits: ForkEdits | undefined): boolean =>
  edits?.systemPrompt?.source === 'current' || Boolean(edits?.files?.length || edits?.toolDescriptions?.length);

const promptHashOf = ({ forkPoint }: PreparedFork): string | undefined =>
  (answeringCall(forkPoint.remaining)?.step.first.context ?? forkPoint.context)?.system;

/** A transcript has no system prompt, so the agent that it borrows gives today's. */
const lacksPrompt = (fork: PreparedFork): boolean =>
  fork.subject.imported && fork.subject.facts.agentId !== undefined && promptHashOf(fork) === undefined;

/** Reads all that "today's agent" and the edits to files come to, so that no later save can change a fork or its twins. */
export async function resolveAgent(
  parts: PrepareParts,
  fork: PreparedFork,
  signal: AbortSignal,
): Promise<ResolvedAgent> {
  const { config, subject } = fork;
  const choice = config.edits?.systemPrompt;
  const port = parts.host.model;
  const recorded = lacksPrompt(fork) ? undefined : await unchangedPrompt(parts, fork, signal);

  const files = new AgentFiles(parts.workspaces, fork);
  const today = port && choice?.source === 'current' ? await askHost(port, fork, recorded, signal) : undefined;
  if (today) await files.takeTodays(today.skillDirs);
  await files.editAll();

  const base = today?.systemPrompt ?? choice?.text ?? recorded ?? (await unchangedPrompt(parts, fork, signal));
  const forPrompt = [...files.forPrompt.values()];
  const systemPrompt =
    base !== undefined && forPrompt.length > 0 ? await port?.withFiles?.(subject, base, forPrompt) : undefined;
  return defined({
    systemPrompt: (systemPrompt ?? base) === recorded ? undefined : (systemPrompt ?? base),
    files: [...files.changed.values()],
    tools: today?.tools,
    results: redescribedResults(fork, today?.results),
  });
}

/** The system prompt that the fork gets if it changes none: the recorded one, or else that of the agent that it borrows. */
export async function unchangedPrompt(
  { store, host: { model: port }, workspaces }: PrepareParts,
  fork: PreparedFork,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { subject, config } = fork;
  if ((fork.isRerun || lacksPrompt(fork)) && port) {
    const model = await port.resolve(subject, config.modelOverride?.ref);
    return (await borrowAgent(port, workspaces, fork, { model, signal })).systemPrompt;
  }
  const [stored] = await readValues(store.reader, [promptHashOf(fork)]);
  return stringOf(stored);
}

/** Throws the UserError that an edit to a file would meet. Asks nothing of the host. */
export async function checkFileEdits({ workspaces }: PrepareParts, fork: PreparedFork): Promise<void> {
  await new AgentFiles(workspaces, fork).editAll();
}

/** Today's system prompt, and the tools and the answers about tools that differ from the recorded ones. */
async function askHost(port: ModelPort, fork: PreparedFork, recorded: string | undefined, signal: AbortSignal) {
  const { config, forkPoint, subject } = fork;
  const ref = config.modelOverride?.ref;
  const model = ref === undefined ? subject.model : await port.resolve(subject, ref);
  const aboutTools =
    subject.imported || fork.isRerun ? [] : recordedResults(fork).filter(({ call }) => call.readsCatalogue);
  const asked = [...new Map(aboutTools.map((result) => [result.text, result])).values()];
  const today = await port.describeAgent({
    subject,
    model,
    // A case keeps its date and its channel. Other imports may have the prompt of any host, or a part of one.
    recordedPrompt: subject.imported && subject.facts.workspaceDir === undefined ? undefined : recorded,
    calls: asked.map(({ call }, n) => ({ id: `catalogue${n}`, name: call.toolName, arguments: call.args })),
    signal,
  });
  const before = new Map((fork.isRerun ? [] : forkPoint.tools).map((tool) => [toolNameOf(tool), canonicalJson(tool)]));
  return {
    systemPrompt: today.systemPrompt,
    skillDirs: today.skillDirs ?? [],
    tools: today.tools.filter((tool) => (before.get(toolNameOf(tool)) ?? canonicalJson(tool)) !== canonicalJson(tool)),
    results: asked.flatMap(({ text }, n) => {
      const result = today.results?.[n];
      return result && !result.isError && resultText(result) !== text
        ? { before: text, after: resultText(result) }
        : [];
    }),
  };
}
