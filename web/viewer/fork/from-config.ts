import type { Answer, Draft, EditDraft, FileDraft, RuleDraft } from './draft.ts';
import type { ForkConfig, ToolPolicy } from './fork-config.ts';

/** What the service keeps of a long value. */
const ABRIDGED = /^\[\d+ characters\]$/;

const upper = <Name extends string>(name: Name): Uppercase<Name> => name.toUpperCase() as Uppercase<Name>;

/** A result as the model read it. */
function textOf(result: unknown): string {
  if (typeof result === 'string') return result;
  const { content } = (result ?? {}) as { content?: unknown };
  if (!Array.isArray(content)) return JSON.stringify(result);
  return content.flatMap((block: { text?: string } | null) => block?.text ?? []).join('\n');
}

/** The form's state for a fork that was made before. `lost` names the long texts that its config does not hold. */
export function draftOf(config: ForkConfig): { draft: Draft; lost: string[] } {
  const { toolPolicyMap = {}, mockResults = {}, mocks = [], rules = [], edits = {} } = config;
  const lost: string[] = [];
  const isWhole = (value: unknown, name: string): boolean => {
    const isAbridged = typeof value === 'string' && ABRIDGED.test(value);
    if (isAbridged) lost.push(name);
    return !isAbridged;
  };
  const answerOf = (tool: string, mock: { result: unknown; isError?: boolean }): Answer => ({
    text: isWhole(mock.result, `the mock of ${tool}`) ? textOf(mock.result ?? '') : '',
    isError: mock.isError ?? false,
  });
  const ruleOf = (tool: string, policy: ToolPolicy, args?: object): RuleDraft => ({
    tool,
    policy: upper(policy),
    args: args ? JSON.stringify(args) : '',
    onMiss: '',
    text: '',
    isError: false,
  });
  const policyOf = (tool: string): ToolPolicy => toolPolicyMap[tool] ?? toolPolicyMap['*'] ?? 're_execute';
  const mockOf = (tool: string): Answer =>
    answerOf(tool, mocks.find((mock) => mock.tool === tool && !mock.args) ?? { result: mockResults[tool] });

  const fallback = policyOf('*');
  const mocked = fallback === 'mock_result' ? [...Object.keys(mockResults), ...mocks.map(({ tool }) => tool)] : [];
  const missRules = rules.filter(({ args }) => !args);
  const tools = new Set([...Object.keys(toolPolicyMap), ...mocked, ...missRules.map(({ tool }) => tool)]);
  tools.delete('*');
  // A tool whose mocks are all limited by arguments has no answer for its other calls, which go by the default.
  const hasAnswer = (tool: string): boolean =>
    Object.hasOwn(mockResults, tool) || mocks.some((mock) => mock.tool === tool && !mock.args);
  const named = [...tools]
    .filter((tool) => policyOf(tool) !== 'mock_result' || hasAnswer(tool))
    .map((tool): RuleDraft => {
      const policy = policyOf(tool);
      const onMiss = missRules.find((rule) => rule.tool === tool)?.onMiss;
      return { ...ruleOf(tool, policy), ...(policy === 'mock_result' && mockOf(tool)), onMiss: upper(onMiss ?? '') };
    });
  const limited = [
    ...mocks.flatMap((mock) =>
      mock.args ? { ...ruleOf(mock.tool, 'mock_result', mock.args), ...answerOf(mock.tool, mock) } : [],
    ),
    ...rules.flatMap(({ tool, args, policy = policyOf(tool), onMiss }) =>
      args ? { ...ruleOf(tool, policy, args), onMiss: upper(onMiss ?? '') } : [],
    ),
  ];
  const isPlain = ({ tool, onMiss }: RuleDraft): boolean => !tool.includes('*') && !onMiss;
  const inPlace = [
    ...(edits.messages ?? []).flatMap(({ index, text }): EditDraft | [] =>
      isWhole(text, `message #${index}`) ? { target: { kind: 'message', index }, text, isError: false } : [],
    ),
    ...(edits.toolArgs ?? []).flatMap(({ toolCallId, args }): EditDraft | [] =>
      isWhole(args, 'the edited arguments')
        ? { target: { kind: 'args', toolCallId }, text: JSON.stringify(args, null, 2), isError: false }
        : [],
    ),
    ...(edits.toolResults ?? []).flatMap(({ toolCallId, result, isError = false }): EditDraft | [] =>
      isWhole(result, 'the edited result')
        ? { target: { kind: 'result', toolCallId }, text: textOf(result), isError }
        : [],
    ),
  ];

  const draft: Draft = {
    mode: upper(config.modelOverride?.mode ?? 'live'),
    modelRef: config.modelOverride?.ref ?? '',
    defaultPolicy: fallback === 'mock_result' ? 'REUSE_RESULT' : upper(fallback),
    policies: named.filter(isPlain),
    rules: [...named.filter((rule) => !isPlain(rule)), ...limited],
    onMiss: upper(missRules.find(({ tool }) => tool === '*')?.onMiss ?? config.onMiss ?? 'error'),
    lookups: (config.lookups ?? []).join(', '),
    edits: inPlace,
    systemSource: upper(edits.systemPrompt?.source ?? 'recorded'),
    systemText: isWhole(edits.systemPrompt?.text, 'the system prompt') ? edits.systemPrompt?.text : undefined,
    files: (edits.files ?? []).map(({ path, text, append }): FileDraft => {
      const way = text !== undefined ? 'text' : append !== undefined ? 'append' : 'current';
      return { path, way, text: isWhole(text ?? append, `the text of ${path}`) ? (text ?? append ?? '') : '' };
    }),
    userMessage: isWhole(edits.userMessage, 'the added message') ? (edits.userMessage ?? '') : '',
    laterTurns: String(config.laterTurns ?? ''),
    intoParent: config.intoParent ?? false,
    step: config.step ?? false,
    debugContext: config.debugContext ?? true,
    agentId: config.agentId ?? '',
    label: config.promptVersion ?? '',
    maxSteps: String(config.maxSteps ?? ''),
    timeoutSeconds: config.timeoutMs === undefined ? '' : String(Math.ceil(config.timeoutMs / 1000)),
  };
  return { draft, lost };
}
