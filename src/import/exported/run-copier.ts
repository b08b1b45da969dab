import { type CheckpointHeader, CONTENT_FIELDS } from '../../model/checkpoint.ts';
import { checkpointIdOfToolCall, toolCallNodeId } from '../../model/ids.ts';
import { defined } from '../../model/json.ts';
import { textOf } from '../../model/message.ts';
import type { DebugRun, ForkInfo, TextRef } from '../../model/run.ts';
import { rerunCaveat } from '../../model/runtimes.ts';
import { refOf } from '../../recording/content.ts';
import type { RunWriter } from '../../recording/run-writer.ts';
import { textRef } from '../../recording/run-writer.ts';
import { upgradeCheckpoint } from '../../store/upgrade.ts';
import type { ImportedFiles } from '../../workspace/transfer/imported-files.ts';
import { type AgentHome, importedCheckpointId, type RunSink } from '../format.ts';
import { type LossyPart, lossNotice } from '../messages.ts';
import type { Spool } from '../read/spool.ts';
import { nameOf } from '../values.ts';
import { type CheckpointRow, checkpointRow, type RunRow, runRow } from './rows.ts';
import type { SharedContent } from './shared-content.ts';

const OWN_TEXT = { after_model_call: 'output', before_tool_call: 'args', after_tool_call: 'result' } as const;

export interface ExportedRun {
  row: number;
  /** The row of each checkpoint, by its id in the file. */
  checkpoints: Map<string, number>;
}

/** What a run of the file became here. */
interface Copy {
  runId: string;
  rootRunId: string;
  positions: Map<string | undefined, number>;
}

interface CopierParts {
  sink: RunSink;
  content: SharedContent;
  /** Left out for an export that has no workspace files. */
  files?: ImportedFiles;
  spool: Spool;
  isRedacted: boolean;
  /** When the file was saved as a case. A run can be saved again with other files and answers. */
  savedAt?: number;
  /** Set where the file's paths have been moved to this agent's workspace. */
  home?: AgentHome;
}

function checkpointIn(copy: Copy | undefined, checkpointId: string | undefined): string | undefined {
  const index = copy?.positions.get(checkpointId);
  return copy && index !== undefined ? importedCheckpointId(copy.runId, index) : undefined;
}

function toolCallIn(copy: Copy | undefined, id = ''): string | undefined {
  const checkpointId = checkpointIn(copy, checkpointIdOfToolCall(id));
  return checkpointId && toolCallNodeId(checkpointId);
}

/** Writes an export's runs under new ids. A link is kept only where it leads to an earlier run of the same file. */
export class RunCopier {
  readonly #parts: CopierParts;
  readonly #copies = new Map<string | undefined, Copy>();

  constructor(parts: CopierParts) {
    this.#parts = parts;
  }

  async copy({ row, checkpoints }: ExportedRun): Promise<void> {
    const { sink, spool, files, isRedacted, savedAt, home } = this.#parts;
    const run = runRow.parse(spool.read(row));
    const parent = this.#copies.get(run.parentRunId);
    const { startedAt } = run;
    // Stored steps cannot gain files, so a run with them is another than the same run without.
    const identity = ['export', run.runId, startedAt, parent?.runId, isRedacted, ...(files ? ['files'] : [])];
    if (savedAt || home) identity.push(savedAt, home?.agentId, home?.workspaceDir);
    const writer = sink.open(identity, {
      format: 'export',
      home,
      originalRunId: nameOf(run.runId),
      startedAt,
      agentId: run.agentId,
      sessionKey: run.sessionKey,
      sessionId: run.sessionId,
      trigger: run.trigger,
      channel: run.channel,
      thinkingLevel: run.thinkingLevel,
      runtime: run.runtime,
      background: run.background,
    });
    const positions = new Map([...checkpoints.keys()].map((id, index) => [id, index]));
    const copy: Copy = { runId: writer.runId, rootRunId: parent?.rootRunId ?? writer.runId, positions };
    const fork = parent && forkOf(run, parent, copy);
    writer.update(defined({ parentRunId: fork && parent.runId, fork, prompt: this.#textRef(run.prompt) }));

    const notices = new Set(run.notices);
    if (run.fork && !fork) notices.add('This run was a fork, but the file does not hold its source.');
    if (run.fork?.rerunFrom && !fork) notices.add(rerunCaveat('It ran', run.fork.rerunFrom));
    const recorded: DebugRun = {
      runId: copy.runId,
      mode: run.fork ? 'fork' : 'import',
      status: run.status,
      startedAt,
      fork,
    };
    let last: CheckpointRow | undefined;
    for (const at of checkpoints.values()) {
      last = checkpointRow.parse(spool.read(at));
      await this.#copyCheckpoint(writer, last, recorded, parent, notices);
      await sink.pace();
    }
    const isShort = checkpoints.size < run.checkpoints;
    if (isShort) notices.add('Some of the steps are missing from the file.');
    const isOpen = run.status === 'running' || (isShort && last?.boundary !== 'agent_end');
    const ending: Partial<DebugRun> = {
      status: isOpen ? 'interrupted' : run.status,
      endedAt: run.endedAt ?? last?.createdAt ?? startedAt,
      error: run.error,
      model: run.model,
      reply: this.#textRef(run.reply),
      coarse: run.coarse,
      deliveries: run.deliveries,
      noWorkspace: run.noWorkspace,
      incomplete: isShort || run.incomplete,
      notices: notices.size > 0 ? [...notices] : undefined,
    };
    writer.update(defined(ending));
    const runId = await sink.close();
    this.#copies.set(run.runId, { runId, rootRunId: parent?.rootRunId ?? runId, positions });
  }

  async #copyCheckpoint(
    writer: RunWriter,
    row: CheckpointRow,
    run: DebugRun,
    source: Copy | undefined,
    notices: Set<string>,
  ): Promise<void> {
    const { content, files } = this.#parts;
    const {
      context: shared = {},
      refs: ownRefs,
      executedArgs,
      lookups,
      workspace,
      redacted = [],
      miss,
      origin,
      createdAt,
      ...fields
    } = row;
    const refs = { ...ownRefs, executedArgs, lookups };
    const { conversation, hasGaps } = await content.chain(shared.messages);
    const context = { conversation, system: content.content(shared.system), tools: content.content(shared.tools) };
    const lost: LossyPart[] = hasGaps ? ['context'] : [];
    if (shared.system !== undefined && !context.system) lost.push('systemPrompt');
    if (shared.tools !== undefined && !context.tools) lost.push('tools');
    const header: CheckpointHeader = { ...fields, origin, createdAt, context: refOf(context), seq: 0, index: 0 };
    header.workspace = workspace && (await files?.snapshot(workspace));
    if (workspace && !header.workspace)
      notices.add('Some of the recorded files are missing from the file, or are damaged.');
    const ids = new Map<string, number | undefined>();
    for (const field of CONTENT_FIELDS) {
      const id = refs[field];
      const step = id === undefined ? undefined : content.step(id, field);
      if (id !== undefined && !step) lost.push(field);
      if (!step) continue;
      ids.set(step.hash, id);
      header.refs = { ...header.refs, [field]: step.hash };
      if (OWN_TEXT[row.boundary as keyof typeof OWN_TEXT] === field) {
        Object.assign(header, { size: step.size, preview: step.preview });
      }
    }
    for (const part of lost) notices.add(lossNotice(part, 'truncated'));
    for (const part of redacted) notices.add(lossNotice(part, 'redacted'));
    // A live fork swaps a lossy system prompt for the local agent's. One that lacks only its secrets is still the better.
    const hidden = redacted.filter((part) => part !== 'systemPrompt');
    const lossy = [...new Set([...(row.lossy ?? []), ...lost, ...hidden])];
    Object.assign(header, {
      lossy: lossy.length > 0 ? lossy : undefined,
      laterTurnOf: this.#copies.get(row.laterTurnOf)?.runId,
      miss: miss && { ...miss, nearestCallId: toolCallIn(source, miss.nearestCallId) },
    });
    const read = (hash: string): unknown => content.value(ids.get(hash));
    const upgraded = upgradeCheckpoint(header, { run, read });
    writer.copy({ ...upgraded, index: 0 }, { origin, createdAt }, true);
  }

  #textRef(id: number | undefined): TextRef | undefined {
    const value = this.#parts.content.value(id);
    const content = this.#parts.content.content(id, () => value);
    const text = textOf(value);
    return content && textRef(content, text);
  }
}

function forkOf({ fork }: RunRow, source: Copy, own: Copy): ForkInfo | undefined {
  const sourceCheckpointId = checkpointIn(source, fork?.config.sourceCheckpointId);
  if (!fork || !sourceCheckpointId) return undefined;
  const { edits } = fork.config;
  // An edit names its call by a ToolCall's id, which changes here, or by the model's id, which does not.
  for (const edit of [...(edits?.toolResults ?? []), ...(edits?.toolArgs ?? [])]) {
    edit.toolCallId = toolCallIn(source, edit.toolCallId) ?? edit.toolCallId;
  }
  return defined({
    ...fork,
    config: { ...fork.config, sourceRunId: source.runId, sourceCheckpointId },
    rootRunId: source.rootRunId,
    ofImport: true,
    divergedAt: checkpointIn(own, fork.divergedAt),
  });
}
