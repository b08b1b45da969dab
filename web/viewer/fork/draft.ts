import type {
  ForkEditsInput,
  ForkRunInput,
  MissAction,
  ModelMode,
  SystemPromptSource,
  ToolPolicy,
  ToolPolicyInput,
} from '../../generated/graphql.ts';
import { parseObject } from '../json-input.ts';
import { parseAmount } from '../numbers.ts';
import { AMOUNTS } from '../refusals.ts';

/** A text that is edited in place. `before` is the cursor of the message that follows. */
export type InPlaceTarget =
  | { kind: 'args'; toolCallId: string }
  | { kind: 'result'; toolCallId: string }
  | { kind: 'message'; index: number; before?: string | null };

export type EditTarget = InPlaceTarget | { kind: 'system' };

export interface Answer {
  text: string;
  isError: boolean;
}

export interface EditDraft extends Answer {
  target: InPlaceTarget;
}

/** `text` and `isError` are a mock's answer. */
export interface PolicyDraft extends Answer {
  /** A name or a pattern. */
  tool: string;
  policy: ToolPolicy;
}

export interface RuleDraft extends PolicyDraft {
  /** JSON, or blank for every call. */
  args: string;
  onMiss: MissAction | '';
}

export interface FileDraft {
  path: string;
  way: 'append' | 'text' | 'current';
  text: string;
}

/** The fork form's state. It is kept as JSON. */
export interface Draft {
  mode: ModelMode;
  modelRef: string;
  /** For each tool that has neither a policy nor a rule. */
  defaultPolicy: Exclude<ToolPolicy, 'MOCK_RESULT'>;
  policies: PolicyDraft[];
  rules: RuleDraft[];
  onMiss: MissAction;
  /** Names and patterns, joined by commas. */
  lookups: string;
  /** The edits in place that differ from the recording. */
  edits: EditDraft[];
  systemSource: SystemPromptSource;
  systemText?: string;
  files: FileDraft[];
  userMessage: string;
  laterTurns: string;
  intoParent: boolean;
  step: boolean;
  debugContext: boolean;
  agentId: string;
  label: string;
  maxSteps: string;
  timeoutSeconds: string;
}

export const NEW_DRAFT: Draft = {
  mode: 'AUTO',
  modelRef: '',
  defaultPolicy: 'REUSE_RESULT',
  policies: [],
  rules: [],
  onMiss: 'APPROXIMATE',
  lookups: '',
  edits: [],
  systemSource: 'RECORDED',
  files: [],
  userMessage: '',
  laterTurns: '',
  intoParent: false,
  step: false,
  debugContext: true,
  agentId: '',
  label: '',
  maxSteps: '',
  timeoutSeconds: '',
};

export const targetKey = (target: InPlaceTarget): string =>
  `${target.kind} ${target.kind === 'message' ? target.index : target.toolCallId}`;

export const lookupsIn = (text: string): string[] | undefined => text.match(/[^\s,]+/g) ?? undefined;

export const withLookups = (text: string, tools: string[]): string => [...(lookupsIn(text) ?? []), ...tools].join(', ');

function editsOf({ edits, systemSource, systemText, files, userMessage }: Draft): ForkEditsInput | undefined {
  const input: ForkEditsInput = {};
  for (const { target, text, isError } of edits) {
    if (target.kind === 'message') {
      if (!text.trim()) throw new Error(`Message #${target.index} cannot be blank: providers refuse an empty message.`);
      input.messages = [...(input.messages ?? []), { index: target.index, text }];
    } else if (target.kind === 'args') {
      const args = parseObject(text, 'The arguments');
      input.toolArgs = [...(input.toolArgs ?? []), { toolCallId: target.toolCallId, args }];
    } else {
      input.toolResults = [...(input.toolResults ?? []), { toolCallId: target.toolCallId, result: text, isError }];
    }
  }
  if (systemSource === 'CURRENT') input.systemPrompt = { source: systemSource };
  if (systemSource === 'GIVEN' && systemText !== undefined)
    input.systemPrompt = { source: systemSource, text: systemText };
  for (const { path, way, text } of files) {
    if (!path.trim()) throw new Error("A change to a file needs the file's path, such as AGENTS.md.");
    if (way === 'append' && !text) throw new Error(`Give the text to add to ${path}.`);
    input.files = [...(input.files ?? []), { path: path.trim(), [way]: way === 'current' || text }];
  }
  if (userMessage.trim()) input.userMessage = userMessage;
  return Object.keys(input).length > 0 ? input : undefined;
}

const entryOf = ({ tool, policy, text, isError }: PolicyDraft): ToolPolicyInput =>
  policy === 'MOCK_RESULT' ? { tool, policy, result: text, isError } : { tool, policy };

function ruleOf(rule: RuleDraft): ToolPolicyInput {
  const tool = rule.tool.trim();
  if (!tool) throw new Error("A rule needs a tool's name, or a pattern such as tickets__*.");
  return {
    ...entryOf({ ...rule, tool }),
    args: rule.args.trim() ? parseObject(rule.args, `The arguments in the rule for ${tool}`) : undefined,
    onMiss: rule.onMiss || undefined,
  };
}

/** Throws, in the form's own words, if it holds something that cannot be sent. */
export function inputOf(draft: Draft, checkpointId: string): ForkRunInput {
  const { mode } = draft;
  return {
    checkpointId,
    model: { mode, ref: (mode !== 'CAPTURED' && draft.modelRef.trim()) || undefined },
    toolPolicies: [
      { tool: '*', policy: draft.defaultPolicy },
      ...draft.policies.map(entryOf),
      ...draft.rules.map(ruleOf),
    ],
    onMiss: draft.onMiss,
    lookups: lookupsIn(draft.lookups),
    edits: editsOf(draft),
    laterTurns: parseAmount(draft.laterTurns, AMOUNTS.laterTurns),
    intoParent: draft.intoParent || undefined,
    step: draft.step || undefined,
    debugContext: draft.debugContext,
    agentId: draft.agentId.trim() || undefined,
    promptVersion: draft.label.trim() || undefined,
    maxSteps: parseAmount(draft.maxSteps, AMOUNTS.maxSteps),
    timeoutMs: parseAmount(draft.timeoutSeconds, AMOUNTS.timeoutMs),
  };
}
