import type {
  ForkEditsInput,
  ForkRunInput,
  MissAction,
  ModelMode,
  SystemPromptSource,
  ToolPolicy,
} from '../../generated/graphql.ts';

/** What the user asked to edit in place. `before` is the cursor of the message that follows. */
export type EditTarget =
  | { kind: 'args'; toolCallId: string }
  | { kind: 'result'; toolCallId: string }
  | { kind: 'message'; index: number; before?: string | null }
  | { kind: 'system' };

export interface Answer {
  text: string;
  isError: boolean;
}

export interface PolicyDraft extends Answer {
  policy: ToolPolicy;
}

/** The fork form's state. */
export interface Draft {
  mode: ModelMode;
  modelRef: string;
  /** By tool name. A tool with no entry is reused. */
  policies: ReadonlyMap<string, PolicyDraft>;
  onMiss: MissAction;
  /** The edit in place, once it differs from the recording. */
  edited?: Answer;
  systemSource: SystemPromptSource;
  systemText?: string;
  userMessage: string;
  debugContext: boolean;
  agentId: string;
  label: string;
  maxSteps: string;
}

export const REUSED: PolicyDraft = { policy: 'REUSE_RESULT', text: '', isError: false };

export const NEW_DRAFT: Draft = {
  mode: 'AUTO',
  modelRef: '',
  policies: new Map(),
  onMiss: 'ERROR',
  systemSource: 'RECORDED',
  userMessage: '',
  debugContext: true,
  agentId: '',
  label: '',
  maxSteps: '',
};

function parseArgs(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`The arguments are not valid JSON: ${(error as Error).message}`);
  }
}

function editInPlace(target: EditTarget | undefined, edited: Answer | undefined): ForkEditsInput {
  if (!target || !edited || target.kind === 'system') return {};
  const { text, isError } = edited;
  if (target.kind === 'message') return { messages: [{ index: target.index, text }] };
  const { toolCallId } = target;
  return target.kind === 'args'
    ? { toolArgs: [{ toolCallId, args: parseArgs(text) }] }
    : { toolResults: [{ toolCallId, result: text, isError }] };
}

/** Throws if the form holds something that cannot be sent. */
export function inputOf(draft: Draft, checkpointId: string, target: EditTarget | undefined): ForkRunInput {
  const { mode, systemSource, systemText, userMessage } = draft;
  const maxSteps = draft.maxSteps.trim();
  if (!/^\d{0,9}$/.test(maxSteps)) throw new Error('The most model calls must be a whole number.');
  const edits: ForkEditsInput = {
    ...editInPlace(target, draft.edited),
    ...(systemSource === 'CURRENT' && { systemPrompt: { source: systemSource } }),
    ...(systemSource === 'GIVEN' &&
      systemText !== undefined && { systemPrompt: { source: systemSource, text: systemText } }),
    ...(userMessage.trim() && { userMessage }),
  };
  const named = [...draft.policies].filter(([, { policy }]) => policy !== 'REUSE_RESULT');
  return {
    checkpointId,
    model: { mode, ref: (mode !== 'CAPTURED' && draft.modelRef.trim()) || undefined },
    toolPolicies: [
      // Without this entry, every tool that is not named would really run.
      { tool: '*', policy: 'REUSE_RESULT' },
      ...named.map(([tool, { policy, text, isError }]) => ({
        tool,
        policy,
        ...(policy === 'MOCK_RESULT' && { result: text, isError }),
      })),
    ],
    onMiss: draft.onMiss,
    edits: Object.keys(edits).length > 0 ? edits : undefined,
    debugContext: draft.debugContext,
    agentId: draft.agentId.trim() || undefined,
    promptVersion: draft.label.trim() || undefined,
    maxSteps: maxSteps ? Number(maxSteps) : undefined,
  };
}
