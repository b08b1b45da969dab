import type * as Api from '../../generated/graphql.ts';

export type ToolPolicy = Lowercase<Api.ToolPolicy>;
type MissAction = Lowercase<Api.MissAction>;

/** `ForkDetails.config`: the body of `POST /fork`, which the schema can type only as JSON. */
export interface ForkConfig {
  sourceRunId: string;
  sourceCheckpointId: string;
  modelOverride?: { mode: Lowercase<Api.ModelMode>; ref?: string };
  toolPolicyMap?: Record<string, ToolPolicy>;
  mockResults?: Record<string, unknown>;
  mocks?: { tool: string; result: unknown; isError?: boolean; args?: object }[];
  onMiss?: MissAction;
  rules?: { tool: string; args?: object; policy?: ToolPolicy; onMiss?: MissAction }[];
  edits?: {
    messages?: { index: number; text: string }[];
    toolResults?: { toolCallId: string; result: unknown; isError?: boolean }[];
    toolArgs?: { toolCallId: string; args: object }[];
    userMessage?: string;
    toolDescriptions?: { name: string }[];
    files?: { path: string; text?: string; append?: string; current?: boolean }[];
    systemPrompt?: { source: Lowercase<Api.SystemPromptSource>; text?: string };
  };
  lookups?: string[];
  laterTurns?: number;
  intoParent?: boolean;
  step?: boolean;
  promptVersion?: string;
  debugContext?: boolean;
  maxSteps?: number;
  timeoutMs?: number;
  agentId?: string;
}
